// `vaultwright service`: prints a service definition for the working directory and this Node executable. It installs
// nothing.
import fs from 'node:fs';
import os from 'node:os';
import { loadCatalog } from '../../commands/catalog.ts';
import {
  findEnvironmentOverrides,
  RESTRICTION_SETTINGS,
  SETTING_FLAGS,
  SettingError,
  type Settings,
  type Variables,
} from '../../config.ts';
import { createInvalidArgumentError, quote } from '../../core/errors.ts';
import { VaultSet } from '../../vault/vault-set.ts';
import { requireAuthentication } from '../../server/http/security-status.ts';
import type { Invocation } from '../parse-arguments.ts';
import type { Output } from './output.ts';
import {
  toStablePath,
  quotePosixArgument,
  buildServiceFile,
  quoteWindowsArgument,
  type Program,
} from './service-files.ts';

/** Returns the `--vault` and setting flags of the invocation, to be passed to the server. */
function buildServerFlags({ vaults, variables }: Invocation): string[] {
  const settingFlags = Object.entries(SETTING_FLAGS).flatMap(([flag, { variable }]) =>
    variables[variable] === undefined ? [] : `--${flag}=${variables[variable]}`,
  );
  return [...vaults.flatMap((vault) => ['--vault', vault]), ...settingFlags];
}

export async function runService(invocation: Invocation, settings: Settings, dotEnv: Variables): Promise<Output> {
  if (!new VaultSet(settings, 'http').hasConfiguredVaults)
    throw createInvalidArgumentError(
      'No vault is named, so the server would not start. Run this in the directory of your .env, or add --vault PATH.',
    );
  requireAuthentication(settings.http);
  // An unknown name would stop each start of the service.
  if (settings.disabledTools.length > 0) await loadCatalog(settings, 'http');
  const shellOnlyNames = findEnvironmentOverrides(dotEnv).filter((name) => invocation.variables[name] === undefined);
  const lostRestrictions = shellOnlyNames.filter((name) =>
    [...RESTRICTION_SETTINGS, 'MCP_DISABLED_TOOLS', 'MCP_TOKEN', 'MCP_AUTH'].includes(name),
  );
  if (lostRestrictions.length > 0) {
    throw new SettingError(
      `This shell sets ${lostRestrictions.join(', ')}, which the service would run without. Put the same value in .env, or unset it.`,
    );
  }
  const flags = buildServerFlags(invocation);
  const node = toStablePath(process.execPath);
  const entry = toStablePath(fs.realpathSync(process.argv[1] ?? ''));
  const program: Program = {
    workingDirectory: process.cwd(),
    argv: [node, entry, 'serve', ...flags],
    home: os.homedir(),
    // Only Windows needs the user name, and `os.userInfo` can throw in a container.
    user: process.platform === 'win32' ? os.userInfo().username : '',
  };
  const invalidArgumentText = [program.workingDirectory, ...program.argv].find((argument) => /\p{Cc}/u.test(argument));
  if (invalidArgumentText !== undefined)
    throw createInvalidArgumentError(
      `${quote(invalidArgumentText)} contains a control character, which a service file does not allow. Rename it.`,
    );
  const serviceArguments = [entry, 'service', ...flags];
  // PowerShell would evaluate a quoted path as a string, so the command starts with plain `node`.
  const command =
    process.platform === 'win32'
      ? ['node', ...serviceArguments].map(quoteWindowsArgument).join(' ')
      : [node, ...serviceArguments].map(quotePosixArgument).join(' ');
  const { content, steps } = buildServiceFile(process.platform, program, command);
  const stderrMessages = ['\nTo install it, run these in this directory:', ...steps.map((step) => `  ${step}`)];
  if (process.platform === 'darwin')
    stderrMessages.push(
      `\nIf the vault is in Documents, Desktop or iCloud Drive, give ${node} Full Disk Access, and do so again after each upgrade of Node.`,
    );
  if (shellOnlyNames.length > 0)
    stderrMessages.push(
      `\nWARNING: this shell sets ${shellOnlyNames.join(', ')}, which the service will not see. Put that in .env first.`,
    );
  return { text: content, result: { content, steps }, stderrMessages };
}
