// `vaultwright doctor`: checks the settings, each vault, and its daily note path.
import fs from 'node:fs';
import nodePath from 'node:path';
import { loadCatalog } from '../../commands/catalog.ts';
import { resolvePeriodicNote } from '../../commands/periodic/resolver.ts';
import { RESTRICTION_SETTINGS, SettingError, type Settings, type Variables } from '../../config.ts';
import { onVaultError, quote } from '../../core/errors.ts';
import { compareText } from '../../core/paths.ts';
import { INVALID_BYTES_REASON } from '../../formats/encoding.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import type { RecordedFile } from '../../index/vault-file.ts';
import { resolveInboxDirectory } from '../../obsidian-config/inbox.ts';
import { loadPeriodicTemplate } from '../../obsidian-config/templates.ts';
import { findWarnings, type FileWarning } from '../../query/warnings.ts';
import { POLICY_FILE } from '../../vault/policy/policy-file.ts';
import { VaultSet } from '../../vault/vault-set.ts';
import type { Vault } from '../../vault/vault.ts';
import type { VaultView } from '../../view/vault-view.ts';
import {
  requiresToken,
  describeSecurityStatus,
  isPublished,
  getNodeVersionWarning,
  getPortWarning,
  requireAuthentication,
} from '../../server/http/security-status.ts';
import { checkPolicies } from './policies.ts';
import type { Report } from './report.ts';

function runCheck(report: Report, label: string, check: () => Promise<void>): Promise<void> {
  return check().catch(onVaultError(({ message }) => report.fail(`${label}: ${message}`)));
}

/** True if `directory` is writable, or can be created. */
function isWritable(directory: string): boolean {
  if (!fs.existsSync(directory) && nodePath.dirname(directory) !== directory)
    return isWritable(nodePath.dirname(directory));
  try {
    fs.accessSync(directory, fs.constants.W_OK);
    return fs.statSync(directory).isDirectory();
  } catch {
    return false;
  }
}

/** Hidden files are included: one can block a rename, whose error does not name it. */
async function findInvalidEncodings(view: VaultView, snapshot: Snapshot): Promise<FileWarning[]> {
  const paths = snapshot.findByKeys('diagnostics', ['hasInvalidBytes']).map(({ path }) => path);
  // The index has no diagnostics of a hidden file.
  const hiddenFiles = snapshot.withHidden.files.filter(
    (file): file is RecordedFile => snapshot.getFile(file.path) === undefined && file.record !== undefined,
  );
  for await (const contents of view.scanContents(hiddenFiles))
    for (const { path, encoding } of contents) if (encoding === 'invalid') paths.push(path);
  return paths.sort(compareText).map((path) => ({ path, reason: `${INVALID_BYTES_REASON}; convert it to UTF-8` }));
}

async function inspectFiles(vault: Vault): Promise<{ view: VaultView; snapshot: Snapshot; warnings: FileWarning[] }> {
  const view = await vault.createView();
  const snapshot = await view.snapshot();
  const parseWarnings = findWarnings(snapshot, {
    kinds: ['note', 'canvas', 'base', 'org'],
    parsed: true,
    excluded: true,
  });
  return { view, snapshot, warnings: [...parseWarnings, ...(await findInvalidEncodings(view, snapshot))] };
}

async function checkVault(report: Report, vault: Vault, settings: Settings): Promise<void> {
  const { view, snapshot, warnings } = await vault.retryOnIndexError(() => inspectFiles(vault));
  const countFiles = (kind: string): number => snapshot.files.filter((file) => file.kind === kind).length;
  const counts = `${countFiles('note')} notes, ${countFiles('org')} Org files, ${snapshot.files.length} files in all`;
  report.ok(`Vault ${quote(vault.name)}: ${counts}.`);
  for (const warning of [...snapshot.settingsWarnings, ...vault.takeNotices()]) report.fail(warning);
  for (const { path, reason } of warnings) report.note(`${quote(path)} ${reason}.`);
  if (vault.readOnlyReason !== undefined) return;
  if (!isWritable(vault.root.folder))
    report.fail("The vault's directory is not writable. Fix its permissions, or set VAULT_READ_ONLY.");
  await runCheck(report, 'INBOX_FOLDER', async () => {
    if (view.isHidden(settings.inbox)) return report.note('The Inbox is hidden, so no note can be created there.');
    report.ok(`New notes go to ${quote((await resolveInboxDirectory(view, settings.inbox)) || '.')}.`);
  });
  await runCheck(report, 'Daily notes', async () => {
    const now = new Date();
    const daily = await resolvePeriodicNote({ vault: view, settings, now }, 'daily', now);
    if (view.isHidden(daily.path)) return report.note("Today's daily note is hidden.");
    if (daily.writeError) throw daily.writeError;
    const { path, exists } = await view.resolveDestination(daily.path);
    if (!exists) await view.newPath(daily.path);
    await loadPeriodicTemplate(view, daily, { clock: now, now });
    const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
    report.ok(`Today's daily note is ${quote(path)}, in the time zone ${timeZone}.`);
  });
}

