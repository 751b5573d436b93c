// Decides how a reference to a file or directory follows a move.
import { getFileKind, getFileName, getFileTitle, getParentPath, withoutExtension } from '../../core/paths.ts';
import type { PathReference } from '../../formats/name-reference.ts';
import { getRenamedPath, type PathRename } from '../../formats/renames.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { decideComparison, decideNewMatch, matchesName, normalizeName, type ValueChange } from './decide-comparison.ts';
import type { Decision, QueryScope, RenameContext } from './rename-context.ts';

type ComparedPart = Exclude<PathReference['part'], 'source' | 'ancestor'>;

const PART_GETTERS: Record<ComparedPart, (path: string) => string> = {
  path: (path) => path,
  directory: getParentPath,
  folder: (path) => `${getParentPath(path)}/`,
  root: (path) => path.slice(0, path.indexOf('/') + 1) || '/',
  fileName: getFileName,
  title: getFileTitle,
};

/** Returns the old and new spellings by which `reference` can name what `rename` moves. */
function listSpellings({ part, match = 'equals' }: PathReference, rename: PathRename): [string, string][] {
  const { from, to, isDirectory } = rename;
  const applyToBoth = (convert: (path: string) => string): [string, string] => [convert(from), convert(to)];
  if (part === 'title') return isDirectory ? [] : [applyToBoth(getFileTitle)];
  if (part === 'fileName') return isDirectory ? [] : [applyToBoth(getFileName), applyToBoth(getFileTitle)];
  if (!isDirectory && part !== 'path') return [];
  // A directory that enters or leaves a root directory changes that root's contents, not its name.
  if (part === 'root' && (from + to).includes('/')) return [];
  const paths =
    isDirectory || match === 'equals' ? [applyToBoth(String)] : [applyToBoth(String), applyToBoth(withoutExtension)];
  if (match === 'equals' || match === 'prefix') return paths;
  return paths.flatMap(([oldPath, newPath]) => {
    const oldSegments = oldPath.split('/');
    return oldSegments.flatMap((_segment, index): [string, string][] => {
      const suffix = oldSegments.slice(index).join('/');
      const newSuffix =
        index === 0
          ? newPath
          : newPath
              .split('/')
              .slice(index - oldSegments.length)
              .join('/');
      return [
        [suffix, newSuffix],
        [suffix, newPath],
      ];
    });
  });
}

/** Returns the names that could replace that of `reference`, most similar first. Empty if it names nothing that moved. */
function listNewNames(context: RenameContext, reference: PathReference, queryScope: QueryScope): string[] {
  const [, leadingSlash = '', name = '', trailingSlash = ''] = /^(\/?)(.*?)(\/?)$/s.exec(reference.name) ?? [];
  const segments = name.split('/');
  const newNames = context.pathRenames.flatMap((rename) => {
    const { from, isDirectory } = rename;
    if (!isDirectory && getFileKind(from) !== 'note' && !queryScope.selectsAttachments) return [];
    return listSpellings(reference, rename).flatMap(([oldText, newText]) => {
      const segmentCount = oldText.split('/').length;
      const [head, rest] = [segments.slice(0, segmentCount).join('/'), segments.slice(segmentCount)];
      if (normalizeName(reference, head) !== normalizeName(reference, oldText)) return [];
      if (!isDirectory && (rest.length > 0 || trailingSlash !== '')) return [];
      const newName = [newText, ...rest].join('/');
      // A slash can keep a directory's name from matching a longer one.
      const names = [
        leadingSlash + newName + trailingSlash,
        `${leadingSlash}${newName}/`,
        `/${newName}${trailingSlash}`,
      ];
      return isDirectory ? [...names, newName + trailingSlash] : names.slice(0, 1);
    });
  });
  return [...new Set(newNames)].filter((newName) => newName !== reference.name);
}

