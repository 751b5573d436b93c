// Every path, whether from a caller, a setting, the watcher or the journal, goes through `resolveInVault`.
import type fs from 'node:fs';
import nodePath from 'node:path';
import { isWritableConfigPath } from '../core/config-paths.ts';
import { createInvalidArgumentError, quote, VaultError } from '../core/errors.ts';
import { isReservedName, joinPath, type VaultPath } from '../core/paths.ts';
import { VisibilityPolicy } from '../index/visibility.ts';
import type { PathLocation, PathPurpose } from '../view/storage.ts';
import {
  containsHostPath,
  findEquivalentName,
  joinEntryPath,
  getOnDiskName,
  listEntryNames,
  resolveRealLocation,
  tryLstat,
} from './host-paths.ts';
import { toIoError } from './io-errors.ts';

export interface VaultRoot {
  /** The real path of the vault's root directory. */
  readonly folder: string;
  readonly device: number;
  /** The case-folded hide entries. */
  readonly hide: readonly string[];
  /** True if wikilinks have Dendron's order, `[[label|note]]`. */
  readonly isDendron?: boolean;
}

export interface ResolvedPath extends Omit<PathLocation, 'type'> {
  absolute: string;
  /** Undefined if the path does not exist. */
  stats: fs.Stats | undefined;
}

/** True if a hide entry covers `path`. `root` is sent to worker threads, so it carries the entries and not the policy. */
export function isHidden(root: VaultRoot, path: string): boolean {
  return new VisibilityPolicy(root.hide).isHidden(path);
}

/** Quotes `path` for a message, or returns a generic description if it is hidden. */
export function formatPathForMessage(root: VaultRoot, path: string): string {
  return isHidden(root, path) ? 'A hidden file' : quote(path);
}

/** Throws if the root is gone. An unmounted volume leaves either nothing or an empty directory on another device. */
export function requireRoot(root: VaultRoot): void {
  const stats = tryLstat(root.folder);
  if (stats?.isDirectory() && (stats.dev === root.device || listEntryNames(root.folder).length > 0)) return;
  throw new VaultError(
    'VAULT_NOT_FOUND',
    "The vault's directory is gone. Mount its drive or restore it, then try again.",
  );
}

function createOutsideVaultError(rawPath: string, displayedPath: string = quote(rawPath)): VaultError {
  // An absolute path is not echoed, since it reveals the host's directories.
  const name = /^(?:[/\\]|[a-z]:)/i.test(rawPath) ? 'An absolute path' : displayedPath;
  return new VaultError(
    'PATH_OUTSIDE_VAULT',
    `${name} leads outside the vault. Pass a path relative to the vault's root, with no leading / and no "..".`,
  );
}

function splitPath(rawPath: string, purpose: PathPurpose): string[] {
  const isCallerInput = purpose === 'read' || purpose === 'create';
  const segments = rawPath.split(isCallerInput || nodePath.sep === '\\' ? /[/\\]/ : '/');
  if (
    (segments[0] === '' && segments.length > 1) ||
    segments.includes('..') ||
    (isCallerInput && /^[a-z]:[/\\]/i.test(rawPath))
  )
    throw createOutsideVaultError(rawPath);
  if (rawPath.includes('\0') || rawPath.length > 4096)
    throw createInvalidArgumentError(
      `${quote(rawPath)} is too long for a path, or contains a NUL character. Check the path.`,
    );
  return segments.filter((segment) => segment !== '' && segment !== '.');
}

function isStoredPath(purpose: PathPurpose): boolean {
  return purpose === 'stored' || purpose === 'step';
}

/** True if `path` must be reported as missing. Throws if `purpose` does not permit access to it. */
function isConcealed(root: VaultRoot, rawPath: string, path: string, purpose: PathPurpose): boolean {
  if (purpose === 'settings' || (purpose === 'step' && isWritableConfigPath(path))) return false;
  const isReservedSegment = (segment: string, index: number): boolean =>
    isReservedName(segment) && !(isStoredPath(purpose) && index === 0 && segment === '.trash');
  if (path.split('/').some(isReservedSegment)) {
    throw new VaultError(
      'NOT_ALLOWED',
      `${quote(rawPath)} is in, or is, a dot file, dot directory or node_modules, which contain no notes. Use another path.`,
    );
  }
  if (isStoredPath(purpose) || !isHidden(root, path)) return false;
  if (purpose === 'read') return true;
  throw new VaultError('NOT_ALLOWED', "That path is closed to writing by the server's settings. Choose another.");
}

