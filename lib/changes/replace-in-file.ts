// Replaces a term in one file: in its prose and, if `include` lists them, in properties, queries, code and canvas cards.
import { isDeepStrictEqual } from 'node:util';
import { appendToGroup } from '../core/collections.ts';
import type { VaultPath } from '../core/paths.ts';
import { Base } from '../formats/base.ts';
import { Canvas } from '../formats/canvas.ts';
import { createLink } from '../formats/link.ts';
import { findProseRanges, findLinkRanges } from '../formats/markdown/prose.ts';
import { buildCodeEdits, findCodeRanges } from '../formats/markdown/replace-in-code.ts';
import { buildProseEdits, LABEL_TERMINATOR } from '../formats/markdown/replace-in-prose.ts';
import { Tree } from '../formats/markdown/tree.ts';
import { isAttachmentPath } from '../formats/embedded-references.ts';
import { Note } from '../formats/note.ts';
import { ADMONITION_OPTION_SYNTAX, expandAdmonitions } from '../formats/plugins/admonition.ts';
import { DendronNote } from '../formats/plugins/dendron.ts';
import { findPluginDataStart } from '../formats/plugins/plugin-data.ts';
import { findAllQueries, findQueries, type DataviewMarkers, type QueryText } from '../formats/plugins/queries.ts';
import { getQuerySkeleton } from '../formats/plugins/query-names.ts';
import { escapeForQuoting, createRangeMapper, type QuotedString } from '../formats/quoted-string.ts';
import { sortRanges, findRangeAt, splice, type Edit, type Range } from '../formats/splice.ts';
import type { TextFile } from '../formats/text-file.ts';
import type { YamlString } from '../formats/yaml/document.ts';
import { parseFrontmatter } from '../formats/yaml/frontmatter.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { hasTag } from '../query/tags.ts';
import { listQueryNames } from './names/parse-names.ts';

export interface Replacer {
  /** Returns the matches in `text`, in order, each with its replacement. */
  find: (text: string) => Edit[];
  include: readonly ('properties' | 'queries' | 'canvases' | 'code')[];
  dataviewPrefixes: DataviewMarkers;
  snapshot: Snapshot | undefined;
}

export interface ReplacementResult {
  edits: Edit[];
  count: number;
  /** The number of matches that were skipped because replacing them would change how the text parses. */
  unsafeCount: number;
}

const NON_TEXT_KEY = /^(?:tags?|cssclass(?:es)?|kanban-plugin|excalidraw-.*)$/i;
const DATE = /^\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?$/;
const getStringValues = ({ strings }: Base): string[] => strings.map(({ value }) => value);

function combineResults(results: readonly ReplacementResult[]): ReplacementResult {
  const sumField = (key: 'count' | 'unsafeCount'): number => results.reduce((total, result) => total + result[key], 0);
  return {
    edits: results.flatMap(({ edits }) => edits),
    count: sumField('count'),
    unsafeCount: sumField('unsafeCount'),
  };
}

function buildResult(candidates: readonly Range[], edits: Edit[]): ReplacementResult {
  return { edits, count: edits.length, unsafeCount: candidates.length - edits.length };
}

function filterWithinRanges(matches: readonly Edit[], ranges: readonly Range[]): Edit[] {
  return matches.filter(({ start, end }) => (findRangeAt(ranges, start)?.end ?? 0) >= end);
}

/** True if `edits` match in the name of an existing file, directory or tag that `query` refers to. */
function containsTermInExistingName(query: QueryText, edits: readonly Edit[], { find, snapshot }: Replacer): boolean {
  const matchedTexts = [...new Set(edits.map(({ start, end }) => query.source.slice(start, end)))];
  const newSource = splice(query.source, edits);
  // A pattern with a lookaround may match in the query, but not in the name alone.
  const isMatched = (text: string): boolean =>
    find(text).length > 0 || (matchedTexts.some((matched) => text.includes(matched)) && !newSource.includes(text));
  return listQueryNames(query).some((name) => {
    const text = name.kind === 'link' ? name.link.target : name.text;
    if (!snapshot || name.kind === 'heading' || name.kind === 'property' || !isMatched(text)) return false;
    if (name.kind === 'tag') return snapshot.notes().some((file) => hasTag(file, text));
    const link = createLink('wiki', { start: 0, end: 0, text });
    return snapshot.resolve(link, '' as VaultPath) ?? snapshot.directories.find(({ path }) => path === text);
  });
}

/**
 * True if `query` parses the same after the replacement. If the search term itself contains query syntax, a change of
 * syntax is taken as intended.
 */
