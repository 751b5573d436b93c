// Helpers for absolute host paths. They apply no vault policy.
import fs from 'node:fs';
import nodePath from 'node:path';
import { getSystemErrorCode } from '../core/errors.ts';
import { foldName } from '../core/paths.ts';

/**
 * Joins a normalized `directory` and a single `name`. `path.join` would normalize again, which costs more than a stat.
 */
export function joinEntryPath(directory: string, name: string): string {
  return directory.endsWith(nodePath.sep) ? directory + name : directory + nodePath.sep + name;
}

/** Returns undefined if `absolutePath` does not exist. Does not follow a symlink. */
export function tryLstat(absolutePath: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(absolutePath, { throwIfNoEntry: false });
  } catch (error) {
    if (getSystemErrorCode(error) === 'ENOTDIR' || getSystemErrorCode(error) === 'ENAMETOOLONG') return undefined;
    throw error;
  }
}

/** Returns an empty array if `absolutePath` is not a directory. */
export function listEntryNames(absolutePath: string): string[] {
  try {
    return fs.readdirSync(absolutePath);
  } catch (error) {
    if (getSystemErrorCode(error) === 'ENOENT' || getSystemErrorCode(error) === 'ENOTDIR') return [];
    throw error;
  }
}

/** Returns the result of `operation`, or undefined if the filesystem rejects it. */
export function ignoreSystemError<Result>(operation: () => Result): Result | undefined {
  try {
    return operation();
  } catch (error) {
    if (getSystemErrorCode(error) === undefined) throw error;
    return undefined;
  }
}

/** Runs `call`, and returns false if it throws any system error. */
export function trySystemCall(call: () => void): boolean {
  const hasSucceeded = ignoreSystemError(() => {
    call();
    return true;
  });
  return hasSucceeded ?? false;
}

export function containsHostPath(directory: string, absolutePath: string): boolean {
  const relative = nodePath.relative(directory, absolutePath);
  return relative !== '..' && !relative.startsWith(`..${nodePath.sep}`) && !nodePath.isAbsolute(relative);
}

/** Returns the name of the stub that iCloud leaves for a file that is not downloaded. */
export function toPlaceholderName(name: string): string {
  return `.${name}.icloud`;
}

/** Returns the name of the file that the iCloud stub `name` represents, or undefined if `name` is not a stub. */
export function parsePlaceholderName(name: string): string | undefined {
  return /^\.([^.].*)\.icloud$/s.exec(name)?.[1];
}

/** The native call fails on some virtual filesystems on Windows, such as WinFsp and Cryptomator. */
function resolveRealPath(absolutePath: string): string {
  try {
    return fs.realpathSync.native(absolutePath);
  } catch {
    return fs.realpathSync(absolutePath);
  }
}

/** Returns the real path of `directory`, or undefined if it is not a directory. */
export function resolveRealDirectory(directory: string): string | undefined {
  try {
    return fs.statSync(directory).isDirectory() ? resolveRealPath(directory) : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the real path of `absolutePath`, which need not exist. Follows dangling symlinks too. */
export function resolveRealLocation(absolutePath: string, symlinkCount: number = 0): string {
  try {
    return resolveRealPath(absolutePath);
  } catch (error) {
    if (
      !['ENOENT', 'ENOTDIR', 'ELOOP'].includes(getSystemErrorCode(error) ?? '') ||
      nodePath.dirname(absolutePath) === absolutePath
    )
      throw error;
    const parent = resolveRealLocation(nodePath.dirname(absolutePath), symlinkCount);
    const shouldFollow = symlinkCount < 20 && tryLstat(absolutePath)?.isSymbolicLink();
    return shouldFollow
      ? resolveRealLocation(nodePath.resolve(parent, fs.readlinkSync(absolutePath)), symlinkCount + 1)
      : nodePath.join(parent, nodePath.basename(absolutePath));
  }
}

/**
 * Returns the entry of `names` that equals `name` after Unicode normalization, or with `ignoresCase` after case
 * folding.
 */
export function findEquivalentName(names: readonly string[], name: string, ignoresCase: boolean): string | undefined {
  const composed = name.normalize();
  return (
    names.find((candidate) => candidate.normalize() === composed) ??
    (ignoresCase ? names.find((candidate) => foldName(candidate) === foldName(name)) : undefined)
  );
}

/** Returns a case variant and the Unicode variants of `name`, where they differ from it. */
function listNameVariants(name: string): string[] {
  const letter = /[a-z]/i.exec(name)?.[0] ?? /[\p{Lu}\p{Ll}]/u.exec(name.replaceAll('ß', ''))?.[0] ?? '';
  const flipped = letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase();
  const variants = [name.replace(letter, flipped), name.normalize('NFC'), name.normalize('NFD')];
  return variants.filter((variant) => variant !== name);
}

/** Returns the on-disk form of `name` in `directory`. Lists the directory only if a variant of `name` also resolves. */
export function getOnDiskName(directory: string, name: string): string {
  if (!listNameVariants(name).some((variant) => tryLstat(joinEntryPath(directory, variant)))) return name;
  // On macOS and Windows realpath returns the on-disk name. On Linux it echoes its input.
  if (process.platform !== 'linux' && !tryLstat(joinEntryPath(directory, name))?.isSymbolicLink()) {
    try {
      return nodePath.basename(fs.realpathSync.native(joinEntryPath(directory, name)));
    } catch {
      // Fall back to listing the directory.
    }
  }
  const names = listEntryNames(directory);
  return names.includes(name) ? name : (findEquivalentName(names, name, true) ?? name);
}
