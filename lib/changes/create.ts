import { isDeepStrictEqual } from 'node:util';
import { VaultError } from '../core/errors.ts';
import type { VaultPath } from '../core/paths.ts';
import { addMissingHeadings, addText, type AddedText } from '../formats/markdown/add-text.ts';
import type { ContentRule } from '../formats/markdown/content-rule.ts';
import { findHeadingTarget } from '../formats/markdown/sections.ts';
import { escapeTableLinks } from '../formats/markdown/table-cells.ts';
import { Note } from '../formats/note.ts';
import { EMPTY_TEXT } from '../formats/text-file.ts';
import type { Properties } from '../formats/yaml/document.ts';
import { requireProperties, setProperties } from '../formats/yaml/edit-properties.ts';
import { createFileContent } from '../index/vault-file.ts';
import { omitIfEmpty } from '../view/pagination.ts';
import type { Draft } from './draft/draft.ts';
import { withGlobalFilter } from './global-filter.ts';
import { saveOne, type Outcome } from './outcome.ts';
import { loadContentRules } from './task-insertion.ts';
import { uniteProperties } from './unite-properties.ts';
import { assertFileParses } from './update.ts';

export interface NewNote {
  content: string;
  frontmatter?: Properties;
  /** The template's text, with its variables substituted. */
  template?: string;
}

export interface Addition {
  content: string;
  heading?: string;
  occurrence?: number;
  position?: 'start' | 'end';
}

/** Returns a note that is not on disk yet, with the text `source` minus any byte order mark. */
export function createUnsavedNote(path: VaultPath, source: string = ''): Note {
  return new Note(path, { ...EMPTY_TEXT, source: source.replace(/^\uFEFF+/, '') });
}

/**
 * Sets `added` on a note created from a template, and unites the lists of both. Obsidian saves an empty list as `[]` but
 * a non-empty one with a line per item, so `[]` is cleared first.
 */
function fillProperties(note: Note, added: Properties): Note {
  if (Object.keys(added).length > 0 && note.parseError !== undefined)
    throw new VaultError('INVALID_FRONTMATTER', `The template ${note.parseError}. Call again without properties.`);
  const values = uniteProperties(note.properties, added);
  const emptyListKeys = Object.keys(values).filter((key) => isDeepStrictEqual(note.properties[key], []));
  return setProperties(setProperties(note, Object.fromEntries(emptyListKeys.map((key) => [key, null]))), values);
}

/** Appends the body of `content` to `template`, and merges their properties as Obsidian does. */
function fillTemplate(
  template: Note,
  content: Note,
  frontmatter: Properties,
  rules: readonly ContentRule[],
): AddedText {
  const merged = fillProperties(template, requireProperties(content));
  const { after, warnings } = addText(merged, content.text.slice(content.bodyStart), {}, rules);
  return { after: fillProperties(after, frontmatter), warnings };
}

/** Sets `frontmatter` on `content`, which is the text of a note without a template. */
function completeContent(content: Note, frontmatter: Properties): AddedText {
  const note = escapeTableLinks(content, [{ start: 0, end: content.text.length }]);
  return { after: setProperties(note, uniteProperties(note.properties, frontmatter)), warnings: [] };
}

export async function planCreate(
  draft: Draft,
  path: VaultPath,
  { content, frontmatter = {}, template }: NewNote,
  now: Date,
): Promise<Outcome> {
  const base = createUnsavedNote(path, template);
  const contentNote = createUnsavedNote(path, content);
  const { after, warnings } =
    template === undefined
      ? completeContent(contentNote, frontmatter)
      : fillTemplate(base, contentNote, frontmatter, await loadContentRules(draft, now));
  const note = await withGlobalFilter(draft, base, after);
  return saveOne(draft, { verb: 'create' }, undefined, note, { warnings: omitIfEmpty(warnings) });
}

function applyAddition(original: Note, addition: Addition, rules: readonly ContentRule[]): AddedText {
  const { content, heading, occurrence, position } = addition;
  if (heading === undefined) return addText(original, content, { position }, rules);
  const { note, section } = addMissingHeadings(original, findHeadingTarget(original, heading, { occurrence }), false);
  return addText(note, content, { section, position }, rules);
}

/** Plans `addition` to `existing`, or to `newNote`, which is created, if `existing` is undefined. */
export async function planAppend(
  draft: Draft,
  existing: Note | undefined,
  newNote: Note,
  addition: Addition,
  now: Date,
): Promise<Outcome> {
  const before = existing ?? newNote;
  const { after, warnings } = applyAddition(before, addition, await loadContentRules(draft, now));
  const note = await withGlobalFilter(draft, before, after);
  return saveOne(draft, { verb: 'append', objectPrefix: 'to' }, existing, note, { warnings: omitIfEmpty(warnings) });
}

/** Plans the creation of a base or canvas with exactly the text `content`. */
export function planCreateDataFile(draft: Draft, path: VaultPath, content: string): Promise<Outcome> {
  const file = createFileContent(path, EMPTY_TEXT).edited([{ start: 0, end: 0, text: content }]);
  assertFileParses(file);
  return saveOne(draft, { verb: 'create' }, undefined, file);
}
