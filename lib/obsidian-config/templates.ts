// Finds and loads the templates for new notes, according to the vault's settings.
import type { Moment } from 'moment';
import { groupBy } from '../core/collections.ts';
import { createMoment } from '../core/dates.ts';
import { onVaultError, quote, quoteAll, VaultError } from '../core/errors.ts';
import { findSimilar } from '../core/suggestions.ts';
import { foldName, getFileTitle, withNoteExtension, withoutExtension, type VaultPath } from '../core/paths.ts';
import { Note } from '../formats/note.ts';
import { renderTemplate, type TemplateValues } from '../formats/template.ts';
import { listNotes } from '../view/listing.ts';
import { createUnreadableError, type VaultView } from '../view/vault-view.ts';
import { getPathSetting, readSettingsObject, readTemplateDirectories, getTextSetting } from './obsidian.ts';
import type { Series } from './periodic/series.ts';
import { findTemplateRule } from './template-rules.ts';

export interface Template {
  note: Note;
  /** The template's text, with its `{{…}}` variables substituted. */
  text: string;
  /** The current time for Templater, in the vault's locale. */
  clock: Moment;
  isPeriodic: boolean;
}

type TemplateFormats = { folder: string; dateFormat: string; timeFormat: string };

const DEFAULT_FORMATS = { dateFormat: 'YYYY-MM-DD', timeFormat: 'HH:mm' };

export async function readTemplateFormats(vault: VaultView): Promise<TemplateFormats> {
  const settings = await readSettingsObject(vault, 'templates.json');
  return {
    folder: getPathSetting(settings, 'folder'),
    dateFormat: getTextSetting(settings, 'dateFormat') || DEFAULT_FORMATS.dateFormat,
    timeFormat: getTextSetting(settings, 'timeFormat') || DEFAULT_FORMATS.timeFormat,
  };
}

/** Returns the template directories of Obsidian and Templater that exist and are not hidden. */
async function findTemplateDirectories(vault: VaultView): Promise<VaultPath[]> {
  const configuredDirectories = await readTemplateDirectories(vault);
  const directories = await Promise.all(
    configuredDirectories.map((directory) => vault.resolveDirectory(directory).catch(onVaultError(() => undefined))),
  );
  return [...new Set(directories)].filter((directory) => directory !== undefined);
}

/** Lists the templates. `name` is the path within the template directory, or the full path if that is ambiguous. */
async function listTemplates(vault: VaultView): Promise<{ path: VaultPath; name: string }[]> {
  const names = new Map<VaultPath, string>();
  for (const directory of await findTemplateDirectories(vault))
    for (const { path } of listNotes(await vault.snapshot(), directory))
      if (!names.has(path)) names.set(path, path.slice(directory.length + 1));
  const namesByFoldedName = groupBy(names.values(), foldName);
  const isUnique = (name: string): boolean => namesByFoldedName.get(foldName(name))?.length === 1;
  return [...names].map(([path, name]) => ({ path, name: withoutExtension(isUnique(name) ? name : path) }));
}

/** Returns the valid values of the argument `template`. */
export async function listTemplateNames(vault: VaultView): Promise<string[]> {
  return (await listTemplates(vault)).map(({ name }) => name);
}

/** Returns the first of the series' templates that exists. Throws if it names some, and none exists. */
async function findSeriesTemplate(
  vault: VaultView,
  { period, templates }: Series,
  values: TemplateValues,
): Promise<VaultPath | undefined> {
  for (const template of templates) {
    const match = await vault.tryFind(values.evaluatePluginVariable ? renderTemplate(template, values) : template);
    if (match) return match.path;
  }
  if (templates.length === 0) return undefined;
  throw new VaultError(
    'FILE_NOT_FOUND',
    `The template that Obsidian's settings name for ${period} notes does not exist. Create it, or change that setting.`,
  );
}

/**
 * Returns the template for creating the note of `series` at `path`, for the period that starts at `date`. `clock` is
 * the time that Templater sees. May append to `warnings`.
 */
