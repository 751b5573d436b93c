// Creates a file without changing the target of any existing link.
import { getFileName, type VaultPath } from '../core/paths.ts';
import { getLinkKey, type LinkSummary } from '../index/records/references.ts';
import type { Draft } from './draft/draft.ts';
import type { FileData } from './draft/overlay.ts';
import { collectLinkUpdates, readFilesWithReference } from './links/referring-files.ts';
import { LinkRepairer } from './links/repair.ts';
import type { FileLinkUpdates } from './links/format-link.ts';

/** Returns the links that resolve to a visible file with the same name as `path`, each with its current target. */
async function findSameNameLinks(draft: Draft, path: VaultPath): Promise<FileLinkUpdates[]> {
  // Most new names are unique, which the cached snapshot shows without a rescan.
  const cachedSnapshot = await draft.getCachedBaseSnapshot();
  if (draft.moved.length === 0 && cachedSnapshot.findFilesByName(getFileName(path)).length === 0) return [];
  const snapshot = (await draft.snapshot()).withHidden;
  const key = getLinkKey(path);
  function resolveSameName(link: LinkSummary, source: VaultPath): VaultPath | undefined {
    const target = getLinkKey(link.target) === key ? snapshot.resolve(link, source) : undefined;
    // Repairing a link to a hidden file would disclose that the file exists.
    return target === undefined || draft.isHidden(target) ? undefined : target;
  }
  const contents = await readFilesWithReference(
    draft,
    snapshot.findReferencingFiles([path]),
    (link, source) => resolveSameName(link, source) !== undefined,
  );
  return collectLinkUpdates(draft, contents, (link, source) => {
    const target = resolveSameName(link, source);
    if (target === undefined) return undefined;
    return { link, destination: { path: target, subpath: link.subpath }, previous: { source, target } };
  });
}

/** Creates `path`, and rewrites each link that it would capture from another file. Returns the result's repair counts. */
export async function createFile(
  draft: Draft,
  path: VaultPath,
  newFile: FileData,
): Promise<{ linksUpdated?: number; notesUpdated?: number }> {
  const linkingFiles = await findSameNameLinks(draft, path);
  await draft.createFile(path, newFile);
  if (linkingFiles.length === 0) return {};
  const repairs = new LinkRepairer();
  await repairs.repair(draft, linkingFiles);
  return repairs.linksUpdated === 0 ? {} : { linksUpdated: repairs.linksUpdated, notesUpdated: repairs.notes.size };
}
