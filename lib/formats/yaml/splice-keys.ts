// Edits top-level YAML keys, preserving every other byte.
import type { Document, Pair, ParsedNode, YAMLMap, YAMLSeq } from 'yaml';
import { appendToGroup } from '../../core/collections.ts';
import { loadYaml } from '../../core/lazy-imports.ts';
import { findLineEnd, findLineStart, findNextLineStart } from '../lines.ts';
import type { Quoting } from '../link.ts';
import type { Edit, Range } from '../splice.ts';
import { parseYamlDocument, toQuotedString } from './document.ts';
import { formatBlockYaml, formatYamlEntry, formatInlineYaml } from './write.ts';

type KeyPair = Pair<ParsedNode, ParsedNode | null>;

interface ParsedKeys {
  document: Document.Parsed;
  root: YAMLMap.Parsed | undefined;
  entries: Map<string, KeyPair>;
}

function parseKeys(source: string): ParsedKeys {
  const { isMap, isScalar } = loadYaml();
  const document = parseYamlDocument(source);
  const root = isMap(document.contents) ? (document.contents as YAMLMap.Parsed) : undefined;
  const namedPairs = (root?.items ?? []).flatMap((item) =>
    isScalar(item.key) ? [[String(item.key.value), item] as const] : [],
  );
  return { document, root, entries: new Map(namedPairs) };
}

/** Returns the end offset of `node`, before any trailing comment or line break. */
function findNodeEnd(source: string, node: unknown): number {
  const { isCollection, isPair, isNode } = loadYaml();
  if (isPair(node)) return Math.max(findNodeEnd(source, node.value), findNodeEnd(source, node.key));
  if (isCollection(node) && !node.flow && node.items.length > 0) return findNodeEnd(source, node.items.at(-1));
  return isNode(node) ? source.slice(0, node.range?.[1]).trimEnd().length : 0;
}

function getQuoting(source: string, node: unknown): Quoting {
  return loadYaml().isScalar(node) ? toQuotedString(source, node, '').quoting : 'plain';
}

/** Returns, for each of `newItems`, the index of an equal item in `list`, or -1. Each index is used once. */
function matchItems(document: Document.Parsed, list: YAMLSeq.Parsed, newItems: unknown[]): number[] {
  const unmatchedIndexes = new Map<string, number[]>();
  for (const [index, item] of [...list.items.entries()].reverse())
    appendToGroup(unmatchedIndexes, JSON.stringify(item.toJS(document)), index);
  return newItems.map((value) => unmatchedIndexes.get(JSON.stringify(value))?.pop() ?? -1);
}

/**
 * Returns the edit that sets `list` to `newItems`. Retained items keep their lines and the comments on and above them.
 */
