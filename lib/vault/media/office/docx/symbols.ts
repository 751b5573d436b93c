// Converts the characters of Word's symbol fonts, which are not encoded in Unicode.
import type { XmlElement } from '../xml.ts';

const SYMBOL_FONT_OFFSET = 0xf000;
/** For each font, runs of consecutive characters by their first code. */
const CHARACTER_RUNS = new Map<string, [firstCode: number, characters: string][]>([
  [
    'symbol',
    [
      [0x20, ' !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼'],
      [0xa0, '€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑'],
      [0xf1, '〉∫'],
    ],
  ],
  [
    'wingdings',
    [
      [0x4a, '☺'],
      [0x4c, '☹'],
      [0x6f, '□'],
      [0xa7, '▪☐'],
      [0xdf, '←→↑↓'],
      [0xe7, '←→↑↓'],
      [0xef, '⇦⇨⇧⇩⬄'],
      [0xfb, '✗✓☒☑'],
    ],
  ],
]);

/** Returns the character of the `w:sym` element `symbol`, or U+FFFD if it has no known equivalent. */
export function getSymbolText({ attributes }: XmlElement): string {
  const code = Number.parseInt(attributes['w:char'] ?? '', 16);
  const runs = CHARACTER_RUNS.get(attributes['w:font']?.toLowerCase() ?? '');
  if (!runs && code > 0xff && code < 0xd800) return String.fromCharCode(code);
  const characters = runs?.map(([firstCode, run]) => run.charAt((code % SYMBOL_FONT_OFFSET) - firstCode));
  return (code && characters?.find(Boolean)) || '\ufffd';
}
