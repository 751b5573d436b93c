// Applies `MCP_DISABLED_TOOLS`: validates its names, and removes the tools and the hints to call them.
import { SettingError } from '../config.ts';
import { quote } from '../core/errors.ts';
import { findSimilar, formatSuggestion } from '../core/suggestions.ts';
import type { Command } from './command.ts';

const SENTENCE_BOUNDARY = /(?<=\.) (?=[A-Z])/;

export function mentionsTool(text: string, toolNames: readonly string[]): boolean {
  return toolNames.length > 0 && text.split(/[^\w-]+/).some((word) => toolNames.includes(word));
}

/** Omits the sentences of `instructions` that name one of `disabledNames`. */
export function filterInstructions(instructions: string, disabledNames: readonly string[]): string {
  const sentences = instructions.split(SENTENCE_BOUNDARY);
  return sentences.filter((sentence) => !mentionsTool(sentence, disabledNames)).join(' ');
}

/** Keeps the first sentence of the description in any case, since it says what `command` does. */
function filterDescription(command: Command, disabledNames: readonly string[]): Command {
  if (!mentionsTool(command.description, disabledNames)) return command;
  const [summary, ...hints] = command.description.split(SENTENCE_BOUNDARY);
  const enabledHints = hints.filter((sentence) => !mentionsTool(sentence, disabledNames));
  return { ...command, description: [summary, ...enabledHints].join(' ') };
}

/** Returns the names of the disabled `commands`. Another toolset's `search` is an ordinary word in their texts. */
export function listDisabledNames(commands: readonly Command[], disabledTools: readonly string[]): string[] {
  return disabledTools.filter((disabledName) => commands.some(({ name }) => name === disabledName));
}

/** `commands` are those of one toolset or extension. */
export function filterCommands(commands: readonly Command[], disabledTools: readonly string[]): Command[] {
  const disabledNames = listDisabledNames(commands, disabledTools);
  return commands
    .filter(({ name }) => !disabledNames.includes(name))
    .map((command) => filterDescription(command, disabledNames));
}

/**
 * Throws `SettingError` for an entry of `disabledTools` that names no tool. A tool of a toolset that is not served is
 * accepted, unless the entry is also the short name of a served tool, which would stay enabled.
 */
export async function checkDisabledTools(
  disabledTools: readonly string[],
  servedNames: readonly string[],
  loadBuiltInNames: () => Promise<string[]>,
): Promise<void> {
  for (const entry of disabledTools.filter((name) => !servedNames.includes(name))) {
    const fullName = `obsidian_${entry.replaceAll('-', '_')}`;
    const isShortName = servedNames.includes(fullName) && !disabledTools.includes(fullName);
    const knownNames = new Set([...servedNames, ...(await loadBuiltInNames())]);
    if (!isShortName && knownNames.has(entry)) continue;
    const similarNames = isShortName ? [fullName] : findSimilar(entry, knownNames, (name) => name).slice(0, 1);
    const hint = formatSuggestion(similarNames, 'Use the names in docs/tools.md, with commas between them.');
    throw new SettingError(`MCP_DISABLED_TOOLS has ${quote(entry)}, which is not a tool of this server. ${hint}`);
  }
}
