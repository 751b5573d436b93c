// Counts a text in a file's bytes in any letter case. Decoding every version of every note would take several times longer.
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { decodeLossy } from '../../formats/encoding.ts';
import { normalizeLineEndings } from '../../formats/lines.ts';

/** Returns a pattern for the UTF-8 bytes of `text`, read as Latin-1. */
function toBytePattern(text: string): string {
  return Buffer.from(text).toString('hex').replace(/../g, '\\x$&');
}

/** Returns a pattern for `character` in either case, composed or decomposed. */
function toCharacterPattern(character: string): string {
  if (character === '\n') return '(?:\\r\\n?|\\n)';
  const upperCase = character.toUpperCase();
  // A lower-case sigma has another form at the end of a word.
  const cases = [
    character,
    character.toLowerCase(),
    upperCase,
    upperCase.toLowerCase(),
    upperCase === 'Σ' ? 'ς' : character,
  ];
  const variants = [...new Set(cases.flatMap((variant) => [variant, variant.normalize('NFD')]))];
  const patterns = variants.map(toBytePattern);
  return variants.every((variant) => Buffer.byteLength(variant) === 1)
    ? `[${patterns.join('')}]`
    : `(?:${patterns.join('|')})`;
}

/** Returns a function that counts the occurrences of `text` in the bytes of a note. */
export function createTextCounter(text: string): (bytes: Buffer) => number {
  const pattern = new RegExp(Array.from(normalizeLineEndings(text).normalize(), toCharacterPattern).join(''), 'g');
  return (bytes) => {
    const utf8Bytes = getBOMEncoding(bytes)?.startsWith('utf-16') ? Buffer.from(decodeLossy(bytes)) : bytes;
    const latin1Text = utf8Bytes.toString('latin1');
    let matchCount = 0;
    while (pattern.test(latin1Text)) matchCount++;
    return matchCount;
  };
}
