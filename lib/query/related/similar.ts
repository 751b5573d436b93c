// Finds the notes most like one note: by its keywords, and by the links that they share with it.
import { compareText, getFileTitle, type VaultPath } from '../../core/paths.ts';
import type { Note } from '../../formats/note.ts';
import { getNoteSearchText } from '../../formats/plugins/excalidraw.ts';
import { addScore, type Scores, type WeightedTerm } from '../../index/full-text/bm25.ts';
import { STOP_WORDS } from '../../index/full-text/english.ts';
import { getNoteIndex, type NoteIndex } from '../../index/full-text/note-index.ts';
import { tokenizeTerms } from '../../index/full-text/tokenizer.ts';
import { REFERENCES } from '../../index/records/references.ts';
import type { LinkTarget } from '../../index/resolver.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { createBacklinkLookup } from '../links.ts';
import { addScores, selectBest } from '../search/scores.ts';

const MAX_KEYWORD_COUNT = 60;
const SHARED_LINKS_WEIGHT = 0.5;

/** Returns the terms of `note` with the highest tf-idf. A term that no other note has is left out. */
function findKeywords(index: NoteIndex, note: Note, isIndexed: boolean): WeightedTerm[] {
  const counts = new Map<string, number>();
  for (const term of tokenizeTerms(`${getFileTitle(note.path)}\n${getNoteSearchText(note)}`))
    if (!STOP_WORDS.has(term)) counts.set(term, (counts.get(term) ?? 0) + 1);
  const keywords = [...counts].flatMap(([term, count]) => {
    const frequency = index.getDocumentFrequency(term);
    if (frequency <= (isIndexed ? 1 : 0)) return [];
    const weight = 1 + Math.log(count);
    return [{ term, terms: [term], weight, value: weight * index.computeIdf(frequency) }];
  });
  keywords.sort((first, second) => second.value - first.value || compareText(first.term, second.term));
  return keywords.slice(0, MAX_KEYWORD_COUNT);
}

/** Returns the files that link to `path`, and those that its `links` reach. */
type NeighbourLookup = (path: VaultPath, links: readonly LinkTarget[]) => Set<VaultPath>;

function createNeighbourLookup(snapshot: Snapshot): NeighbourLookup {
  const getLinkingFiles = createBacklinkLookup(snapshot);
  return (path, links) => {
    const neighbours = new Set(getLinkingFiles(path));
    for (const link of links) {
      const target = snapshot.resolve(link, path);
      if (target !== undefined && target !== path) neighbours.add(target);
    }
    return neighbours;
  };
}

/** Computes the Adamic-Adar index: a shared neighbour counts for less the more neighbours it has. */
function scoreSharedLinks(
  snapshot: Snapshot,
  neighbours: ReadonlySet<VaultPath>,
  findNeighbours: NeighbourLookup,
): Scores {
  const index = getNoteIndex(snapshot);
  const idsByPath = new Map(
    index.listDocumentIds().map((documentId) => [index.getDocument(documentId).path, documentId]),
  );
  const scores = index.createScores();
  for (const neighbour of neighbours) {
    const others = findNeighbours(neighbour, snapshot.getFile(neighbour)?.record?.get(REFERENCES).links ?? []);
    if (others.size < 2) continue;
    for (const other of others) {
      const documentId = idsByPath.get(other);
      if (documentId !== undefined) addScore(scores, documentId, 1 / Math.log(others.size));
    }
  }
  return scores;
}

/** Returns the `count` most similar notes that are not linked with `note` in either direction. */
export function findSimilarNotes(snapshot: Snapshot, note: Note, count: number): { best: VaultPath[]; total: number } {
  const index = getNoteIndex(snapshot);
  const getPath = (documentId: number): VaultPath => index.getDocument(documentId).path;
  const findNeighbours = createNeighbourLookup(snapshot);
  const neighbours = findNeighbours(note.path, note.links);
  const removeLinked = ({ matchedIds, scores }: Scores): Scores => ({
    matchedIds: matchedIds.filter(
      (documentId) => getPath(documentId) !== note.path && !neighbours.has(getPath(documentId)),
    ),
    scores,
  });
  const isIndexed = snapshot.getFile(note.path)?.excluded === false;
  const sum = index.createScores();
  addScores(sum, removeLinked(index.score(findKeywords(index, note, isIndexed))), 1);
  addScores(sum, removeLinked(scoreSharedLinks(snapshot, neighbours, findNeighbours)), SHARED_LINKS_WEIGHT);
  return { best: selectBest(index, sum, count).map(getPath), total: sum.matchedIds.length };
}
