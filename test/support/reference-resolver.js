// An independent implementation of Obsidian's link resolution, used as a test oracle.
import { posix } from 'node:path';

export function resolveLinkTarget(paths, target, source) {
  const directory = source.replace(/[^/]*$/, '');
  const findPath = (path) => paths.find((candidate) => candidate.toLowerCase() === path.toLowerCase());
  for (const targetPath of posix.basename(target).includes('.') ? [target, `${target}.md`] : [`${target}.md`]) {
    const [suffixMatch] = paths
      .filter((path) => path.toLowerCase().endsWith(`/${targetPath.toLowerCase()}`))
      .sort()
      .sort(
        (first, second) => second.startsWith(directory) - first.startsWith(directory) || first.length - second.length,
      );
    let resolvedPath = findPath(targetPath) ?? suffixMatch;
    if (/^\.\.?\//.test(targetPath)) resolvedPath = findPath(posix.join('/', directory, targetPath).slice(1));
    if (targetPath.startsWith('/')) resolvedPath = findPath(targetPath.slice(1));
    if (resolvedPath) return resolvedPath;
  }
  return undefined;
}
