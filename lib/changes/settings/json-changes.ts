// Reverts a settings repair in a JSON file that has been rewritten since. Values are found by their keys and content,
// since Obsidian reformats these files and the owner reorders their lists.
import { groupBy } from '../../core/collections.ts';
import { loadJsonc } from '../../core/lazy-imports.ts';
import {
  buildItemsEdit,
  buildStringEdit,
  getNodeString,
  getPropertyKey,
  type JsonNode,
} from '../../formats/json-tree.ts';
import type { Edit } from '../../formats/splice.ts';

interface LocatedNode {
  node: JsonNode;
  /** The distinct keys above the node, so that a bookmark has the same ones in every group. */
  keys: string[];
  /** The child indexes from the root. */
  position: string;
}

/** A string that was replaced, or an array or object that gained or lost items. `node` is its new state. */
interface ValueChange extends LocatedNode {
  before: JsonNode;
}

function locateRoot(node: JsonNode): LocatedNode {
  return { node, keys: [], position: '' };
}

function listChildren({ node, keys, position }: LocatedNode): LocatedNode[] {
  const key = getPropertyKey(node);
  return (node.children ?? []).map((child, index) => ({
    node: child,
    keys: key === undefined || index === 0 ? keys : [...new Set([...keys, key])],
    position: `${position}/${index}`,
  }));
}

function listDescendants(parent: LocatedNode): LocatedNode[] {
  return listChildren(parent).flatMap((child) => [child, ...listDescendants(child)]);
}

function listChanges(before: JsonNode, after: LocatedNode): ValueChange[] {
  const oldChildren = before.children ?? [];
  const children = listChildren(after);
  if (getNodeString(before) !== getNodeString(after.node) || oldChildren.length !== children.length)
    return [{ ...after, before }];
  return children.flatMap((child, index) => listChanges(oldChildren[index] as JsonNode, child));
}

function computeSignature({ node, keys }: LocatedNode): string {
  return JSON.stringify([keys, node.type, getNodeString(node)]);
}

/** Returns `item` as compact JSON. */
function serializeItem(item: JsonNode): string {
  if (item.type === 'property') return (item.children ?? []).map(serializeItem).join(':');
  return JSON.stringify(loadJsonc().getNodeValue(item));
}

/** Returns the items of `container` that `otherContainer` lacks. */
function listMissingItems(container: JsonNode, otherContainer: JsonNode): JsonNode[] {
  const otherItems = new Set(otherContainer.children?.map(serializeItem));
  return (container.children ?? []).filter((item) => !otherItems.has(serializeItem(item)));
}

function revertItems(text: string, current: JsonNode, { before, node: after }: ValueChange): Edit {
  const addedItems = new Set(listMissingItems(after, before).map(serializeItem));
  const retainedItems = (current.children ?? []).filter((item) => !addedItems.has(serializeItem(item)));
  const getIdentity = (item: JsonNode): string => getPropertyKey(item) ?? serializeItem(item);
  const identities = new Set(retainedItems.map(getIdentity));
  const restoredItems = listMissingItems(before, after).filter((item) => !identities.has(getIdentity(item)));
  const retainedTexts = retainedItems.map(({ offset, length }) => text.slice(offset, offset + length));
  return buildItemsEdit(text, current, [...retainedTexts, ...restoredItems.map(serializeItem)]);
}

/** True if `node` is a key whose object already has `key`. */
function isKeyTaken(node: JsonNode, key: string): boolean {
  const property = node.parent;
  if (property?.type !== 'property' || property.children?.[0] !== node) return false;
  return property.parent?.children?.some((sibling) => getPropertyKey(sibling) === key) ?? false;
}

/**
 * Returns the edits of `text`, whose tree is `current`, that revert the change from `before` to `after`. A value that
 * has been changed since is kept.
 */
export function buildRevertEdits(before: JsonNode, after: JsonNode, current: JsonNode, text: string): Edit[] {
  const nodesBySignature = groupBy(listDescendants(locateRoot(current)), computeSignature);
  return listChanges(before, locateRoot(after)).flatMap((change) => {
    const candidates = nodesBySignature.get(computeSignature(change)) ?? [];
    const index = candidates.findIndex(({ position }) => position === change.position);
    const node = candidates.splice(Math.max(index, 0), 1)[0]?.node;
    const oldValue = getNodeString(change.before);
    if (node === undefined) return [];
    if (oldValue === undefined) return revertItems(text, node, change);
    return isKeyTaken(node, oldValue) ? [] : buildStringEdit(node, oldValue);
  });
}
