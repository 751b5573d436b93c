// Reads how the plugins Folder notes and Notebook Navigator name a directory's note, and when they rename it.
import { isMapping } from '../core/json.ts';
import { getFileName, isWithin, type VaultPath } from '../core/paths.ts';
import { runWithTimeout } from '../core/timeout.ts';
import type { Properties } from '../formats/yaml/document.ts';
import { readPluginSettings, type SettingsSource } from './obsidian.ts';

export interface FolderNoteRules {
  /** The parts of the note's title around each occurrence of the directory's name. A fixed title has one part. */
  titleParts: string[];
  /** In lookup order. */
  extensions: string[];
  /** True if the note is in the directory's parent. */
  isBesideDirectory: boolean;
  /** True if a note beside its directory moves with it to another parent. */
  followsMove: boolean;
  /** True if a rename of the note renames the directory. */
  renamesDirectory: boolean;
  isNameSynced: (directory: VaultPath) => boolean;
}

const REGEX_PREFIX = '{regex}';
const TIMEOUT_HINT =
  'A regular expression in the excluded folders of the plugin Folder notes takes too long. Ask the owner to simplify it.';

function getString(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

function matchesRegex(source: string, name: string): boolean {
  try {
    const expression = new RegExp(source);
    return source !== '' && runWithTimeout(TIMEOUT_HINT, () => expression.test(name));
  } catch (error) {
    // The plugin ignores an invalid expression too.
    if (error instanceof SyntaxError) return false;
    throw error;
  }
}

function matchesPattern(pattern: string, name: string): boolean {
  if (pattern.startsWith(REGEX_PREFIX)) return matchesRegex(pattern.slice(REGEX_PREFIX.length).trim(), name);
  if (!pattern.startsWith('*')) return pattern.endsWith('*') && name.startsWith(pattern.slice(0, -1));
  return pattern.endsWith('*') ? name.includes(pattern.slice(1, -1)) : name.endsWith(pattern.slice(1));
}

function coversDirectory(entry: Properties, directory: VaultPath): boolean {
  if (entry.type === 'pattern') {
    const names = entry.includeSubfolders === true ? directory.split('/') : [getFileName(directory)];
    return names.some((name) => matchesPattern(getString(entry.string)?.trim() ?? '', name));
  }
  const path = getString(entry.path);
  if (path === undefined) return false;
  return path === directory || (entry.subFolders === true && (path === '/' || isWithin(directory, path)));
}

/** Returns the one of `entries` that applies: a detached note outranks a path, a path a pattern, and then the last. */
function findApplicableEntry(entries: unknown, directory: VaultPath): Properties | undefined {
  const getRank = ({ detached, type }: Properties): number => (detached === true ? 2 : Number(type !== 'pattern'));
  return (Array.isArray(entries) ? entries.filter(isMapping) : [])
    .filter((entry) => coversDirectory(entry, directory))
    .sort((first, second) => getRank(first) - getRank(second) || Number(first.position) - Number(second.position))
    .at(-1);
}

function isSyncEnabled(settings: Properties, directory: VaultPath): boolean {
  if (settings.syncFolderName === false) return false;
  const exclusion = findApplicableEntry(settings.excludeFolders, directory);
  if (exclusion === undefined) return true;
  const exception = exclusion.detached === true ? undefined : findApplicableEntry(settings.whitelistFolders, directory);
  return exception ? exception.enableSync === true : exclusion.disableSync !== true;
}

function parseFolderNotesRules(settings: Properties): FolderNoteRules {
  const { supportedFileTypes, folderNoteType, folderNoteName } = settings;
  const supportedExtensions = (Array.isArray(supportedFileTypes) ? supportedFileTypes : ['md', 'canvas', 'base'])
    .map((type) => `.${String(type).replace(/^\./, '')}`)
    .flatMap((extension) => (extension === '.excalidraw' ? ['.md', extension] : extension));
  const preferredExtension = getString(folderNoteType)?.replace('.excalidraw', '.md') ?? '.md';
  return {
    // The plugin replaces only the first placeholder.
    titleParts: (getString(folderNoteName) ?? '{{folder_name}}').split(/(?<!\{\{folder_name\}\}.*)\{\{folder_name\}\}/),
    extensions: [
      ...supportedExtensions.filter((extension) => extension === preferredExtension),
      ...supportedExtensions,
    ],
    isBesideDirectory: settings.storageLocation === 'parentFolder',
    followsMove: settings.syncMove !== false,
    renamesDirectory: true,
    isNameSynced: (directory) => isSyncEnabled(settings, directory),
  };
}

function parseNavigatorRules({ folderNoteNamePattern, folderNoteName, folderNoteType }: Properties): FolderNoteRules {
  const pattern = getString(folderNoteNamePattern) ?? getString(folderNoteName) ?? '{{folder}}';
  const preferredExtensions = folderNoteType === 'canvas' || folderNoteType === 'base' ? [`.${folderNoteType}`] : [];
  return {
    titleParts: pattern.split(/\{\{\s*folder(?:_name)?\s*\}\}/i),
    extensions: [...preferredExtensions, '.md', '.canvas', '.base', '.excalidraw.md'],
    isBesideDirectory: false,
    followsMove: false,
    renamesDirectory: false,
    isNameSynced: () => true,
  };
}

/** Returns the rules of each enabled plugin that has folder notes. */
export async function readFolderNoteRules(source: SettingsSource): Promise<FolderNoteRules[]> {
  const folderNotes = await readPluginSettings(source, 'folder-notes');
  const navigator = await readPluginSettings(source, 'notebook-navigator');
  return [
    ...(folderNotes ? [parseFolderNotesRules(folderNotes)] : []),
    ...(navigator?.enableFolderNotes === true ? [parseNavigatorRules(navigator)] : []),
  ];
}
