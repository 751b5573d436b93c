// The second swap. After the commit point, each replaced file's original inode receives the new content and returns to
// its path, which preserves its creation time, extended attributes, hard links and open descriptors.
import fs from 'node:fs';
import { PathMapping } from '../../changes/path-mapping.ts';
import type { ReplaceStep, Step } from '../../changes/steps.ts';
import { getOrCreate } from '../../core/collections.ts';
import { getSystemErrorCode, VaultError } from '../../core/errors.ts';
import type { VaultPath } from '../../core/paths.ts';
import { tryLstat, trySystemCall } from '../host-paths.ts';
import { getInodeKey, hasFileContent, resolveStepPath, readIfFile } from './checks.ts';
import { MAX_OPEN_FILE_COUNT, readDescriptor, removeFile, fsyncDescriptor, withRetries } from './durable-fs.ts';
import { isSameFile, tryLinkBackup } from './rename-no-replace.ts';
import { saveRecoveryCopy, type DisplacedText } from './recovery-copies.ts';
import { appendBytes, rewriteInPlace, stripPartialRewrite, stripPrefix } from './rewrite-in-place.ts';
import type { TransactionContext } from './transaction-context.ts';

interface ReplacedFile {
  index: number;
  step: ReplaceStep;
  /** The path after all renames of the change. */
  path: VaultPath;
  /** The hidden name of the original inode. */
  original: string;
  /** The hidden name that the staged inode receives for the second swap. */
  interim: string;
  /** The expected content at `path`: `step.bytes`, then any bytes copied from appends to the original inode. */
  content: Buffer;
  /** True if the original inode has other names, which may be in this change too. */
  hasHardLinks: boolean;
  /** True if the original inode may contain a partial rewrite. */
  isDirty: boolean;
  isSwapped: boolean;
}

export interface IdentityResult {
  /** The files that have the new content on a new inode. */
  lostIdentityPaths: VaultPath[];
  /** The recovered copies of concurrent saves that conflict with the change. */
  copies: DisplacedText[];
  /** The hidden files that are now safe to delete. */
  temporaryFiles: string[];
}

/** Maps the paths before `steps` to the paths after them. */
function buildPathMapping(steps: readonly Step[]): PathMapping {
  const pathMapping = new PathMapping();
  for (const step of steps) {
    if (step.kind === 'rename') pathMapping.move(step.path, step.to, step.folder);
    else if (step.kind === 'create' || step.kind === 'makeFolder')
      pathMapping.create(step.path, step.kind === 'makeFolder');
  }
  return pathMapping;
}

function listReplacedFiles(context: TransactionContext, isRecovery: boolean): ReplacedFile[] {
  const pathMapping = buildPathMapping(context.change.steps);
  return context.change.steps.flatMap((step, index) => {
    if (step.kind !== 'replace') return [];
    const [original, interim] = [context.getTemporaryPath(index, 'old'), context.getTemporaryPath(index, 'interim')];
    const stats = tryLstat(original);
    const isSwapped = stats === undefined;
    if (isSwapped && tryLstat(interim) === undefined) return [];
    const path = pathMapping.getCurrentPath(step.path) ?? step.path;
    const hasHardLinks = (stats?.nlink ?? 0) > 1;
    return [
      { index, step, path, original, interim, content: step.bytes, hasHardLinks, isDirty: isRecovery, isSwapped },
    ];
  });
}

/** Runs `operation`, and ignores an I/O or path error, since the change is already committed. */
async function ignoreFileError(operation: () => Promise<void>): Promise<void> {
  try {
    await operation();
  } catch (error) {
    if (!(error instanceof VaultError) && getSystemErrorCode(error) === undefined) throw error;
  }
}

/** The names in one change that are hard links to one original inode. Usually there is one. */
type LinkGroup = [ReplacedFile, ...ReplacedFile[]];

class IdentityRestorer {
  readonly result: IdentityResult = { lostIdentityPaths: [], copies: [], temporaryFiles: [] };
  readonly #context: TransactionContext;
  readonly #targets = new Map<VaultPath, string>();

  constructor(context: TransactionContext) {
    this.#context = context;
  }

