// Rectangles on a PDF page, whose y axis points up.

export type Box = Record<'left' | 'top' | 'right' | 'bottom', number>;

export const getCenterX = ({ left, right }: Box): number => (left + right) / 2;
export const getCenterY = ({ top, bottom }: Box): number => (top + bottom) / 2;
export const getHeight = ({ top, bottom }: Box): number => top - bottom;

export function containsCenter(outer: Box, inner: Box): boolean {
  const x = getCenterX(inner);
  const y = getCenterY(inner);
  return outer.left < x && x < outer.right && outer.bottom < y && y < outer.top;
}

/** Returns the shortest distance between two boxes, which is 0 if they overlap. */
export function getDistance(first: Box, second: Box): number {
  return Math.hypot(
    Math.max(first.left - second.right, second.left - first.right, 0),
    Math.max(first.bottom - second.top, second.bottom - first.top, 0),
  );
}

/** Returns the element of `candidates` that is nearest to `target`, and the first of several at one distance. */
export function findNearest<Item extends { box: Box }>(candidates: readonly Item[], target: Box): Item | undefined {
  let nearest: Item | undefined;
  let minDistance = Infinity;
  for (const candidate of candidates) {
    const distance = getDistance(candidate.box, target);
    if (distance < minDistance) [nearest, minDistance] = [candidate, distance];
  }
  return nearest;
}

/** Orders boxes from top to bottom, and those on one line from left to right. */
export function compareByPosition(first: Box, second: Box): number {
  const verticalOffset = second.top - first.top;
  const isSameLine = Math.abs(verticalOffset) < Math.min(getHeight(first), getHeight(second)) / 2;
  return isSameLine ? first.left - second.left : verticalOffset;
}
