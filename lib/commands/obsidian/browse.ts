import { parseTime } from '../../core/dates.ts';
import { createInvalidArgumentError } from '../../core/errors.ts';
import type { VaultFile } from '../../index/vault-file.ts';
import { buildDirectoryTree, listDirectory, formatModifiedTime, listRecentNotes } from '../../view/listing.ts';
import { toSameRow, pageOf } from '../../view/pagination.ts';
import { buildScopeWarnings } from '../../query/warnings.ts';
import { count, flag, directoryArgument, pageArguments, time } from '../arguments.ts';
import { defineCommand } from '../command.ts';

const startDirectory = directoryArgument.describe('Directory; the root if omitted');

export const listNotes = defineCommand({
  name: 'obsidian_list_notes',
  title: 'List a directory',
  description: 'Lists the notes, directories and other files in a directory.',
  input: { path: startDirectory, recursive: flag, ...pageArguments() },
  async run(input, { vault }) {
    const directory = await vault.resolveDirectory(input.path);
    const snapshot = await vault.snapshot();
    const warnings = buildScopeWarnings(snapshot, { folder: directory, excluded: true });
    return pageOf(listDirectory(snapshot, directory, input.recursive ?? false), input, toSameRow, { warnings });
  },
});

export const recent = defineCommand({
  name: 'obsidian_recent_notes',
  title: 'List recent notes',
  description:
    'Lists notes by their last change, newest first. With since and diff, shows the lines that were written or deleted.',
  input: { folder: directoryArgument, since: time, diff: flag, ...pageArguments() },
  async run(input, context) {
    const { vault, visibleHistory, now } = context;
    if (input.diff && input.since === undefined)
      throw createInvalidArgumentError('diff needs since. Pass the date from which to compare, such as yesterday.');
    const since = input.since === undefined ? -Infinity : parseTime('since', input.since, now);
    const directory = await vault.resolveDirectory(input.folder);
    const snapshot = await vault.snapshot();
    const warnings = buildScopeWarnings(snapshot, { folder: directory, excluded: true });
    if (input.diff) {
      const { listRecentChanges } = await import('../history/recent-changes.ts');
      return listRecentChanges(context, { ...input, directory, since, warnings });
    }
    const notes = listRecentNotes(snapshot, directory, since);
    const changeIds = visibleHistory.findLastChangeIds(notes.slice(input.offset, input.offset + input.limit), now);
    const toRow = (file: VaultFile): object => ({
      path: file.path,
      modified: formatModifiedTime(file),
      changeId: changeIds.get(file),
    });
    return pageOf(notes, input, toRow, { warnings });
  },
});

export const vaultTree = defineCommand({
  name: 'obsidian_vault_tree',
  title: 'Show the directory tree',
  description: 'Lists directories with their recursive note counts.',
  input: { path: startDirectory, depth: count.min(1).default(2), ...pageArguments() },
  async run(input, { vault }) {
    const directory = await vault.resolveDirectory(input.path);
    const snapshot = await vault.snapshot();
    const warnings = buildScopeWarnings(snapshot, { folder: directory, kinds: [] });
    return pageOf(buildDirectoryTree(snapshot, directory, input.depth), input, toSameRow, { warnings });
  },
});

export const listVaults = defineCommand({
  name: 'obsidian_list_vaults',
  title: 'List vaults',
  description: 'Lists the vaults that are served. Pass a name or alias as vault to any other tool.',
  input: {},
  survey: (_input, { vaults }) => ({
    items: vaults.list().map(({ name, alias, isDefault }) => ({ name, alias, default: isDefault })),
  }),
});
