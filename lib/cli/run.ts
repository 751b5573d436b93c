// Runs one tool from the shell. Neither the SDK nor Express is loaded.
import { buffer } from 'node:stream/consumers';
import { loadCatalog, loadToolset, getShellName, type ServedCatalog } from '../commands/catalog.ts';
import type { Command, Runtime } from '../commands/command.ts';
import { formatIndexProgress, withIndexProgress } from '../commands/index-progress.ts';
import { runCommand } from '../commands/runner.ts';
import { getInputSchema, isNoteText } from '../commands/schema.ts';
import { loadCatalogSettings, type Settings } from '../config.ts';
import { createInvalidArgumentError, quote, VaultError } from '../core/errors.ts';
import { formatByteLimit, LIMITS } from '../core/limits.ts';
import { formatSuggestion, findSimilar } from '../core/suggestions.ts';
import { decodeValidText } from '../formats/encoding.ts';
import { escapeControlCharacters } from '../core/log.ts';
import { registerStopSignals } from '../server/exit.ts';
import { formatCommandHelp, formatGeneralHelp, formatUsage } from './help.ts';
import { renderResult } from './render.ts';
import { BUILTIN_COMMANDS, type Invocation } from './parse-arguments.ts';

const CLEAR_LINE = '\r\u001b[K';
const INTERRUPTED_EXIT_CODE = 130;

/**
 * Searches the reader toolset first: scripts call its commands in loops, so they should not wait for the other toolsets
 * to load.
 */
async function findCommand(settings: Settings, name: string): Promise<Command> {
  const readerCommand = (await loadToolset('reader')).commands.find((command) => getShellName(command) === name);
  if (readerCommand && settings.disabledTools.length === 0) return readerCommand;
  return getCommandByName(await loadCatalog(settings, 'shell'), name);
}

function getCommandByName({ commands, disabledCommands }: ServedCatalog, name: string): Command {
  const command = commands.find((candidate) => getShellName(candidate) === name);
  if (command) return command;
  const disabledCommand = disabledCommands.find((candidate) => getShellName(candidate) === name);
  if (disabledCommand)
    throw new VaultError(
      'NOT_ALLOWED',
      `The command ${quote(name)} is disabled. To use it, remove ${disabledCommand.name} from MCP_DISABLED_TOOLS.`,
    );
  const similarNames = findSimilar(name, commands.map(getShellName), (text) => text);
  const hint = `${formatSuggestion(similarNames)} See vaultwright --help.`.trimStart();
  throw createInvalidArgumentError(`There is no command ${quote(name)}. ${hint}`);
}

/** Returns the names of the arguments of the command `name` whose flags take a value. */
export async function loadValueArgumentNames(name: string): Promise<string[]> {
  const { properties } = getInputSchema(await findCommand(loadCatalogSettings(), name));
  return Object.keys(properties).filter((argument) => (properties[argument]?.type ?? 'boolean') !== 'boolean');
}

async function readStandardInput(): Promise<string> {
  const decoded = decodeValidText(await buffer(process.stdin));
  if ('source' in decoded) return decoded.source;
  throw new VaultError(decoded.code, `The text on stdin ${decoded.reason}.`);
}

/**
 * Reads stdin as base64. The input is base64 already, or a raw file, which is detected by a character outside that
 * alphabet.
 */
async function readBase64Input(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > 2 * LIMITS.attachmentBytes)
      throw new VaultError(
        'TOO_LARGE',
        `The file on stdin is larger than ${formatByteLimit(LIMITS.attachmentBytes)}. Pass a smaller one.`,
      );
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  return bytes.toString(/[^\s\w+/=:;,.-]/.test(bytes.toString('latin1')) ? 'base64' : 'latin1');
}

/**
 * Maps the positionals and flags to the arguments of `command`. Values stay strings, which the runner coerces as for
 * any client.
 */
async function buildToolInput(command: Command, invocation: Invocation): Promise<Record<string, unknown>> {
  const { properties, required = [] } = getInputSchema(command);
  const positionals = [...invocation.positionals];
  const flags = new Map(invocation.flags);
  const optionalPositionals = ['content', 'query', 'path'].filter(
    (name) => name in properties && !required.includes(name),
  );
  for (const name of [...required, ...optionalPositionals.slice(0, 1)]) {
    const maxCount = properties[name]?.type === 'array' ? Infinity : 1;
    if (!flags.has(name) && positionals.length > 0) flags.set(name, positionals.splice(0, maxCount));
  }
  if (positionals.length > 0)
    throw createInvalidArgumentError(
      `There are too many arguments; quote text that has spaces. Usage: vaultwright ${formatUsage(command)}.`,
    );
  const entries: [string, unknown][] = [];
  for (const [name, values] of flags) {
    const value = values.length > 1 ? values : values[0];
    if (value === '-' && name === 'content' && isNoteText(command, name))
      entries.push([name, await readStandardInput()]);
    else entries.push([name, value === '-' && name === 'base64' ? await readBase64Input() : value]);
  }
  return Object.fromEntries(entries);
}

/** Returns the result of `call`. On a terminal, shows the progress of the index in one line until then. */
async function withProgressLine<Result>({ vaults }: Runtime, call: Promise<Result>): Promise<Result> {
  if (!process.stderr.isTTY) return call;
  let isLineShown = false;
  try {
    return await withIndexProgress(vaults, call, (progress) => {
      isLineShown = true;
      process.stderr.write(CLEAR_LINE + formatIndexProgress(progress));
    });
  } finally {
    if (isLineShown) process.stderr.write(CLEAR_LINE);
  }
}

export async function showHelp(settings: Settings, name: string | undefined): Promise<void> {
  const catalog = await loadCatalog(settings, 'shell');
  const isGeneral = name === undefined || BUILTIN_COMMANDS.includes(name);
  process.stdout.write(
    `${isGeneral ? await formatGeneralHelp(catalog.commands) : formatCommandHelp(getCommandByName(catalog, name))}\n`,
  );
}

/** Runs `command`. A stop signal aborts it, unless its commit has started; the commit then completes first. */
async function runUntilStopped(command: Command, input: Record<string, unknown>, runtime: Runtime): Promise<object> {
  const controller = new AbortController();
  registerStopSignals(() => {
    controller.abort();
    runtime.vaults.abortIndexBuilds();
    return runtime.vaults.close();
  }, INTERRUPTED_EXIT_CODE);
  try {
    return await runCommand(command, input, runtime, { caller: { via: 'shell' }, signal: controller.signal });
  } catch (error) {
    if (controller.signal.aborted) process.exitCode = INTERRUPTED_EXIT_CODE;
    throw error;
  }
}

export async function runInShell(invocation: Invocation, runtime: Runtime): Promise<void> {
  const command = await findCommand(runtime.settings, invocation.command ?? '');
  const input = await buildToolInput(command, invocation);
  const result = await withProgressLine(runtime, runUntilStopped(command, input, runtime));
  if (invocation.switches.has('json')) {
    // The escapes that `escapeControlCharacters` writes are valid JSON.
    process.stdout.write(`${escapeControlCharacters(JSON.stringify(result))}\n`);
    return;
  }
  const rendered = renderResult(result);
  process.stdout.write(rendered.output);
  for (const message of rendered.stderrMessages) process.stderr.write(`${message}\n`);
}
