// Ranks Org nodes for a question.
import { getOrCreate } from '../../core/collections.ts';
import { createLineCounter } from '../../formats/lines.ts';
import type { OrgFile } from '../../formats/org/org-file.ts';
import type { Bm25Index } from '../../index/full-text/bm25.ts';
import { STOP_WORDS } from '../../index/full-text/english.ts';
import { buildNodeIndex, type NodeDocument } from '../../index/full-text/node-index.ts';
import type { ContentMatch } from '../org-roam.ts';
import { Highlighter } from './highlighter.ts';
import { parseQueryWords } from './query-variants.ts';
import { selectBest } from './scores.ts';

/** By the array of files, which the caller reuses for as long as its snapshot is current. */
const nodeIndexes = new WeakMap<readonly OrgFile[], Bm25Index<NodeDocument>>();

/** Maps `offset` in the text of a node's document to an offset in its file. */
function toFileOffset({ ranges }: NodeDocument, offset: number): number {
  let remainder = offset;
  for (const { start, end } of ranges) {
    if (remainder < end - start) return start + remainder;
    remainder -= end - start;
  }
  return 0;
}

/** Returns the `count` best nodes of `files`, each with its best line. */
export function rankNodes(
  files: readonly OrgFile[],
  query: string,
  count: number,
): { best: ContentMatch[]; total: number } {
  const index = getOrCreate(nodeIndexes, files, () => buildNodeIndex(files));
  const scores = index.score(parseQueryWords(index, query).filter(({ term }) => !STOP_WORDS.has(term)));
  const highlighter = new Highlighter(scores.scoredTerms);
  const best = selectBest(index, scores, count).map((documentId) => {
    const document = index.getDocument(documentId);
    const { text } = document.file;
    const offset = toFileOffset(document, highlighter.findBestWindow(document.text).peak);
    return { node: document.node, text, offset, line: createLineCounter(text)(offset) };
  });
  return { best, total: scores.matchedIds.length };
}
