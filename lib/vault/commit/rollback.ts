// Reverses the file operations of a change. Progress is inferred from the disk alone, so a rollback works after a
// crash, and can itself be interrupted and repeated.
import fs from 'node:fs';
import {
  getWrittenRevision,
  type CreateStep,
  type RenameStep,
  type ReplaceStep,
  type Step,
} from '../../changes/steps.ts';
import { getParentPath, type VaultPath } from '../../core/paths.ts';
import { tryLstat, trySystemCall } from '../host-paths.ts';
import { hasFileContent, resolveStepPath, matchesFileFingerprint } from './checks.ts';
import { removeFile, renameWithRetries, withRetries, writeNewFile } from './durable-fs.ts';
import { isSameFile, existsAsSpelled, moveEntry, renameNoReplace, tryLinkBackup } from './rename-no-replace.ts';
import { saveRecoveryCopies, type DisplacedText } from './recovery-copies.ts';
import type { TransactionContext } from './transaction-context.ts';

export class Rollback {
  /** The files that another program has changed since, which match neither the old nor the new content. */
  readonly conflictingPaths: VaultPath[] = [];
  /** The files whose rollback hit an I/O error during a final attempt. */
  readonly failedPaths: VaultPath[] = [];
  /** The texts that could not be restored to their original paths. */
  readonly displaced: DisplacedText[] = [];
  /** True while some text may exist only in the journal and the temporary files. */
  isTextAtRisk = false;
  readonly #context: TransactionContext;
  /** The number of leading steps known to have been applied. It is 0 after a crash. */
  readonly #appliedCount: number;
  /** The number of leading steps that may still be applied. */
  #remainingCount: number;

  constructor(context: TransactionContext, attemptedCount?: number) {
    this.#context = context;
    this.#appliedCount = attemptedCount === undefined ? 0 : attemptedCount - 1;
    this.#remainingCount = attemptedCount ?? context.change.steps.length;
  }

  /** The files that may still contain the change. */
  get unfinishedPaths(): VaultPath[] {
    const steps = this.#context.change.steps.slice(0, this.#remainingCount);
    const fileSteps = steps.filter(({ kind }) => kind !== 'makeFolder' && kind !== 'removeFolder');
    return [...fileSteps.map(({ path }) => path), ...this.failedPaths];
  }

