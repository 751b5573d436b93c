// Replaces a term or a regular expression in the prose of many notes.
import { quote, quoteAll, VaultError } from '../core/errors.ts';
import { formatByteLimit, LIMITS } from '../core/limits.ts';
import type { VaultPath } from '../core/paths.ts';
import { createTimeBudget } from '../core/timeout.ts';
import { Canvas } from '../formats/canvas.ts';
import { normalizeLineEndings } from '../formats/lines.ts';
import { createTermFinder } from '../formats/literal-search.ts';
import { createPatternFinder } from '../formats/pattern-search.ts';
import { mayContainAdmonition } from '../formats/plugins/admonition.ts';
import type { TextFile } from '../formats/text-file.ts';
import { omitIfEmpty } from '../view/pagination.ts';
import { readDataviewMarkers } from '../obsidian-config/dataview.ts';
import { describeWarnings, type FileWarning } from '../query/warnings.ts';
import type { Draft } from './draft/draft.ts';
import { RULES_NOTE_SKIPPED } from './draft/rules-note.ts';
import type { Outcome } from './outcome.ts';
import { replaceInFile, type Replacer } from './replace-in-file.ts';

export interface Replacement {
  old_text: string;
  content: string;
  case_sensitive: boolean;
  whole_word: boolean;
  regex?: boolean;
  include?: Replacer['include'];
}

type TextChunks = AsyncIterable<readonly TextFile[]> | Iterable<readonly TextFile[]>;

interface MatchFinder extends Pick<Replacer, 'find'> {
  /** Like `find` for each of `texts`. It starts one timer for all of them. */
  findInAll: (texts: readonly string[]) => ReturnType<Replacer['find']>[];
}

/** An anchor or lookaround can match in a property or nested text, although it does not in the file's text. */
const CONTEXT_ASSERTION = /(?<![\\[])[$^]|\(\?<?[=!]/;

function createMatchFinder(input: Replacement): MatchFinder {
  const term = normalizeLineEndings(input.old_text).toWellFormed();
  const content = normalizeLineEndings(input.content);
  if ((input.regex ? term : term.trim()) === '' || term.length > LIMITS.nameCharacters)
    throw new VaultError(
      'INVALID_ARGUMENT',
      `old_text must contain 1 to ${LIMITS.nameCharacters} characters, and not only whitespace.`,
    );
  if (!input.regex) {
    const findTerm = createTermFinder(term, input.case_sensitive, input.whole_word);
    const find: Replacer['find'] = (text) => findTerm(text).map((range) => ({ ...range, text: content }));
    return { find, findInAll: (texts) => texts.map(find) };
  }
  const findPattern = createPatternFinder(term, content, input.case_sensitive, input.whole_word);
  const runWithinBudget = createTimeBudget('Simplify old_text, or pass folder.');
  return {
    find: (text) => runWithinBudget(() => findPattern(text)),
    findInAll: (texts) => runWithinBudget(() => texts.map(findPattern)),
  };
}

/** A canvas is JSON, in which a term may contain escapes, so its decoded card texts are searched. */
function getSearchedText(file: TextFile): string {
  return file instanceof Canvas ? file.cardTexts.map(({ value }) => value).join('\n') : file.text;
}

/** Yields each file with the number of its matches and the total length of their replacements. */
async function* countMatches(
  chunks: TextChunks,
  { findInAll }: MatchFinder,
): AsyncGenerator<{ file: TextFile; matchCount: number; replacementLength: number }> {
  for await (const chunk of chunks) {
    for (const [index, matches] of findInAll(chunk.map(getSearchedText)).entries()) {
      const replacementLength = matches.reduce((sum, { text }) => sum + text.length, 0);
      yield { file: chunk[index] as TextFile, matchCount: matches.length, replacementLength };
    }
  }
}

/**
 * Plans the replacement in the texts of `chunks`. `unreadableFiles` are the files in scope that could not be read; they become
 * warnings.
 */
export async function planReplacement(
  draft: Draft,
  chunks: TextChunks,
  input: Replacement,
  unreadableFiles: readonly FileWarning[],
): Promise<Outcome> {
  const finder = createMatchFinder(input);
  const { include = [] } = input;
  const replacer: Replacer = {
    find: finder.find,
    include,
    dataviewPrefixes: await readDataviewMarkers(draft),
    snapshot: include.includes('queries') ? await draft.snapshot() : undefined,
  };
  const dependsOnContext = input.regex === true && CONTEXT_ASSERTION.test(input.old_text);
  const includesYaml = include.includes('properties') || include.includes('queries');
  const skippedFiles = [...unreadableFiles];
  const unsafePaths: VaultPath[] = [];
  let notesUpdated = 0;
  let replacements = 0;
  let skipped = 0;
  let addedLength = 0;
  for await (const { file: before, matchCount, replacementLength } of countMatches(chunks, finder)) {
    await draft.scheduler.yieldIfDue();
    if (matchCount === 0 && !(dependsOnContext && (includesYaml || mayContainAdmonition(before.text)))) continue;
    if (draft.isProtectedRulesNote(before.path)) {
      if (matchCount > 0) skippedFiles.push({ path: before.path, reason: RULES_NOTE_SKIPPED });
      continue;
    }
    addedLength += replacementLength;
    if (addedLength > LIMITS.noteBytes)
      throw new VaultError(
        'TOO_LARGE',
        `The replacements would add more than ${formatByteLimit(LIMITS.noteBytes)}. Pass a shorter content, or restrict the call with folder.`,
      );
    const result = replaceInFile(before, replacer);
    replacements += result.count;
    skipped += Math.max(matchCount - result.count, 0);
    if (result.unsafeCount > 0) unsafePaths.push(before.path);
    const after = before.edited(result.edits);
    if (after.source === before.source) continue;
    draft.write(before, after);
    notesUpdated++;
  }
  const warnings = describeWarnings(skippedFiles);
  if (unsafePaths.length > 0)
    warnings.push(
      `Matches were skipped where content would change how a task, heading, table, link, tag, comment, code span or block, formula, property or query parses, or where a query names a file or tag that exists, in ${quoteAll(unsafePaths, 25)}.`,
    );
  if (replacements === 0) {
    const skippedHint =
      skipped > 0 && unsafePaths.length === 0
        ? ` It occurs ${skipped} time(s) in links, tags, code or properties; see include.`
        : '';
    const emptyMatchHint = input.regex ? ' An empty match is not replaced.' : '';
    const reasons = warnings.map((warning) => ` ${warning}`).join('');
    throw new VaultError(
      'NO_MATCH',
      `${quote(input.old_text)} does not occur in the prose of the selected notes.${skippedHint}${emptyMatchHint}${reasons} Search with mode ${input.regex ? 'regex' : 'text'} to see where it is.`,
    );
  }
  return {
    summary: { kind: 'action', verb: 'replace', object: 'text in', count: { value: notesUpdated, noun: 'note' } },
    subjects: [],
    result: { replacements, notesUpdated, skipped, warnings: omitIfEmpty(warnings) },
    linkUpdates: [],
  };
}
