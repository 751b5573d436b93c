import nodePath from 'node:path';
import type { Settings } from '../config.ts';
import { getOrCreate } from '../core/collections.ts';
import { onVaultError, quote, quoteAll, VaultError } from '../core/errors.ts';
import { expandHome } from '../core/home-directory.ts';
import { foldName } from '../core/paths.ts';
import { waitForScanStart } from './disk/listing.ts';
import type { IndexProgress } from './cache/file-indexer.ts';
import { containsHostPath, resolveRealDirectory, resolveRealLocation } from './host-paths.ts';
import { log } from '../core/log.ts';
import { PolicySet, type PolicyReport } from './policy/policy-set.ts';
import { RealDirectoryCache, listRegisteredDirectories } from './obsidian-registry.ts';
import { Vault } from './vault.ts';

export type Mode = 'http' | 'stdio' | 'shell';

export interface ServedVault {
  /** A real path. */
  directory: string;
  name: string;
  alias: string | undefined;
  isDefault: boolean;
}

interface VaultEntry extends Omit<ServedVault, 'isDefault'> {
  /** The configured path, if it differs from the real path. A symlink in it may be retargeted later. */
  link?: string;
}

function createEntry(directory: string, alias?: string): VaultEntry {
  return { directory, name: nodePath.basename(directory), alias };
}

function createEntryFromPath(input: string, directory: string, alias?: string): VaultEntry {
  const link = nodePath.resolve(input);
  return { ...createEntry(directory, alias), link: link === directory ? undefined : link };
}

function createNotFoundError(message: string): VaultError {
  return new VaultError('VAULT_NOT_FOUND', message);
}

function isAbsolute(input: string): boolean {
  return nodePath.isAbsolute(expandHome(input));
}

function findEntryByName<Entry extends VaultEntry>(entries: readonly Entry[], name: string): Entry | undefined {
  const matchers = [
    (entry: Entry) => entry.alias === name,
    (entry: Entry) => entry.name === name,
    (entry: Entry) => [entry.alias ?? '', entry.name].map(foldName).includes(foldName(name)),
  ];
  const [first, ...others] =
    matchers.map((matcher) => entries.filter(matcher)).find((matches) => matches.length > 0) ?? [];
  if (others.length === 0) return first;
  throw new VaultError(
    'VAULT_AMBIGUOUS',
    `${others.length + 1} vaults are named ${quote(name)}. Pass the path of one, or an alias set with --vault alias=path.`,
  );
}

/** The vaults that a process serves: the configured ones, or if there are none, all in Obsidian's registry. */
export class VaultSet {
  readonly #settings: Settings;
  readonly #mode: Mode;
  readonly #configuredVaults: VaultEntry[] = [];
  readonly #openVaults = new Map<string, Vault>();
  readonly #policies: PolicySet;
  readonly #realDirectories = new RealDirectoryCache();
  /** Resolves when the vaults that are no longer served have finished their pending changes. */
  #closing: Promise<unknown> | undefined;

