// Builds a page of backlinks with their context lines. It reads only the files of that page.
import type { VaultPath } from '../core/paths.ts';
import { getLineExcerpt } from '../formats/lines.ts';
import type { TextFile } from '../formats/text-file.ts';
import { REVISION } from '../index/records/metadata.ts';
import { getLinkKey } from '../index/records/references.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { OutdatedSnapshotError } from '../index/outdated-snapshot-error.ts';
import { pageOf, type Page, type PageOptions, type PageRequest } from '../view/pagination.ts';
import type { VaultView } from '../view/vault-view.ts';
import type { Backlink } from './links.ts';
import { getContextLines } from './search/hits.ts';
import { describeWarnings, findUncheckedFiles, isTemplate } from './warnings.ts';

export interface BacklinkRow {
  path: VaultPath;
  line: number;
  context: string;
}

export interface BacklinkPageRequest extends PageRequest {
  context_lines?: number;
}

function toBacklinkRow({ source, link }: Backlink, { text }: TextFile, contextLines: number): BacklinkRow {
  const row = { path: source.path, line: link.line, context: getLineExcerpt(text, link.start, 200).trim() };
  return contextLines > 0 ? { ...row, ...getContextLines(text, link.start, contextLines) } : row;
}

export async function readBacklinkPage(
  vault: VaultView,
  backlinks: readonly Backlink[],
  request: BacklinkPageRequest,
  options?: PageOptions,
): Promise<Page<BacklinkRow>> {
  const { offset, limit, context_lines: contextLines = 0 } = request;
  const sources = [...new Set(backlinks.slice(offset, offset + limit).map(({ source }) => source))];
  const contents = await vault.readContents(sources);
  // The offset of a link is valid only in the text from which the record was extracted.
  if (sources.some(({ record }, index) => record.get(REVISION) !== contents[index]?.revision))
    throw new OutdatedSnapshotError();
  const contentsByPath = new Map(contents.map((content) => [content.path, content]));
  const toRow = (backlink: Backlink): BacklinkRow =>
    toBacklinkRow(backlink, contentsByPath.get(backlink.source.path) as TextFile, contextLines);
  return pageOf(backlinks, request, toRow, options);
}

/** Returns warnings about the files in which a link to `path` could be missed. */
export function buildBacklinkWarnings(snapshot: Snapshot, path: VaultPath): string[] {
  const uncheckedFiles = findUncheckedFiles(snapshot, [getLinkKey(path)], ['note', 'canvas']);
  return describeWarnings(uncheckedFiles.filter((file) => !isTemplate(snapshot, file.path)));
}
