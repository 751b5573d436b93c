// Applies the file operations of a change.
import fs from 'node:fs';
import type { RenameStep, ReplaceStep, Step } from '../../changes/steps.ts';
import type { VaultPath } from '../../core/paths.ts';
import { createConflictError, hasFileContent, resolveStepPath, matchesFileFingerprint } from './checks.ts';
import {
  renameWithRetries,
  withRetries,
  writeNewFiles,
  writeNewFile,
  type FileAttributes,
  type NewFile,
} from './durable-fs.ts';
import { moveEntry, renameNoReplace, tryLinkBackup } from './rename-no-replace.ts';
import type { TransactionContext } from './transaction-context.ts';
import { swapWhileOpen } from './swap-while-open.ts';

export class Transaction {
  /** The number of steps that have been started. */
  attemptedCount = 0;
  /** The path of the step in progress. */
  currentPath: VaultPath | undefined;
  /** The marker files that the swap has created. */
  readonly markers: string[] = [];
  readonly #context: TransactionContext;
  readonly #backups = new Map<string, ReplaceStep>();

  constructor(context: TransactionContext) {
    this.#context = context;
  }

  /**
   * Writes all new content to temporary files, and changes no note. `originals` has the attributes of the files to
   * replace.
   */
  async stage(originals: ReadonlyMap<Step, FileAttributes>): Promise<void> {
    const context = this.#context;
    const files: NewFile[] = [];
    for (const [index, step] of context.change.steps.entries()) {
      if (step.kind !== 'create' && step.kind !== 'replace') continue;
      context.markStagingDirty(index);
      files.push({ file: context.getTemporaryPath(index, 'new'), bytes: step.bytes, access: originals.get(step) });
    }
    await writeNewFiles(files, context.tick);
    await context.sync();
  }

  /** Applies the steps in order. Calls `throwIfAborted` before each. */
  async swap(throwIfAborted: () => void): Promise<void> {
    const context = this.#context;
    for (const [index, step] of context.change.steps.entries()) {
      if (index === 0) this.#createMarker(index);
      else if (context.barrierIndexes.has(index)) await this.#passBarrier(index);
      await context.prepareStep(step, index);
      throwIfAborted();
      this.attemptedCount = index + 1;
      this.currentPath = step.path;
      if (step.kind === 'makeFolder') context.makeDirectory(step.path);
      else if (step.kind === 'removeFolder') context.removeDirectory(step.path);
      else if (step.kind === 'replace') await this.#replace(step, index);
      else if (step.kind === 'create')
        await renameNoReplace(context.root, context.getTemporaryPath(index, 'new'), step.path);
      else await this.#move(step, index);
      this.currentPath = undefined;
    }
    await context.sync();
    // A program that had a note open may have written to the old inode, which the backup links to.
    for (const [backup, step] of this.#backups) {
      context.tick();
      this.currentPath = step.path;
      if (!hasFileContent(backup, step.before)) throw createConflictError(context.root, step.path);
    }
    this.currentPath = undefined;
  }

  #createMarker(index: number): void {
    const marker = this.#context.getTemporaryPath(index, 'begun');
    fs.closeSync(fs.openSync(marker, 'wx'));
    this.markers.push(marker);
    this.#context.markStagingDirty(index);
  }

  /** The earlier steps must be durable before the marker is, and the marker before any later step. */
  async #passBarrier(index: number): Promise<void> {
    await this.#context.sync();
    this.#createMarker(index);
    await this.#context.sync();
  }

  async #replace(step: ReplaceStep, index: number): Promise<void> {
    const context = this.#context;
    const { absolute: target, stats } = resolveStepPath(context.root, step.path);
    const backup = context.getTemporaryPath(index, 'old');
    if (!stats?.isFile()) throw createConflictError(context.root, step.path);
    const staged = context.getTemporaryPath(index, 'new');
    // The check and the rename are synchronous and adjacent, and a retry repeats the check.
    function swapFile(): void {
      if (!hasFileContent(target, step.before)) throw createConflictError(context.root, step.path);
      fs.renameSync(staged, target);
    }

    if (await withRetries(() => tryLinkBackup(target, backup))) {
      this.#backups.set(backup, step);
      return withRetries(swapFile);
    }
    const racingSave = await swapWhileOpen(target, step.before, swapFile);
    if (racingSave === undefined) return;
    // The rollback returns the backup to `target`.
    await writeNewFile(`${backup}-again`, racingSave, stats);
    await renameWithRetries(`${backup}-again`, backup);
    throw createConflictError(context.root, step.path);
  }

  async #move({ path, to, folder: isDirectory, holds }: RenameStep, index: number): Promise<void> {
    const { root } = this.#context;
    const { absolute } = resolveStepPath(root, path);
    if (!isDirectory && !holds.every((precondition) => matchesFileFingerprint(absolute, precondition)))
      throw createConflictError(root, path);
    await moveEntry(root, absolute, to, isDirectory, this.#context.getTemporaryPath(index, 'parked'));
  }
}