  /** Throws if a configured vault is missing or ambiguous. */
  constructor(settings: Settings, mode: Mode) {
    this.#settings = settings;
    this.#mode = mode;
    // While a hide entry matched nothing, an index may have recorded its files under another, visible path.
    this.#policies = new PolicySet(settings, () => this.#openVaults.forEach((vault) => vault.discardCaches()));
    const { vaults, vaultRoot } = settings;
    const entries =
      vaults.length > 0 || vaultRoot === undefined
        ? vaults.map((input) => this.#fromFlag(input))
        : [this.#fromPath('VAULT_ROOT', vaultRoot)];
    for (const entry of entries) {
      const duplicate = this.#configuredVaults.find(({ directory }) => directory === entry.directory);
      const hasSameAlias = ({ alias, directory }: VaultEntry): boolean =>
        alias === entry.alias && directory !== entry.directory;
      if (entry.alias !== undefined && this.#configuredVaults.some(hasSameAlias))
        throw new VaultError(
          'VAULT_AMBIGUOUS',
          `Two vaults have the alias ${quote(entry.alias)}. Use a unique alias for each.`,
        );
      if (duplicate) duplicate.alias ??= entry.alias;
      else this.#configuredVaults.push(entry);
      if (!settings.readOnly) this.#checkStateDirectory(entry.directory);
    }
  }

  get hasConfiguredVaults(): boolean {
    return this.#configuredVaults.length > 0;
  }

  /** The progress of the first vault whose files are being read and parsed for its index. */
  get indexProgress(): IndexProgress | undefined {
    return [...this.#openVaults.values()].find((vault) => vault.indexProgress)?.indexProgress;
  }

  /** Resolves, in the disk thread, the directories that `list` and `pick(input)` need. */
  async refresh(input?: string): Promise<void> {
    const directories = this.#configuredVaults.flatMap(({ link }) => link ?? []);
    if (input !== undefined && isAbsolute(input)) directories.push(expandHome(input));
    if (!this.hasConfiguredVaults)
      directories.push(this.#settings.projectDirectory, ...listRegisteredDirectories(this.#settings.registryFiles));
    await this.#lookUp(directories);
  }

  /**
   * Reloads the access policy of every served vault. Throws while a hide entry matches nothing. It must precede each
   * use of a vault.
   */
  enforcePolicies(): Promise<void> {
    return this.#policies.enforce(this.#listDirectories());
  }

  /** Like `enforcePolicies`, but returns the policies and their problems in full, for the owner. */
  inspectPolicies(): Promise<PolicyReport> {
    return this.#policies.inspect(this.#listDirectories());
  }

  /** Throws if a hide entry has stopped matching since `enforcePolicies`. */
  recheckHideEntries(): Promise<void> {
    return this.#policies.recheck();
  }

  /** Like `refresh`, for the directories that `isRegistered` needs. */
  async refreshRegistry(): Promise<void> {
    try {
      await this.#lookUp(listRegisteredDirectories(this.#settings.registryFiles));
    } catch {
      // `isRegistered` treats an unreadable registry as empty.
    }
  }

  /** Rereads the registry on each call, since vaults can be added and removed while a client runs. */
  list(): ServedVault[] {
    for (const entry of this.#configuredVaults) this.#followSymlink(entry);
    if (this.hasConfiguredVaults)
      return this.#configuredVaults.map(({ directory, name, alias }, index) => ({
        directory,
        name,
        alias,
        isDefault: index === 0,
      }));
    const directories = this.#mode === 'http' ? [] : this.#listRegistered();
    const projectDirectory =
      this.#realDirectories.resolve(this.#settings.projectDirectory) ?? this.#settings.projectDirectory;
    const enclosingDirectories = directories
      .filter((directory) => containsHostPath(directory, projectDirectory))
      .sort((first, second) => second.length - first.length);
    const defaultDirectory = enclosingDirectories[0] ?? (directories.length === 1 ? directories[0] : undefined);
    return directories.map((directory) => ({ ...createEntry(directory), isDefault: directory === defaultDirectory }));
  }

  /** Used only for listings, so an unreadable registry counts as empty. */
  isRegistered(directory: string): boolean {
    try {
      return this.#listRegistered().includes(directory);
    } catch {
      return false;
    }
  }

  /**
   * Returns the vault whose name, alias or path is `input`, or the default vault. An unserved vault is
   * indistinguishable from a missing one.
   */
  pick(input: string | undefined): Vault {
    const served = this.list();
    const names = quoteAll(served.map(({ alias, name }) => alias ?? name));
    let chosen: ServedVault | undefined;
    if (input === undefined) chosen = served.find(({ isDefault }) => isDefault);
    else if (isAbsolute(input)) {
      const requestedDirectory =
        this.#realDirectories.resolve(expandHome(input)) ?? nodePath.resolve(expandHome(input));
      chosen = served.find(({ directory }) => directory === requestedDirectory);
      // Bounds the cache, since callers can pass any number of invalid paths.
      if (chosen === undefined) this.#realDirectories.evict(expandHome(input));
    } else chosen = findEntryByName(served, input);
    if (chosen) return this.getVault(chosen.directory);
    if (served.length === 0)
      throw createNotFoundError(
        'No vault is named, and Obsidian has none registered. Set VAULT_ROOT, or pass --vault PATH.',
      );
    if (input === undefined)
      throw new VaultError('VAULT_AMBIGUOUS', `There is no default vault here. Pass vault, one of: ${names}.`);
    throw createNotFoundError(`No such vault is served. Use one of: ${names}.`);
  }

  /** Returns the listed vault at `directory`, and creates its instance on first use. */
  getVault(directory: string): Vault {
    const { link } = this.#configuredVaults.find((entry) => entry.directory === directory) ?? {};
    if (link !== undefined && this.#realDirectories.resolve(link) === undefined) {
      throw createNotFoundError(
        'The configured vault path no longer resolves to a directory. Mount its drive or repair its symlink, then try again.',
      );
    }
    return getOrCreate(this.#openVaults, directory, () => {
      const readOnlyReason = this.#getReadOnlyReason();
      if (readOnlyReason === undefined) this.#checkStateDirectory(directory);
      const isLongLived = this.#mode !== 'shell';
      const canStoreIndex = !this.#containsStateDirectory(directory);
      const policyMonitor = this.#policies.getMonitor(directory);
      return new Vault({ directory, policyMonitor, readOnlyReason, isLongLived, canStoreIndex }, this.#settings);
    });
  }

  /**
   * Starts loading the default vault's index, and recovers interrupted changes in all configured vaults. Throws if a
   * hide entry matches nothing.
   */
  async start(): Promise<void> {
    // Without VAULT_HIDE the start does not wait for Obsidian's registry, whose drives may hang.
    if (!this.hasConfiguredVaults && this.#settings.hide.length === 0) return;
    if (!this.hasConfiguredVaults) await this.refresh();
    await this.enforcePolicies();
    // An invalid policy has been logged, and each call to that vault reports it.
    const ignoreInvalidPolicy = onVaultError(() => undefined);
    for (const [index, { directory }] of this.#configuredVaults.entries()) {
      const vault = this.getVault(directory);
      if (index === 0) vault.preload().catch(ignoreInvalidPolicy);
      else if (vault.hasUnfinishedChange) vault.open().catch(ignoreInvalidPolicy);
    }
    if (this.hasConfiguredVaults) await waitForScanStart();
  }

  /** See `Vault.abortIndexBuild`. */
  abortIndexBuilds(): void {
    for (const vault of this.#openVaults.values()) vault.abortIndexBuild();
  }

  async close(): Promise<void> {
    await Promise.all([this.#closing, ...[...this.#openVaults.values()].map((vault) => vault.close())]);
  }

  #listDirectories(): string[] {
    return this.list().map(({ directory }) => directory);
  }

  #lookUp(directories: readonly string[]): Promise<void> {
    return this.#realDirectories.lookUp(directories, (directory) => this.#openVaults.has(directory));
  }

  /** Returns the real paths of the registered vaults that exist. */
  #listRegistered(): string[] {
    const directories = listRegisteredDirectories(this.#settings.registryFiles);
    return [...new Set(directories.flatMap((directory) => this.#realDirectories.resolve(directory) ?? []))];
  }

  /** Updates `entry` to its symlink's current target, and closes the previous vault. */
  #followSymlink(entry: VaultEntry): void {
    const previousDirectory = entry.directory;
    const directory =
      entry.link === undefined ? previousDirectory : (this.#realDirectories.resolve(entry.link) ?? previousDirectory);
    if (directory === previousDirectory) return;
    Object.assign(entry, createEntry(directory, entry.alias));
    log(`The vault's symlink now points to another directory, ${quote(entry.name)}, which is served from now on.`);
    const vault = this.#openVaults.get(previousDirectory);
    if (vault === undefined || this.#configuredVaults.some((other) => other.directory === previousDirectory)) return;
    this.#openVaults.delete(previousDirectory);
    this.#closing = Promise.all([this.#closing, vault.close()]);
  }

  #getReadOnlyReason(): string | undefined {
    if (this.#settings.readOnly) return 'VAULT_READ_ONLY is set';
    if (this.#mode !== 'stdio' || this.hasConfiguredVaults) return undefined;
    return "it was found in Obsidian's vault registry. Name it with --vault to allow writing";
  }

  #containsStateDirectory(directory: string): boolean {
    return containsHostPath(directory, resolveRealLocation(this.#settings.stateDirectory));
  }

  #checkStateDirectory(directory: string): void {
    if (!this.#containsStateDirectory(directory)) return;
    throw new VaultError(
      'NOT_ALLOWED',
      `The state directory is inside the vault ${quote(nodePath.basename(directory))}. Set VAULT_STATE_DIR to a directory outside it.`,
    );
  }

  #fromPath(setting: string, input: string, alias?: string): VaultEntry {
    if (this.#mode === 'stdio' && !isAbsolute(input)) {
      throw createNotFoundError(
        `${setting} ${quote(input)} must be an absolute or ~ path, since clients start this server in their own working directory.`,
      );
    }
    const directory = resolveRealDirectory(expandHome(input));
    if (directory === undefined)
      throw createNotFoundError(`${setting} ${quote(input)} is not a directory. Check the path.`);
    return createEntryFromPath(expandHome(input), directory, alias);
  }

  #fromFlag(input: string): VaultEntry {
    const [, alias, path] = /^([^=/\\]+)=(.+)$/s.exec(input) ?? [];
    if (path !== undefined) return this.#fromPath('--vault', path, alias);
    if (/[/\\]|^(?:~|\.\.?)$/.test(input)) return this.#fromPath('--vault', input);
    const registryEntries = this.#listRegistered().map((directory) => createEntry(directory));
    const registered = findEntryByName(registryEntries, input);
    const local = this.#mode === 'stdio' ? undefined : resolveRealDirectory(input);
    if (registered && local !== undefined && local !== registered.directory) {
      throw new VaultError(
        'VAULT_AMBIGUOUS',
        `--vault ${quote(input)} is both a registered vault and a local directory. Pass the path of the intended one.`,
      );
    }
    if (registered || local !== undefined) return registered ?? createEntryFromPath(input, local as string);
    throw createNotFoundError(
      `--vault ${quote(input)} is not in Obsidian's vault registry (obsidian.json). Pass an absolute path.`,
    );
  }
}