function canReplaceInQuery(query: QueryText, replacer: Replacer): boolean {
  const edits = replacer.find(query.source);
  const source = splice(query.source, edits);
  if (edits.some(({ text }) => /[`\n\\]|~~~|%%|<%/.test(text))) return false;
  const base = query.language === 'base' && Base.fromSource(query.source);
  const expectedBase = base && base.edited(replaceInBase(base, replacer).edits);
  if (expectedBase) return isDeepStrictEqual(getStringValues(Base.fromSource(source)), getStringValues(expectedBase));
  const isSyntax = edits.some(({ start, end }) => /["()[\]=#]/.test(query.source.slice(start, end)));
  return (
    (isSyntax || getQuerySkeleton({ ...query, source }) === getQuerySkeleton(query)) &&
    !containsTermInExistingName(query, edits, replacer)
  );
}

/** True if the blocks of `language` count as code. Other languages count as queries. */
function isCodeLanguage(language: QueryText['language'], { include }: Replacer): boolean {
  return language === 'plugin' || (language === 'script' && include.includes('code'));
}

function replaceInQueries(tree: Tree, replacer: Replacer): ReplacementResult {
  const queries = sortRanges(
    findAllQueries(tree, replacer.dataviewPrefixes).filter(({ language }) => !isCodeLanguage(language, replacer)),
  );
  const candidates = filterWithinRanges(replacer.find(tree.text), queries);
  const matchesByQuery = new Map<QueryText, Edit[]>();
  for (const match of candidates) appendToGroup(matchesByQuery, findRangeAt(queries, match.start) as QueryText, match);
  const listTexts = (text: string, edits: readonly Edit[]): string[][] =>
    edits.map((edit) => [text.slice(edit.start, edit.end), edit.text]);
  // The check applies to the query's source, in which an anchored pattern can have other matches than in the note.
  const safeMatches = [...matchesByQuery].flatMap(([query, matches]) =>
    isDeepStrictEqual(listTexts(tree.text, matches), listTexts(query.source, replacer.find(query.source))) &&
    canReplaceInQuery(query, replacer)
      ? matches
      : [],
  );
  const edits = safeMatches.map((match) =>
    findRangeAt(tree.cells, match.start) ? { ...match, text: match.text.replace(/(?<!\\)\|/g, '\\|') } : match,
  );
  return buildResult(candidates, edits);
}

function filterCodeMatches(tree: Tree, matches: readonly Edit[], replacer: Replacer): Edit[] {
  if (!replacer.include.includes('code') || matches.length === 0) return [];
  const queries = sortRanges(
    findQueries(tree, replacer.dataviewPrefixes).filter(({ language }) => !isCodeLanguage(language, replacer)),
  );
  return filterWithinRanges(matches, findCodeRanges(tree)).filter(({ start }) => !findRangeAt(queries, start));
}

function replaceInMarkdown(outermost: Tree, replacer: Replacer, dataStart: number = Infinity): ReplacementResult {
  const results = expandAdmonitions(outermost).map(({ tree, toNote }, index) => {
    const matches = replacer.find(tree.text).filter((match) => toNote(match).end <= dataStart);
    const proseMatches = filterWithinRanges(
      matches,
      findProseRanges(tree, undefined, index > 0 ? ADMONITION_OPTION_SYNTAX : undefined),
    );
    const codeMatches = filterCodeMatches(tree, matches, replacer);
    // Inside an admonition, a new line would lack the prefixes of the enclosing containers.
    const isInsertable = ({ text }: Edit): boolean => index === 0 || !text.includes('\n');
    const edits = [
      ...buildProseEdits(tree, proseMatches.filter(isInsertable)),
      ...buildCodeEdits(tree, codeMatches.filter(isInsertable)),
    ];
    const noteEdits = edits.map((edit) => ({ ...edit, ...toNote(edit) }));
    return buildResult([...proseMatches, ...codeMatches], noteEdits);
  });
  return combineResults(
    replacer.include.includes('queries') ? [...results, replaceInQueries(outermost, replacer)] : results,
  );
}

/** Converts `edits` of the decoded value of `string` to escaped edits of the source `text`. */
function toSourceEdits(text: string, string: QuotedString, edits: readonly Edit[]): Edit[] {
  const toText = edits.length > 0 ? createRangeMapper(text, string) : undefined;
  return edits.map((edit) => ({ ...(toText?.(edit) ?? edit), text: escapeForQuoting([string.quoting], edit.text) }));
}

/**
 * Applies `replaceInValue` to each YAML string, and reparses the file to verify the values. If they differ, retries
 * with the edited strings in double quotes; if that fails too, reports every match as unsafe.
 */
function replaceInYaml<File extends TextFile>(
  file: File,
  getStrings: (file: File) => readonly YamlString[],
  replaceInValue: (string: YamlString) => ReplacementResult,
): ReplacementResult {
  const values = getStrings(file).map((string) => ({ string, ...replaceInValue(string) }));
  const combined = combineResults(values);
  if (combined.count === 0) return combined;
  const expected = values.map(({ string, edits }) => splice(string.value, edits));
  const inPlaceEdits = values.flatMap(({ string, edits }) => toSourceEdits(file.text, string, edits));
  const quotingEdits = values.flatMap(({ string, edits }, index) => {
    if (edits.length === 0 || string.quoting === 'block') return toSourceEdits(file.text, string, edits);
    const quoteLength = string.quoting === 'plain' ? 0 : 1;
    return { start: string.start - quoteLength, end: string.end + quoteLength, text: JSON.stringify(expected[index]) };
  });
  const getValuesAfter = (candidateEdits: Edit[]): string[] =>
    getStrings(file.edited(candidateEdits)).map(({ value }) => value);
  const edits = [inPlaceEdits, quotingEdits].find((candidateEdits) =>
    isDeepStrictEqual(getValuesAfter(candidateEdits), expected),
  );
  return edits ? { ...combined, edits } : { edits: [], count: 0, unsafeCount: combined.count + combined.unsafeCount };
}

function replaceInProperties(note: Note, { find }: Replacer): ReplacementResult {
  const getStrings = (version: Note): YamlString[] => parseFrontmatter(version.text, version.frontmatterBlock).strings;
  return replaceInYaml(note, getStrings, ({ key, value, start }) => {
    const isText =
      !NON_TEXT_KEY.test(key) &&
      !DATE.test(value) &&
      !isAttachmentPath(value) &&
      !note.text.startsWith('[[', start - 2);
    const matches = isText ? find(value) : [];
    const tree = new Tree(matches.length > 0 ? value : '');
    const candidates = filterWithinRanges(matches, findProseRanges(tree));
    const labels = findLinkRanges(tree);
    const edits = candidates
      .filter((match) => !(LABEL_TERMINATOR.test(match.text) && findRangeAt(labels, match.start)))
      // Templater evaluates its tags in frontmatter too, so an unclosed `<%` is unsafe.
      .filter(({ text }) => text.lastIndexOf('<%') <= text.lastIndexOf('%>'));
    return buildResult(candidates, edits);
  });
}

function replaceInBase(base: Base, replacer: Replacer): ReplacementResult {
  const getStrings = ({ strings }: Base): readonly YamlString[] => strings;
  return replaceInYaml(base, getStrings, ({ value, start }) => {
    const key = /\b(\w+): *["']?$/.exec(base.text.slice(Math.max(start - 20, 0), start))?.[1] ?? '';
    const matches = key === 'type' || key === 'direction' ? [] : replacer.find(value);
    // A Bases expression has the same strings, names and links as a Dataview expression, so the same check applies.
    const isSafe =
      /^(?:name|displayName)$/.test(key) || canReplaceInQuery({ language: 'dataview', source: value }, replacer);
    return buildResult(matches, isSafe ? matches : []);
  });
}

/** Drops the edits of link targets. The tree parses a Dendron link's target as its label, which counts as prose. */
function withoutLinkTargetEdits({ links }: DendronNote, result: ReplacementResult): ReplacementResult {
  const targets = links.map(({ start, linkTargetEnd }) => ({ start, end: linkTargetEnd }));
  const edits = result.edits.filter(({ start, end }) => !findRangeAt(targets, start) && !findRangeAt(targets, end - 1));
  return { ...result, edits, count: edits.length };
}

export function replaceInFile(file: TextFile, replacer: Replacer): ReplacementResult {
  if (file instanceof Base) return replaceInBase(file, replacer);
  if (file instanceof Canvas)
    return combineResults(
      file.cardTexts.map((card) => {
        const result = replaceInMarkdown(new Tree(card.value), replacer);
        return { ...result, edits: toSourceEdits(file.text, card, result.edits) };
      }),
    );
  if (!(file instanceof Note)) return combineResults([]);
  const result = replaceInMarkdown(file.scanTree(), replacer, findPluginDataStart(file));
  const body = file instanceof DendronNote ? withoutLinkTargetEdits(file, result) : result;
  return replacer.include.includes('properties') ? combineResults([replaceInProperties(file, replacer), body]) : body;
}
