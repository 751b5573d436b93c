import { createInvalidArgumentError, quote, VaultError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { VaultPath } from '../core/paths.ts';
import { createLineCounter, normalizeLineEndings } from '../formats/lines.ts';
import { LinkedFile } from '../formats/linked-file.ts';
import { getBlockIdSuffix } from '../formats/markdown/block-ids.ts';
import { addText, replaceSection } from '../formats/markdown/add-text.ts';
import type { ContentRule } from '../formats/markdown/content-rule.ts';
import { parseHeadingName } from '../formats/markdown/heading-names.ts';
import { requireSection } from '../formats/markdown/sections.ts';
import { escapeTableLinks } from '../formats/markdown/table-cells.ts';
import { findTagsMadeVerbatim } from '../formats/markdown/verbatim-tags.ts';
import { Note } from '../formats/note.ts';
import { locateEdits, type Edit, type Range } from '../formats/splice.ts';
import type { TextFile } from '../formats/text-file.ts';
import { isWithinOnePage } from '../query/read.ts';
import { omitIfEmpty } from '../view/pagination.ts';
import type { Draft } from './draft/draft.ts';
import { withGlobalFilter } from './global-filter.ts';
import { saveOne, type Outcome } from './outcome.ts';
import { loadContentRules } from './task-insertion.ts';

export interface Update {
  mode:
    'replace' | 'replace_text' | 'insert_under_heading' | 'replace_section' | 'append' | 'prepend' | 'rename_heading';
  content: string;
  old_text?: string;
  replace_all?: boolean;
  heading?: string;
  occurrence?: number;
  position?: 'start' | 'end';
  allow_shrink?: boolean;
}

interface EditResult {
  after: TextFile;
  replacements?: number;
  warnings?: string[];
}

/** A text up to this length may shrink by half or more without `allow_shrink`. */
const MAX_SHORT_TEXT_LENGTH = 2000;

/** Rejects arguments that `mode` ignores, since they show that the caller intended a narrower edit. */
function checkArguments({ mode, heading, occurrence, old_text, position }: Update): void {
  const usesHeading = mode === 'insert_under_heading' || mode === 'replace_section' || mode === 'rename_heading';
  if (usesHeading && heading === undefined) throw createInvalidArgumentError(`Mode ${mode} needs heading.`);
  if (!usesHeading && (heading !== undefined || (occurrence ?? 1) > 1)) {
    throw createInvalidArgumentError(
      `Mode ${mode} does not use heading or occurrence. Use insert_under_heading or replace_section, or omit them.`,
    );
  }
  if (position === 'start' && mode === 'append')
    throw createInvalidArgumentError(
      'Mode append adds at the end. Use prepend, or insert_under_heading with position.',
    );
  if (mode === 'replace_text' && !old_text)
    throw createInvalidArgumentError('Mode replace_text needs an old_text that is not empty.');
  if (mode !== 'replace_text' && old_text)
    throw createInvalidArgumentError(`Mode ${mode} does not use old_text. Use replace_text, or omit it.`);
}

function checkShrink(path: VaultPath, oldText: string, update: Update): void {
  const { length } = normalizeLineEndings(update.content);
  if (update.allow_shrink || length >= oldText.length) return;
  if (isWithinOnePage(path, oldText) && (oldText.length <= MAX_SHORT_TEXT_LENGTH || length * 2 > oldText.length))
    return;
  throw createInvalidArgumentError(
    `This would replace ${oldText.length} characters with ${length}, as writing back a partial read would. Use replace_text for a part, or pass allow_shrink to delete the rest.`,
  ).withReasons([`${quote(path)} would lose text: ${oldText.length} characters would be replaced with ${length}.`]);
}

function buildReplaceTextEdits(note: TextFile, { old_text = '', content, replace_all }: Update): Edit[] {
  const searchText = normalizeLineEndings(old_text).toWellFormed();
  // The note may store an accented character in another Unicode normalization form than `old_text`.
  const matchedText = [searchText, searchText.normalize('NFC'), searchText.normalize('NFD')].find((form) =>
    note.text.includes(form),
  );
  if (matchedText === undefined) {
    throw new VaultError(
      'NO_MATCH',
      `old_text does not occur in ${quote(note.path)}. Read the note again and copy the text exactly, with its spaces and line breaks.`,
    );
  }
  const edits: Edit[] = [];
  // Without replace_all, overlapping occurrences are as ambiguous as separate ones.
  const step = replace_all ? matchedText.length : 1;
  let start = note.text.indexOf(matchedText);
  while (start >= 0 && (replace_all || edits.length < 10)) {
    edits.push({ start, end: start + matchedText.length, text: content });
    start = note.text.indexOf(matchedText, start + step);
  }
  if (replace_all || edits.length === 1) return edits;
  const getLine = createLineCounter(note.text);
  const lines = [...new Set(edits.map(({ start }) => getLine(start)))].join(', ');
  throw new VaultError(
    'AMBIGUOUS',
    `old_text occurs more than once in ${quote(note.path)} (line ${lines}). Include more of the text around it, or pass replace_all.`,
  );
}

export function appendContent(note: Note, content: string): Note {
  return addText(note, content).after;
}

/** Throws if `edits` would turn a tag of `note` into code or maths. */
function checkTagsPreserved(note: Note, edits: readonly Edit[]): void {
  const [tag] = findTagsMadeVerbatim(note.scanTree(), edits);
  if (tag === undefined) return;
  throw createInvalidArgumentError(
    `content would turn the tag ${quote(`#${tag.name}`)} on line ${createLineCounter(note.text)(tag.start)} of ${quote(note.path)} into code or maths. Escape a dollar sign or backtick with a backslash. To make it code, include the tag in old_text.`,
  );
}

/** Returns the lines of `after` that `before` does not have. */
function findNewLines(before: TextFile, after: TextFile): Range[] {
  const oldLines = new Set(before.text.split('\n'));
  return [...after.text.matchAll(/[^\n]+/g)].flatMap(({ 0: line, index }) =>
    oldLines.has(line) ? [] : { start: index, end: index + line.length },
  );
}

/** Applies mode `replace` or `replace_text`, which write `content` as it is, except for links in a table. */
function applyReplacement(file: TextFile, update: Update): EditResult {
  const content = normalizeLineEndings(update.content);
  if (update.mode === 'replace') {
    checkShrink(file.path, file.text, update);
    const after = file.edited([{ start: 0, end: file.text.length, text: content }]);
    return { after: after instanceof Note ? escapeTableLinks(after, findNewLines(file, after)) : after };
  }
  const edits = buildReplaceTextEdits(file, { ...update, content });
  if (!(file instanceof Note)) return { after: file.edited(edits), replacements: edits.length };
  const after = file.edited(edits);
  checkTagsPreserved(file, edits);
  const writtenRanges = locateEdits(edits).map(({ newRange }) => newRange);
  return { after: escapeTableLinks(after, writtenRanges), replacements: edits.length };
}

/** Applies a mode that adds `content` as complete lines. */
function applyInsertion(note: TextFile, update: Update, rules: readonly ContentRule[]): EditResult {
  const { mode, content, position } = update;
  if (!(note instanceof Note))
    throw new VaultError(
      'NOT_A_NOTE',
      `${quote(note.path)} is not a Markdown note. Edit it with mode replace or replace_text.`,
    );
  if (mode === 'append') return addText(note, content, { position: 'end' }, rules);
  if (mode === 'prepend') return addText(note, content, { position: 'start' }, rules);
  const section = requireSection(note, update.heading ?? '', update.occurrence);
  if (mode === 'insert_under_heading') return addText(note, content, { section, position }, rules);
  checkShrink(note.path, note.text.slice(section.bodyStart, section.end), update);
  return replaceSection(note, section, content, rules);
}

/** Throws if `file` is a base or canvas with a parse error, since Obsidian could not open it. */
export function assertFileParses(file: TextFile): void {
  if (file instanceof Note || !(file instanceof LinkedFile) || file.parseError === undefined) return;
  throw createInvalidArgumentError(
    `${quote(file.path)} would not open: it ${file.parseError}. Fix the text, then retry.`,
  );
}

async function planHeadingRename(draft: Draft, note: Note, update: Update): Promise<Outcome> {
  const { heading } = requireSection(note, update.heading ?? '', update.occurrence);
  const index = note.headings.indexOf(heading);
  const { level = heading.level, text: name } = parseHeadingName(update.content);
  // A trailing block id is not part of the name, and links may target it, so it is preserved.
  const text = getBlockIdSuffix(name) ? name : name + getBlockIdSuffix(heading.text);
  const after = note.edited([{ start: heading.textStart, end: heading.textEnd, text }]);
  const isValidName = name !== '' && text.length <= LIMITS.nameCharacters && level === heading.level;
  if (!isValidName || after.headings[index]?.text !== text)
    throw createInvalidArgumentError(
      `${quote(update.content)} cannot be that heading's new name. Pass one line of text, without a # prefix.`,
    );
  return { ...(await saveOne(draft, { verb: 'rename', objectPrefix: 'a heading in' }, note, after)), linkUpdates: [] };
}

export async function planUpdate(draft: Draft, file: TextFile, update: Update, now: Date): Promise<Outcome> {
  const { mode } = update;
  checkArguments(update);
  if (mode === 'rename_heading' && file instanceof Note) return planHeadingRename(draft, file, update);
  const result: EditResult =
    mode === 'replace' || mode === 'replace_text'
      ? applyReplacement(file, update)
      : applyInsertion(file, update, await loadContentRules(draft, now));
  const { after, replacements, warnings = [] } = result;
  assertFileParses(after);
  const filtered = file instanceof Note && after instanceof Note ? await withGlobalFilter(draft, file, after) : after;
  return saveOne(draft, { verb: 'edit', mode }, file, filtered, { replacements, warnings: omitIfEmpty(warnings) });
}
