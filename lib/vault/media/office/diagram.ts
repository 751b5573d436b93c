// Reads SmartArt.
import { getOrCreate } from '../../../core/collections.ts';
import { createParagraph, type Block } from './content.ts';
import { readPlainText } from './drawing-text.ts';
import { findChild, getChildren, getIntegerAttribute, type XmlElement } from './xml.ts';

/** Maps the id of each node to the ids of its children, in their order. */
function readChildIds(root: XmlElement): Map<string, string[]> {
  const getOrder = (connection: XmlElement): number => getIntegerAttribute(connection, 'srcOrd') ?? 0;
  const connections = getChildren(findChild(root, 'dgm:cxnLst'), 'dgm:cxn')
    .filter(({ attributes }) => (attributes.type ?? 'parOf') === 'parOf')
    .sort((first, second) => getOrder(first) - getOrder(second))
    .map(({ attributes }) => attributes);
  const childIds = new Map<string, string[]>();
  for (const { srcId = '', destId = '' } of connections) getOrCreate(childIds, srcId, () => []).push(destId);
  return childIds;
}

/** Returns the nodes of the `dgm:dataModel` element `root` as a nested list. Unconnected nodes come last. */
export function readDiagram(root: XmlElement): Block[] {
  const points = getChildren(findChild(root, 'dgm:ptLst'), 'dgm:pt');
  const getId = (point: XmlElement): string => point.attributes.modelId ?? '';
  const unvisitedPoints = new Map(points.map((point) => [getId(point), point]));
  const childIds = readChildIds(root);
  const startPoints = [...points.filter(({ attributes }) => attributes.type === 'doc'), ...points];
  const stack = startPoints.map((point) => ({ id: getId(point), level: 0 })).reverse();
  const blocks: Block[] = [];
  for (let entry = stack.pop(); entry; entry = stack.pop()) {
    const { id, level } = entry;
    const point = unvisitedPoints.get(id);
    if (!point) continue;
    unvisitedPoints.delete(id);
    const text = readPlainText(findChild(point, 'dgm:t'));
    if (text) blocks.push({ kind: 'listItem', level, blocks: [createParagraph(text)] });
    for (const childId of childIds.get(id)?.toReversed() ?? [])
      stack.push({ id: childId, level: level + (text ? 1 : 0) });
  }
  return blocks;
}