export async function loadPeriodicTemplate(
  vault: VaultView,
  { series, date, path }: { series: Series; date: Moment; path: string },
  { clock, now }: { clock: Date; now: Date },
  warnings: string[] = [],
): Promise<Template | undefined> {
  const locale = date.locale();
  const fallbackTemplate = series.templates.length === 0 ? series.findFallbackTemplate?.(path) : undefined;
  const templates = fallbackTemplate === undefined ? series.templates : [fallbackTemplate];
  const newNote = { date, now: createMoment(now, locale), path };
  const ownTemplate = templates.length === 0 ? await series.renderOwnTemplate?.(newNote) : undefined;
  if (ownTemplate) return { ...ownTemplate, clock: createMoment(clock, locale), isPeriodic: true };
  const values = {
    ...(templates.length > 0 ? await readTemplateFormats(vault) : DEFAULT_FORMATS),
    title: getFileTitle(path),
    date: date.clone().set({ hour: now.getHours(), minute: now.getMinutes(), second: now.getSeconds() }),
    dayFormat: series.period === 'daily' ? series.format : 'YYYY-MM-DD',
    ...series.getTemplateValues?.(newNote),
  };
  const templatePath = await findSeriesTemplate(vault, { ...series, templates }, values);
  if (templatePath === undefined) return loadRuleTemplate(vault, path, createMoment(clock, locale), warnings);
  const note = await vault.loadNote(templatePath);
  return { note, text: renderTemplate(note.source, values), clock: createMoment(clock, locale), isPeriodic: true };
}

/**
 * Returns the template that Templater's rules give a new, empty file at `path`. `{{…}}` is not substituted. May append
 * to `warnings`.
 */
export async function loadRuleTemplate(
  vault: VaultView,
  path: string,
  clock: Moment,
  warnings: string[],
): Promise<Template | undefined> {
  const rule = await findTemplateRule(vault, path, warnings);
  if (rule === undefined) return undefined;
  const match = await vault.tryFind(rule.template);
  if (match === undefined || match.isDirectory) {
    // Templater also leaves the note empty if its template is missing.
    const displayedName = vault.isHidden(rule.template) ? '' : ` ${quote(rule.template)}`;
    warnings.push(
      `Templater's ${rule.mode} template${displayedName} does not exist, so the note was created without it.`,
    );
    return undefined;
  }
  const file = await vault.load(match.path);
  if (file.content === undefined) throw createUnreadableError(file);
  // The template of a base or canvas has tags like any other.
  const { source, encoding } = file.content;
  const note = file.content instanceof Note ? file.content : new Note(match.path, { source, encoding });
  return { note, text: note.source, clock, isPeriodic: false };
}

async function findTemplate(vault: VaultView, name: string): Promise<VaultPath> {
  const directories = await findTemplateDirectories(vault);
  if (directories.length === 0)
    throw new VaultError(
      'FILE_NOT_FOUND',
      "This vault has no templates directory. Set one in the settings of Obsidian's Templates or of Templater, or omit template.",
    );
  // Rejects a name that resolves outside the vault, like any other path.
  await vault.checkPath(name);
  const templates = await listTemplates(vault);
  const paths = templates.map(({ path }) => path);
  const foldedName = foldName(withNoteExtension((vault.parseLinkArgument(name)?.target ?? name).replaceAll('\\', '/')));
  const exactPaths = [foldedName, ...directories.map((directory) => `${foldName(directory)}/${foldedName}`)];
  const exactMatches = paths.filter((path) => exactPaths.includes(foldName(path)));
  const [match, ...otherMatches] =
    exactMatches.length > 0 ? exactMatches : paths.filter((path) => foldName(path).endsWith(`/${foldedName}`));
  if (match === undefined) {
    const names = templates.map((template) => template.name);
    const nameList = quoteAll([...new Set([...findSimilar(name, names, (text) => text), ...names])], 20) || 'none';
    throw new VaultError('FILE_NOT_FOUND', `There is no template ${quote(name)}. The templates are: ${nameList}.`);
  }
  if (otherMatches.length === 0) return match;
  throw new VaultError(
    'AMBIGUOUS',
    `${quote(name)} matches several templates: ${quoteAll([match, ...otherMatches])}. Pass the full path.`,
  );
}

/** Loads the template `name` from a template directory, and substitutes its variables for a new note at `path`. */
export async function loadNamedTemplate(
  vault: VaultView,
  name: string,
  path: VaultPath,
  clock: Moment,
): Promise<Template> {
  const note = await vault.loadNote(await findTemplate(vault, name));
  const formats = await readTemplateFormats(vault);
  const values = { ...formats, title: getFileTitle(path), date: clock, dayFormat: formats.dateFormat };
  const text = renderTemplate(note.source, values);
  return { note, text, clock, isPeriodic: false };
}
