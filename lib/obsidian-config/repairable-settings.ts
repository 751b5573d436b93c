// The settings that a rename repairs, by file and key. Nothing else in the configuration directory is ever written.

export type SettingKind =
  /** The path of a directory. */
  | 'directory'
  /** The path of a directory, which may end in variables such as `{{date:YYYY}}`. */
  | 'directoryTemplate'
  /** An object whose keys are the paths of directories. */
  | 'directoryKeys'
  /** The path of a note, with or without its extension. */
  | 'note'
  /** Like `note`, or a link name. The plugin resolves it as a link. */
  | 'noteLink'
  /** A Moment format, which may contain directories. It is relative to the setting `directoryKey`. */
  | 'dateFormat'
  /** The start of a path. */
  | 'pathPrefix'
  /** A regular expression for paths. */
  | 'pathPattern'
  /** The array of Obsidian's excluded files. */
  | 'exclusions'
  /** A bookmark's file or directory. */
  | 'bookmarkPath'
  /** A bookmark's heading. */
  | 'bookmarkSubpath'
  /** The object that maps property names to types. */
  | 'propertyTypes'
  | 'searchQuery'
  | 'tasksQuery'
  | 'tag';

export interface RepairableSetting {
  /** A pattern for `findNodes`. */
  key: string;
  kind: SettingKind;
  /** For a `dateFormat`, the pattern of its directory, relative to the object that contains the format. */
  directoryKey?: string;
}

export interface RepairableFile {
  /** The path in the configuration directory. */
  name: string;
  /** The id of the community plugin that must be enabled. */
  plugin?: string;
  /** True if an outdated value misplaces no note, so that a rename may go ahead if the file cannot be written. */
  isOptional?: boolean;
  settings: RepairableSetting[];
}

function defineSettings(kind: SettingKind, ...keys: string[]): RepairableSetting[] {
  return keys.map((key) => ({ key, kind }));
}

function defineDatedNotes(directoryKey: string, formatKey: string, templateKey: string): RepairableSetting[] {
  return [
    { key: directoryKey, kind: 'directory' },
    { key: formatKey, kind: 'dateFormat', directoryKey: directoryKey.split('.').at(-1) },
    { key: templateKey, kind: 'noteLink' },
  ];
}

function definePluginFile(plugin: string, settings: RepairableSetting[]): RepairableFile {
  return { name: `plugins/${plugin}/data.json`, plugin, settings };
}

const NAVIGATOR_PERIODS = ['File', 'Week', 'Month', 'Quarter', 'Year'];

export const REPAIRABLE_FILES: readonly RepairableFile[] = [
  {
    name: 'bookmarks.json',
    isOptional: true,
    settings: [
      ...defineSettings('bookmarkPath', 'items.**.path'),
      ...defineSettings('bookmarkSubpath', 'items.**.subpath'),
      ...defineSettings('searchQuery', 'items.**.query'),
    ],
  },
  { name: 'types.json', isOptional: true, settings: defineSettings('propertyTypes', 'types') },
  {
    name: 'app.json',
    settings: [
      ...defineSettings('directory', 'newFileFolderPath', 'attachmentFolderPath'),
      ...defineSettings('exclusions', 'userIgnoreFilters'),
    ],
  },
  { name: 'daily-notes.json', settings: defineDatedNotes('folder', 'format', 'template') },
  { name: 'zk-prefixer.json', settings: defineDatedNotes('folder', 'format', 'template') },
  { name: 'templates.json', settings: defineSettings('directory', 'folder') },
  { name: 'note-composer.json', settings: defineSettings('noteLink', 'template') },
  definePluginFile('periodic-notes', [
    ...defineDatedNotes('*.folder', '*.format', '*.template'),
    ...defineDatedNotes('calendarSets.*.*.folder', 'calendarSets.*.*.format', 'calendarSets.*.*.templatePath'),
  ]),
  definePluginFile('calendar', defineDatedNotes('weeklyNoteFolder', 'weeklyNoteFormat', 'weeklyNoteTemplate')),
  definePluginFile('notebook-navigator', [
    ...defineSettings(
      'directory',
      'vaultProfiles.*.periodicNotesFolder',
      'calendarCustomRootFolder',
      'calendarTemplateFolder',
    ),
    ...defineSettings('directoryKeys', 'folderTemplates'),
    ...defineSettings('note', 'folderTemplates.*.template'),
    ...NAVIGATOR_PERIODS.flatMap((period): RepairableSetting[] => [
      { key: `calendarCustom${period}Template`, kind: 'note' },
      {
        key: `calendarCustom${period}Pattern`,
        kind: 'dateFormat',
        directoryKey: 'vaultProfiles.*.periodicNotesFolder',
      },
    ]),
  ]),
  definePluginFile('journals', [
    ...defineSettings('directoryTemplate', 'journals.*.folder', 'journals.*.rootFolder', 'journals.*.*.folder'),
    ...defineSettings('note', 'journals.*.templates.*', 'journals.*.template', 'journals.*.*.template'),
  ]),
  definePluginFile('templater-obsidian', [
    ...defineSettings('directory', 'templates_folder', 'user_scripts_folder', 'folder_templates.*.folder'),
    ...defineSettings(
      'note',
      'folder_templates.*.template',
      'file_templates.*.template',
      'startup_templates.*',
      'enabled_templates_hotkeys.*',
      'enabled_templates_hotkeys.*.template',
    ),
    ...defineSettings('pathPattern', 'file_templates.*.regex'),
    ...defineSettings('pathPrefix', 'ignore_folders_on_creation.*.folder'),
  ]),
  definePluginFile('obsidian-tasks-plugin', [
    ...defineSettings('tag', 'globalFilter'),
    ...defineSettings('tasksQuery', 'globalQuery', 'presets.*'),
    ...defineSettings('directory', 'filenameAsDateFolders.*'),
  ]),
  definePluginFile('folder-notes', [
    ...defineSettings('directory', 'excludeFolders.*.path', 'whitelistFolders.*.path'),
    ...defineSettings('note', 'templatePath'),
  ]),
];