/** For `Book` when `Books` is renamed in place: the names that cover the directory. A moved one has left on purpose. */
function listNamesForPartialMatch({ pathRenames }: RenameContext, reference: PathReference): string[] {
  if (reference.part === 'title' || reference.part === 'fileName') return [];
  return pathRenames.flatMap(({ from, to, isDirectory }) => {
    const isRenamedInPlace = isDirectory && getParentPath(from) === getParentPath(to);
    const isMatch = [from, `${from}/`].some((path) => matchesName(reference, reference.name, path));
    return isRenamedInPlace && isMatch ? [to, `${to}/`] : [];
  });
}

/** True if `reference` matches a part of the new name of a directory that is renamed in place. */
function matchesPartOfNewName({ pathRenames }: RenameContext, reference: PathReference): boolean {
  const lastSegment = normalizeName(reference, reference.name).split('/').findLast(Boolean);
  return pathRenames.some(
    ({ from, to, isDirectory }) =>
      isDirectory &&
      getParentPath(from) === getParentPath(to) &&
      matchesName(reference, reference.name, `${to}/`) &&
      lastSegment !== normalizeName(reference, getFileName(to)),
  );
}

function listDirectories(snapshot: Snapshot): Set<string> {
  return new Set(snapshot.directories.map(({ path }) => path.normalize()));
}

/** A source is a directory if there is one of that name, and otherwise a note, whose extension is optional. */
function findNewSource({ before, after, pathRenames }: RenameContext, name: string): string | undefined {
  const isDirectory = (snapshot: Snapshot, path: string): boolean =>
    snapshot.derive(listDirectories).has(path.normalize());
  const notePath = `${name}.md`;
  const isNote = [notePath.normalize(), notePath.normalize('NFD')].some((path) => before.getFile(path));
  if (isDirectory(before, name) || !isNote) return getRenamedPath(pathRenames, name);
  const newPath = getRenamedPath(pathRenames, notePath) ?? notePath;
  return newPath.endsWith('.md') && !isDirectory(after, withoutExtension(newPath))
    ? withoutExtension(newPath)
    : newPath;
}

function findNewAncestor(context: RenameContext, reference: PathReference, queryScope: QueryScope): string | undefined {
  return listNewNames(context, { ...reference, match: 'equals' }, queryScope)[0];
}

export function decidePath(
  context: RenameContext,
  reference: PathReference,
  queryScope: QueryScope,
): Decision | undefined {
  const { part, name } = reference;
  if (context.pathRenames.length === 0) return undefined;
  if (part === 'source' || part === 'ancestor') {
    const newName = part === 'source' ? findNewSource(context, name) : findNewAncestor(context, reference, queryScope);
    return newName === undefined || newName === name ? undefined : { action: 'replace', newName };
  }
  const getPart = PART_GETTERS[part];
  const mergedPaths = context.pathRenames.flatMap(({ to, isMerge }) => (isMerge ? to : []));
  const listValues = (): ValueChange[] =>
    context.files.map((file) => ({
      file,
      before: getPart(file.oldPath),
      after: getPart(file.path),
      isMerged: mergedPaths.includes(file.path),
    }));
  const exactNames = listNewNames(context, reference, queryScope);
  const isPartial = exactNames.length === 0;
  const newNames = isPartial ? listNamesForPartialMatch(context, reference) : exactNames;
  if (newNames.length === 0 && matchesPartOfNewName(context, reference))
    return decideNewMatch(context, reference, queryScope, context.memoize(part, listValues));
  return decideComparison(context, reference, queryScope, { newNames, isPartial, valueKind: part, listValues });
}

/** True if `reference` matches a file or directory of `snapshot`. */
export function matchesAnyPath(snapshot: Snapshot, reference: PathReference): boolean {
  const { part, name } = reference;
  if (part !== 'source' && part !== 'ancestor')
    return snapshot.files.some(({ path }) => matchesName(reference, name, PART_GETTERS[part](path)));
  const path = name.replace(/^\/|\/$/g, '');
  return (
    snapshot.derive(listDirectories).has(path.normalize()) ||
    [path, `${path}.md`].some((candidate) => snapshot.getFile(candidate))
  );
}
