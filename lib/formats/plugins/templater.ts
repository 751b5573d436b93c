// Parses the Templater plugin's tags.
import type { Range } from '../splice.ts';

/** A regex source that matches one tag. */
export const TEMPLATER_TAG = String.raw`<%(?:(?!<%|%>)[^]){0,10000}%>`;

/**
 * Returns the range of each tag. A tag ends at the first `%>`, even inside a string. Tags in fences and frontmatter
 * count.
 */
export function findTemplaterRanges(text: string): Range[] {
  const ranges: Range[] = [];
  for (let start = text.indexOf('<%'); start >= 0;) {
    const end = text.indexOf('%>', start + 2) + 2;
    if (end < 2) break;
    ranges.push({ start, end });
    start = text.indexOf('<%', end);
  }
  return ranges;
}

export function findTemplaterTags(text: string): string[] {
  return findTemplaterRanges(text).map(({ start, end }) => text.slice(start, end));
}

/** Returns the link texts of the notes that the tags of `text` name literally, if a tag calls `tp.file.include`. */
export function findIncludeLinks(text: string): string[] {
  const script = findTemplaterTags(text).join('\n');
  if (!/\binclude\b/.test(script)) return [];
  const literals = script.matchAll(/(["'`])\[\[([^[\]\n]+)\]\]\1|\bfind_tfile\(\s*(["'`])([^\n]{1,500}?)\3\s*\)/g);
  return [...literals].map((match) => match[2] ?? match[4] ?? '');
}

/** The modifier `-` removes one line break next to a tag, and `_` removes all white space. */
function applyWhitespaceControl(text: string, startModifier: string, endModifier: string): string {
  const rest =
    startModifier === '_' ? text.trimStart() : startModifier === '-' ? text.replace(/^(?:\r\n?|\n)/, '') : text;
  return endModifier === '_' ? rest.trimEnd() : endModifier === '-' ? rest.replace(/(?:\r\n?|\n)$/, '') : rest;
}

/**
 * Compiles `template` to statements that append its text to `tR`. Each expression is passed to `$hold`, which returns a
 * placeholder for its value. Returns undefined if a tag is not closed.
 */
export function compileTemplaterScript(template: string): string | undefined {
  const statements: string[] = [];
  let [position, previousModifier] = [0, ''];
  const addText = (end: number, modifier: string): void => {
    const text = applyWhitespaceControl(template.slice(position, end), previousModifier, modifier);
    if (text !== '') statements.push(`tR += ${JSON.stringify(text)};`);
  };
  for (const { start, end } of findTemplaterRanges(template)) {
    const [, opening = '', star, code, closing = ''] =
      /^([-_]?)(\*?)([^]*?)([-_]?)$/.exec(template.slice(start + 2, end - 2)) ?? [];
    addText(start, opening);
    statements.push(star ? `${code}\n;` : `$mark = $hold(${code}); tR += $mark;`);
    [position, previousModifier] = [end, closing];
  }
  if (template.includes('<%', position)) return undefined;
  addText(template.length, '');
  return statements.join('\n');
}
