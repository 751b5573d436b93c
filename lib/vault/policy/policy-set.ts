// The access policies of all served vaults, and the rule that spans them: every hide entry must match something.
import nodePath from 'node:path';
import type { Settings } from '../../config.ts';
import { getOrCreate } from '../../core/collections.ts';
import { quote, VaultError } from '../../core/errors.ts';
import { log } from '../../core/log.ts';
import { POLICY_FILE, PolicyFileError } from './policy-file.ts';
import { PolicyMonitor, type AccessPolicy } from './policy-monitor.ts';

/** The messages name hidden entries, so they are for the owner only. */
export interface PolicyReport {
  /** By the vault's real path. A vault that cannot be served is absent. */
  policies: Map<string, AccessPolicy>;
  /** One message per hide entry that matches nothing. Any of them refuses all calls. */
  unmatchedHideEntries: string[];
  /** By the vault's real path, one message per policy file that cannot be used. */
  invalidFiles: Map<string, string>;
  /** One message per writable entry that matches nothing. It may name a directory that a write will create. */
  unmatchedWritableEntries: string[];
}

const CORRECTION_HINT = 'Correct its spelling, give its new path if it was renamed, or remove it.';

function buildReport(monitors: readonly PolicyMonitor[], settingEntries: readonly string[]): PolicyReport {
  const report: PolicyReport = {
    policies: new Map(),
    unmatchedHideEntries: [],
    invalidFiles: new Map(),
    unmatchedWritableEntries: [],
  };
  for (const { directory, state } of monitors) {
    const prefix = `Vault ${quote(nodePath.basename(directory))}`;
    if (state instanceof PolicyFileError)
      report.invalidFiles.set(directory, `${prefix} is not served: ${state.message}`);
    if (state instanceof Error) continue;
    report.policies.set(directory, state);
    for (const entry of state.unmatchedFileEntries) {
      report.unmatchedHideEntries.push(
        `${prefix}: "hide" in ${POLICY_FILE} names ${quote(entry)}, which matches nothing. ${CORRECTION_HINT}`,
      );
    }
    for (const { source, unmatchedEntries } of state.writable) {
      for (const entry of unmatchedEntries)
        report.unmatchedWritableEntries.push(
          `${prefix}: ${source} names ${quote(entry)} as writable, which does not exist.`,
        );
    }
  }
  // If no vault can be served, each call reports the cause of that instead.
  for (const entry of report.policies.size > 0 ? settingEntries : []) {
    if (!monitors.every(({ unmatchedSettingEntries }) => unmatchedSettingEntries.includes(entry))) continue;
    report.unmatchedHideEntries.push(
      `VAULT_HIDE names ${quote(entry)}, which matches nothing in any served vault. ${CORRECTION_HINT} Separate entries with commas.`,
    );
  }
  return report;
}

export class PolicySet {
  readonly #settings: Settings;
  readonly #onEntriesMatched: () => void;
  readonly #monitors = new Map<string, PolicyMonitor>();
  #loggedMessages = new Set<string>();
  #isRejecting = false;
  /** The vaults of the latest `enforce`. */
  #directories: readonly string[] = [];

  /** `onEntriesMatched` is called when calls are allowed again after a hide entry matched nothing. */
  constructor(settings: Settings, onEntriesMatched: () => void) {
    this.#settings = settings;
    this.#onEntriesMatched = onEntriesMatched;
  }

  getMonitor(directory: string): PolicyMonitor {
    return getOrCreate(this.#monitors, directory, () => new PolicyMonitor(directory, this.#settings));
  }

  /** Reloads the policies of the vaults in `directories`. */
  async inspect(directories: readonly string[]): Promise<PolicyReport> {
    const monitors = directories.map((directory) => this.getMonitor(directory));
    await Promise.all(monitors.map((monitor) => monitor.refresh(this.#isRejecting)));
    return buildReport(monitors, this.#settings.hide);
  }

  /** Like `inspect`, but logs each new problem once, and throws while a hide entry matches nothing. */
  async enforce(directories: readonly string[]): Promise<void> {
    this.#directories = directories;
    const { unmatchedHideEntries, invalidFiles, unmatchedWritableEntries } = await this.inspect(directories);
    const messages = new Set([...invalidFiles.values(), ...unmatchedHideEntries, ...unmatchedWritableEntries]);
    for (const message of messages) if (!this.#loggedMessages.has(message)) log(message);
    this.#loggedMessages = messages;
    const wasRejecting = this.#isRejecting;
    this.#isRejecting = unmatchedHideEntries.length > 0;
    if (this.#isRejecting) {
      throw new VaultError(
        'NOT_ALLOWED',
        `No vault is served while an entry of VAULT_HIDE, or of "hide" in ${POLICY_FILE}, matches nothing: notes that should be hidden may have another path. Ask the owner to correct the entry, which the server's log and "vaultwright doctor" name.`,
      );
    }
    if (wasRejecting) this.#onEntriesMatched();
  }

  /** Repeats the latest `enforce` if a hidden path has changed since. Costs no I/O if nothing is hidden. */
  async recheck(): Promise<void> {
    const directories = this.#directories;
    const changes = await Promise.all(
      directories.map((directory) => this.getMonitor(directory).haveHiddenPathsChanged()),
    );
    if (this.#isRejecting || changes.includes(true)) await this.enforce(directories);
  }
}