  /**
   * Stops at the first error, so that the next run can resume in order. With `isFinalAttempt`, it continues past
   * errors.
   */
  async run(isFinalAttempt: boolean): Promise<void> {
    const context = this.#context;
    const { steps, madeFolders } = context.change;
    // A journal of version 1, which alone has `madeFolders`, has no markers.
    const barrierIndexes = madeFolders ? new Set<number>() : context.barrierIndexes;
    const firstUnreachedIndex = [...barrierIndexes].find(
      (index) => !tryLstat(context.getTemporaryPath(index, 'begun')),
    );
    this.#remainingCount = Math.min(this.#remainingCount, firstUnreachedIndex ?? Infinity);
    const attemptedCount = this.#remainingCount;
    const skippedIndexes = new Set<number>();
    this.isTextAtRisk = steps.slice(0, this.#remainingCount).some((step) => step.kind === 'replace' && !step.repair);
    while (this.#remainingCount > 0) {
      const index = this.#remainingCount - 1;
      const step = steps[index] as Step;
      try {
        await context.prepareStep(step, index);
        if (!(await this.#rollBackStep(step, index))) {
          skippedIndexes.add(index);
          this.conflictingPaths.push(step.path);
          if (step.kind === 'rename' && (!step.folder || index < this.#appliedCount))
            this.displaced.push({ path: step.path, to: step.to });
        }
        if (barrierIndexes.has(index)) await this.#removeBarrier(index);
      } catch (error) {
        if (!isFinalAttempt) throw error;
        skippedIndexes.add(index);
        this.failedPaths.push(step.path);
      }
      this.#remainingCount = index;
    }
    if (attemptedCount > 0)
      for await (const copy of saveRecoveryCopies(context, { attemptedCount, skippedIndexes }))
        this.displaced.push(copy);
    this.isTextAtRisk = false;
    await context.sync();
  }

  async #removeBarrier(index: number): Promise<void> {
    await this.#context.sync();
    await removeFile(this.#context.getTemporaryPath(index, 'begun'));
    this.#context.markStagingDirty(index);
    await this.#context.sync();
  }

  async #rollBackStep(step: Step, index: number): Promise<boolean> {
    const context = this.#context;
    if (step.kind === 'rename') return this.#rollBackRename(step, index);
    if (step.kind === 'create') return this.#rollBackCreate(step, index);
    if (step.kind === 'replace') return this.#rollBackReplace(step, index);
    if (step.kind === 'makeFolder') context.removeDirectory(step.path);
    // The parent is missing if the earlier step that creates or moves it was never applied.
    else if (resolveStepPath(context.root, getParentPath(step.path)).stats) context.makeDirectory(step.path);
    return true;
  }

  async #rollBackCreate(step: CreateStep, index: number): Promise<boolean> {
    const target = resolveStepPath(this.#context.root, step.path).absolute;
    const staged = this.#context.getTemporaryPath(index, 'new');
    const wasApplied = tryLstat(staged) === undefined || isSameFile(staged, target);
    if (!wasApplied || tryLstat(target) === undefined) return true;
    if (!matchesFileFingerprint(target, { path: step.path, fingerprint: getWrittenRevision(step) })) return false;
    // Restoring the staged name tells a repeated run that this step is rolled back.
    await (tryLstat(staged) ? removeFile(target) : renameWithRetries(target, staged));
    return true;
  }

  async #rollBackReplace(step: ReplaceStep, index: number): Promise<boolean> {
    const { absolute: target, stats } = resolveStepPath(this.#context.root, step.path);
    const backup = this.#context.getTemporaryPath(index, 'old');
    if (tryLstat(this.#context.getTemporaryPath(index, 'new')) || hasFileContent(target, step.before)) return true;
    if (!hasFileContent(target, step.bytes)) return false;
    if (tryLstat(backup) === undefined) {
      await removeFile(`${backup}-again`);
      await writeNewFile(`${backup}-again`, step.before, stats);
      await renameWithRetries(`${backup}-again`, backup);
    }
    // `saveRecoveryCopies` finds a save that races with the rename under this name.
    const interim = this.#context.getTemporaryPath(index, 'interim');
    if (tryLstat(interim) === undefined) trySystemCall(() => tryLinkBackup(target, interim));
    return withRetries(() => {
      if (!hasFileContent(target, step.bytes)) return false;
      fs.renameSync(backup, target);
      return true;
    });
  }

  async #rollBackRename({ path, to, folder: isDirectory, holds }: RenameStep, index: number): Promise<boolean> {
    const { root } = this.#context;
    const source = resolveStepPath(root, path).absolute;
    const target = resolveStepPath(root, to).absolute;
    const temporaryPath = this.#context.getTemporaryPath(index, 'parked');
    if (isSameFile(temporaryPath, target)) await removeFile(temporaryPath);
    else if (tryLstat(temporaryPath)) {
      await renameNoReplace(root, temporaryPath, path, isDirectory);
      return true;
    }
    if (!existsAsSpelled(target, source)) return true;
    if (!existsAsSpelled(source, target)) await moveEntry(root, target, path, isDirectory, temporaryPath);
    else if (isSameFile(source, target)) await removeFile(target);
    else if (isDirectory || index < this.#appliedCount) return false;
    // Both paths exist: either the step never ran, or another program has since created a file at the old path.
    else
      return (
        holds.every((precondition) => matchesFileFingerprint(source, precondition)) ||
        !holds.every((precondition) => matchesFileFingerprint(target, precondition))
      );
    return true;
  }
}
