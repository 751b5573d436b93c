import { quoteAll } from './errors.ts';
import { foldName } from './paths.ts';

const MAX_COMPARED_LENGTH = 80;

function getBigrams(text: string): Set<string> {
  const padded = ` ${foldName(text.slice(0, MAX_COMPARED_LENGTH))} `;
  const bigrams = new Set<string>();
  for (let index = 1; index < padded.length; index++) bigrams.add(padded.slice(index - 1, index + 1));
  return bigrams;
}

/** True if the strings differ by at most one insertion, deletion, substitution or adjacent transposition. */
export function isOneEditApart(first: string, second: string): boolean {
  if (Math.abs(first.length - second.length) > 1) return false;
  let start = 0;
  while (start < first.length && first.charCodeAt(start) === second.charCodeAt(start)) start++;
  let firstEnd = first.length;
  let secondEnd = second.length;
  while (firstEnd > start && secondEnd > start && first.charCodeAt(firstEnd - 1) === second.charCodeAt(secondEnd - 1)) {
    firstEnd--;
    secondEnd--;
  }
  if (firstEnd - start <= 1 && secondEnd - start <= 1) return true;
  const isPair = firstEnd - start === 2 && secondEnd - start === 2;
  return isPair && first[start] === second[start + 1] && first[start + 1] === second[start];
}

/**
 * Returns up to five `candidates` whose names are most similar to `requestedName`, by the Dice coefficient of bigrams.
 */
export function findSimilar<Item>(
  requestedName: string,
  candidates: Iterable<Item>,
  getName: (item: Item) => string,
): Item[] {
  const requestedBigrams = [...getBigrams(requestedName)];
  const scored: { item: Item; score: number }[] = [];
  for (const item of candidates) {
    const name = ` ${foldName(getName(item).slice(0, MAX_COMPARED_LENGTH))} `;
    const sharedCount = requestedBigrams.filter((bigram) => name.includes(bigram)).length;
    const score = (2 * sharedCount) / (requestedBigrams.length + name.length - 1);
    if (score >= 0.35) scored.push({ item, score });
  }
  return scored
    .sort((first, second) => second.score - first.score)
    .slice(0, 5)
    .map(({ item }) => item);
}

/** Returns a "Did you mean" sentence for `similarNames`, or `fallback` if there are none. */
export function formatSuggestion(similarNames: readonly string[], fallback: string = ''): string {
  return similarNames.length > 0 ? `Did you mean ${quoteAll(similarNames)}?` : fallback;
}

/** Returns " (did you mean …?)" for the `names` that are similar to `requestedName`, or an empty string. */
export function formatInlineSuggestion(requestedName: string, names: Iterable<string>): string {
  const similarNames = findSimilar(requestedName, names, (name) => name);
  return similarNames.length > 0 ? ` (did you mean ${quoteAll(similarNames)}?)` : '';
}
