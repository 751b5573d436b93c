// A file scores its name plus its best text. Its score is stored under the document id of its name.
import { addScore, type Scores, type WeightedTerm } from '../../index/full-text/bm25.ts';
import type { FileIndex } from '../../index/full-text/file-index.ts';
import { getHighestScore } from '../search/scores.ts';

export interface FileScores extends Scores {
  /** By the id of a file's name, the id of the text to display. Absent if only the name matched. */
  bestTextIds: Map<number, number>;
}

export interface ScoringOptions {
  /** Keeps only the files that match much of the query, and ignores extensions. */
  isStrict: boolean;
  /** Whether a text is displayed in preference to the other texts of its file. */
  isPreferred: (documentId: number) => boolean;
}

const EXTENSION_WEIGHT = 0.5;
/** The share of the query's value that a strict match has, less a margin for rounding errors. */
const MIN_COVERAGE = 0.4 * 0.999;

function scoreVariant(
  index: FileIndex,
  query: readonly WeightedTerm[],
  { isStrict, isPreferred }: ScoringOptions,
): FileScores {
  const { matchedIds, scores, scoredTerms } = index.score(query);
  const result: FileScores = { ...index.createScores(), bestTextIds: new Map() };
  /** The value of the terms in each document. That of a text leaves out the terms that its file's name has too. */
  const coverage = new Float64Array(scores.length);
  const nameTermCounts = new Uint32Array(scores.length);
  for (const { terms, value, textMatches, nameMatches } of scoredTerms) {
    for (const nameId of nameMatches) {
      (coverage[nameId] as number) += value;
      (nameTermCounts[nameId] as number)++;
    }
    const matchingNameIds = new Set(nameMatches);
    for (const textId of textMatches)
      if (!matchingNameIds.has(index.getNameId(textId))) (coverage[textId] as number) += value;
    for (const term of isStrict ? [] : terms)
      index.forEachPosting('extension', term, (nameId) => addScore(result, nameId, value * EXTENSION_WEIGHT));
  }
  const minCoverage = isStrict ? scoredTerms.reduce((sum, { value }) => sum + value, 0) * MIN_COVERAGE : 0;
  const isBetter = (textId: number, otherId: number): boolean =>
    (Number(isPreferred(textId)) - Number(isPreferred(otherId)) ||
      (scores[textId] as number) - (scores[otherId] as number) ||
      otherId - textId) > 0;
  const nameIds: number[] = [];
  for (const documentId of matchedIds) {
    const nameId = index.getNameId(documentId);
    if (documentId === nameId) nameIds.push(nameId);
    else if ((coverage[nameId] as number) + (coverage[documentId] as number) >= minCoverage) {
      const otherId = result.bestTextIds.get(nameId);
      if (otherId === undefined || isBetter(documentId, otherId)) result.bestTextIds.set(nameId, documentId);
    }
  }
  for (const nameId of nameIds) {
    const isEntireName = nameTermCounts[nameId] === index.getDocument(nameId).nameTermCount;
    if (isEntireName || result.bestTextIds.has(nameId) || (coverage[nameId] as number) >= minCoverage)
      addScore(result, nameId, scores[nameId] as number);
  }
  for (const [nameId, textId] of result.bestTextIds) addScore(result, nameId, scores[textId] as number);
  return result;
}

/** Adds up each file's scores for `variants`. A file displays its text for the variant that it matched best. */
export function scoreFiles(index: FileIndex, variants: readonly WeightedTerm[][], options: ScoringOptions): FileScores {
  const sum: FileScores = { ...index.createScores(), bestTextIds: new Map() };
  const highestScores = new Map<number, number>();
  for (const variant of variants) {
    const { matchedIds, scores, bestTextIds } = scoreVariant(index, variant, options);
    const topScore = getHighestScore({ matchedIds, scores });
    // Division gives the best file of each variant exactly 1, so that their tie is ordered by path.
    for (const nameId of matchedIds) addScore(sum, nameId, (scores[nameId] as number) / topScore);
    for (const [nameId, textId] of bestTextIds) {
      const score = scores[nameId] as number;
      if (score <= (highestScores.get(nameId) ?? 0)) continue;
      highestScores.set(nameId, score);
      sum.bestTextIds.set(nameId, textId);
    }
  }
  return sum;
}
