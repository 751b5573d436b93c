import { formatLocalDate } from '../../core/dates.ts';
import { onVaultError, quoteAll } from '../../core/errors.ts';
import { isWithin, type VaultPath } from '../../core/paths.ts';
import { computeFittingLength, measureJsonBytes } from '../../core/result-size.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { buildDirectoryTree, listNotes, listRecentNotes } from '../../view/listing.ts';
import { takeWithinBudget, truncateToBudget, omitIfEmpty } from '../../view/pagination.ts';
import { countProperties } from '../../query/property-counts.ts';
import { readText } from '../../query/read.ts';
import { LOGSEQ_CONFIG } from '../../index/logseq-paths.ts';
import { listBookmarkedPaths, isPluginEnabled, readSettingsObject } from '../../obsidian-config/obsidian.ts';
import { findRulesNote } from '../../obsidian-config/rules-note.ts';
import { readTaskRules } from '../../obsidian-config/tasks.ts';
import { listTemplateNames } from '../../obsidian-config/templates.ts';
import { listOpenPaths } from '../../obsidian-config/workspace.ts';
import { countTags } from '../../query/tags.ts';
import { buildScopeWarnings } from '../../query/warnings.ts';
import { directoryArgument } from '../arguments.ts';
import { defineCommand, type Context } from '../command.ts';
import { resolvePeriodicNote } from '../periodic/resolver.ts';
import { loadPropertyTypes } from './properties.ts';

const MAX_OVERVIEW_BYTES = 6000;
const MAX_RULES_BYTES = 8000;
const MAX_ROW_COUNT = 30;
/** Bytes reserved for the lists' keys and for `omitted`. */
const ENVELOPE_BYTES = 200;

/** The plugins that affect a tool's behavior. */
const REPORTED_PLUGIN_IDS = [
  'calendar',
  'dataview',
  'journals',
  'notebook-navigator',
  'obsidian-admonition',
  'obsidian-excalidraw-plugin',
  'obsidian-kanban',
  'obsidian-tasks-plugin',
  'periodic-notes',
  'templater-obsidian',
];

const LOGSEQ_WARNING = 'This is a Logseq directory. Its TODO words and ((block references)) are not read or repaired.';

function computeLayout(
  snapshot: Snapshot,
  directory: VaultPath = '' as VaultPath,
): { notes: number; folders: object[] } {
  return {
    notes: listNotes(snapshot, directory).length,
    folders: buildDirectoryTree(snapshot, directory, 2).sort((first, second) => second.notes - first.notes),
  };
}

/** Returns the on-disk form of `path`, which Obsidian saves in NFC, if it is a visible note. */
function findNotePath(snapshot: Snapshot, path: string): VaultPath | undefined {
  const file = snapshot.getFile(path) ?? snapshot.getFile(path.normalize('NFD'));
  return file?.kind === 'note' ? file.path : undefined;
}

function getSymlinkWarnings(snapshot: Snapshot, directory: VaultPath): string[] {
  const paths = snapshot.externalSymlinks.map(({ path }) => path).filter((path) => isWithin(path, directory));
  if (paths.length === 0) return [];
  return [`Symlinks out of the vault are not followed, so no tool lists, reads or searches ${quoteAll(paths)}.`];
}

async function describeDailyNote(context: Context): Promise<object | undefined> {
  const { path, exists, writeError } = await resolvePeriodicNote(context, 'daily', context.now);
  if (context.vault.isHidden(path)) return undefined;
  if (writeError) throw writeError;
  return { path, exists };
}

async function readRules(
  { vault, settings, returnedRevisions }: Context,
  warnings: string[],
): Promise<object | undefined> {
  const { path, names } = await findRulesNote(vault, settings);
  if (settings.rules !== undefined && names.length > 1)
    warnings.push('The note that VAULT_RULES names was not found. Create it, or change that setting.');
  if (path === undefined) return undefined;
  const note = await vault.loadNote(path);
  returnedRevisions.recordRead(note);
  const { content, truncated, nextOffset } = readText(note, {
    max_characters: computeFittingLength(note.text, MAX_RULES_BYTES),
  });
  return { path, content, truncated: truncated || undefined, nextOffset };
}

/**
 * Truncates `lists` to `byteBudget` in total. Each gets an equal share, and what a short list does not use goes to
 * the longer ones.
 */
