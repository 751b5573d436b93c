// Completes a committed change, or rolls back an uncommitted one.
import nodePath from 'node:path';
import { getStepDestination, type ChangeRecord, type Step } from '../../changes/steps.ts';
import { quote, getSystemErrorCode, VaultError } from '../../core/errors.ts';
import type { VaultPath } from '../../core/paths.ts';
import { tryLstat } from '../host-paths.ts';
import { toIoError } from '../io-errors.ts';
import { isHidden, formatPathForMessage, resolveInVault, type VaultRoot } from '../safe-path.ts';
import { removeFile } from './durable-fs.ts';
import { moveJournalToHistory } from './history.ts';
import { restoreIdentities, type IdentityResult } from './identity.ts';
import { Journal, type Phase } from './journal.ts';
import { isCorruptRecordError } from './record-format.ts';
import type { DisplacedText } from './recovery-copies.ts';
import { Rollback } from './rollback.ts';
import { TransactionContext } from './transaction-context.ts';

const MAX_LISTED_PATH_COUNT = 20;

export interface RollbackReport {
  /** Describes the state of the vault to the caller. */
  message: string;
  /** True if the rollback left nothing that the owner must check. */
  isVaultUnchanged: boolean;
}

/** Maps each new name that the filesystem stored in another Unicode form to its on-disk name. */
function findOnDiskNames({ root, change, tick }: TransactionContext): Map<string, string> {
  const onDiskNames = new Map<string, string>();
  for (const path of change.steps.flatMap((step) => getStepDestination(step) ?? [])) {
    if (path === path.normalize('NFD')) continue;
    tick();
    const storedSegments = resolveInVault(root, path, 'stored').path.split('/');
    for (const [index, name] of path.split('/').entries()) {
      const onDiskName = storedSegments[index] ?? name;
      if (onDiskName !== name && onDiskName.normalize() === name.normalize()) onDiskNames.set(name, onDiskName);
    }
  }
  return onDiskNames;
}

/**
 * Returns the committed change with on-disk names, or undefined if none differs. Some filesystems, such as HFS+, store
 * every name in NFD, and an undo would otherwise look for names that no listing returns.
 */
function applyOnDiskNames(context: TransactionContext): ChangeRecord | undefined {
  const onDiskNames = findOnDiskNames(context);
  if (onDiskNames.size === 0) return undefined;
  function toOnDiskPath(path: VaultPath): VaultPath {
    const names = path.split('/').map((name) => onDiskNames.get(name) ?? name);
    return names.join('/') as VaultPath;
  }
  const steps = context.change.steps.map((step): Step => {
    if (step.kind !== 'rename') return { ...step, path: toOnDiskPath(step.path) };
    const holds = step.holds.map((precondition) => ({ ...precondition, path: toOnDiskPath(precondition.path) }));
    return { ...step, path: toOnDiskPath(step.path), to: toOnDiskPath(step.to), holds };
  });
  return { ...context.change, subjects: context.change.subjects.map(toOnDiskPath), steps };
}

function formatPathList(root: VaultRoot, paths: readonly VaultPath[]): string {
  const uniquePaths = [...new Set(paths)];
  const names = uniquePaths.slice(0, MAX_LISTED_PATH_COUNT).map((path) => formatPathForMessage(root, path));
  return (
    names.join(', ') +
    (uniquePaths.length > MAX_LISTED_PATH_COUNT ? ` and ${uniquePaths.length - MAX_LISTED_PATH_COUNT} more` : '')
  );
}

/** Returns one sentence for each text that could not be restored to its original path. */
function describeDisplacedTexts(root: VaultRoot, displaced: readonly DisplacedText[]): string[] {
  const sentences = displaced.map(({ path, to, isNewText }) =>
    isHidden(root, path) || isHidden(root, to)
      ? 'The earlier text of a hidden file was kept under another name, perhaps in the trash.'
      : `The ${isNewText ? 'rolled-back' : 'earlier'} text of ${quote(path)} is in ${quote(to)}.`,
  );
  const omittedCount = sentences.length - MAX_LISTED_PATH_COUNT;
  return omittedCount > 0
    ? [...sentences.slice(0, MAX_LISTED_PATH_COUNT), `Likewise ${omittedCount} more: look for "(recovered)".`]
    : sentences;
}

