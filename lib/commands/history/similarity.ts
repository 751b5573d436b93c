// Measures how much text two notes share, to recognize a note that was renamed and edited. The measure is Git's.
import { appendToGroup } from '../../core/collections.ts';
import { getFileName } from '../../core/paths.ts';

/** A chunk that more texts than this contain identifies none of them, and would make matching quadratic. */
const MAX_CHUNK_FREQUENCY = 50;

/** Returns the distinct lines of `text`, with long ones cut into chunks. */
function splitIntoTextChunks(text: string): string[] {
  return [...new Set(text.match(/[^\r\n]{1,64}/g))];
}

function sumLengths(chunks: readonly string[]): number {
  return chunks.reduce((sum, chunk) => sum + chunk.length, 0);
}

/** Returns the share of `text`, from 0 to 1, that `otherText` contains. */
export function computeRetainedShare(text: string, otherText: string): number {
  const [chunks, otherChunks] = [splitIntoTextChunks(text), new Set(splitIntoTextChunks(otherText))];
  return chunks.length === 0 ? 1 : sumLengths(chunks.filter((chunk) => otherChunks.has(chunk))) / sumLengths(chunks);
}

export interface SimilarText<Key> {
  key: Key;
  /** The share of the queried text that the indexed text contains. */
  containedShare: number;
  /** The share of the longer text that both contain. */
  similarity: number;
}

export class SimilarityIndex<Key> {
  readonly #textsByChunk = new Map<string, { key: Key; length: number }[]>();

  add(key: Key, text: string): void {
    const chunks = splitIntoTextChunks(text);
    const indexedText = { key, length: sumLengths(chunks) };
    for (const chunk of chunks) appendToGroup(this.#textsByChunk, chunk, indexedText);
  }

  findSimilar(text: string): SimilarText<Key>[] {
    const chunks = splitIntoTextChunks(text);
    const sharedLengths = new Map<{ key: Key; length: number }, number>();
    for (const chunk of chunks) {
      const indexedTexts = this.#textsByChunk.get(chunk) ?? [];
      if (indexedTexts.length > MAX_CHUNK_FREQUENCY) continue;
      for (const indexedText of indexedTexts)
        sharedLengths.set(indexedText, (sharedLengths.get(indexedText) ?? 0) + chunk.length);
    }
    const textLength = sumLengths(chunks);
    return [...sharedLengths].map(([{ key, length }, sharedLength]) => ({
      key,
      containedShare: sharedLength / textLength,
      similarity: sharedLength / Math.max(length, textLength),
    }));
  }
}

interface NamedFile {
  path: string;
}

/** Pairs each of `newTexts` with the most similar of `oldTexts`, if they share at least half. Maps new to old. */
export async function pairSimilarFiles<Old extends NamedFile, New extends NamedFile>(
  oldTexts: AsyncIterable<[Old, string]>,
  newTexts: AsyncIterable<[New, string]>,
): Promise<Map<New, Old>> {
  const index = new SimilarityIndex<Old>();
  for await (const [file, text] of oldTexts) index.add(file, text);
  const candidates: { oldFile: Old; newFile: New; similarity: number; hasSameName: boolean }[] = [];
  for await (const [newFile, text] of newTexts) {
    for (const { key: oldFile, similarity } of index.findSimilar(text)) {
      if (similarity < 0.5) continue;
      const hasSameName = getFileName(oldFile.path) === getFileName(newFile.path);
      candidates.push({ oldFile, newFile, similarity, hasSameName });
    }
  }
  candidates.sort((first, second) => second.similarity - first.similarity || +second.hasSameName - +first.hasSameName);
  const pairs = new Map<New, Old>();
  const pairedOldFiles = new Set<Old>();
  for (const { oldFile, newFile } of candidates) {
    if (pairs.has(newFile) || pairedOldFiles.has(oldFile)) continue;
    pairs.set(newFile, oldFile);
    pairedOldFiles.add(oldFile);
  }
  return pairs;
}
