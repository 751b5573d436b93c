// Keeps one vault's access policy, from the settings and its policy file, in step with the disk.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { WritableList } from '../../changes/draft/write-policy.ts';
import type { Settings } from '../../config.ts';
import { VaultError } from '../../core/errors.ts';
import { foldName, isReservedName } from '../../core/paths.ts';
import { toIoError } from '../io-errors.ts';
import type { VaultRoot } from '../safe-path.ts';
import { SerialQueue } from '../serial-queue.ts';
import { isStale, resolvePathList, type PathList } from './path-list.ts';
import {
  parsePolicyFile,
  POLICY_FILE,
  PolicyFileError,
  readPolicySource,
  type PolicyFile,
  type PolicySource,
} from './policy-file.ts';

/** Some editors and sync programs save by removing a file and then creating it. */
const RECREATION_DELAY_MS = 250;
const UNRESTRICTED: PolicyFile = { hide: [], writable: undefined, readOnly: false };

export interface AccessPolicy {
  /** The entries of VAULT_HIDE and of the policy file. */
  hideEntries: readonly string[];
  /** Case-folded, with the targets of symlinks. */
  hidePaths: readonly string[];
  /** The policy file's `hide` entries that match nothing. */
  unmatchedFileEntries: readonly string[];
  writable: readonly (WritableList & Pick<PathList, 'unmatchedEntries'>)[];
  /** Whether the policy file sets `readOnly`. */
  readOnly: boolean;
}

/** What is derived from one text of the policy file. */
interface LoadedFile {
  source: PolicySource | undefined;
  hideList: PathList;
  writable: AccessPolicy['writable'];
  readOnly: boolean;
}

export class PolicyMonitor {
  /** The real path of the vault. */
  readonly directory: string;
  readonly #settings: Settings;
  /** Serializes refreshes, so that an older result never replaces a newer one. */
  readonly #queue = new SerialQueue();
  #root: VaultRoot | undefined;
  #settingHideList: PathList | undefined;
  #loadedFile: LoadedFile | undefined;
  #hadPolicyFile = false;
  #state: AccessPolicy | Error = new Error('The access policy has not been loaded.');

  constructor(directory: string, settings: Settings) {
    this.directory = directory;
    this.#settings = settings;
  }

  /** The result of the latest refresh: the policy, or the reason why the vault cannot be served. */
  get state(): AccessPolicy | Error {
    return this.#state;
  }

  /** The entries of VAULT_HIDE that matched nothing when this vault was last reachable. */
  get unmatchedSettingEntries(): readonly string[] {
    return this.#settingHideList?.unmatchedEntries ?? this.#settings.hide;
  }

  /** Returns the policy of the latest refresh. Throws if there is none, with a message that quotes no entry. */
  getPolicy(): AccessPolicy {
    if (!(this.#state instanceof Error)) return this.#state;
    if (!(this.#state instanceof PolicyFileError)) throw this.#state;
    throw new VaultError(
      'NOT_ALLOWED',
      `This vault is not served, because its ${POLICY_FILE} is invalid or unreadable. Ask the owner to correct it: the server's log and "vaultwright doctor" give the cause.`,
    );
  }

  /**
   * Updates `state` from the disk. Entries are resolved again only if their probes changed, or if `isExhaustive` is
   * set: a probe misses a path that appears in another letter case.
   */
  refresh(isExhaustive: boolean): Promise<void> {
    return this.#queue.run(async () => {
      try {
        this.#state = await this.#loadPolicy(isExhaustive);
      } catch (error) {
        this.#state = toIoError(error, "The vault's directory cannot be read") as Error;
      }
    });
  }

  /** Returns true if a hidden path has appeared, vanished or been retargeted since the latest refresh. */
  async haveHiddenPathsChanged(): Promise<boolean> {
    if (this.#root === undefined || this.#state instanceof Error) return false;
    for (const list of [this.#settingHideList, this.#loadedFile?.hideList])
      if (list && (await isStale(this.#root, list))) return true;
    return false;
  }

  async #loadPolicy(isExhaustive: boolean): Promise<AccessPolicy> {
    this.#root ??= { folder: this.directory, device: fs.statSync(this.directory).dev, hide: [] };
    const root = this.#root;
    const updateList = async (list: PathList): Promise<PathList> =>
      isExhaustive || (await isStale(root, list)) ? resolvePathList(root, list.entries) : list;
    // Updated first, since an entry of VAULT_HIDE may match only in a vault whose policy file is invalid.
    this.#settingHideList = await (this.#settingHideList
      ? updateList(this.#settingHideList)
      : resolvePathList(root, this.#settings.hide));
    const source = await this.#readSource(root);
    if (this.#loadedFile && this.#loadedFile.source?.text === source?.text)
      this.#loadedFile.hideList = await updateList(this.#loadedFile.hideList);
    else this.#loadedFile = await this.#loadFile(root, source);
    const { hideList, writable, readOnly } = this.#loadedFile;
    // If the policy file is a symlink to an ordinary file of the vault, tools must not reach that file either.
    const linkTargets = source === undefined || isReservedName(source.realPath) ? [] : [source.realPath];
    return {
      hideEntries: [...this.#settings.hide, ...hideList.entries, ...linkTargets],
      hidePaths: [...new Set([...this.#settingHideList.paths, ...hideList.paths, ...linkTargets.map(foldName)])],
      unmatchedFileEntries: hideList.unmatchedEntries,
      writable,
      readOnly,
    };
  }

  async #readSource(root: VaultRoot): Promise<PolicySource | undefined> {
    let source = await readPolicySource(root);
    if (source === undefined && this.#hadPolicyFile) {
      await sleep(RECREATION_DELAY_MS);
      source = await readPolicySource(root);
    }
    this.#hadPolicyFile = source !== undefined;
    return source;
  }

  async #loadFile(root: VaultRoot, source: PolicySource | undefined): Promise<LoadedFile> {
    const file = source ? parsePolicyFile(source.text) : UNRESTRICTED;
    const entriesBySource = { [POLICY_FILE]: file.writable, VAULT_WRITABLE: this.#settings.writable };
    const writable = [];
    for (const [name, entries] of Object.entries(entriesBySource))
      if (entries) writable.push({ ...(await resolvePathList(root, entries)), source: name });
    return { source, hideList: await resolvePathList(root, file.hide), writable, readOnly: file.readOnly };
  }
}
