import fs from 'node:fs';
import path from 'node:path';
import type { ChangeRecord } from '../../changes/steps.ts';
import { listEntryNames } from '../host-paths.ts';
import { removeFile, renameWithRetries, fsyncDirectory, writeNewFile } from './durable-fs.ts';
import { decodeChangeRecord, encodeChangeRecord } from './record-format.ts';

/**
 * - `staging`: no note has changed, but temporary files may exist.
 * - `swapping`: every new file is staged, and some may have been renamed to their paths.
 * - `done`: all steps are applied. Entering this phase is the commit point.
 */
const PHASES = ['staging', 'swapping', 'done'] as const;
export type Phase = (typeof PHASES)[number];

/** The record of the change in progress. The file name encodes the phase, so each transition is one atomic rename. */
export class Journal {
  readonly #directory: string;

  constructor(stateDirectory: string) {
    this.#directory = stateDirectory;
  }

  get phase(): Phase | undefined {
    const names = listEntryNames(this.#directory);
    return PHASES.find((phase) => names.includes(`journal.${phase}`));
  }

  /** True if an earlier change left a journal or a partially written one. */
  get hasFiles(): boolean {
    return listEntryNames(this.#directory).some((name) => name.startsWith('draft') || name.startsWith('journal.'));
  }

  getPath(phase: Phase): string {
    return path.join(this.#directory, `journal.${phase}`);
  }

  read(phase: Phase): ChangeRecord {
    return decodeChangeRecord(fs.readFileSync(this.getPath(phase)));
  }

  async write(phase: Phase, change: ChangeRecord): Promise<void> {
    const draftFile = path.join(this.#directory, 'draft');
    await writeNewFile(draftFile, encodeChangeRecord(change), { mode: 0o600 });
    await renameWithRetries(draftFile, this.getPath(phase));
  }

  async advance(from: Phase, to: Phase): Promise<void> {
    await renameWithRetries(this.getPath(from), this.getPath(to));
    await fsyncDirectory(this.#directory);
  }

  /** Saves the record of a `change` that could not be fully rolled back, for manual inspection. */
  saveCopy(change: ChangeRecord): void {
    fs.writeFileSync(path.join(this.#directory, `interrupted-${change.id}.change`), encodeChangeRecord(change), {
      mode: 0o600,
    });
  }

  /** Renames an unusable journal, and returns its new name. */
  async moveAside(phase: Phase): Promise<string> {
    const name = `damaged-${Date.now().toString(36)}-journal.${phase}`;
    await renameWithRetries(this.getPath(phase), path.join(this.#directory, name));
    return name;
  }

  async removeDrafts(): Promise<void> {
    for (const name of listEntryNames(this.#directory))
      if (name.startsWith('draft')) await removeFile(path.join(this.#directory, name));
  }
}
