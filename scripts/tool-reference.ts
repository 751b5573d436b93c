// Writes docs/tools.md from the commands' declarations. With --check, fails if that page is stale.
import fs from 'node:fs';
import { loadToolset } from '../lib/commands/catalog.ts';
import { isWritingCommand, type Command } from '../lib/commands/command.ts';
import { getInputSchema } from '../lib/commands/schema.ts';
import { TOOLSETS } from '../lib/config.ts';
import { describeArgument, formatUsage } from '../lib/cli/help.ts';

const PAGE_URL = new URL('../../docs/tools.md', import.meta.url);
/** Arguments that the introduction documents once for all tools. */
const COMMON_ARGUMENTS = ['vault', 'dry_run'];
const INTRODUCTION = `# Tools

<!-- Generated from the declarations in lib/commands by \`npm run docs:tools\`. -->

\`MCP_TOOLS\` chooses the toolsets. Every tool that works on one vault also takes \`vault\`, and every
tool that writes takes \`dry_run\`. An argument is text unless its type is given, and a shell command
follows \`vaultwright\`. [Calls and results](calls.md) covers paths, pages and errors.`;

function escapeMarkdown(text: string): string {
  return text.replace(/[[\]<*]/g, '\\$&');
}

function formatSection(command: Command): string {
  const { properties, required = [] } = getInputSchema(command);
  const undescribedArguments: string[] = [];
  const describedArguments: string[] = [];
  for (const [name, schema] of Object.entries(properties)) {
    if (COMMON_ARGUMENTS.includes(name)) continue;
    const traits = [schema.type, required.includes(name) ? 'required' : ''].filter(
      (trait) => trait && trait !== 'string',
    );
    const label = `\`${name}\`${traits.length > 0 ? ` (${traits.join(', ')})` : ''}`;
    const description = escapeMarkdown(describeArgument(schema));
    if (description === '') undescribedArguments.push(label);
    else describedArguments.push(`- ${label}: ${description}`);
  }
  return [
    `### \`${command.name}\``,
    escapeMarkdown(command.description),
    `${isWritingCommand(command) ? 'Writes' : 'Reads'}. Shell: \`${formatUsage(command)}\``,
    [...describedArguments, ...(undescribedArguments.length > 0 ? [`- ${undescribedArguments.join(', ')}`] : [])].join(
      '\n',
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

const toolsets = await Promise.all(
  TOOLSETS.map(async (name) => [`## Toolset \`${name}\``, ...(await loadToolset(name)).commands.map(formatSection)]),
);
const page = `${[INTRODUCTION, ...toolsets.flat()].join('\n\n')}\n`;

if (!process.argv.includes('--check')) fs.writeFileSync(PAGE_URL, page);
else if (fs.readFileSync(PAGE_URL, 'utf8') !== page) {
  console.error('docs/tools.md is stale. Run: npm run docs:tools');
  process.exitCode = 1;
}