function describeIdentityResult(root: VaultRoot, { lostIdentityPaths, copies }: IdentityResult): string[] {
  const sentences = describeDisplacedTexts(root, copies);
  if (copies.length > 0) sentences.unshift('Another program saved a file while it was being changed.');
  if (lostIdentityPaths.length > 0) {
    sentences.push(
      `The change was saved, but a concurrent save or a failed write left these files without their creation time, extended attributes and hard links: ${formatPathList(root, lostIdentityPaths)}.`,
    );
  }
  return sentences.length > 0 ? [sentences.join(' ')] : [];
}

export class Recovery {
  readonly #root: VaultRoot;
  readonly #directory: string;
  readonly #journal: Journal;
  readonly #tick: () => void;

  constructor(root: VaultRoot, stateDirectory: string, tick: () => void) {
    this.#root = root;
    this.#directory = stateDirectory;
    this.#journal = new Journal(stateDirectory);
    this.#tick = tick;
  }

  /** Completes the journal's change if it was committed, and otherwise rolls it back. Returns notices for the user. */
  async recover(): Promise<string[]> {
    await this.#journal.removeDrafts();
    const notices: string[] = [];
    for (let phase = this.#journal.phase; phase !== undefined; phase = this.#journal.phase) {
      try {
        notices.push(...(await this.#recoverJournal(phase)));
      } catch (error) {
        const cause = toIoError(error, 'It failed');
        if (!(cause instanceof VaultError)) throw cause;
        const location = `journal.${phase} in ${this.#directoryDescription}`;
        throw new VaultError('IO', `An interrupted change, ${location}, must be recovered first. ${cause.message}`);
      }
    }
    return notices;
  }

  /**
   * Rolls back `change`, which has just failed after `attemptedCount` steps. It does not rely on the journal, which may
   * be gone.
   */
  async rollBackFailedChange(change: ChangeRecord, attemptedCount: number): Promise<RollbackReport> {
    const context = new TransactionContext(this.#root, change, this.#tick);
    const phase = this.#getPhase(change);
    let rollback = new Rollback(context, attemptedCount);
    try {
      // If both the journal and the first marker are gone, another process has rolled back, and may have made its own
      // change since.
      if (phase === undefined && !tryLstat(context.getTemporaryPath(0, 'begun'))) rollback = new Rollback(context, 0);
      if (phase === 'done') await this.#journal.advance('done', 'swapping');
      await rollback.run(phase === undefined);
      await this.#cleanUp(context, rollback, phase === 'done' ? 'swapping' : phase);
    } catch {
      // The message below reports what remains, and the journal is retained for the next write or start.
    }
    const { conflictingPaths, unfinishedPaths } = rollback;
    const sentences: string[] = [];
    if (conflictingPaths.length > 0) {
      const names = formatPathList(this.#root, conflictingPaths);
      sentences.push(`Something else has edited these since, so they keep this change; check them: ${names}.`);
    }
    sentences.push(...describeDisplacedTexts(this.#root, rollback.displaced));
    if (unfinishedPaths.length > 0) {
      const remedy = phase ? 'until the next write or start takes it back' : 'since the drive failed; check them';
      sentences.push(`These may still hold this change, ${remedy}: ${formatPathList(this.#root, unfinishedPaths)}.`);
    }
    if (rollback.isTextAtRisk) {
      const location = phase
        ? `the journal, in ${this.#directoryDescription}, until the next write or start returns it to the vault`
        : "the vault's files named .vaultwright-*; copy it from there";
      sentences.push(`Some earlier text may be only in ${location}.`);
    }
    const isVaultUnchanged = sentences.length === 0;
    sentences.push(isVaultUnchanged ? 'Nothing was changed.' : 'Nothing else was changed.');
    return { message: sentences.join(' '), isVaultUnchanged };
  }

  /**
   * Restores the file identities of a committed change, deletes its hidden files and moves it to the history.
   * `markers` are its marker files; they are undefined after a crash. Adds any warnings to `notices`.
   */
  async finish(context: TransactionContext, notices: string[], markers?: readonly string[]): Promise<void> {
    const identityResult = await restoreIdentities(context, markers === undefined);
    notices.push(...describeIdentityResult(this.#root, identityResult));
    await context.removeTemporaryFiles(markers && [...markers, ...identityResult.temporaryFiles]);
    const onDiskChange = applyOnDiskNames(context);
    if (onDiskChange) await this.#journal.write('done', onDiskChange);
    await moveJournalToHistory(this.#directory, this.#journal.getPath('done'), context.change.id);
  }

  get #directoryDescription(): string {
    return `the directory ${nodePath.basename(this.#directory)} of VAULT_STATE_DIR`;
  }

  /** Returns undefined if the journal is missing or belongs to another change. */
  #getPhase({ id }: ChangeRecord): Phase | undefined {
    try {
      const { phase } = this.#journal;
      return phase && this.#journal.read(phase).id === id ? phase : undefined;
    } catch {
      return undefined;
    }
  }

  async #recoverJournal(phase: Phase): Promise<string[]> {
    let change: ChangeRecord;
    try {
      change = this.#journal.read(phase);
    } catch (error) {
      if (!isCorruptRecordError(error)) throw error;
      return [await this.#moveJournalAside(phase)];
    }
    const context = new TransactionContext(this.#root, change, this.#tick);
    if (phase === 'done') {
      const notices: string[] = [];
      await this.finish(context, notices);
      return notices;
    }
    const rollback = new Rollback(context);
    if (phase === 'swapping') await rollback.run(false);
    await this.#cleanUp(context, rollback, phase);
    const { conflictingPaths } = rollback;
    const displacedMessages = describeDisplacedTexts(this.#root, rollback.displaced);
    if (conflictingPaths.length + displacedMessages.length === 0) return [];
    const exceptionClause =
      conflictingPaths.length > 0
        ? `, except in ${conflictingPaths.length} ${conflictingPaths.length === 1 ? 'file' : 'files'} that something else had changed meanwhile: ${formatPathList(this.#root, conflictingPaths)}. Check their links and text`
        : '';
    return [[`An interrupted ${change.tool} was rolled back${exceptionClause}.`, ...displacedMessages].join(' ')];
  }

  async #moveJournalAside(phase: Phase): Promise<string> {
    const name = await this.#journal.moveAside(phase);
    const consequence = {
      staging: 'Its change had touched no note.',
      swapping: 'Its change may be half made: check the notes that were modified last.',
      done: 'Its change is whole, but cannot be undone.',
    }[phase];
    return `A damaged journal was set aside as ${name} in ${this.#directoryDescription}. ${consequence} Any files named .vaultwright-* in the vault hold its old and new texts; delete them once you have looked.`;
  }

  /** Deletes the temporary files. A rollback depends on them, so the journal must leave the `swapping` phase first. */
  async #cleanUp(context: TransactionContext, { conflictingPaths }: Rollback, phase: Phase | undefined): Promise<void> {
    if (phase === 'swapping') {
      if (conflictingPaths.length > 0) this.#journal.saveCopy(context.change);
      await this.#journal.advance('swapping', 'staging').catch((error: unknown) => {
        // The state directory may be in the middle of being deleted.
        if (getSystemErrorCode(error) !== 'ENOENT') throw error;
      });
    }
    await context.removeTemporaryFiles();
    for (const directory of context.change.madeFolders?.toReversed() ?? []) context.removeDirectory(directory);
    if (phase !== undefined) await removeFile(this.#journal.getPath('staging'));
  }
}
