// Decides how a reference to a property follows its rename.
import { isMapping } from '../../core/json.ts';
import { foldName } from '../../core/paths.ts';
import type { PropertyReference } from '../../formats/name-reference.ts';
import { toCanonicalKey } from '../../formats/plugins/inline-fields.ts';
import type { PropertyRename } from '../../formats/renames.ts';
import type { FileRecord } from '../../index/records/file-record.ts';
import { findNotesWithKey, getKeyValues, isSameCanonicalKey, listDeclaredKeys, type DeclaredKey } from './note-keys.ts';
import type { Decision, FileVersions, QueryScope, RenameContext } from './rename-context.ts';

/** The notes whose key a reference read and that the step `renamed` or `retained`, and those that `hadNewKey`. */
type KeyUsage = Record<'renamed' | 'retained' | 'hadNewKey', FileVersions[]>;

function readsKey({ name, lookup }: PropertyReference, key: string): boolean {
  if (lookup === 'ignoreCase') return foldName(key) === foldName(name);
  return key === name || (lookup === 'dataview' && toCanonicalKey(key) === name);
}

function classifyNotes(context: RenameContext, reference: PropertyReference, { from, to }: PropertyRename): KeyUsage {
  const locations = reference.lookup === 'dataview' ? reference.locations : ['frontmatter'];
  const listKeys = (record: FileRecord | undefined): DeclaredKey[] =>
    (record ? listDeclaredKeys(record) : []).filter(({ location }) => locations?.includes(location) ?? true);
  const notes = context.memoize('notesWithKey', () =>
    [...new Set([from, to].flatMap((name) => findNotesWithKey(context.before, name)))].map((file) =>
      context.getVersions(file),
    ),
  );
  const usage: KeyUsage = { renamed: [], retained: [], hadNewKey: [] };
  for (const note of [...notes, ...context.hiddenNotes]) {
    const [oldKeys, keys] = [listKeys(note.oldRecord), listKeys(note.record)];
    const hadNewKey = oldKeys.some(({ key }) => key === to);
    const isRenamed =
      oldKeys.some(({ key }) => key !== to && readsKey(reference, key)) &&
      !hadNewKey &&
      keys.some(({ key }) => key === to);
    // What a renamed note keeps of the old key is in code, or is a task's built-in field.
    const isRetained = keys.some(
      ({ key, location }) => readsKey(reference, key) && (!isRenamed || location === 'task'),
    );
    if (isRenamed) usage.renamed.push(note);
    if (isRetained) usage.retained.push(note);
    if (hadNewKey) usage.hadNewKey.push(note);
  }
  return usage;
}

/** Returns the values that any note has under the key path `keys`, where each key may be nested or in a linked note. */
function collectValues(context: RenameContext, keys: readonly string[]): unknown[] {
  return keys.reduce<unknown[]>(
    (parents, key) => [
      ...parents.filter(isMapping).flatMap((parent) => (Object.hasOwn(parent, key) ? parent[key] : [])),
      ...findNotesWithKey(context.before, key).flatMap(({ record }) => Object.values(getKeyValues(record, key)).flat()),
    ],
    [],
  );
}

export function decideProperty(
  context: RenameContext,
  reference: PropertyReference,
  queryScope: QueryScope,
): Decision | undefined {
  const { name, lookup, locations, parentKeys, isBuiltIn } = reference;
  const rename = context.renames
    .filter((candidate) => candidate.kind === 'property')
    .find(({ from }) => isSameCanonicalKey(from, name));
  if (rename === undefined || readsKey(reference, rename.to)) return undefined;
  const parents = parentKeys && context.memoize(JSON.stringify(parentKeys), () => collectValues(context, parentKeys));
  if (parents && !parents.some((value) => typeof value === 'string' && value.includes('[['))) return undefined;
  const usage = context.memoize(JSON.stringify([name, lookup, locations]), () =>
    classifyNotes(context, reference, rename),
  );
  const isInScope = context.createScopeTest(reference, queryScope);
  const newName = rename.to;
  if (usage.renamed.some(isInScope)) {
    const hasNestedKey = parents?.some((value) => isMapping(value) && Object.hasOwn(value, name));
    return { action: isBuiltIn || hasNestedKey || usage.retained.some(isInScope) ? 'widen' : 'replace', newName };
  }
  // The query reads no note with the key, as in a template. It follows the rename if the old name is gone.
  const isRetired = rename.directory === '' && usage.renamed.length > 0 && !isBuiltIn;
  const isUnaffected = !usage.retained.some(isInScope) && !usage.hadNewKey.some(isInScope);
  return isRetired && isUnaffected ? { action: 'replace', newName } : undefined;
}
