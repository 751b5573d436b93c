// Templater's rules that choose the template of a new, empty file.
import { quote } from '../core/errors.ts';
import { isMapping } from '../core/json.ts';
import { isWithin } from '../core/paths.ts';
import { runWithTimeout } from '../core/timeout.ts';
import type { Properties } from '../formats/yaml/document.ts';
import { getPathSetting, readPluginSettings, type SettingsSource } from './obsidian.ts';

type RuleMode = 'folder' | 'regex';

const TIMEOUT_HINT =
  'A regular expression in Templater\'s "File regex templates" takes too long on the new note\'s path. Ask the owner to simplify or remove it.';

function listMappings(value: unknown): Properties[] {
  return Array.isArray(value) ? value.filter(isMapping) : [];
}

/** Since version 2.21, the switch `trigger_on_file_creation` is per device, and only the mode is in the vault. */
function getRuleMode(settings: Properties): RuleMode | undefined {
  const mode = settings.trigger_on_file_creation_mode;
  if (mode !== undefined) return mode === 'folder' || mode === 'regex' ? mode : undefined;
  if (!settings.trigger_on_file_creation) return undefined;
  return settings.enable_folder_templates ? 'folder' : settings.enable_file_templates ? 'regex' : undefined;
}

/** Templater compares these directories as text, so `Log` also covers `Logbook`. */
function isIgnoredPath(settings: Properties, path: string): boolean {
  const templateDirectory = getPathSetting(settings, 'templates_folder');
  const directories = listMappings(settings.ignore_folders_on_creation).map((entry) => getPathSetting(entry, 'folder'));
  return (
    (templateDirectory !== '' && path.includes(templateDirectory)) ||
    directories.some((directory) => directory !== '' && path.startsWith(directory))
  );
}

function getFileType(path: string): string {
  return /\.([a-z][a-z\d]*)$/i.exec(path)?.[1]?.toLowerCase() ?? 'md';
}

function findDirectoryRule(rules: Properties[], path: string): Properties | undefined {
  const getDirectory = (rule: Properties): string => getPathSetting(rule, 'folder');
  return rules
    .filter((rule) => rule.folder && isWithin(path, getDirectory(rule)))
    .sort((first, second) => getDirectory(second).length - getDirectory(first).length)[0];
}

function findRegexRule(rules: Properties[], path: string, warnings: string[]): Properties | undefined {
  for (const rule of rules) {
    const source = typeof rule.regex === 'string' ? rule.regex : '';
    let pattern: RegExp;
    try {
      pattern = new RegExp(source);
    } catch {
      // Templater also stops at an invalid expression.
      warnings.push(`Templater's file regex ${quote(source)} is invalid, so the note was created without a template.`);
      return undefined;
    }
    if (pattern.test(path)) return rule;
  }
  return undefined;
}

/** Returns the rule for a new file at `path`, whose template has the same extension. May append to `warnings`. */
export async function findTemplateRule(
  vault: SettingsSource,
  path: string,
  warnings: string[],
): Promise<{ mode: RuleMode; template: string } | undefined> {
  const settings = (await readPluginSettings(vault, 'templater-obsidian')) ?? {};
  const mode = getRuleMode(settings);
  if (mode === undefined || isIgnoredPath(settings, path)) return undefined;
  const rules = listMappings(mode === 'folder' ? settings.folder_templates : settings.file_templates).filter(
    (rule) => rule.template && getFileType(getPathSetting(rule, 'template')) === getFileType(path),
  );
  const rule =
    mode === 'folder'
      ? findDirectoryRule(rules, path)
      : runWithTimeout(TIMEOUT_HINT, () => findRegexRule(rules, path, warnings));
  return rule && { mode, template: getPathSetting(rule, 'template') };
}
