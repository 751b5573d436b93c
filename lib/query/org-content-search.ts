// Searches the text of Org files line by line, and attributes each matching line to its node.
import { createLineCounter, findLineEnd, findLineStart } from '../formats/lines.ts';
import type { OrgFile } from '../formats/org/org-file.ts';
import type { RecordedFile } from '../index/vault-file.ts';
import type { VaultView } from '../view/vault-view.ts';
import type { ContentMatch } from './org-roam.ts';
import { buildLiteralPattern, findLiteralOffsets } from './search/line-search.ts';

const TITLE_MATCH_SCORE = 1e6;

function findMatchingLines(file: OrgFile, [firstPattern, ...otherPatterns]: readonly RegExp[]): ContentMatch[] {
  const { text } = file;
  const getLineNumber = createLineCounter(text);
  let index = 0;
  return findLiteralOffsets(text, firstPattern as RegExp).flatMap((offset) => {
    const { sections } = file;
    while ((sections[index]?.directContentEnd ?? Infinity) <= offset) index++;
    const node = sections[index]?.owner;
    const matchesOtherPatterns = otherPatterns.every(
      (pattern) => text.slice(findLineStart(text, offset), findLineEnd(text, offset)).search(pattern) >= 0,
    );
    return node && matchesOtherPatterns ? [{ node, text, offset, line: getLineNumber(offset) }] : [];
  });
}

/**
 * Returns the lines of the Org `files` that contain `query`, or otherwise all its words. Nodes with `query` in their
 * title rank first, then those with the most matches.
 */
export async function searchOrgContent(
  vault: VaultView,
  files: readonly RecordedFile[],
  query: string,
): Promise<ContentMatch[]> {
  const queryPattern = buildLiteralPattern(query, false);
  const words = query.trim().split(/\s+/);
  const wordPatterns = words.map((word) => buildLiteralPattern(word, false));
  const queryMatches: ContentMatch[] = [];
  const wordMatches: ContentMatch[] = [];
  for await (const contents of vault.scanContents(files)) {
    for (const file of contents as OrgFile[]) {
      for (const match of findMatchingLines(file, [queryPattern])) queryMatches.push(match);
      if (queryMatches.length > 0 || words.length === 1) continue;
      for (const match of findMatchingLines(file, wordPatterns)) wordMatches.push(match);
    }
  }
  const matches = queryMatches.length > 0 ? queryMatches : wordMatches;
  const scores = new Map<ContentMatch['node'], number>();
  for (const { node } of matches) {
    const score = scores.get(node) ?? (node.section.title.search(queryPattern) >= 0 ? TITLE_MATCH_SCORE : 0);
    scores.set(node, score + 1);
  }
  return matches.sort((first, second) => (scores.get(second.node) ?? 0) - (scores.get(first.node) ?? 0));
}
