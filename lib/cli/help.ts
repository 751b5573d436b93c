import { loadToolset, getShellName } from '../commands/catalog.ts';
import type { Command } from '../commands/command.ts';
import { getInputSchema, type ArgumentSchema } from '../commands/schema.ts';
import { TOOLSETS } from '../config.ts';
import { alignColumns } from './render.ts';

const OVERVIEW = `Usage:
  vaultwright [serve]         Serve MCP over HTTP on 127.0.0.1
  vaultwright mcp             Serve MCP over stdio
  vaultwright doctor [URL]    Check the settings and the vault, or a running endpoint
  vaultwright COMMAND         Run one tool; COMMAND --help describes it

For Claude web and ChatGPT:
  vaultwright connect URL --vault PATH
                              Set up sign-in at a public URL, in ./.env
  vaultwright password        Make a new password, and sign everyone out
  vaultwright connections     List who is signed in
  vaultwright disconnect ID   Sign one of them out
  vaultwright service         Print a file that keeps the server running

Options:
  --vault PATH|ALIAS=PATH|NAME  The vault, in place of VAULT_ROOT. Repeat it for several
  --demo                        Use a scratch copy of the example vault
  --port N, --tools LIST, --inbox FOLDER, --read-only
                                In place of MCP_PORT, MCP_TOOLS, INBOX_FOLDER, VAULT_READ_ONLY
  --json                        Print the tool's own result
  --help, --version`;

export function formatUsage(command: Command): string {
  return [getShellName(command), ...(getInputSchema(command).required ?? []).map((name) => name.toUpperCase())].join(
    ' ',
  );
}

export function describeArgument({ description, enum: choices, default: defaultValue }: ArgumentSchema): string {
  const defaultText = defaultValue !== undefined && `Default ${JSON.stringify(defaultValue)}`;
  return [description, choices && `One of ${choices.join(', ')}`, defaultText].filter(Boolean).join('. ');
}

export async function formatGeneralHelp(allCommands: readonly Command[]): Promise<string> {
  const groups = await Promise.all(
    TOOLSETS.map(async (name): Promise<[string, readonly Command[]]> => {
      const shellNames = (await loadToolset(name)).commands.map(getShellName);
      return [name, allCommands.filter((command) => shellNames.includes(getShellName(command)))];
    }),
  );
  groups.push([
    'extensions',
    allCommands.filter((command) => !groups.some(([, commands]) => commands.includes(command))),
  ]);
  const toRow = (command: Command): string[] => [`  ${formatUsage(command)}`, command.title];
  const sections = groups
    .filter(([, commands]) => commands.length > 0)
    .map(([name, commands]) => `Commands (${name}):\n${alignColumns(commands.map(toRow))}`);
  return [OVERVIEW, ...sections].join('\n\n');
}

export function formatCommandHelp(command: Command): string {
  const { properties, required = [] } = getInputSchema(command);
  const rows = Object.entries(properties).map(([name, schema]) => {
    const value = { boolean: '', integer: ' N', object: ' JSON', array: ' VALUE…' }[schema.type] ?? ' VALUE';
    const usage = required.includes(name) ? name.toUpperCase() : `--${name.replaceAll('_', '-')}${value}`;
    return [`  ${usage}`, describeArgument(schema)];
  });
  const stdinArguments = ['content', 'base64'].filter((name) => name in properties).join(' or ');
  const stdinHint = stdinArguments && `\n\nGive - as the ${stdinArguments} to read it from stdin.`;
  return `Usage: vaultwright ${formatUsage(command)} [options]\n\n${command.description}\n\n${alignColumns([...rows, ['  --json', "Print the tool's own result"]])}${stdinHint}`;
}
