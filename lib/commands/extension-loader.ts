// Imports and validates the modules that MCP_EXTENSIONS names.
import nodePath from 'node:path';
import { pathToFileURL } from 'node:url';
import { SettingError } from '../config.ts';
import { quote } from '../core/errors.ts';
import { isMapping } from '../core/json.ts';
import type { Command } from './command.ts';
import { adaptCommand } from './extension-adapter.ts';
import type { Command as ExtensionCommand } from './extension-types.ts';
import { getInputSchema } from './schema.ts';

/** Throws unless `value`, the entry at `index` of an extension's default export, is a valid command. */
function parseExtensionCommand(value: unknown, index: number): Command {
  const { name, title, description, input, run, edit, destructive } = isMapping(value) ? value : {};
  const hasMetadata =
    typeof name === 'string' &&
    /^[\w-]{1,64}$/.test(name) &&
    typeof title === 'string' &&
    typeof description === 'string' &&
    isMapping(input);
  const hasHandler =
    typeof edit === 'function' ? run === undefined && destructive !== undefined : typeof run === 'function';
  if (!hasMetadata || !hasHandler)
    throw new Error(
      `command ${index + 1} needs a name, title, description and input, and either run, or edit with destructive`,
    );
  const command = adaptCommand(value as ExtensionCommand);
  const untypedArgument = Object.entries(getInputSchema(command).properties).find(
    ([, schema]) => typeof schema.type !== 'string',
  );
  if (untypedArgument) throw new Error(`the argument ${untypedArgument[0]} of ${name} must have exactly one type`);
  return command;
}

export async function importExtension(file: string): Promise<Command[]> {
  try {
    const { default: exported } = (await import(pathToFileURL(nodePath.resolve(file)).href)) as { default: unknown };
    // A module that cannot import this package, as with a global install, receives the API as an argument.
    const commands: unknown =
      typeof exported === 'function'
        ? await (exported as (api: unknown) => unknown)(await import('./extension-api.ts'))
        : exported;
    if (!Array.isArray(commands)) throw new Error('its default export is not a list of commands');
    return commands.map(parseExtensionCommand);
  } catch (error) {
    const cause = error instanceof Error ? error.message.split('\n')[0] : 'it threw';
    throw new SettingError(`MCP_EXTENSIONS names ${quote(file)}, which cannot be used: ${cause}.`);
  }
}
