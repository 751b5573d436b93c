// Finds unlinked mentions: occurrences of a note's title or aliases in the prose of other notes.
import { escapeRegExp } from '../../core/regexp.ts';
import { getFileTitle, type VaultPath } from '../../core/paths.ts';
import { getLineExcerpt, createLineCounter } from '../../formats/lines.ts';
import { findProseRanges, findLinkRanges } from '../../formats/markdown/prose.ts';
import type { Note } from '../../formats/note.ts';
import { findPluginDataStart } from '../../formats/plugins/plugin-data.ts';
import { sortRanges, findRangeAt } from '../../formats/splice.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { UNSPACED_SCRIPT } from '../../index/full-text/tokenizer.ts';
import { PageCollector, type Page, type PageRequest } from '../../view/pagination.ts';
import type { VaultView } from '../../view/vault-view.ts';

interface UnlinkedMention {
  note: Note;
  line: number;
  offset: number;
}

interface MentionRow {
  path: VaultPath;
  line: number;
  context: string;
}

const MAX_PATTERN_LENGTH = 2000;

function listNameForms(note: Note): string[] {
  const names = [getFileTitle(note.path), ...note.aliases].map((name) => name.trim()).filter((name) => name !== '');
  return [...new Set(names.flatMap((name) => [name.normalize('NFC'), name.normalize('NFD')]))];
}

/**
 * Asserts that a match does not end inside a word. It is shared by all names, which keeps the pattern fast to compile.
 */
const WORD_END_SYNTAX = `(?:(?<![\\p{L}\\p{N}\\p{M}])|(?![\\p{L}\\p{N}\\p{M}])|(?<=${UNSPACED_SCRIPT.source})|(?=${UNSPACED_SCRIPT.source}))`;

/** The start of the word is checked later by `isInsideWord`, since a lookbehind at every character would be slow. */
function toPatternSource(name: string): string {
  return escapeRegExp(name).replace(/\s+/g, '[^\\S\\n]+').replace(/['’]/g, "['’]");
}

/**
 * Builds patterns that together match `names`. V8 does not optimise a long pattern, so they are split. Sorting gives
 * the names of each pattern similar prefixes.
 */
function buildNamePatterns(names: readonly string[]): RegExp[] {
  const sources: string[] = [];
  for (const source of names.toSorted().map(toPatternSource)) {
    const isFull = (sources.at(-1)?.length ?? Infinity) > MAX_PATTERN_LENGTH;
    sources.push(isFull ? source : `${sources.pop()}|${source}`);
  }
  return sources.map((source) => new RegExp(`(?:${source})${WORD_END_SYNTAX}`, 'giu'));
}

/** True if `offset` is between two characters of one word. Always false in scripts without spaces. */
function isInsideWord(text: string, offset: number): boolean {
  const pair = text.slice(Math.max(offset - 1, 0), offset + 1);
  return /^[\p{L}\p{N}\p{M}]{2}$/u.test(pair) && !UNSPACED_SCRIPT.test(pair);
}

/** Returns at most one mention per line of `note`. */
function findMentionsInNote(note: Note, patterns: readonly RegExp[]): UnlinkedMention[] {
  const { text } = note;
  const matches = patterns.flatMap((pattern) => [...text.matchAll(pattern)]);
  const ranges = matches.map(({ index, 0: name }) => ({ start: index, end: index + name.length }));
  const wordRanges = sortRanges(ranges).filter(({ start }) => !isInsideWord(text, start));
  if (wordRanges.length === 0) return [];
  const tree = note.scanTree();
  const prose = findProseRanges(tree, findPluginDataStart(note));
  const links = findLinkRanges(tree);
  const getLineNumber = createLineCounter(text);
  const mentions: UnlinkedMention[] = [];
  for (const { start, end } of wordRanges) {
    // A link's label counts as prose, but is already linked.
    if ((findRangeAt(prose, start)?.end ?? 0) < end || findRangeAt(links, start)) continue;
    const line = getLineNumber(start);
    if (mentions.at(-1)?.line !== line) mentions.push({ note, line, offset: start });
  }
  return mentions;
}

function toMentionRow({ note, line, offset }: UnlinkedMention): MentionRow {
  return { path: note.path, line, context: getLineExcerpt(note.text, offset, 200).trim() };
}

/** Returns the unlinked mentions of `targetNote`, in path order. Matching ignores case, as link resolution does. */
export async function findUnlinkedMentions(
  vault: VaultView,
  snapshot: Snapshot,
  targetNote: Note,
  request: PageRequest,
  budget?: number,
): Promise<Page<MentionRow>> {
  const patterns = buildNamePatterns(listNameForms(targetNote));
  const mentions = new PageCollector<UnlinkedMention>(request);
  for await (const notes of vault.scanContents(snapshot.notes().filter(({ path }) => path !== targetNote.path)))
    for (const mention of notes.flatMap((note) => findMentionsInNote(note, patterns))) mentions.add(mention);
  return mentions.toPage(toMentionRow, { budget });
}
