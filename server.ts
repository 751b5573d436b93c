// Loads the settings, opens the vaults, and starts one front end. Front ends are imported lazily, so that the vault is
// read while they load.
import { loadSettings, SettingError, type Settings } from './lib/config.ts';
import { createInvalidArgumentError, quote, getSystemErrorCode, VaultError } from './lib/core/errors.ts';
import { readDotEnv } from './lib/cli/dot-env.ts';
import { flushAndExit } from './lib/server/exit.ts';
import { requireAuthentication } from './lib/server/http/security-status.ts';
import { parseInvocation, SETUP_COMMANDS, type Invocation } from './lib/cli/parse-arguments.ts';
import { useDiskWorker } from './lib/vault/disk/disk-thread.ts';
import type { WatchedWorker } from './lib/vault/disk/threads.ts';
import { log, escapeControlCharacters } from './lib/core/log.ts';
import { VaultSet } from './lib/vault/vault-set.ts';

const USAGE_EXIT_CODE = 2;

function rejectUnknownOptions({ flags }: Invocation, commandName: string, extraArgument?: string): void {
  const [flag] = flags.keys();
  const argument = flag === undefined ? extraArgument : `--${flag.replaceAll('_', '-')}`;
  if (argument !== undefined)
    throw createInvalidArgumentError(`${quote(argument)} is not an option of ${commandName}. See vaultwright --help.`);
}

async function loadValueArgumentNames(command: string): Promise<string[]> {
  return (await import('./lib/cli/run.ts')).loadValueArgumentNames(command);
}

async function startServer(
  mode: 'http' | 'stdio',
  invocation: Invocation,
  settings: Settings,
): Promise<number | undefined> {
  rejectUnknownOptions(invocation, 'the server', invocation.positionals[0]);
  if (mode === 'http') requireAuthentication(settings.http);
  const vaults = new VaultSet(settings, mode);
  if (mode === 'http' && !vaults.hasConfiguredVaults) {
    log('No vault is named. Set VAULT_ROOT or pass --vault PATH, or try --demo. See --help for more.');
    return USAGE_EXIT_CODE;
  }
  await vaults.start();
  if (mode === 'http') await (await import('./lib/server/http/server.ts')).serveOverHttp({ settings, vaults });
  else await (await import('./lib/server/stdio.ts')).serveOverStdio({ settings, vaults });
  return undefined;
}

/** Returns the exit code. The result or error is printed before the index is published. */
async function runToolCommand(invocation: Invocation, settings: Settings): Promise<number> {
  const vaults = new VaultSet(settings, 'shell');
  // Most commands need the index, so it starts loading now. It would only delay a command that reads a single note.
  if (!/^read|vaults$/.test(invocation.command ?? '')) await vaults.start();
  const { runInShell } = await import('./lib/cli/run.ts');
  const exitCode = await runInShell(invocation, { settings, vaults }).then(() => 0, reportError);
  await vaults.close();
  return exitCode;
}

/** Returns the exit code, or undefined while a server runs. */
async function dispatchCommand(argv: readonly string[]): Promise<number | undefined> {
  const invocation = await parseInvocation(argv, loadValueArgumentNames);
  const { command = 'serve', positionals, switches, variables } = invocation;
  if (switches.has('version')) {
    process.stdout.write(`${(await import('./lib/server/package.ts')).VERSION}\n`);
    return 0;
  }
  if (switches.has('help') || command === 'help') {
    const { showHelp } = await import('./lib/cli/run.ts');
    await showHelp(loadSettings(invocation.vaults, variables, {}), command === 'help' ? positionals[0] : command);
    return 0;
  }
  if (SETUP_COMMANDS.includes(command)) {
    rejectUnknownOptions(invocation, command, switches.has('demo') ? '--demo' : undefined);
    await (await import('./lib/cli/setup/run.ts')).runSetup(command, invocation);
    return 0;
  }
  // Stdio and shell commands may run in another project's directory, so they must not read its `.env`.
  const dotEnv = command === 'serve' || command === 'doctor' ? readDotEnv() : {};
  let settings = loadSettings(invocation.vaults, variables, dotEnv);
  if (switches.has('demo')) {
    const { vault, state } = (await import('./lib/server/package.ts')).copyDemoVault();
    settings = { ...settings, vaults: [vault], stateDirectory: state };
    log(`The demo vault is a scratch copy at ${vault}`);
  }
  if (command === 'doctor') {
    rejectUnknownOptions(invocation, 'doctor');
    return (await import('./lib/cli/doctor/run.ts')).runDoctor(positionals, settings, dotEnv);
  }
  if (command === 'serve' || command === 'mcp')
    return startServer(command === 'mcp' ? 'stdio' : 'http', invocation, settings);
  return runToolCommand(invocation, settings);
}

function reportError(error: unknown): number {
  if (error instanceof VaultError)
    process.stderr.write(`error[${error.code}]: ${escapeControlCharacters(error.message)}\n`);
  else if (error instanceof SettingError) log(error.message);
  else if (getSystemErrorCode(error) === undefined) throw error;
  else log(`The start failed: ${(error as Error).message}`);
  return error instanceof VaultError && error.code === 'INVALID_ARGUMENT' ? USAGE_EXIT_CODE : 1;
}

/** Called by lib/cli/launcher.ts. */
export async function main(argv: readonly string[], diskWorker: WatchedWorker): Promise<void> {
  useDiskWorker(diskWorker);
  // A closed pipe, as after `| head`, is not an error.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      if (getSystemErrorCode(error) !== 'EPIPE') process.exitCode = 1;
    });
  }
  const code = await dispatchCommand(argv).catch(reportError);
  if (code !== undefined) await flushAndExit(Number(process.exitCode ?? code));
}
