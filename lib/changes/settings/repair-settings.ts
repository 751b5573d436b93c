// Repairs the settings in `REPAIRABLE_FILES` after a step's renames.
import { onVaultError, quote, VaultError } from '../../core/errors.ts';
import { buildStringEdit, findNodes, getNodeString, parseJsonTree } from '../../formats/json-tree.ts';
import { getRenamedTag, type Rename } from '../../formats/renames.ts';
import type { Edit } from '../../formats/splice.ts';
import type { TextFile } from '../../formats/text-file.ts';
import { isPluginEnabled } from '../../obsidian-config/obsidian.ts';
import { REPAIRABLE_FILES, type RepairableFile, type SettingKind } from '../../obsidian-config/repairable-settings.ts';
import type { SettingsFile } from '../../view/storage.ts';
import type { Draft } from '../draft/draft.ts';
import { repairBookmarkPath, repairBookmarkSubpath } from './bookmarks.ts';
import { repairDateFormat, repairDirectoryTemplate } from './dated-paths.ts';
import { repairExclusions, repairPathPattern, repairPathPrefix } from './path-filters.ts';
import { repairPropertyTypes } from './property-types.ts';
import {
  getMovedNotePath,
  getMovedPath,
  renamePathSetting,
  type QueryRepair,
  type RepairContext,
  type RepairRequest,
  type SettingRepair,
} from './repair-context.ts';

type StringRepair = (value: string, context: RepairContext) => string | undefined | Promise<string | undefined>;

/** `getNewValue` returns undefined or its argument to leave a string as it is. */
function defineStringRepair(getNewValue: StringRepair): SettingRepair {
  return async (node, context) => {
    const value = getNodeString(node);
    const newValue = value ? await getNewValue(value, context) : undefined;
    return newValue === undefined || newValue === value ? [] : [buildStringEdit(node, newValue)];
  };
}

function repairTag(value: string, { renames }: RepairContext): string {
  return value.replace(/^(\s*#)(\S+)(?=\s*$)/, (_match, prefix: string, tag: string) => {
    return prefix + (getRenamedTag(renames, tag) ?? tag);
  });
}

const repairNotePath = defineStringRepair((value, context) =>
  renamePathSetting(value, (path) => getMovedNotePath(context, path)),
);

const repairDirectoryKeys: SettingRepair = (node, context) =>
  (node.children ?? []).flatMap(({ children: [key] = [] }) => {
    const newPath = key && getMovedPath(context, getNodeString(key) ?? '');
    return key && newPath !== undefined ? buildStringEdit(key, newPath) : [];
  });

const REPAIRS: Record<SettingKind, SettingRepair> = {
  directory: defineStringRepair((value, context) => renamePathSetting(value, (path) => getMovedPath(context, path))),
  directoryKeys: repairDirectoryKeys,
  note: repairNotePath,
  noteLink: repairNotePath,
  directoryTemplate: repairDirectoryTemplate,
  dateFormat: repairDateFormat,
  pathPrefix: repairPathPrefix,
  pathPattern: repairPathPattern,
  exclusions: repairExclusions,
  bookmarkPath: repairBookmarkPath,
  bookmarkSubpath: repairBookmarkSubpath,
  propertyTypes: repairPropertyTypes,
  searchQuery: defineStringRepair((source, { repairQuery }) => repairQuery?.({ language: 'query', source })),
  tasksQuery: defineStringRepair((source, { repairQuery }) => repairQuery?.({ language: 'tasks', source })),
  tag: defineStringRepair(repairTag),
};

/** Returns undefined if `file` is missing, unreadable or of a disabled plugin. Validation warns of an unreadable one. */
export function loadRepairableFile(draft: Draft, { name, plugin }: RepairableFile): Promise<SettingsFile | undefined> {
  const loadIfEnabled = async (): Promise<SettingsFile | undefined> =>
    plugin === undefined || (await isPluginEnabled(draft, plugin))
      ? draft.settingsFiles.loadSettingsFile(name)
      : undefined;
  return loadIfEnabled().catch(onVaultError(() => undefined));
}

/** Returns the edits of `content`, the text of `file`, that `renames` require. */
export async function findSettingsEdits(
  draft: Draft,
  { settings }: RepairableFile,
  content: TextFile,
  { renames, repairQuery }: RepairRequest,
): Promise<Edit[]> {
  const root = content.derive(parseJsonTree);
  if (root === undefined || renames.length === 0) return [];
  const snapshot = (await draft.snapshot()).withHidden;
  const moves = renames.filter((rename) => rename.kind === 'path').filter(({ isMerge }) => !isMerge);
  const edits: Edit[] = [];
  for (const setting of settings) {
    const context = { draft, snapshot, renames, repairQuery, moves, content, setting };
    for (const node of findNodes(root, setting.key)) edits.push(...(await REPAIRS[setting.kind](node, context)));
  }
  return edits;
}

/** Returns the warning that `file` keeps an old name. Throws if the server and Obsidian would then misplace notes. */
export function reportUnwritableFile(file: RepairableFile, { content, unwritableReason }: SettingsFile): string {
  const cause = `${quote(content.path)} has a setting with the old name, and cannot be repaired: it ${unwritableReason}.`;
  if (file.isOptional) return `${cause} Change that setting in Obsidian.`;
  throw new VaultError('NOT_ALLOWED', `${cause} Ask the owner to put the new name in that setting, then retry.`);
}

async function repairFiles(draft: Draft, request: RepairRequest, undisclosed: boolean): Promise<string[]> {
  const warnings: string[] = [];
  for (const file of request.renames.length > 0 ? REPAIRABLE_FILES : []) {
    const loadedFile = await loadRepairableFile(draft, file);
    const edits = loadedFile ? await findSettingsEdits(draft, file, loadedFile.content, request) : [];
    if (loadedFile === undefined || edits.length === 0) continue;
    const { content, unwritableReason } = loadedFile;
    if (unwritableReason === undefined)
      draft.settingsFiles.write(file.name, content, content.edited(edits), undisclosed);
    else if (!undisclosed) warnings.push(reportUnwritableFile(file, loadedFile));
  }
  return warnings;
}

/** Writes the repaired settings to `draft`, which already contains the `renames`. Returns warnings. */
export async function repairSettings(
  draft: Draft,
  renames: readonly Rename[],
  repairQuery: QueryRepair,
): Promise<string[]> {
  // A link repair can rename a heading of a hidden note.
  const isHidden = (rename: Rename): boolean => rename.kind === 'heading' && draft.isHidden(rename.path);
  const visibleRenames = renames.filter((rename) => !isHidden(rename));
  const warnings = await repairFiles(draft, { renames: visibleRenames, repairQuery }, false);
  await repairFiles(draft, { renames: renames.filter(isHidden) }, true);
  return warnings;
}