function editBlockList(source: string, document: Document.Parsed, list: YAMLSeq.Parsed, newItems: unknown[]): Edit {
  const start = findLineStart(source, list.range[0]);
  const ends = list.items.map((item) => findNextLineStart(source, findNodeEnd(source, item)));
  const itemPrefix = `${source.slice(start, list.range[0])}- `;
  const lastNonLink = list.items.findLast((item) => !source.startsWith('"[', item.range[0]));
  const quoting = getQuoting(source, lastNonLink);
  const oldIndexes = matchItems(document, list, newItems);
  const lines = oldIndexes.map((oldIndex, index) =>
    oldIndex < 0
      ? `${itemPrefix}${formatInlineYaml(newItems[index], false, quoting)}\n`
      : source.slice(ends[oldIndex - 1] ?? start, ends[oldIndex]),
  );
  const retainedIndexes = new Set(oldIndexes);
  const orphanedComments = ends.flatMap((end, oldIndex) =>
    retainedIndexes.has(oldIndex) ? [] : (source.slice(ends[oldIndex - 1] ?? start, end).match(/^ *#.*\n/gm) ?? []),
  );
  return { start, end: ends.at(-1) ?? start, text: [...orphanedComments, ...lines].join('') };
}

function editFlowList(source: string, document: Document.Parsed, list: YAMLSeq.Parsed, newItems: unknown[]): Edit {
  const ranges = list.items.map(({ range: [start, end] }): Range => ({ start, end }));
  const [first, second] = ranges;
  const last = ranges.at(-1);
  if (!first || !last || newItems.length === 0)
    return { start: list.range[0], end: list.range[1], text: formatInlineYaml(newItems, true) };
  const getSeparatorAfter = (oldIndex: number): string =>
    source.slice(ranges[oldIndex]?.end, ranges[oldIndex + 1]?.start);
  const defaultSeparator = second && !getSeparatorAfter(0).includes('#') ? getSeparatorAfter(0) : ', ';
  const quoting = getQuoting(source, list.items.at(-1));
  const oldIndexes = matchItems(document, list, newItems);
  const parts = oldIndexes.map((oldIndex, index) => {
    const item =
      oldIndex < 0
        ? formatInlineYaml(newItems[index], true, quoting)
        : source.slice(ranges[oldIndex]?.start, ranges[oldIndex]?.end);
    if (index === oldIndexes.length - 1) return item;
    return item + (oldIndex >= 0 && oldIndex < ranges.length - 1 ? getSeparatorAfter(oldIndex) : defaultSeparator);
  });
  return { start: first.start, end: last.end, text: parts.join('') };
}

function replaceValue(source: string, { document, root }: ParsedKeys, entry: KeyPair, value: unknown): Edit {
  const { isSeq, isScalar } = loadYaml();
  const oldNode = entry.value;
  if (isSeq(oldNode) && Array.isArray(value) && (oldNode.flow || value.length > 0)) {
    return (oldNode.flow ? editFlowList : editBlockList)(source, document, oldNode as YAMLSeq.Parsed, value);
  }
  const start = source.indexOf(':', entry.key.range[1]) + 1;
  const end = Math.max(findNodeEnd(source, oldNode), start);
  const isSimple = typeof value !== 'object';
  if (oldNode && end > start && (root?.flow || (isSimple && isScalar(oldNode) && oldNode.tag === undefined))) {
    return {
      start: oldNode.range[0],
      end,
      text: formatInlineYaml(value, root?.flow ?? false, getQuoting(source, oldNode)),
    };
  }
  if (root?.flow) return { start, end, text: ` ${formatInlineYaml(value, true)}` };
  const indent = source.slice(findLineStart(source, entry.key.range[0]), entry.key.range[0]);
  // Preserve a comment on the key's line.
  const restOfLine = source.slice(end <= findLineEnd(source, start) ? end : start, findLineEnd(source, start));
  const comment = /(?:^|\s+)#.*$/.exec(restOfLine)?.[0] ?? '';
  const [firstLine = '', ...otherLines] = formatBlockYaml(value, indent).split('\n');
  return {
    start,
    end: Math.max(end, findLineEnd(source, start)),
    text: [firstLine + comment, ...otherLines].join('\n'),
  };
}

function addKeys(source: string, { root }: ParsedKeys, added: readonly [string, unknown][]): Edit {
  if (root?.flow) {
    const last = root.items.at(-1);
    const offset = last ? findNodeEnd(source, last) : root.range[0] + 1;
    const pairs = added.map(([key, value]) => `${JSON.stringify(key)}: ${formatInlineYaml(value, true, 'double')}`);
    return { start: offset, end: offset, text: (last ? ['', ...pairs] : pairs).join(', ') };
  }
  const indent = root ? (/^ */.exec(source.slice(findLineStart(source, root.range[0])))?.[0] ?? '') : '';
  const text = added.map(([key, value]) => `${formatYamlEntry(key, value, indent)}\n`).join('');
  return { start: source.length, end: source.length, text };
}

export function setKeys(source: string, values: readonly [key: string, value: unknown][]): Edit[] {
  const parsed = parseKeys(source);
  const replacements = values.flatMap(([key, value]) => {
    const entry = parsed.entries.get(key);
    return entry ? [replaceValue(source, parsed, entry, value)] : [];
  });
  const added = values.filter(([key]) => !parsed.entries.has(key));
  return [...replacements, addKeys(source, parsed, added)];
}

export function removeKeys(source: string, keys: readonly string[]): Edit[] {
  const { root, entries } = parseKeys(source);
  if (!root) return [];
  const removed = new Set(keys.map((key) => entries.get(key)));
  const firstRetainedIndex = root.items.findIndex((entry) => !removed.has(entry));
  return root.items.flatMap((entry, index) => {
    if (!removed.has(entry)) return [];
    const start = entry.key.range[0];
    const end = findNodeEnd(source, entry);
    if (!root.flow) return { start: findLineStart(source, start), end: findNextLineStart(source, end), text: '' };
    // Remove the comma before the entry, or the comma after it if no earlier entry remains.
    if (firstRetainedIndex >= 0 && firstRetainedIndex < index)
      return { start: findNodeEnd(source, root.items[index - 1]), end, text: '' };
    return { start, end: root.items[index + 1]?.key.range[0] ?? end, text: '' };
  });
}
