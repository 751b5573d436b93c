// Gives a renamed property the type that its old name has in `types.json`.
import { foldName } from '../../core/paths.ts';
import {
  buildCopyEdit,
  buildStringEdit,
  getNodeString,
  getPropertyKey,
  type JsonNode,
} from '../../formats/json-tree.ts';
import type { Edit } from '../../formats/splice.ts';
import type { RepairContext } from './repair-context.ts';

/** Obsidian fixes the types of these properties. All are lists. */
const BUILT_IN_PROPERTIES = ['aliases', 'cssclasses', 'tags'];

export function repairPropertyTypes(types: JsonNode, { renames, content, snapshot }: RepairContext): Edit[] {
  const findEntry = (name: string): JsonNode | undefined =>
    types.children?.findLast((entry) => foldName(getPropertyKey(entry) ?? '') === foldName(name));
  return renames.flatMap((rename) => {
    const entry = rename.kind === 'property' ? findEntry(rename.from) : undefined;
    const [key, type] = entry?.children ?? [];
    if (rename.kind !== 'property' || !entry || !key || !type || getNodeString(type) === undefined) return [];
    // A type that the new name already has applies to other notes too, so it stays.
    if (findEntry(rename.to) || BUILT_IN_PROPERTIES.includes(foldName(rename.to))) return [];
    const keyEdit = buildStringEdit(key, rename.to);
    if (BUILT_IN_PROPERTIES.includes(foldName(rename.from)))
      return buildCopyEdit(content.text, entry, [keyEdit, buildStringEdit(type, 'multitext')]);
    // Hidden notes keep the old name.
    const isOldNameUnused = rename.isComplete && !snapshot.visibility.isActive;
    return isOldNameUnused ? keyEdit : buildCopyEdit(content.text, entry, [keyEdit]);
  });
}
