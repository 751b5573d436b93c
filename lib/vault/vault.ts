import fs from 'node:fs';
import nodePath from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Draft } from '../changes/draft/draft.ts';
import { getStepDestination, type NewChange, type Step } from '../changes/steps.ts';
import type { Settings } from '../config.ts';
import { throwIfAborted, VaultError } from '../core/errors.ts';
import { CooperativeScheduler } from '../core/cooperative-scheduler.ts';
import { isInTrash } from '../core/paths.ts';
import { DamagedSegmentError } from '../index/segment/checksummed-bytes.ts';
import { VaultView } from '../view/vault-view.ts';
import type { IndexProgress } from './cache/file-indexer.ts';
import { OutdatedSnapshotError } from '../index/outdated-snapshot-error.ts';
import { VaultIndex } from './cache/vault-index.ts';
import { Committer } from './commit/committer.ts';
import { isDendronVault } from './dendron-vault.ts';
import { DiskStorage } from './disk-storage.ts';
import { getIndexVersion } from './index-store/index-version.ts';
import { SegmentDirectory } from './index-store/segment-directory.ts';
import { DocumentIndexer } from './media/document-indexer.ts';
import { DocumentTexts } from './media/document-texts.ts';
import { DocumentTextCache } from './media/text-cache.ts';
import { VisibleHistory } from './visible-history.ts';
import { POLICY_FILE } from './policy/policy-file.ts';
import type { AccessPolicy, PolicyMonitor } from './policy/policy-monitor.ts';
import { toIoError } from './io-errors.ts';
import { ReturnedRevisions } from './returned-revisions.ts';
import type { VaultRoot } from './safe-path.ts';
import { Trash } from './trash.ts';

export interface VaultOptions {
  /** A real path. */
  directory: string;
  /** Must have been refreshed before the vault is opened. */
  policyMonitor: PolicyMonitor;
  /** Why the settings forbid writes, if they do. */
  readOnlyReason: string | undefined;
  /** False for a shell command, which ends after one call and does no work in the background. */
  isLongLived: boolean;
  /** False if the state directory is inside the vault. */
  canStoreIndex: boolean;
}

const MAX_CALL_ATTEMPTS = 5;
const ABORTED_BUILD_MESSAGE =
  'The process was stopped while it indexed the vault. Nothing was written. Retry the call.';
const READ_ONLY_RECOVERY_NOTICE =
  'A change to this vault is unfinished, and a read-only server cannot recover it. Start once with writing allowed.';

/** Commits `change` atomically, and returns its id. */
export type Commit = (change: NewChange) => Promise<string>;

/** The caches whose content depends on the access policy. */
interface Caches {
  index: VaultIndex;
  documents: DocumentIndexer;
}

/** One vault: its index for reads, and its committer for writes. */
export class Vault {
  readonly root: VaultRoot;
  readonly returnedRevisions = new ReturnedRevisions();
  readonly past: VisibleHistory;
  readonly trash: Trash;
  readonly #options: VaultOptions;
  readonly #settings: Settings;
  readonly #committer: Committer;
  /** Shared through `root`, and updated in place when the policy changes. */
  readonly #hide: string[] = [];
  /** The policy that `#hide` and `#caches` reflect. */
  #policy: AccessPolicy | undefined;
  #caches: Caches | undefined;
  #opened: Promise<void> | undefined;

