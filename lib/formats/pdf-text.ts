// Resolves the line breaks in the extracted text of a PDF, which are only layout.

/** In stored text, represents a hyphen at the end of a line, which may or may not be part of the word. */
export const LINE_HYPHEN = '\u00ad';
const SYLLABLE_BREAK = /(?<=\p{Ll}{2})\u00ad(?=\p{Ll})/gu;
const UNSPACED_BREAK = /(?<=[\u0e00-\u0eff\u3001-\u9fff])\n(?=[\u0e00-\u0eff\u3001-\u9fff])/g;
/** Korean uses spaces, but also breaks lines within words. */
const AMBIGUOUS_BREAK = /\u00ad|(?<=\p{sc=Hangul})\n(?=\p{sc=Hangul})/gu;

/** Removes each `LINE_HYPHEN` that is probably a syllable break, and converts the others to `-`. */
export function resolveLineHyphens(text: string): string {
  return text.replace(SYLLABLE_BREAK, '').replaceAll(LINE_HYPHEN, '-');
}

/** Returns the less likely interpretation of the break at `index`, with some context so that phrase searches match. */
function buildBreakVariant(text: string, index: number): string {
  const before = text.slice(Math.max(index - 40, 0), index).replace(index > 40 ? /^\S*\s/ : '', '');
  const after = text.slice(index + 1, index + 41).replace(index + 41 < text.length ? /\s\S*$/ : '', '');
  const isJoined = !/[-\n]/.test(resolveLineHyphens(text.slice(Math.max(index - 2, 0), index + 2)));
  return resolveLineHyphens(`${before}${isJoined ? '-' : ''}${after}`);
}

/** Returns the text to index for a page: its `text`, then break variants, separated by form feeds. */
export function getPdfSearchText(text: string): string {
  // Without a cap, a page with a break after every letter would grow fortyfold.
  const breaks = [...text.matchAll(AMBIGUOUS_BREAK)].slice(0, 20 + text.length / 40);
  const variants = breaks.map(({ index }) => buildBreakVariant(text, index));
  return [resolveLineHyphens(text).replace(UNSPACED_BREAK, ''), ...variants].join('\n\f');
}
