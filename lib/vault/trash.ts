// Lists the files in `.trash`, whichever program put them there, with their original paths. The history records those
// paths too, but its records expire, so `trash.json` stores them. An entry counts while its file has that fingerprint.
// If `trash.json` cannot be parsed, it is renamed to `trash.json.unreadable`, and the history is used instead.
import fs from 'node:fs';
import nodePath from 'node:path';
import * as z from 'zod/mini';
import { matchesFingerprint } from '../changes/replay.ts';
import type { ChangeHeader, NewChange } from '../changes/steps.ts';
import { getSystemErrorCode } from '../core/errors.ts';
import {
  compareText,
  getFileName,
  isInTrash,
  isReservedName,
  joinPath,
  TRASH_DIRECTORY,
  type VaultPath,
} from '../core/paths.ts';
import { getSidecarPath } from '../formats/sidecar.ts';
import type { VaultView } from '../view/vault-view.ts';
import { renameWithRetries, replaceFile } from './commit/durable-fs.ts';
import type { History } from './commit/history.ts';
import { listNames, locateAll } from './disk/disk.ts';
import { log } from '../core/log.ts';
import type { VaultRoot } from './safe-path.ts';

export interface TrashedFile {
  path: VaultPath;
  origin: VaultPath | null;
}

interface TrashOrigin {
  origin: VaultPath;
  /** Distinguishes the file from a later one with the same trash path. */
  fingerprint: string;
  time: string;
}

type DatedSteps = Pick<ChangeHeader, 'time' | 'steps'>;
type Origins = Map<VaultPath, TrashOrigin>;

const FORMAT_VERSION = 1;
const originsFileSchema = z.object({
  version: z.literal(FORMAT_VERSION),
  files: z.array(z.object({ path: z.string(), origin: z.string(), fingerprint: z.string(), time: z.string() })),
});

/**
 * Returns `recorded` plus the origins of the files that the changes moved to the trash. Some may have left it since.
 */
function applyTrashMoves(recorded: Origins | undefined, changesOldestFirst: readonly DatedSteps[]): Origins {
  const origins = new Map(recorded);
  for (const { steps, time } of changesOldestFirst) {
    for (const step of steps) {
      if (step.kind !== 'rename' || !isInTrash(step.to) || isInTrash(step.path)) continue;
      // After a move in the same batch, links point to the path from which the file was deleted.
      const fingerprint = step.holds.find(({ path }) => path === step.path)?.fingerprint;
      if (fingerprint !== undefined) origins.set(step.to, { origin: step.path, fingerprint, time });
    }
  }
  return origins;
}

/** Returns undefined if `file` is corrupt or has an unsupported version. */
function readOriginsFile(file: string): Origins | undefined {
  try {
    const { files } = originsFileSchema.parse(JSON.parse(fs.readFileSync(file, 'utf8')));
    return new Map(files.map(({ path, ...origin }) => [path as VaultPath, origin as TrashOrigin]));
  } catch (error) {
    const code = getSystemErrorCode(error);
    if (code === 'ENOENT') return new Map();
    if (code !== undefined) throw error;
    return undefined;
  }
}

async function listTrashEntries(root: VaultRoot, directory: VaultPath): Promise<VaultPath[]> {
  return (await listNames(root, directory)).map((name) => joinPath(directory, name));
}

export class Trash {
  readonly #root: VaultRoot;
  readonly #history: History;
  readonly #originsFile: string;
  #isBackfilled = false;

  constructor(root: VaultRoot, history: History, stateDirectory: string) {
    this.#root = root;
    this.#history = history;
    this.#originsFile = nodePath.join(stateDirectory, 'trash.json');
  }