  constructor(options: VaultOptions, settings: Settings) {
    const { directory } = options;
    this.root = {
      folder: directory,
      device: fs.statSync(directory).dev,
      hide: this.#hide,
      isDendron: isDendronVault(directory),
    };
    this.#options = options;
    this.#settings = settings;
    this.#committer = new Committer(this.root, settings.stateDirectory);
    this.past = new VisibleHistory(this.#committer.history, () => this.#index.cache.visibility);
    this.trash = new Trash(this.root, this.#committer.history, this.#committer.directory);
  }

  get name(): string {
    return nodePath.basename(this.root.folder);
  }

  get documents(): DocumentIndexer {
    return this.#getCaches().documents;
  }

  /** The process's settings, with `hide` extended by this vault's policy file. */
  get settings(): Settings {
    return { ...this.#settings, hide: [...this.#applyPolicy().hideEntries] };
  }

  get readOnlyReason(): string | undefined {
    return this.#options.readOnlyReason ?? (this.#applyPolicy().readOnly ? `${POLICY_FILE} sets readOnly` : undefined);
  }

  get hasUnfinishedChange(): boolean {
    return this.#committer.hasUnfinishedChange;
  }

  /**
   * Recovers any interrupted change, then starts loading the index in the background. Throws if the policy is invalid.
   */
  async open(): Promise<void> {
    this.#applyPolicy();
    await (this.#opened ??= this.#recover());
    this.#getCaches();
  }

  async preload(): Promise<void> {
    await this.open();
    // A failure here recurs, and is reported, in the first call that needs the index.
    await this.#index.getCachedSnapshot().catch(() => undefined);
  }

  /** Set while files are being read and parsed for the index. */
  get indexProgress(): IndexProgress | undefined {
    return this.#caches?.index.progress;
  }

  /** Runs `call` again if its snapshot turns out to be outdated or its index damaged. Both happen only before a commit. */
  async retryOnIndexError<Result>(call: () => Promise<Result>): Promise<Result> {
    for (let attempt = 1; attempt <= MAX_CALL_ATTEMPTS; attempt++) {
      try {
        return await call();
      } catch (error) {
        if (error instanceof DamagedSegmentError) await this.#index.recoverFromDamage(error);
        else if (!(error instanceof OutdatedSnapshotError)) throw error;
      }
    }
    throw new VaultError('CONFLICT', 'Files kept changing while this call read them. Nothing was written. Retry it.');
  }

  async createView(): Promise<VaultView> {
    return new VaultView(await this.#createStorage(false));
  }

  /** Returns a draft without the means to commit it, as a preview needs. */
  async createDraft(signal: AbortSignal): Promise<Draft> {
    this.#requireWritable();
    const storage = await this.#createStorage(true);
    const rules = { writable: this.#applyPolicy().writable };
    return new Draft(storage, rules, new CooperativeScheduler(signal));
  }

  /** Throws if `steps` fail the checks that precede a commit. */
  check(steps: readonly Step[]): Promise<void> {
    return this.#committer.check(steps);
  }

  /** Calls `work` with a draft and a commit function, under the vault's lock. */
  async edit<Result>(work: (draft: Draft, commit: Commit) => Promise<Result>, signal: AbortSignal): Promise<Result> {
    this.#requireWritable();
    await this.open();
    const commitChange: Commit = async (change) => {
      await this.trash.backfillOrigins(new Date());
      throwIfAborted(signal);
      try {
        const id = await this.#committer.commit(change);
        await this.trash.record(change, new Date());
        return id;
      } finally {
        const modifiedPaths = change.steps.flatMap((step) => [step.path, getStepDestination(step) ?? step.path]);
        this.#caches?.index.markStale(modifiedPaths.filter((path) => !isInTrash(path)));
      }
    };
    return this.#committer.runExclusively(async () => work(await this.createDraft(signal), commitChange), signal);
  }

  takeNotices(): string[] {
    return this.#committer.notices.splice(0);
  }

  /** Drops the index and the document texts in memory. The next call rebuilds them. */
  discardCaches(): void {
    this.#caches?.documents.close();
    this.#caches?.index.dispose();
    this.#caches = undefined;
  }

  /** Makes a long build of the index fail, and with it the calls that wait for it. The process is about to exit. */
  abortIndexBuild(): void {
    this.#caches?.index.abortBuilds(new VaultError('IO', ABORTED_BUILD_MESSAGE));
  }

  /** Waits for pending changes to finish, and publishes the index. */
  async close(): Promise<void> {
    this.#caches?.documents.close();
    await this.#committer.drain();
    await this.#caches?.index.close();
  }

  get #index(): VaultIndex {
    return this.#getCaches().index;
  }

  async #createStorage(isForWriting: boolean): Promise<DiskStorage> {
    await this.open();
    const index = this.#index;
    await index.refreshVisibility();
    return new DiskStorage(this.root, index, isForWriting);
  }

  /** Adopts and returns the monitor's latest policy. Throws if there is no valid one. */
  #applyPolicy(): AccessPolicy {
    const policy = this.#options.policyMonitor.getPolicy();
    if (policy.readOnly !== this.#policy?.readOnly || !isDeepStrictEqual(policy.hidePaths, this.#hide)) {
      this.discardCaches();
      this.#hide.splice(0, this.#hide.length, ...policy.hidePaths);
    }
    this.#policy = policy;
    return policy;
  }

  /** Returns the caches for the latest policy. A server starts to fill new ones in the background. */
  #getCaches(): Caches {
    this.#applyPolicy();
    if (this.#caches) return this.#caches;
    const { isLongLived, canStoreIndex } = this.#options;
    const indexDirectory = nodePath.join(this.#committer.directory, 'index');
    const directory = canStoreIndex ? new SegmentDirectory(indexDirectory, getIndexVersion()) : undefined;
    const index = new VaultIndex(this.root, { directory, shouldWatch: this.#settings.watch && isLongLived });
    const texts = new DocumentTexts(
      this.root,
      new DocumentTextCache(this.#committer.directory, this.readOnlyReason === undefined),
    );
    const documents = new DocumentIndexer(texts, isLongLived, () => index.getCachedSnapshot());
    // A failure here recurs, and is reported, in the first call that needs the index.
    if (isLongLived) void documents.start().catch(() => undefined);
    this.#caches = { index, documents };
    return this.#caches;
  }

  #requireWritable(): void {
    const { readOnlyReason } = this;
    if (readOnlyReason !== undefined)
      throw new VaultError('NOT_ALLOWED', `This vault is read-only: ${readOnlyReason}.`);
  }

  async #recover(): Promise<void> {
    try {
      if (!this.hasUnfinishedChange) return;
      if (this.readOnlyReason === undefined) await this.#committer.runExclusively(() => Promise.resolve());
      else this.#committer.notify([READ_ONLY_RECOVERY_NOTICE]);
    } catch (error) {
      const cause = toIoError(error, 'The state directory (VAULT_STATE_DIR) cannot be read');
      if (!(cause instanceof VaultError)) throw cause;
      this.#committer.notify([cause.message]);
    }
  }
}
