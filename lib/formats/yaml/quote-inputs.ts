// Quotes the caller's text in the frontmatter that a template script has produced. The script runs a second time on
// masked input, which shows where each character of YAML syntax in that input ends up.
import type { VaultPath } from '../../core/paths.ts';
import { normalizeLineEndings } from '../lines.ts';
import { splice, type Edit } from '../splice.ts';
import { TextFile } from '../text-file.ts';
import { interpolateYaml, type Substitution } from './interpolate.ts';
import { findFrontmatter, parseFrontmatter } from './frontmatter.ts';

/** An ASCII character is masked by the private-use character at this offset, so that lengths do not change. */
const MASK_OFFSET = 0xf700;
const MASK = /[\uf700-\uf77f]/g;
// oxlint-disable-next-line no-control-regex
const YAML_SYNTAX = /["'\\[\]{},\x00-\x1f\x7f]|:(?=\s|$)|(?<=^|\s)#|^[?&*!|>%@`~ ]|^-(?=[\s-]|$)| $/g;
const NULL_BOOLEAN_OR_NUMBER = /^(?:null|true|false|[-+]?(?:\.inf|\.nan|0x[\da-f]+|0o\d+|[\d.]+(?:e[-+]?\d+)?))$/i;
/** A tag or CSS class cannot contain a comma, so there a comma separates list items. */
const NAME_LIST_LINE = /^(?:tags|cssclasses): *\[/;

function maskCharacter(character: string): string {
  return String.fromCharCode(MASK_OFFSET + character.charCodeAt(0));
}

function unmaskText(text: string): string {
  return text.replace(MASK, (mask) => String.fromCharCode(mask.charCodeAt(0) - MASK_OFFSET));
}

/** Masks the characters that could keep `input` from reading back as typed. `5` and `true` read back, and `007` does not. */
export function maskYamlSyntax(input: string, masksCommas: boolean): string {
  const isCanonical = input === 'true' || input === 'false' || String(Number(input)) === input;
  if (!isCanonical && NULL_BOOLEAN_OR_NUMBER.test(input)) return maskCharacter(input) + input.slice(1);
  return normalizeLineEndings(input).replace(YAML_SYNTAX, (character) =>
    character === ',' && !masksCommas ? character : maskCharacter(character),
  );
}

/** Returns `text` with the masks of each frontmatter line of `maskedText` that it otherwise shares. */
function transferMasks(text: string, maskedText: string): string {
  const { start = 0, end = 0 } = findFrontmatter(maskedText) ?? {};
  const edits: Edit[] = [];
  let position = 0;
  for (const line of maskedText.slice(start, end).split('\n')) {
    const unmaskedLine = unmaskText(line);
    if (unmaskedLine === line) continue;
    const delimiterOffset = text.indexOf('\n---', position);
    const lineOffset = text.indexOf(`\n${unmaskedLine}\n`, position);
    if (lineOffset < 0 || lineOffset > delimiterOffset) continue;
    position = lineOffset + 1 + line.length;
    const maskedLine = NAME_LIST_LINE.test(line) ? line.replaceAll(maskCharacter(','), ',') : line;
    edits.push({ start: lineOffset + 1, end: position, text: maskedLine });
  }
  return splice(text, edits);
}

/** Whether `source` has a frontmatter block that parses. */
export function hasValidFrontmatter(source: string): boolean {
  const text = normalizeLineEndings(source);
  const block = findFrontmatter(text);
  return block !== undefined && parseFrontmatter(text, block).parseError === undefined;
}

/** Returns `source` with each frontmatter value quoted as needed, if `maskedSource` has a mask in that value. */
export function quoteInputs(source: string, maskedSource: string): string {
  const file = new TextFile('' as VaultPath, { source, encoding: 'utf-8' });
  const text = transferMasks(file.text, normalizeLineEndings(maskedSource));
  const { start = 0, end = 0 } = findFrontmatter(text) ?? {};
  const substitutions = [...text.slice(0, end).matchAll(MASK)].map(({ index }): Substitution => ({
    start: index,
    end: index + 1,
    text: file.text.charAt(index),
    mayBeNumber: false,
  }));
  const quotedSource = file.edited(interpolateYaml(text, start, end, substitutions)).source;
  // A template may ask for entire lines of YAML, which quoting would make invalid.
  return hasValidFrontmatter(quotedSource) ? quotedSource : source;
}