  /**
   * Lists the trashed files, newest first, or only `onlyPath`. Obsidian trashes hidden notes too, so a file of unknown
   * origin is omitted while anything is hidden.
   */
  async list(vault: VaultView, now: Date, onlyPath?: string): Promise<{ files: TrashedFile[]; warnings: string[] }> {
    const recorded = readOriginsFile(this.#originsFile);
    const origins = applyTrashMoves(recorded, this.#history.list(now).headers.toReversed());
    const files: (TrashedFile & { time: number })[] = [];
    for (const { path, changed } of await this.#listFiles()) {
      if (onlyPath !== undefined && path.normalize() !== onlyPath.normalize()) continue;
      const record = origins.get(path);
      const verifiedRecord =
        record && (await matchesFingerprint(vault, { path, fingerprint: record.fingerprint })) ? record : undefined;
      if (
        verifiedRecord === undefined
          ? vault.visibility.isActive
          : vault.visibility.isFormerPathHidden(verifiedRecord.origin)
      )
        continue;
      files.push({
        path,
        origin: verifiedRecord?.origin ?? null,
        time: verifiedRecord ? Date.parse(verifiedRecord.time) : changed,
      });
    }
    files.sort((first, second) => second.time - first.time || compareText(first.path, second.path));
    const corruptionWarning =
      'trash.json in the state directory is damaged or from a newer version, so some origins are unknown.';
    return {
      files: files.map(({ path, origin }) => ({ path, origin })),
      warnings: recorded ? [] : [corruptionWarning],
    };
  }

  /** Returns the ctime of the file at `trashPath`, which is when it was trashed. */
  async getChangeTime(trashPath: VaultPath): Promise<number> {
    const [located] = await locateAll(this.#root, [trashPath]);
    return located?.fileStat?.changed ?? Infinity;
  }

  /** Maps each recorded trash path to its origin, hidden ones included. A file may have left the trash since. */
  getOrigins(now: Date): Map<VaultPath, VaultPath> {
    return new Map([...this.#readOrigins(now)].map(([path, { origin }]) => [path, origin]));
  }

  /** Returns the trash path of the JSON file that was beside the note at `trashPath`, and was deleted with it. */
  async findTrashedJson(vault: VaultView, trashPath: VaultPath, now: Date): Promise<VaultPath | undefined> {
    const origins = this.#readOrigins(now);
    const note = origins.get(trashPath);
    if (note === undefined) return undefined;
    for (const [path, { origin, time, fingerprint }] of origins) {
      const isCompanion = origin === getSidecarPath(note.origin) && time === note.time;
      if (isCompanion && (await matchesFingerprint(vault, { path, fingerprint }))) return path;
    }
    return undefined;
  }

  #readOrigins(now: Date): Origins {
    return applyTrashMoves(readOriginsFile(this.#originsFile), this.#history.list(now).headers.toReversed());
  }

  /**
   * Creates a missing `trash.json` from the history. Call it under the lock before a commit, which may delete old
   * records.
   */
  async backfillOrigins(now: Date): Promise<void> {
    if (this.#isBackfilled) return;
    this.#isBackfilled = true;
    if (!fs.existsSync(this.#originsFile)) await this.#record(this.#history.list(now).headers.toReversed());
  }

  /** Records the origins of the files that `change` trashed. Call it under the lock, after the commit. */
  record(change: NewChange, now: Date): Promise<void> {
    return this.#record([{ steps: change.steps, time: now.toISOString() }]);
  }

  /** Also drops the entries of files that have left the trash. */
  async #record(changes: DatedSteps[]): Promise<void> {
    if (!changes.some(({ steps }) => steps.some((step) => step.kind === 'rename' && isInTrash(step.to)))) return;
    try {
      const existingPaths = new Set(await listTrashEntries(this.#root, TRASH_DIRECTORY));
      const recorded = readOriginsFile(this.#originsFile);
      // A newer release may have written the file, so it is preserved.
      if (recorded === undefined) await renameWithRetries(this.#originsFile, `${this.#originsFile}.unreadable`);
      const origins = [...applyTrashMoves(recorded, changes)].filter(([path]) => existingPaths.has(path));
      const files = origins.map(([path, origin]) => ({ path, ...origin }));
      await replaceFile(this.#originsFile, Buffer.from(JSON.stringify({ version: FORMAT_VERSION, files })), {
        mode: 0o600,
      });
    } catch {
      log(
        'The origin of a trashed file could not be recorded. It remains available until the change expires from the history.',
      );
    }
  }

  /**
   * Walks the trash recursively, since Obsidian trashes entire directories. Follows no symlink. A file's ctime is when
   * it was trashed.
   */
  async #listFiles(): Promise<{ path: VaultPath; changed: number }[]> {
    const files: { path: VaultPath; changed: number }[] = [];
    const directories = [TRASH_DIRECTORY];
    for (const directory of directories) {
      const paths = (await listTrashEntries(this.#root, directory)).filter(
        (path) => !isReservedName(getFileName(path)),
      );
      for (const [index, located] of (await locateAll(this.#root, paths)).entries()) {
        if (located === undefined || located.path !== paths[index]) continue;
        if (located.type === 'folder') directories.push(located.path);
        else if (located.type !== 'other' && located.type !== 'missing')
          files.push({ path: located.path, changed: located.fileStat?.changed ?? 0 });
      }
    }
    return files;
  }
}