/** Converts `absolute` to on-disk names, since a symlink's target may use any case or Unicode variant. */
function toOnDiskPath(root: VaultRoot, absolute: string): string {
  if (!containsHostPath(root.folder, absolute)) return absolute;
  const names = nodePath.relative(root.folder, absolute).split(nodePath.sep).filter(Boolean);
  return names.reduce((directory, name) => nodePath.join(directory, getOnDiskName(directory, name)), root.folder);
}

function walkSegments(
  root: VaultRoot,
  rawPath: string,
  segments: readonly string[],
  purpose: PathPurpose,
  usesOnDiskNames: boolean,
): ResolvedPath {
  let absolute = root.folder;
  let path = '' as VaultPath;
  let stats = segments.length === 0 ? tryLstat(absolute) : undefined;
  let resolvedCount = 0;
  let isLink = false;

  function setRealPath(realPath: string): void {
    if (purpose !== 'settings' && !containsHostPath(root.folder, realPath))
      throw createOutsideVaultError(rawPath, formatPathForMessage(root, rawPath));
    absolute = realPath;
    path = nodePath.relative(root.folder, realPath).replaceAll(nodePath.sep, '/') as VaultPath;
  }

  for (const segment of segments) {
    let name: string | undefined = segment;
    stats = tryLstat(joinEntryPath(absolute, name));
    if (stats && usesOnDiskNames) name = getOnDiskName(absolute, name);
    if (stats === undefined) {
      // The parent directories of a new file are matched case-insensitively.
      const ignoresCase = purpose === 'create' && resolvedCount < segments.length - 1;
      if (isStoredPath(purpose) || (!ignoresCase && !/[^ -~]/.test(segment))) break;
      name = findEquivalentName(listEntryNames(absolute), segment, ignoresCase);
      if (name === undefined) break;
      stats = tryLstat(joinEntryPath(absolute, name));
    }
    absolute = joinEntryPath(absolute, name);
    path = joinPath(path, name);
    isLink = stats?.isSymbolicLink() ?? false;
    if (isLink) {
      setRealPath(toOnDiskPath(root, resolveRealLocation(absolute)));
      stats = tryLstat(absolute);
    }
    resolvedCount++;
  }
  // Windows also resolves short names, such as PRIVAT~1, which listings omit.
  if (usesOnDiskNames && process.platform === 'win32') setRealPath(resolveRealLocation(absolute));
  const missing = segments.slice(resolvedCount);
  const exists = missing.length === 0;
  return {
    path: missing.reduce<VaultPath>(joinPath, path),
    absolute: missing.reduce(joinEntryPath, absolute),
    stats: exists ? stats : undefined,
    missingSegments: missing,
    isSymlink: exists && isLink,
  };
}

function resolvePath(root: VaultRoot, rawPath: string, purpose: PathPurpose, usesOnDiskNames: boolean): ResolvedPath {
  const segments = splitPath(rawPath, purpose);
  const path = segments.join('/') as VaultPath;
  const missingResult = { path, absolute: '', stats: undefined, missingSegments: segments, isSymlink: false };
  if (isConcealed(root, rawPath, path, purpose)) return missingResult;
  try {
    const resolved = walkSegments(root, rawPath, segments, purpose, usesOnDiskNames);
    if (resolved.missingSegments.length === segments.length) requireRoot(root);
    return isConcealed(root, rawPath, resolved.path, purpose) ? missingResult : resolved;
  } catch (error) {
    throw toIoError(error, `${formatPathForMessage(root, rawPath)} cannot be reached`);
  }
}

/** Resolves `rawPath`, and checks that `purpose` permits it. The checks apply to both `rawPath` and its real path. */
export function resolveInVault(root: VaultRoot, rawPath: string, purpose: PathPurpose): ResolvedPath {
  return resolvePath(root, rawPath, purpose, purpose !== 'settings');
}

/** Resolves a step's `path` without converting it to on-disk names, since the step's form is the one to write. */
export function resolveAsSpelled(root: VaultRoot, path: VaultPath): ResolvedPath {
  return resolvePath(root, path, 'step', false);
}
