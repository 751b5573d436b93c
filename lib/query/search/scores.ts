import { selectTopItems } from '../../core/collections.ts';
import { compareText } from '../../core/paths.ts';
import { addScore, type Scores } from '../../index/full-text/bm25.ts';
import type { InvertedIndex } from '../../index/full-text/inverted-index.ts';

export function getHighestScore({ matchedIds, scores }: Scores): number {
  return matchedIds.reduce((highest, documentId) => Math.max(highest, scores[documentId] as number), 0);
}

/** Adds `addend` to `sum`, scaled so that its best document gains `weight`. Returns the scale factor. */
export function addScores(sum: Scores, addend: Scores, weight: number): number {
  const factor = weight / (getHighestScore(addend) || 1);
  for (const documentId of addend.matchedIds) addScore(sum, documentId, (addend.scores[documentId] as number) * factor);
  return factor;
}

/** Returns the ids of the `count` best documents, in order. Ties are ordered by path. */
export function selectBest(index: InvertedIndex, { matchedIds, scores }: Scores, count: number): number[] {
  const compareDocuments = (first: number, second: number): number =>
    (scores[second] as number) - (scores[first] as number) ||
    compareText(index.getDocument(first).path, index.getDocument(second).path);
  return selectTopItems(matchedIds, count, compareDocuments);
}
