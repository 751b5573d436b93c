// Selects notes by directory, tags, properties and a Bases expression, for a note query and for a batch step.
import type { VaultPath } from '../../core/paths.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import type { FileSelection } from '../../query/bases/select.ts';
import { filterNotes, type NoteFilter } from '../../query/properties.ts';
import type { Context } from '../command.ts';
import { loadBasesEnvironment } from './query-engines.ts';

export interface NoteConditions extends Partial<NoteFilter> {
  where?: string;
  sort?: readonly string[];
}

export interface NoteSelection extends FileSelection {
  /** The snapshot that `files` are from. */
  snapshot: Snapshot;
  /** The resolved `folder` condition. */
  directory: VaultPath;
}

export async function selectNotes(context: Context, conditions: NoteConditions): Promise<NoteSelection> {
  const { vault } = context;
  const { where, sort } = conditions;
  const directory = await vault.resolveDirectory(conditions.folder);
  const basesModule = (where ?? sort) === undefined ? undefined : await import('../../query/bases/select.ts');
  const environment = basesModule && (await loadBasesEnvironment(context));
  const snapshot = (environment?.snapshot ?? (await vault.snapshot())).includeDirectory(directory);
  const files = filterNotes(snapshot, { ...conditions, folder: directory });
  const selection = environment
    ? basesModule.selectFiles(environment, files, where, sort ?? [])
    : { files, names: [], warnings: [] };
  return { ...selection, snapshot, directory };
}
