// Decides how a base keeps the notes that have a moved note's old name as plain text, which equalled a link to it.
import { quoteAll } from '../../core/errors.ts';
import { foldName, getFileTitle, withoutExtension, type VaultPath } from '../../core/paths.ts';
import type { LinkTextReference } from '../../formats/name-reference.ts';
import { getRenamedPath } from '../../formats/renames.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { findNotesWithKey, getKeyValues } from './note-keys.ts';
import type { Decision, QueryScope, RenameContext } from './rename-context.ts';

/** Returns the old and new path of the target of `reference`, if the step moved it. */
function findMovedTarget(
  context: RenameContext,
  { link, isIndexed }: LinkTextReference,
  queryScope: QueryScope,
): { oldPath: VaultPath; path: VaultPath } | undefined {
  const { before, after, pathRenames } = context;
  const source = queryScope.path ?? ('' as VaultPath);
  // Link repair has already written the new name to a base file.
  const repairedPath = isIndexed && queryScope.isEmbeddable ? after.resolve(link, source) : undefined;
  const oldPath = repairedPath
    ? (pathRenames.find(({ to }) => to === repairedPath)?.from ?? context.getOldPath(repairedPath))
    : before.resolve(link, context.getOldPath(source));
  const path = oldPath && getRenamedPath(pathRenames, oldPath);
  return oldPath && path && { oldPath, path };
}

/** Returns the case-folded texts that equal a link to `path`. */
function listEqualTexts(path: VaultPath): string[] {
  return [path, withoutExtension(path), getFileTitle(path)].map(foldName);
}

/** Returns the strings that notes have as values of `property`, keyed by their case-folded form. */
export function collectPropertyTexts(snapshot: Snapshot, property: string): Map<string, string> {
  const values = findNotesWithKey(snapshot, property).flatMap(
    ({ record }) => getKeyValues(record, property).properties,
  );
  return new Map(values.filter((value) => typeof value === 'string').map((text) => [foldName(text), text]));
}

export function decideLinkText(
  context: RenameContext,
  reference: LinkTextReference,
  queryScope: QueryScope,
): Decision | undefined {
  const target = findMovedTarget(context, reference, queryScope);
  if (target === undefined) return undefined;
  const { property } = reference;
  const textsByFoldedText = context.memoize(`texts ${property}`, () => collectPropertyTexts(context.before, property));
  const newTexts = listEqualTexts(target.path);
  const lostTexts = [...new Set(listEqualTexts(target.oldPath))]
    .filter((text) => !newTexts.includes(text))
    .flatMap((text) => textsByFoldedText.get(text) ?? []);
  if (lostTexts.length > 1)
    return { action: 'refuse', cause: `whose link would no longer equal ${quoteAll(lostTexts)}` };
  return lostTexts[0] === undefined ? undefined : { action: 'widen', newName: lostTexts[0] };
}