function truncateLists(lists: Record<string, readonly unknown[]>, byteBudget: number): object {
  const truncatedLists = { ...lists };
  const omitted: Record<string, number> = {};
  const rows = Object.entries(lists).map(([name, items]) => {
    const leadingItems = name === 'templates' ? items : items.slice(0, MAX_ROW_COUNT);
    return { name, first: leadingItems, total: items.length, size: measureJsonBytes(leadingItems) };
  });
  let remainingBytes = byteBudget;
  for (const [index, { name, first: leadingItems, total }] of rows
    .sort((left, right) => left.size - right.size)
    .entries()) {
    const retainedItems = takeWithinBudget(leadingItems, remainingBytes / (rows.length - index));
    remainingBytes -= measureJsonBytes(retainedItems);
    truncatedLists[name] = retainedItems;
    if (retainedItems.length < total) omitted[name] = total - retainedItems.length;
  }
  return { ...truncatedLists, omitted: Object.keys(omitted).length > 0 ? omitted : undefined };
}

export const overview = defineCommand({
  name: 'obsidian_overview',
  title: 'Get to know the vault',
  description:
    "Call this first in a conversation. Returns the owner's rules for you, and the vault's directories, tags, properties, templates and daily note.",
  input: { folder: directoryArgument.describe('Only this one, with example notes') },
  async run(input, context) {
    const { vault, settings, now } = context;
    const directory = await vault.resolveDirectory(input.folder);
    const snapshot = (await vault.snapshot()).includeDirectory(directory);
    const warnings: string[] = snapshot.withHidden.getFile(LOGSEQ_CONFIG) ? [LOGSEQ_WARNING] : [];
    // A corrupt settings file omits only its own field, with a warning.
    const addWarning = onVaultError(({ message }) => void warnings.push(message));
    const [
      propertyTypes,
      daily,
      rules,
      templates = [],
      bookmarks = {},
      enabled = [],
      inbox,
      taskRules,
      openPaths = [],
    ] = await Promise.all([
      loadPropertyTypes(vault),
      describeDailyNote(context).catch(addWarning),
      readRules(context, warnings).catch(addWarning),
      listTemplateNames(vault).catch(addWarning),
      readSettingsObject(vault, 'bookmarks.json').catch(addWarning),
      Promise.all(REPORTED_PLUGIN_IDS.map((id) => isPluginEnabled(vault, id))).catch(addWarning),
      vault.findExistingDirectory(settings.inbox).catch(addWarning),
      readTaskRules(vault).catch(addWarning),
      listOpenPaths(vault).catch(addWarning),
    ]);
    const { notes, folders: directories } =
      directory === '' ? snapshot.derive(computeLayout) : computeLayout(snapshot, directory);
    const newestNotes =
      input.folder === undefined ? undefined : listRecentNotes(snapshot, directory, -Infinity).slice(0, 3);
    warnings.push(...propertyTypes.warnings, ...buildScopeWarnings(snapshot, { folder: directory }));
    warnings.push(...getSymlinkWarnings(snapshot, directory));
    const scalarFields = truncateToBudget(
      {
        notes,
        examples: newestNotes?.map(({ path }) => path),
        today: formatLocalDate(now),
        inbox: vault.isHidden(settings.inbox) ? undefined : (inbox ?? settings.inbox),
        daily,
        plugins: REPORTED_PLUGIN_IDS.filter((_, index) => enabled[index]),
        globalFilter: taskRules?.globalFilter || undefined,
        warnings: omitIfEmpty([...new Set(warnings)]),
      },
      MAX_OVERVIEW_BYTES / 2,
    );
    const openNotes = openPaths.flatMap((path) => findNotePath(snapshot, path) ?? []);
    const lists = {
      ...(openNotes.length > 0 ? { openNotes } : {}),
      folders: directories,
      tags: countTags(snapshot, directory),
      properties: countProperties(snapshot, directory, propertyTypes.types),
      templates,
      bookmarks: [...new Set(listBookmarkedPaths(bookmarks))].filter((path) => snapshot.getFile(path)),
    };
    return {
      rules,
      ...scalarFields,
      ...truncateLists(lists, MAX_OVERVIEW_BYTES - ENVELOPE_BYTES - measureJsonBytes(scalarFields)),
    };
  },
});
