import { createInvalidArgumentError, quote, VaultError } from '../core/errors.ts';
import { formatSuggestion, findSimilar } from '../core/suggestions.ts';
import { foldName, isWithin, type VaultPath } from '../core/paths.ts';
import type { Note } from '../formats/note.ts';
import type { Rename } from '../formats/renames.ts';
import { renameKey } from '../formats/yaml/edit-properties.ts';
import { PROPERTIES } from '../index/records/metadata.ts';
import { readTaskRules } from '../obsidian-config/tasks.ts';
import { DATE_KEYS } from '../query/dataview/list-fields.ts';
import { omitIfEmpty } from '../view/pagination.ts';
import { countProperties } from '../query/property-counts.ts';
import { describeWarnings, findUncheckedFiles, type FileWarning } from '../query/warnings.ts';
import type { Draft } from './draft/draft.ts';
import { RULES_NOTE_SKIPPED } from './draft/rules-note.ts';
import { checkImplicitProperty } from './names/implicit-properties.ts';
import { findNotesWithKey, isSameCanonicalKey } from './names/note-keys.ts';
import { findProseFields, renameFields } from './names/rename-fields.ts';
import type { Outcome } from './outcome.ts';

export interface PropertyRename {
  property: string;
  newName: string;
  directory: VaultPath;
  /** The vault's property types, by lower-case name. */
  types: ReadonlyMap<string, string>;
}

/** The keys by which Dataview and Tasks read a task's dates. On a task, such a field is not a property. */
const TASK_DATE_KEYS = Object.values(DATE_KEYS).flat();
/** The other keys that Tasks reads if its task format is Dataview's. */
const TASKS_PLUGIN_KEYS = ['id', 'dependsOn', 'priority', 'repeat', 'onCompletion', 'cancelled'];

/** True if a task's inline field `property` is built into Dataview or Tasks. */
async function isBuiltInTaskKey(draft: Draft, property: string): Promise<boolean> {
  if (TASK_DATE_KEYS.includes(property.toLowerCase())) return true;
  const isPluginKey = TASKS_PLUGIN_KEYS.some((key) => foldName(key) === foldName(property));
  return isPluginKey && (await readTaskRules(draft))?.format === 'dataview';
}

/** Returns the edited note, or the reason for skipping it. Names match case-insensitively, as in Obsidian. */
function renamePropertyInNote(note: Note, { property, newName }: PropertyRename, skipsTasks: boolean): Note | string {
  const findMatchingKeys = (name: string): string[] =>
    Object.keys(note.properties).filter((key) => foldName(key) === foldName(name));
  const [key, ...otherKeys] = findMatchingKeys(property);
  const allFields = findProseFields(note).filter(({ location }) => !(skipsTasks && location === 'task'));
  const fields = allFields.filter((field) => isSameCanonicalKey(field.key, property));
  const oldKey = key ?? fields[0]?.key;
  if (oldKey === undefined) return note;
  const newFieldKeys = allFields.map((field) => field.key).filter((other) => isSameCanonicalKey(other, newName));
  const [conflictingKey] = [
    ...otherKeys,
    ...findMatchingKeys(newName).filter((other) => other !== key),
    ...newFieldKeys.filter((other) => !isSameCanonicalKey(other, property)),
  ];
  if (conflictingKey !== undefined)
    return `has both ${quote(oldKey)} and ${quote(conflictingKey)}, and was not changed`;
  const after = renameFields(
    note,
    fields.filter((field) => field.key !== newName),
    newName,
  );
  if (key === undefined || key === newName) return after;
  return (
    renameKey(after, key, newName) ?? `has the key ${quote(key)} in a YAML form that cannot be renamed; edit its text`
  );
}

export async function planPropertyRename(draft: Draft, rename: PropertyRename): Promise<Outcome> {
  const { property, newName, directory, types } = rename;
  if (newName === '' || newName === property || /[\r\n]/.test(newName))
    throw createInvalidArgumentError('new_name must be one line, and differ from property. Pass the new name.');
  const snapshot = await draft.snapshot();
  const skipsTasks = await isBuiltInTaskKey(draft, property);
  const skippedFiles: FileWarning[] = [];
  const edits: { before: Note; after: Note }[] = [];
  const notes = findNotesWithKey(snapshot, property);
  for (const before of await draft.readContents(notes.filter(({ path }) => isWithin(path, directory)))) {
    const { path } = before;
    const after = renamePropertyInNote(before, rename, skipsTasks);
    if (typeof after === 'string') skippedFiles.push({ path, reason: after });
    else if (after !== before && draft.isProtectedRulesNote(path))
      skippedFiles.push({ path, reason: RULES_NOTE_SKIPPED });
    else if (after !== before) edits.push({ before, after });
    await draft.scheduler.yieldIfDue();
  }
  await checkImplicitProperty(draft, snapshot, property, edits);
  for (const { before, after } of edits) {
    draft.write(before, after);
    await draft.scheduler.yieldIfDue();
  }
  const uncheckedFiles = findUncheckedFiles(snapshot, [`${property}:`, `${property}":`], ['note', 'base']);
  skippedFiles.push(...uncheckedFiles.filter(({ path }) => isWithin(path, directory)));
  if (edits.length === 0 && skippedFiles.length === 0) {
    const names = countProperties(snapshot, directory, types).map((row) => row.property);
    const hint = formatSuggestion(findSimilar(property, names, String), 'List the properties to find its name.');
    const taskHint = skipsTasks ? ' On a task, that field is built in and keeps its name.' : '';
    throw new VaultError('NO_MATCH', `No note there has a property ${quote(property)} to rename.${taskHint} ${hint}`);
  }
  const updatedPaths = new Set(edits.map(({ before: { path } }) => draft.getOrigin(path) ?? path));
  draft.renamed.push({ kind: 'property', name: property, directory, notes: updatedPaths });
  const warnings = describeWarnings(skippedFiles);
  if (edits.length > 0 && !isSameCanonicalKey(property, newName) && findNotesWithKey(snapshot, newName).length > 0)
    warnings.push(`${quote(newName)} was already in use, so the two properties were merged.`);
  if (snapshot.files.length < snapshot.withHidden.files.length) warnings.push('Hidden files were not changed.');
  const isComplete = !findNotesWithKey(await draft.snapshot(), property).some(({ record }) =>
    Object.keys(record.get(PROPERTIES)).some((key) => key !== newName && foldName(key) === foldName(property)),
  );
  const renames: Rename[] = [{ kind: 'property', from: property, to: newName, directory, isComplete }];
  return {
    summary: { kind: 'action', verb: 'rename', object: `the property ${property} to ${newName}` },
    subjects: [],
    result: { property: newName, notesUpdated: edits.length, warnings: omitIfEmpty(warnings) },
    renamed: edits.length > 0 ? { renames, before: snapshot } : undefined,
  };
}
