// Runs the setup commands. Like the HTTP server, they read `.env`.
import { loadSettings } from '../../config.ts';
import { createInvalidArgumentError } from '../../core/errors.ts';
import { escapeControlCharacters } from '../../core/log.ts';
import { readDotEnv } from '../dot-env.ts';
import type { Invocation } from '../parse-arguments.ts';
import { SignInStore } from '../../server/oauth/store.ts';
import { runDisconnect, resetPassword, formatConnections } from './access.ts';
import { runConnect } from './connect.ts';
import type { Output } from './output.ts';
import { runService } from './service.ts';

const OPERANDS: Record<string, string> = { connect: 'URL --vault PATH', disconnect: 'ID' };

async function dispatchSetupCommand(command: string, invocation: Invocation): Promise<Output> {
  const [operand = ''] = invocation.positionals;
  const dotEnv = readDotEnv();
  if (command === 'connect') return runConnect(operand, invocation, dotEnv);
  const settings = loadSettings(invocation.vaults, invocation.variables, dotEnv);
  if (command === 'service') return runService(invocation, settings, dotEnv);
  const store = new SignInStore(settings.signInDirectory);
  if (command === 'password') return resetPassword(store, settings);
  return command === 'disconnect' ? runDisconnect(store, operand) : formatConnections(store, settings);
}

export async function runSetup(command: string, invocation: Invocation): Promise<void> {
  const operands = OPERANDS[command];
  if (invocation.positionals.length !== (operands === undefined ? 0 : 1))
    throw createInvalidArgumentError(
      `Usage: vaultwright ${command}${operands ? ` ${operands}` : ''}. See vaultwright --help.`,
    );
  const { text, result, stderrMessages = [] } = await dispatchSetupCommand(command, invocation);
  // The escapes that `printable` writes are valid JSON.
  process.stdout.write(`${escapeControlCharacters(invocation.switches.has('json') ? JSON.stringify(result) : text)}\n`);
  for (const message of stderrMessages) process.stderr.write(`${escapeControlCharacters(message)}\n`);
}