  /** Attempts the second swap of each of `files` that has not had it. The fsyncs of a batch overlap. */
  async swapAll(files: readonly ReplacedFile[]): Promise<void> {
    const groupsByInode = new Map<string, LinkGroup>();
    for (const file of files) {
      if (file.isSwapped) continue;
      this.#context.tick();
      const key = (file.hasHardLinks ? getInodeKey(file.original) : undefined) ?? file.original;
      const group = groupsByInode.get(key);
      if (group) group.push(file);
      else groupsByInode.set(key, [file]);
    }
    const groups = [...groupsByInode.values()];
    for (let start = 0; start < groups.length; start += MAX_OPEN_FILE_COUNT) {
      const syncedGroups = await this.#rewriteBatch(groups.slice(start, start + MAX_OPEN_FILE_COUNT));
      for (const file of syncedGroups.flat()) await ignoreFileError(() => this.#swap(file));
    }
  }

  /** Makes the hidden names of `file` safe to delete, by preserving whatever another program wrote to them. */
  async release(file: ReplacedFile): Promise<void> {
    this.#context.tick();
    const interimContent = readIfFile(file.interim);
    if (interimContent !== undefined) {
      if (!interimContent.equals(file.content)) await this.#preserveInterim(file);
      this.result.temporaryFiles.push(file.interim);
    }
    if (file.isSwapped) return;
    this.result.lostIdentityPaths.push(file.path);
    this.result.temporaryFiles.push(file.original);
    const actual = readIfFile(file.original);
    if (actual === undefined || actual.equals(file.step.before) || actual.equals(file.content)) return;
    if (file.isDirty && stripPartialRewrite(actual, file.step)?.length === 0) this.#revertPartialRewrite(file, actual);
    else await this.#saveCopy(file, file.original);
  }

  #getTarget({ path }: ReplacedFile): string {
    return getOrCreate(this.#targets, path, () => resolveStepPath(this.#context.root, path).absolute);
  }

  /** Returns the groups whose original inode durably has the new content. */
  async #rewriteBatch(groups: readonly LinkGroup[]): Promise<LinkGroup[]> {
    const syncedGroups: LinkGroup[] = [];
    // Each fsync runs in the thread pool while the next inode is rewritten.
    const results = await Promise.allSettled(
      groups.map((group) =>
        ignoreFileError(async () => {
          const descriptor = await withRetries(() => fs.openSync(group[0].original, 'r+'));
          try {
            this.#context.tick();
            if (!this.#rewrite(group, descriptor)) return;
            await fsyncDescriptor(descriptor);
            this.#context.tick();
            syncedGroups.push(group);
          } finally {
            fs.closeSync(descriptor);
          }
        }),
      ),
    );
    for (const result of results) if (result.status === 'rejected') throw result.reason;
    return syncedGroups;
  }

  /** Returns false if another program's save to either inode conflicts with the rewrite. */
  #rewrite(group: LinkGroup, descriptor: number): boolean {
    const [file] = group;
    const targets = group.map((member) => this.#getTarget(member));
    // This also fails after an attempt that copied an append, whose padding is indistinguishable from appended text.
    if (!targets.every((target) => hasFileContent(target, file.step.bytes))) return false;
    // An appended text reaches the visible file first, so that a crash during the rewrite cannot lose it.
    function copyAppend(appended: Buffer): void {
      for (const target of targets) appendBytes(target, appended);
      const content = Buffer.concat([file.content, appended]);
      for (const member of group) member.content = content;
    }

    const current = readDescriptor(descriptor);
    const appended = file.isDirty ? stripPartialRewrite(current, file.step) : stripPrefix(current, file.step.before);
    if (appended === undefined) return false;
    if (appended.length > 0) copyAppend(appended);
    for (const member of group) member.isDirty = true;
    return rewriteInPlace({
      file: file.original,
      descriptor,
      current,
      replacement: file.content,
      onAppend: copyAppend,
    });
  }

  /** The staged inode keeps a hidden name, so that `release` can detect a save that races with the rename. */
  async #swap(file: ReplacedFile): Promise<void> {
    const target = this.#getTarget(file);
    await this.#context.prepareStep({ ...file.step, path: file.path }, file.index);
    if (stripPrefix(fs.readFileSync(file.original), file.content) === undefined) return;
    await withRetries(() => {
      if (!isSameFile(file.interim, target) && !tryLinkBackup(target, file.interim)) return;
      if (!hasFileContent(target, file.content)) return;
      fs.renameSync(file.original, target);
      file.isSwapped = true;
    });
  }

  /** Another program wrote to the staged inode and may still have it open, so that inode returns to the path. */
  async #preserveInterim(file: ReplacedFile): Promise<void> {
    const target = this.#getTarget(file);
    if (isSameFile(file.interim, target) || hasFileContent(target, fs.readFileSync(file.interim))) return;
    if (file.isSwapped && hasFileContent(target, file.content)) {
      await ignoreFileError(async () => {
        if (!tryLinkBackup(target, file.original)) return;
        file.isSwapped = false;
        fs.renameSync(file.interim, target);
      });
      if (isSameFile(file.original, target)) {
        await removeFile(file.original);
        file.isSwapped = true;
      }
    }
    if (tryLstat(file.interim)) await this.#saveCopy(file, file.interim);
  }

  /** Other hard links to the original inode must not keep a mix of two versions. */
  #revertPartialRewrite({ original, step }: ReplacedFile, current: Buffer): void {
    trySystemCall(() => {
      const descriptor = fs.openSync(original, 'r+');
      try {
        rewriteInPlace({ file: original, descriptor, current, replacement: step.before, onAppend: () => undefined });
      } finally {
        fs.closeSync(descriptor);
      }
    });
  }

  async #saveCopy({ index, path }: ReplacedFile, source: string): Promise<void> {
    const to = await saveRecoveryCopy(this.#context, index, path, fs.readFileSync(source), source);
    this.result.copies.push({ path, to });
  }
}

/**
 * Performs the second swap for a committed change, and drops it for each file where it fails twice or conflicts with
 * another program's save. `isRecovery` means that an earlier run may have been interrupted at any point.
 */
export async function restoreIdentities(context: TransactionContext, isRecovery: boolean): Promise<IdentityResult> {
  const files = listReplacedFiles(context, isRecovery);
  const restorer = new IdentityRestorer(context);
  await restorer.swapAll(files);
  // The second attempt skips the files that the first one swapped.
  await restorer.swapAll(files);
  await ignoreFileError(() => context.sync());
  for (const file of files) await restorer.release(file);
  return restorer.result;
}
