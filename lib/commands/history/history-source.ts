// The two sources of a vault's history, change records and Git's commits, for one call and within one time limit.
import { Draft } from '../../changes/draft/draft.ts';
import { CooperativeScheduler } from '../../core/cooperative-scheduler.ts';
import { createCancelledError, onVaultError, VaultError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { GitRepository, hasGitEntry } from '../../vault/git/repository.ts';
import type { Context } from '../command.ts';
import type { HistoryScope } from './history-scope.ts';
import { NoteLog } from './note-log.ts';

export interface HistorySource extends HistoryScope {
  /** Undefined if the vault has no readable commits. */
  log: NoteLog | undefined;
  /** Why `log` is undefined although the vault is in a repository. */
  gitError: VaultError | undefined;
}

function createTimeoutError(): VaultError {
  return new VaultError(
    'TIMEOUT',
    `Reading the history was stopped after ${LIMITS.historyMilliseconds / 1000} s. Retry, since a server keeps the commits that it has listed, or narrow the call with path, folder or a later date.`,
  );
}

/** Calls `work` with the history, and then ends Git's processes. */
export async function withHistory<Result>(
  context: Context,
  work: (source: HistorySource) => Promise<Result>,
): Promise<Result> {
  const vault = context.vault instanceof Draft ? context.vault.base : context.vault;
  const isInRepository = await hasGitEntry(context.rootDirectory);
  // A stale index would report a note that was just committed as deleted, or miss that the owner has just hidden one.
  if (isInRepository || vault.visibility.isActive) {
    await vault.rescan();
    // The first build of the index does not count towards the time limit.
    await vault.snapshot();
  }
  const controller = new AbortController();
  const { signal } = controller;
  const cancel = (): void => controller.abort(createCancelledError());
  const timer = setTimeout(() => controller.abort(createTimeoutError()), LIMITS.historyMilliseconds);
  context.signal.addEventListener('abort', cancel);
  if (context.signal.aborted) cancel();
  const { changes } = context.visibleHistory.listChanges(context.now);
  const scheduler = new CooperativeScheduler(signal);
  const source: HistorySource = { context, vault, changes, scheduler, log: undefined, gitError: undefined };
  try {
    const { rootDirectory, settings } = context;
    const storeError = onVaultError((error) => void (source.gitError = error));
    const repository = isInRepository
      ? await GitRepository.open(rootDirectory, settings.gitEnvironment, signal).catch(storeError)
      : undefined;
    signal.throwIfAborted();
    source.log = repository && (await NoteLog.create(source, repository));
    return await work(source);
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    clearTimeout(timer);
    context.signal.removeEventListener('abort', cancel);
    controller.abort();
  }
}

/** Returns the warning of a result that lacks commits because Git could not be read. */
export function getGitWarnings({ gitError }: HistorySource): string[] {
  return gitError ? [`Only the changes made through this server are covered. ${gitError.message}`] : [];
}

/** Returns a sentence that says where the commits of a shallow clone begin, or undefined for a complete one. */
export function describeShallowBoundary({ isShallow, commits }: GitRepository): string | undefined {
  const boundary = isShallow ? commits.find(({ parents }) => parents.length === 0) : undefined;
  return (
    boundary &&
    `The Git repository is a shallow clone that begins at ${new Date(boundary.time).toISOString()}. For earlier commits, run git fetch --unshallow in the vault.`
  );
}
