// Finds the prose of a note: its text without identifiers, code and markup.
import { ISO_DATE_PATTERN, buildEmojiPattern, findTaskFieldRanges } from '../plugins/task-fields.ts';
import { TEMPLATER_TAG } from '../plugins/templater.ts';
import { sortRanges, shiftRanges, subtractRanges, type Range } from '../splice.ts';
import { Definitions } from './definitions.ts';
import type { InlineElement } from './inline.ts';
import type { Tree } from './tree.ts';

/** Limited to these scripts, since CJK text can adjoin an email address without a space. */
const EMAIL_CHARACTERS = String.raw`\w\p{M}\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}`;
const NON_PROSE = new RegExp(
  [
    // A bare URL or email address.
    String.raw`(?<![\w+.-])(?:[a-z][a-z0-9+.-]{1,31}://|www\.|mailto:)[^\s<>]+`,
    String.raw`(?<![${EMAIL_CHARACTERS}.+-])[${EMAIL_CHARACTERS}.+-]{1,64}@[${EMAIL_CHARACTERS}-]+(?:\.[${EMAIL_CHARACTERS}-]+)+`,
    // A callout type, a reference link label, and an inline field key.
    String.raw`\[![^\]\n]{1,100}\]`,
    String.raw`(?<=\])\[[^[\]\n]{1,999}\]`,
    String.raw`(?<=^|[[(]|^[ \t>]{0,40}(?:[-*+] )?)[^\s[\]():][^\n[\]():]{0,60}::`,
    // The dates, recurrence rule and ids of the Tasks plugin.
    String.raw`${buildEmojiPattern('due', 'scheduled', 'start', 'created', 'done', 'cancelled')} *${ISO_DATE_PATTERN.source}`,
    String.raw`${buildEmojiPattern('recurrence')} *every[a-z0-9, !]*`,
    String.raw`${buildEmojiPattern('id', 'dependsOn', 'onCompletion')} *[\w-]+(?: *, *[\w-]+)*(?= *(?:$|[#^]|[^\0-\u2000]))`,
    // A citation key.
    String.raw`(?<!\w)@(?:\{[^{}\n]{1,200}\}|[\p{L}\p{N}_](?:[\p{L}\p{M}\p{N}_:.#$%&+?~/-]{0,200}[\p{L}\p{M}\p{N}_])?)`,
    // An HTML character reference, and an image size.
    String.raw`&#?[a-z0-9]{1,31};`,
    String.raw`(?<=!\[|\|)\d{1,5}(?:x\d{1,5})?(?=\]\()`,
    // Template variables and Templater tags.
    String.raw`\{\{[^{}\n]{1,200}\}\}`,
    TEMPLATER_TAG,
  ].join('|'),
  'gimu',
);

/** Returns the ranges of an inline element, excluding the display text of a link. */
function getSyntaxRanges({ kind, start, end, label }: InlineElement): Range[] {
  if (kind === 'brackets') return [];
  return subtractRanges({ start, end }, label && kind === 'link' ? [label] : []);
}

/**
 * Returns sorted, non-overlapping prose ranges. Excludes plugin data from `dataStart`, and matches of `extraPattern`.
 */
export function findProseRanges(tree: Tree, dataStart: number = tree.text.length, extraPattern?: RegExp): Range[] {
  const { text } = tree;
  const { spans, tasks, footnotes: definitions } = tree.scanResult;
  const { tags, footnotes, elements } = tree.inline;
  const headings = tree.blocks.flatMap(({ heading }) => heading ?? []);
  const syntaxMatches = [...text.matchAll(NON_PROSE), ...(extraPattern ? text.matchAll(extraPattern) : [])];
  const excludedRanges = sortRanges([
    ...elements.flatMap(getSyntaxRanges),
    ...footnotes,
    ...tree.blockIds,
    ...(text.includes(']:') ? new Definitions(tree).uses : []),
    ...definitions.map(({ start, label }) => ({ start, end: start + `[^${label}]:`.length })),
    ...tags.map(({ start, end }) => ({ start: start - 1, end })),
    ...tasks.map(({ markOffset, start }) => ({ start: markOffset - 1, end: start })),
    ...tasks.flatMap(({ start, end }) => shiftRanges(findTaskFieldRanges(text.slice(start, end)), start)),
    ...headings.flatMap((heading) => subtractRanges(heading, [{ start: heading.textStart, end: heading.textEnd }])),
    ...syntaxMatches.map(({ 0: matchedText, index }) => ({ start: index, end: index + matchedText.length })),
    { start: dataStart, end: text.length },
  ]);
  const prose: Range[] = [];
  let excludedIndex = 0;
  let excludedEnd = 0;
  for (const span of spans) {
    for (
      let excluded = excludedRanges[excludedIndex];
      excluded && excluded.start < span.end;
      excluded = excludedRanges[++excludedIndex]
    ) {
      const start = Math.max(span.start, excludedEnd);
      if (excluded.start > start) prose.push({ start, end: excluded.start });
      excludedEnd = Math.max(excludedEnd, excluded.end);
    }
    if (excludedEnd < span.end) prose.push({ start: Math.max(span.start, excludedEnd), end: span.end });
  }
  return prose;
}

/** Returns the ranges of the outermost links in text order, including reference links such as `[text][name]`. */
export function findLinkRanges({ text, inline }: Tree): Range[] {
  const links: Range[] = [];
  for (const element of inline.elements) {
    const isLink = element.kind === 'link' || (element.kind === 'brackets' && /[([]/.test(text.charAt(element.end)));
    if (isLink && element.start >= (links.at(-1)?.end ?? 0)) links.push(element);
  }
  return links;
}
