// Resolves a path in a draft, taking its moves into account. Symlinks, on-disk names and access checks are delegated to
// the disk, so a path obeys the same rules in a batch as in a single call.
import { getFileName, foldName, isWithin, joinPath, type VaultPath } from '../../core/paths.ts';
import type { PathLocation, PathPurpose, Storage } from '../../view/storage.ts';
import type { PathMapping, DraftEntry } from '../path-mapping.ts';

function joinSegments(directory: VaultPath, segments: readonly string[]): VaultPath {
  return segments.reduce<VaultPath>(joinPath, directory);
}

function createMissingLocation(directory: VaultPath, missing: string[]): PathLocation {
  return { path: joinSegments(directory, missing), type: 'missing', missingSegments: missing, isSymlink: false };
}

/** Returns the deepest draft entry along `segments`, if any, and the segments that follow it. */
function findDeepestEntry(
  pathMapping: PathMapping,
  segments: string[],
  purpose: PathPurpose,
): { entry?: DraftEntry; remainingSegments: string[] } {
  let result: { entry?: DraftEntry; remainingSegments: string[] } = { remainingSegments: segments };
  let path = '' as VaultPath;
  for (const [index, segment] of segments.entries()) {
    path = joinPath(path, segment);
    // As on disk, a new file's parent directories match case-insensitively.
    const ignoresCase = purpose === 'create' && index < segments.length - 1;
    const matchesSegment = (candidate: DraftEntry): boolean =>
      ignoresCase || getFileName(candidate.path).normalize() === segment.normalize();
    const entry =
      pathMapping.getEntry(path) ??
      (purpose === 'stored' ? undefined : pathMapping.findCaseVariants(path).find(matchesSegment));
    if (entry === undefined) continue;
    path = entry.path;
    result = { entry, remainingSegments: segments.slice(index + 1) };
  }
  return result;
}

/**
 * Maps `diskLocation`, found under `origin`, to its path in the draft. It is missing if it or an ancestor has been
 * moved away.
 */
function applyMoves(
  pathMapping: PathMapping,
  diskLocation: PathLocation,
  origin: VaultPath,
  inputSegments: readonly string[],
): PathLocation {
  const segments = diskLocation.path.split('/');
  for (const index of segments.keys()) {
    const prefix = segments.slice(0, index + 1).join('/') as VaultPath;
    if (!pathMapping.isMovedOrRemoved(prefix) || isWithin(origin, prefix)) continue;
    const directory = pathMapping.getCurrentPath(segments.slice(0, index).join('/') as VaultPath) ?? ('' as VaultPath);
    // A moved entry no longer determines letter case, so the caller's segments are preferred.
    const diskSuffix = segments.slice(index);
    const inputSuffix = inputSegments.slice(index - segments.length);
    return createMissingLocation(
      directory,
      foldName(diskSuffix.join('/')) === foldName(inputSuffix.join('/')) ? inputSuffix : diskSuffix,
    );
  }
  return { ...diskLocation, path: pathMapping.getCurrentPath(diskLocation.path) ?? diskLocation.path };
}

async function locateSegments(
  disk: Storage,
  pathMapping: PathMapping,
  segments: string[],
  purpose: PathPurpose,
): Promise<PathLocation> {
  const { entry, remainingSegments } = findDeepestEntry(pathMapping, segments, purpose);
  if (entry && remainingSegments.length > 0 && (entry.origin === undefined || !entry.isDirectory))
    return createMissingLocation(entry.path, remainingSegments);
  if (entry && entry.origin === undefined)
    return { path: entry.path, type: entry.isDirectory ? 'folder' : 'file', missingSegments: [], isSymlink: false };
  const origin = entry?.origin ?? ('' as VaultPath);
  const diskLocation = await disk.locate(
    joinSegments(origin, remainingSegments),
    remainingSegments.length === 0 ? 'stored' : purpose,
  );
  return applyMoves(pathMapping, diskLocation, origin, segments);
}

export async function locateInDraft(
  disk: Storage,
  pathMapping: PathMapping,
  rawPath: string,
  purpose: PathPurpose,
): Promise<PathLocation> {
  // Always called, since the disk rejects paths that may not be used.
  const diskLocation = await disk.locate(rawPath, purpose);
  if (pathMapping.isUnchanged || purpose === 'settings') return diskLocation;
  const segments = rawPath
    .split(purpose === 'stored' ? '/' : /[/\\]/)
    .filter((segment) => segment !== '' && segment !== '.');
  const location = await locateSegments(disk, pathMapping, segments, purpose);
  // The disk may have corrected the case of a directory in which the draft has placed the file, so look up that path
  // too.
  const isNameCorrected = location.type === 'missing' && location.path !== segments.join('/');
  return isNameCorrected ? locateSegments(disk, pathMapping, location.path.split('/'), purpose) : location;
}
