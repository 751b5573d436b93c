// Extracts the readable text of a canvas.
import { groupBy } from '../core/collections.ts';
import { VaultError } from '../core/errors.ts';
import { isMapping, parseJson } from '../core/json.ts';
import { getFileTitle } from '../core/paths.ts';
import { truncateToLength, normalizeLineEndings } from './lines.ts';
import type { Properties } from './yaml/document.ts';

interface Box {
  node: Properties;
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Bounds the comparison of every card with every group. */
const MAX_GROUP_COUNT = 1000;
const MAX_CARD_NAME_LENGTH = 60;

/** Returns undefined if `json` is invalid. */
function parseCanvas(json: string): { nodes: Properties[]; edges: Properties[] } | undefined {
  const canvas = parseJson(json.trim() || '{}');
  if (canvas === undefined) return undefined;
  const getObjects = (key: string): Properties[] =>
    isMapping(canvas) && Array.isArray(canvas[key]) ? canvas[key].filter(isMapping) : [];
  return { nodes: getObjects('nodes'), edges: getObjects('edges') };
}

function getStringField(item: Properties, key: string): string {
  return typeof item[key] === 'string' ? normalizeLineEndings(item[key]) : '';
}

/** Returns the text of all cards, groups and edges, or undefined if `json` is invalid. */
export function extractCanvasText(json: string): string | undefined {
  const canvas = parseCanvas(json);
  if (canvas === undefined) return undefined;
  const collectField = (items: Properties[], key: string): string[] =>
    items.map((item) => getStringField(item, key)).filter(Boolean);
  const { nodes, edges } = canvas;
  const labels = collectField([...nodes, ...edges], 'label');
  return [
    ...collectField(nodes, 'text'),
    ...labels,
    ...collectField(nodes, 'file').map(getFileTitle),
    ...collectField(nodes, 'url'),
  ].join('\n');
}

function toBox(node: Properties): Box {
  const getNumber = (key: string): number => Number(node[key]) || 0;
  return { node, x: getNumber('x'), y: getNumber('y'), width: getNumber('width'), height: getNumber('height') };
}

function containsBox(outer: Box, { x, y, width, height }: Box): boolean {
  return x >= outer.x && y >= outer.y && x + width <= outer.x + outer.width && y + height <= outer.y + outer.height;
}

/**
 * Sorts `boxes` row by row. Cards are aligned by hand, so a box joins a row if it starts above the middle of the row's
 * first box.
 */
function sortInReadingOrder(boxes: readonly Box[]): Box[] {
  const rows: [Box, ...Box[]][] = [];
  for (const box of boxes.toSorted((first, second) => first.y - second.y)) {
    const row = rows.at(-1);
    if (row && box.y <= row[0].y + Math.min(row[0].height, box.height) / 2) row.push(box);
    else rows.push([box]);
  }
  return rows.flatMap((row) => row.sort((first, second) => first.x - second.x));
}

function getCardText(node: Properties): string {
  const file = getStringField(node, 'file');
  const text = file
    ? `[[${file}${getStringField(node, 'subpath')}]]`
    : ['text', 'url', 'label'].map((key) => getStringField(node, key)).join('');
  return text.trim() || (node.type === 'group' ? '(unnamed group)' : '(empty card)');
}

function collapseWhitespace(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

function getCardName(node: Properties): string {
  const text = collapseWhitespace(getCardText(node).replace(/^#+ /, ''));
  return typeof node.text === 'string' ? truncateToLength(text, MAX_CARD_NAME_LENGTH) : text;
}

function formatEdge(edge: Properties, getNodeName: (id: unknown) => string): string {
  const [hasStartArrow, hasEndArrow] = [edge.fromEnd === 'arrow', edge.toEnd !== 'none'];
  const symbol = hasStartArrow ? (hasEndArrow ? '↔' : '←') : hasEndArrow ? '→' : '—';
  const label = collapseWhitespace(getStringField(edge, 'label'));
  return `- ${getNodeName(edge.fromNode)} ${symbol} ${getNodeName(edge.toNode)}${label && `: ${label}`}`;
}

/**
 * Renders groups as headings and their cards as list items, followed by the edges. Returns undefined if `json` is
 * invalid.
 */
export function renderCanvasOutline(json: string): string | undefined {
  const canvas = parseCanvas(json);
  if (canvas === undefined) return undefined;
  const boxes = canvas.nodes.map(toBox);
  const isGroup = ({ node }: Box): boolean => node.type === 'group';
  // Sort by ascending area, so that a card is assigned to its innermost group, and no group to one that it contains.
  const groups = boxes
    .filter(isGroup)
    .sort((first, second) => first.width * first.height - second.width * second.height);
  if (groups.length > MAX_GROUP_COUNT)
    throw new VaultError(
      'TOO_LARGE',
      `A canvas outline supports at most ${MAX_GROUP_COUNT} groups. Read the canvas without rendered.`,
    );
  const members = groupBy(boxes, (box) => {
    const candidates = isGroup(box) ? groups.slice(groups.indexOf(box) + 1) : groups;
    return candidates.find((group) => containsBox(group, box));
  });
  const blocks: string[] = [];
  const renderGroup = (group: Box | undefined, level: number): void => {
    const children = sortInReadingOrder(members.get(group) ?? []);
    const cards = children
      .filter((box) => !isGroup(box))
      .map(({ node }) => `- ${getCardText(node).replace(/\n(?=.)/g, '\n  ')}`);
    if (cards.length > 0) blocks.push(cards.join('\n'));
    for (const subgroup of children.filter(isGroup)) {
      blocks.push(`${'#'.repeat(Math.min(level, 6))} ${collapseWhitespace(getCardText(subgroup.node))}`);
      renderGroup(subgroup, level + 1);
    }
  };
  renderGroup(undefined, 2);
  const names = new Map(canvas.nodes.map((node) => [node.id, getCardName(node)]));
  const arrows = canvas.edges.map((edge) => formatEdge(edge, (id) => names.get(id) ?? '(missing card)'));
  if (arrows.length > 0) blocks.push('# Arrows', arrows.join('\n'));
  return blocks.map((block) => `${block}\n`).join('\n');
}
