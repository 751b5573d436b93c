// What the repair of one setting receives, and how it maps a path in a setting to its path after a step's renames.
import { foldName, getFileKind, isWithin, withNoteExtension, withoutExtension } from '../../core/paths.ts';
import type { JsonNode } from '../../formats/json-tree.ts';
import { getRenamedPath, type PathRename, type Rename } from '../../formats/renames.ts';
import type { Edit } from '../../formats/splice.ts';
import type { TextFile } from '../../formats/text-file.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import type { RepairableSetting } from '../../obsidian-config/repairable-settings.ts';
import type { Draft } from '../draft/draft.ts';

/** Returns the `source` of a query that is in no note, with the new names. Throws if it cannot be repaired. */
export type QueryRepair = (query: { language: 'tasks' | 'query'; source: string }) => Promise<string>;

/** The renames of one step. Without `repairQuery`, queries are left as they are. */
export interface RepairRequest {
  renames: readonly Rename[];
  repairQuery?: QueryRepair;
}

export interface RepairContext extends RepairRequest {
  draft: Draft;
  /** The vault after the renames, with its hidden files. */
  snapshot: Snapshot;
  /** The path renames, without merges: a merge must not make its destination a template. */
  moves: readonly PathRename[];
  /** The settings file. */
  content: TextFile;
  setting: RepairableSetting;
}

/** Returns the edits of `context.content` that repair the value `node`. */
export type SettingRepair = (node: JsonNode, context: RepairContext) => Edit[] | Promise<Edit[]>;

/** Splits the path setting `value` into the path and the whitespace and slashes around it, which Obsidian ignores. */
export function splitPathSetting(value: string): { prefix: string; path: string; suffix: string } {
  const slashedValue = value.replaceAll('\\', '/');
  const start = slashedValue.search(/[^\s/]|$/);
  const path = slashedValue.slice(start).trimEnd().split('/').filter(Boolean).join('/');
  const suffix = slashedValue.trimEnd().endsWith('/') && path !== '' ? '/' : '';
  return { prefix: value.slice(0, start), path, suffix };
}

/** Returns `value` with the result of `renamePath` for its path, or undefined if that is undefined. */
export function renamePathSetting(value: string, renamePath: (path: string) => string | undefined): string | undefined {
  const { prefix, path, suffix } = splitPathSetting(value);
  const newPath = path === '' ? undefined : renamePath(path);
  return newPath === undefined ? undefined : prefix + newPath + suffix;
}

/** Like `getRenamedPath`, but also matches in another letter case, unless `path` names another entry exactly. */
export function getMovedPath({ moves, snapshot }: RepairContext, path: string): string | undefined {
  const [move] = moves
    .filter(({ from }) => isWithin(foldName(path), foldName(from)))
    .sort((first, second) => second.from.length - first.from.length);
  if (move === undefined) return undefined;
  const exactMatch = getRenamedPath(moves, path);
  if (exactMatch !== undefined) return exactMatch;
  const segments = path.split('/');
  const depth = move.from.split('/').length;
  const ancestor = segments.slice(0, depth).join('/');
  const exists = snapshot.getFile(ancestor) ?? snapshot.directories.find((directory) => directory.path === ancestor);
  return exists ? undefined : [move.to, ...segments.slice(depth)].join('/');
}

/** Returns the new path of the note that `name` reached as a link, if it no longer reaches any. */
function getMovedLinkTarget({ moves, snapshot }: RepairContext, name: string): string | undefined {
  const [move, ...otherMoves] = moves.filter(({ from }) => foldName(from).endsWith(`/${foldName(name)}`));
  return otherMoves.length === 0 && move && snapshot.findFilesByName(name).length === 0 ? move.to : undefined;
}

/** Returns the new value of `path`, which names a template with or without its extension. */
export function getMovedNotePath(context: RepairContext, path: string): string | undefined {
  const notePath = withNoteExtension(path);
  const isLink = context.setting.kind === 'noteLink';
  const newPath = getMovedPath(context, notePath) ?? (isLink ? getMovedLinkTarget(context, notePath) : undefined);
  if (newPath === undefined) {
    // Templater also has templates for other file types.
    return context.moves.find(({ from, isDirectory }) => !isDirectory && from === path)?.to;
  }
  const canOmitExtension = newPath.endsWith('.md') && getFileKind(withoutExtension(newPath)) !== 'note';
  if (notePath === path) return newPath;
  return canOmitExtension ? withoutExtension(newPath) : newPath;
}
