// Tracks which revision of each file this process has returned to a caller, to detect later external changes.
import type { Step } from '../changes/steps.ts';
import { rebasePath, type VaultPath } from '../core/paths.ts';
import { computeRevision } from '../formats/text-file.ts';

/** Bounds the memory to about 20 MB. The least recently recorded path is evicted first. */
const MAX_PATH_COUNT = 100_000;

export class ReturnedRevisions {
  /** By path, the revision that the file has if only this process has written it since its text was returned. */
  readonly #expectedRevisions = new Map<VaultPath, string>();
  readonly #maxPathCount: number;

  constructor(maxPathCount: number = MAX_PATH_COUNT) {
    this.#maxPathCount = maxPathCount;
  }

  /** Records that all or part of the text of the file at `path` was returned at `revision`. */
  recordRead({ path, revision }: { path: VaultPath; revision: string }): void {
    this.#expectedRevisions.delete(path);
    this.#expectedRevisions.set(path, revision);
    if (this.#expectedRevisions.size <= this.#maxPathCount) return;
    const [oldestPath] = this.#expectedRevisions.keys();
    this.#expectedRevisions.delete(oldestPath as VaultPath);
  }

  /** Applies the `steps` of a change that this process has committed. */
  recordCommit(steps: readonly Step[]): void {
    for (const step of steps) {
      if (step.kind === 'create') this.#expectedRevisions.delete(step.path);
      else if (step.kind === 'replace') this.#recordReplace(step.path, step.before, step.bytes);
      else if (step.kind === 'rename')
        for (const { path } of step.holds) this.#recordRename(path, rebasePath(path, step.path, step.to));
    }
  }

  /** True if the text at `path` was returned, and this process's writes do not account for `currentRevision`. */
  isChangedExternally(path: VaultPath, currentRevision: string): boolean {
    return (this.#expectedRevisions.get(path) ?? currentRevision) !== currentRevision;
  }

  /** A write on top of an external change leaves the entry stale, since the caller has still not seen that change. */
  #recordReplace(path: VaultPath, oldBytes: Buffer, newBytes: Buffer): void {
    const expectedRevision = this.#expectedRevisions.get(path);
    if (expectedRevision !== undefined && expectedRevision === computeRevision(oldBytes))
      this.#expectedRevisions.set(path, computeRevision(newBytes));
  }

  #recordRename(oldPath: VaultPath, newPath: VaultPath): void {
    const expectedRevision = this.#expectedRevisions.get(oldPath);
    this.#expectedRevisions.delete(oldPath);
    if (expectedRevision === undefined) this.#expectedRevisions.delete(newPath);
    else this.#expectedRevisions.set(newPath, expectedRevision);
  }
}
