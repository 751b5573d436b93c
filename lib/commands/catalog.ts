// Loads the commands that a process serves. A toolset is imported only if it is enabled.
import { SettingError, TOOLSETS, type Settings, type Toolset } from '../config.ts';
import { getOrCreate } from '../core/collections.ts';
import { quote } from '../core/errors.ts';
import type { Caller, Command } from './command.ts';
import { checkDisabledTools, filterCommands, filterInstructions, listDisabledNames } from './disabled-tools.ts';

export interface Catalog {
  commands: Command[];
  /** Server instructions that tell a model when to use each tool. */
  instructions: string;
}

export interface ServedCatalog extends Catalog {
  /** The commands that `MCP_DISABLED_TOOLS` removed from `commands`. */
  disabledCommands: Command[];
}

const TOOLSET_LOADERS: Record<Toolset, () => Promise<Catalog>> = {
  obsidian: () => import('./obsidian/toolset.ts'),
  reader: () => import('./reader.ts'),
  chatgpt: () => import('./chatgpt.ts'),
  'org-roam': () => import('./org-roam.ts'),
};

export function loadToolset(toolset: Toolset): Promise<Catalog> {
  return TOOLSET_LOADERS[toolset]();
}

export function getShellName({ name, shellName }: Command): string {
  return shellName ?? name.replace(/^obsidian_/, '').replaceAll('_', '-');
}

async function loadExtension(file: string): Promise<Command[]> {
  // Imported lazily, since the adapter depends on the write path, which is not needed at startup.
  const { importExtension } = await import('./extension-loader.ts');
  return importExtension(file);
}

async function loadBuiltInNames(): Promise<string[]> {
  const catalogs = await Promise.all(TOOLSETS.map(loadToolset));
  return catalogs.flatMap(({ commands }) => commands.map(({ name }) => name));
}

/** Caches the loaded extensions, so that an extension's code runs only once. */
const extensionCommands = new WeakMap<Settings, Promise<Command[][]>>();

/**
 * Returns the enabled toolsets and extensions, without the disabled tools. If `via` is `shell`, all toolsets are
 * included.
 */
export async function loadCatalog(settings: Settings, via: Caller['via']): Promise<ServedCatalog> {
  const catalogs = await Promise.all((via === 'shell' ? TOOLSETS : settings.toolsets).map(loadToolset));
  const extensionsPromise = getOrCreate(extensionCommands, settings, () =>
    Promise.all(settings.extensions.map(loadExtension)),
  );
  const commandLists = [...catalogs.map((catalog) => catalog.commands), ...(await extensionsPromise)];
  const commands = commandLists.flat();
  const names = commands.map((command) => (via === 'shell' ? getShellName(command) : command.name));
  const duplicateName = names.find((name, index) => names.indexOf(name) < index);
  if (duplicateName !== undefined)
    throw new SettingError(`MCP_EXTENSIONS adds a second tool named ${quote(duplicateName)}. Rename it.`);
  const { disabledTools } = settings;
  await checkDisabledTools(
    disabledTools,
    commands.map(({ name }) => name),
    loadBuiltInNames,
  );
  const instructions = catalogs.map((catalog) =>
    filterInstructions(catalog.instructions, listDisabledNames(catalog.commands, disabledTools)),
  );
  return {
    commands: commandLists.flatMap((list) => filterCommands(list, disabledTools)),
    disabledCommands: commands.filter(({ name }) => disabledTools.includes(name)),
    instructions: instructions.join('\n\n'),
  };
}
