// Locates values in JSON text, and builds edits that leave all other characters as they are.
import type { Node } from 'jsonc-parser';
import { parseJson } from '../core/json.ts';
import { loadJsonc } from '../core/lazy-imports.ts';
import { shiftRanges, splice, type Edit, type Range } from './splice.ts';
import type { TextFile } from './text-file.ts';

export type JsonNode = Node;

/** Returns undefined if `file` is not valid JSON. Pass it to `TextFile.derive`. */
export function parseJsonTree({ text }: TextFile): JsonNode | undefined {
  return parseJson(text) === undefined ? undefined : loadJsonc().parseTree(text);
}

function getNodeRange({ offset, length }: JsonNode): Range {
  return { start: offset, end: offset + length };
}

export function getNodeString(node: JsonNode | undefined): string | undefined {
  return node?.type === 'string' ? (node.value as string) : undefined;
}

/** Returns the key of a `property` node. */
export function getPropertyKey(property: JsonNode): string | undefined {
  return property.type === 'property' ? getNodeString(property.children?.[0]) : undefined;
}

/** Returns the items of an array or the values of an object: all of them for the `key` `*`. */
function listChildValues(node: JsonNode, key: string): JsonNode[] {
  const children = node.children ?? [];
  if (node.type === 'array') return key === '*' ? children : [];
  const properties = children.filter((property) => key === '*' || getPropertyKey(property) === key);
  return properties.flatMap((property) => property.children?.[1] ?? []);
}

function listSelfAndDescendants(node: JsonNode): JsonNode[] {
  return [node, ...listChildValues(node, '*').flatMap(listSelfAndDescendants)];
}

/** Returns the values at the dot-separated `pattern`, in which `*` is any key or index and `**` any number of them. */
export function findNodes(root: JsonNode, pattern: string): JsonNode[] {
  let nodes = [root];
  for (const key of pattern.split('.'))
    nodes = nodes.flatMap((node) => (key === '**' ? listSelfAndDescendants(node) : listChildValues(node, key)));
  return nodes;
}

/** Returns the string at `pattern`. Of duplicate keys the last counts, as in `JSON.parse`. */
export function findString(root: JsonNode | undefined, pattern: string): string | undefined {
  return root && getNodeString(findNodes(root, pattern).at(-1));
}

/** Returns the object of which `node` is a value. */
export function getParentObject(node: JsonNode): JsonNode | undefined {
  return node.parent?.type === 'property' ? node.parent.parent : undefined;
}

export function buildStringEdit(node: JsonNode, value: string): Edit {
  return { ...getNodeRange(node), text: JSON.stringify(value) };
}

function getPrecedingWhitespace(text: string, offset: number): string {
  return text.slice(text.slice(0, offset).trimEnd().length, offset);
}

/** Returns the edit that appends a copy of `item`, with `edits` of `text` applied to it, to its array or object. */
export function buildCopyEdit(text: string, item: JsonNode, edits: readonly Edit[]): Edit {
  const { start, end } = getNodeRange(item);
  const lastItemEnd = getNodeRange(item.parent?.children?.at(-1) ?? item).end;
  const copy = splice(text.slice(start, end), shiftRanges(edits, -start));
  return { start: lastItemEnd, end: lastItemEnd, text: `,${getPrecedingWhitespace(text, start)}${copy}` };
}

/** Returns the edit that gives the array or object `container` the items `itemTexts`, with its present indentation. */
export function buildItemsEdit(text: string, container: JsonNode, itemTexts: readonly string[]): Edit {
  const { start, end } = getNodeRange(container);
  const indentation = getPrecedingWhitespace(text, container.children?.[0]?.offset ?? start + 1);
  const items = itemTexts.map((itemText) => indentation + itemText).join(',');
  return { start: start + 1, end: end - 1, text: items && items + getPrecedingWhitespace(text, end - 1) };
}
