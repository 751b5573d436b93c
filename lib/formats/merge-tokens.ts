// The units in which a three-way merge compares the text of a line.

// In scripts without spaces each character stands for a word. A date or a decimal number is one word.
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
export const TOKEN = new RegExp(String.raw`(?:(?!${UNSPACED})[\p{L}\p{N}\p{M}]|(?<=\d)[-.:/](?=\d))+|[^]\p{M}*`, 'gu');
/** A token with its trailing white space, so that unrelated phrases are not matched by their spaces. */
export const SPACED_TOKEN = new RegExp(String.raw`(?:${TOKEN.source})\s*`, 'gu');
const WORD_CHARACTER = /[\p{L}\p{N}\p{So}]/u;

export function hasWord(text: string): boolean {
  return WORD_CHARACTER.test(text);
}

export function splitWords(text: string): string[] {
  return (text.match(TOKEN) ?? []).filter(hasWord);
}