async function checkSecurity(report: Report, settings: Settings): Promise<void> {
  const { http } = settings;
  try {
    requireAuthentication(http);
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    return report.fail(error.message);
  }
  if (isPublished(http) && !requiresToken(http)) report.note(describeSecurityStatus(http));
  else report.ok(describeSecurityStatus(http));
  for (const warning of [http.publicUrl && getPortWarning(new URL(http.publicUrl)), getNodeVersionWarning(http)])
    if (warning) report.note(warning);
  if (http.auth !== 'password') return;
  const { SignInStore, StoreError } = await import('../../server/oauth/store.ts');
  const { isStaleConnection, listConnections } = await import('../../server/oauth/connections.ts');
  try {
    const store = new SignInStore(settings.signInDirectory);
    store.requirePassword();
    const activeConnections = listConnections(store.read()).filter(
      (connection) => !isStaleConnection(connection, http),
    );
    report.ok(`Sign-in: a password is set in ${store.file}. Connections: ${activeConnections.length}.`);
  } catch (error) {
    if (!(error instanceof StoreError)) throw error;
    report.fail(error.message);
  }
  if (!isWritable(settings.signInDirectory))
    report.fail('The state directory is not writable, so nobody could sign in. Set VAULT_STATE_DIR.');
}

export async function checkLocal(report: Report, settings: Settings, dotEnv: Variables): Promise<void> {
  const { commands, disabledCommands } = await loadCatalog(settings, 'http');
  const endpointUrl = `http://127.0.0.1:${settings.http.port}${settings.http.path}`;
  report.ok(`The settings are valid: ${commands.length} tools (${settings.toolsets.join(', ')}) at ${endpointUrl}.`);
  if (disabledCommands.length > 0) report.ok(`Disabled tools: ${disabledCommands.map(({ name }) => name).join(', ')}.`);
  const dotEnvNames = Object.keys(dotEnv).filter((name) => dotEnv[name]);
  if (dotEnvNames.length > 0) report.ok(`.env was read (${dotEnvNames.join(', ')}).`);
  const restrictionNames = dotEnvNames.filter((name) => RESTRICTION_SETTINGS.includes(name));
  if (restrictionNames.length > 0)
    report.note(
      `Settings in .env bind HTTP only (${restrictionNames.join(', ')}). To bind stdio and the shell too, use ${POLICY_FILE} in the vault.`,
    );
  if (dotEnvNames.includes('MCP_DISABLED_TOOLS'))
    report.note('MCP_DISABLED_TOOLS in .env binds HTTP only. For stdio and the shell, set it in their environment.');
  await checkSecurity(report, settings);
  if (!settings.readOnly && !isWritable(settings.stateDirectory))
    report.fail('The state directory is not writable, so no change could be made. Set VAULT_STATE_DIR.');
  await runCheck(report, 'Vaults', async () => {
    const vaults = new VaultSet(settings, 'shell');
    if (vaults.list().length === 0) vaults.pick(undefined);
    if (!vaults.hasConfiguredVaults)
      report.note(
        "No vault is named, so stdio and the shell use Obsidian's vault registry, and HTTP does not start. Set VAULT_ROOT.",
      );
    const invalidDirectories = await checkPolicies(report, vaults);
    for (const { directory, name } of vaults.list().filter((vault) => !invalidDirectories.includes(vault.directory)))
      await runCheck(report, `Vault ${quote(name)}`, () => checkVault(report, vaults.getVault(directory), settings));
  });
}
