// Describes what one step renamed. Queries and Obsidian's settings are repaired from this description.
import { isWithin, type VaultPath } from '../core/paths.ts';
import { isTag, matchesTag } from './tags.ts';

/** A moved file or directory. The contents of a directory have no entries. A deletion is not a rename. */
export interface PathRename {
  kind: 'path';
  from: VaultPath;
  to: VaultPath;
  isDirectory: boolean;
  /** True if the note `from` was merged into `to`, which already existed. */
  isMerge?: boolean;
}

export interface HeadingRename {
  kind: 'heading';
  /** The note that contains the heading, after the step. */
  path: VaultPath;
  from: string;
  to: string;
}

/** Also renames the tags nested under `from`. Names have no `#`, and `from` matches in any letter case. */
export interface TagRename {
  kind: 'tag';
  from: string;
  to: string;
}

/** `from` matches in any letter case. */
export interface PropertyRename {
  kind: 'property';
  from: string;
  to: string;
  /** The directory that limits the rename; empty for the whole vault. */
  directory: VaultPath;
  /** True if no visible note has the property `from` afterwards. */
  isComplete: boolean;
}

/** Text has moved out of or into the note `from`, so its headings and blocks may have new addresses. */
export interface AnchorRename {
  kind: 'anchor';
  from: VaultPath;
  /** The note that received the text. */
  to: VaultPath;
  /** Returns the new address of the heading or block `subpath` of `from`, or undefined if there was none. */
  mapSubpath: (subpath: string) => { path: VaultPath; subpath?: string | undefined } | undefined;
}

export type Rename = PathRename | HeadingRename | TagRename | PropertyRename | AnchorRename;

/** What the history stores because a change's steps do not show it: a merge, or a rename to an unused tag or property. */
export type RecordedRename = PathRename | TagRename | PropertyRename;

/** Returns the renames that revert those of tags and properties in `renames`. */
export function invertNameRenames(renames: readonly RecordedRename[]): Rename[] {
  return renames.flatMap((rename) => (rename.kind === 'path' ? [] : { ...rename, from: rename.to, to: rename.from }));
}

/** Returns the new address of `subpath` in the note that was at `path`, or undefined if `renames` moved no text there. */
export function getMovedAnchor(
  renames: readonly Rename[],
  path: string,
  subpath: string | undefined,
): ReturnType<AnchorRename['mapSubpath']> {
  const rename = renames
    .filter((candidate) => candidate.kind === 'anchor')
    .find(({ from }) => from.normalize() === path.normalize());
  return subpath ? rename?.mapSubpath(subpath) : undefined;
}

/**
 * Returns the path of `path` after `renames`, or undefined if none affects it. All `from` paths are those before the
 * step, so the longest match applies.
 */
export function getRenamedPath(renames: readonly Rename[], path: string): VaultPath | undefined {
  const normalizedPath = path.normalize();
  const [rename] = renames
    .filter((candidate) => candidate.kind === 'path')
    .filter(({ from }) => isWithin(normalizedPath, from.normalize()))
    .sort((first, second) => second.from.length - first.from.length);
  return rename && ((rename.to + normalizedPath.slice(rename.from.normalize().length)) as VaultPath);
}

/** Returns the name of `tag`, which has no `#`, after `renames`, or undefined if none affects it. */
export function getRenamedTag(renames: readonly Rename[], tag: string): string | undefined {
  const rename = renames.find(({ kind, from }) => kind === 'tag' && isTag(tag) && matchesTag(tag, from));
  return rename && [rename.to, ...tag.split('/').slice(rename.from.split('/').length)].join('/');
}
