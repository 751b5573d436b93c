// Finds the existing notes of one series in a snapshot.
import type { Moment } from 'moment';
import { getOrCreate, groupBy } from '../../core/collections.ts';
import { defineWeekLocale } from '../../core/dates.ts';
import { onVaultError } from '../../core/errors.ts';
import {
  foldName,
  getFileName,
  getParentPath,
  isWithin,
  joinPath,
  withNoteExtension,
  withoutExtension,
  type VaultPath,
} from '../../core/paths.ts';
import { PROPERTIES } from '../../index/records/metadata.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { readWeekLocale } from '../../obsidian-config/periodic/calendar.ts';
import { getBaseDirectory, groupDatedNotes } from '../../obsidian-config/periodic/dated-directories.ts';
import { detectLanguages, type Languages } from '../../obsidian-config/periodic/languages.ts';
import {
  formatName,
  getIdentifyingName,
  getPeriodStart,
  listNamedNotes,
  parseName,
} from '../../obsidian-config/periodic/names.ts';
import { deriveFromPaths } from '../../obsidian-config/periodic/path-cache.ts';
import type { Series } from '../../obsidian-config/periodic/series.ts';
import { listNotes } from '../../view/listing.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { findTemplateMove, WILDCARD, type TemplateMove } from './template-moves.ts';

export interface Matches {
  paths: VaultPath[];
  /** True if the notes only have the period's name, and may be something else. */
  isDoubtful?: boolean;
}

/** Returns `locale` with the week numbering that applies to `series`. */
export async function readSeriesLocale(vault: VaultView, { week }: Series, locale: string): Promise<string> {
  return week ? defineWeekLocale(locale, week) : readWeekLocale(vault, locale);
}

function resolveSymlinks(vault: VaultView, directory: string): Promise<string> {
  return directory === '' ? Promise.resolve('') : vault.checkPath(directory).catch(onVaultError(() => directory));
}

/** True if `text` consists of `parts` in order, with any text between them. */
function matchesParts(text: string, [first = '', ...parts]: string[]): boolean {
  const last = parts.pop() ?? '';
  let offset = text.startsWith(first) ? first.length : -1;
  for (const part of parts) {
    const index = offset < 0 ? -1 : text.indexOf(part, offset);
    offset = index < 0 ? -1 : index + part.length;
  }
  return offset >= 0 && text.slice(offset).endsWith(last);
}

export class SeriesIndex {
  readonly series: Series;
  /** With the week numbering of the series. */
  readonly languages: Languages;
  readonly #vault: VaultView;
  readonly #snapshot: Snapshot;
  /** `series`, with symlinks resolved in its directory. */
  readonly #realSeries: Series;
  readonly #realDirectories = new Map<string, Promise<string>>();
  #pathsByProperty: Map<unknown, { path: VaultPath }[]> | undefined;
  #datedDirectories: Map<string, string[]> | undefined;
  #noteTimes: number[] | undefined;
  #movedNoteFinder: Promise<(day: Date) => Matches | Promise<Matches>> | undefined;

  private constructor(vault: VaultView, snapshot: Snapshot, series: Series, realSeries: Series, languages: Languages) {
    this.series = series;
    this.languages = languages;
    this.#vault = vault;
    this.#snapshot = snapshot;
    this.#realSeries = realSeries;
  }

  /** A new note is named in the language of the existing ones, unless `isLocaleFixed` or the plugin sets another. */
  static async create(vault: VaultView, series: Series, locale: string, isLocaleFixed: boolean): Promise<SeriesIndex> {
    const snapshot = await vault.snapshot();
    const realSeries = { ...series, directory: await resolveSymlinks(vault, series.directory) };
    const defaultLocale = series.locale ?? locale;
    const detected = deriveFromPaths(snapshot, ['languages', realSeries, defaultLocale], () =>
      detectLanguages(snapshot, realSeries, defaultLocale),
    );
    const addWeekRules = (locales: string[]): Promise<string[]> =>
      Promise.all(locales.map((name) => readSeriesLocale(vault, series, name)));
    const current = await addWeekRules(isLocaleFixed || series.locale ? [defaultLocale] : detected.current);
    const all = [...new Set([...current, ...(await addWeekRules(detected.all))])];
    return new SeriesIndex(vault, snapshot, series, realSeries, { current, all });
  }

  getStart(day: Date, locale: string = this.languages.current[0] ?? 'en'): Moment {
    return getPeriodStart(this.series, day, locale);
  }

  /** Returns the path of a new note, which is undefined if only the plugin can compute it. */
  getDefaultPath(day: Date, locale?: string): string | undefined {
    const name = formatName(this.series, this.getStart(day, locale));
    return name === undefined ? undefined : withNoteExtension(joinPath(this.series.directory, name));
  }

  /** Returns the start of the period whose identifying name is `name`. */
  parseName(name: string, defaultYear: number): Date | undefined {
    for (const locale of this.languages.all) {
      const date = parseName(this.series, name, locale, defaultYear);
      if (date) return date.toDate();
    }
    return undefined;
  }

  /** The start of each period that has a note in the directory, in milliseconds and in ascending order. */
  get noteTimes(): readonly number[] {
    const listTimes = (): number[] =>
      listNamedNotes(this.#snapshot, this.#realSeries)
        .filter(({ path }) => this.#isInSeriesDirectory(path))
        .flatMap(({ name }) => this.parseName(name, 1970)?.getTime() ?? [])
        .sort((first, second) => first - second);
    return (this.#noteTimes ??= deriveFromPaths(
      this.#snapshot,
      ['times', this.#realSeries, this.languages],
      listTimes,
    ));
  }

  /** Returns the notes of the period that includes `day`. */
  async findNotes(day: Date): Promise<Matches> {
    const claimedPaths = this.#findByProperty(day);
    if (claimedPaths.length > 0) return { paths: claimedPaths };
    const matches = await this.#findByName(day);
    if (matches.paths.length > 0 && !matches.isDoubtful) return matches;
    const movedMatches = await (await (this.#movedNoteFinder ??= this.#createMovedNoteFinder()))(day);
    return movedMatches.paths.length > 0 ? movedMatches : matches;
  }

  #findByProperty(day: Date): VaultPath[] {
    const { dateProperty } = this.series;
    if (dateProperty === undefined) return [];
    const { name, format, includesNote } = dateProperty;
    this.#pathsByProperty ??= groupBy(
      this.#snapshot
        .findByKeys('properties', [`date ${name}`, `text ${name}`])
        .filter(({ path, record }) => includesNote(path, record.get(PROPERTIES))),
      ({ record }) => record.get(PROPERTIES)[name],
    );
    const start = this.getStart(day);
    // The value has ASCII digits in every language.
    return (this.#pathsByProperty.get(start.localeData().preparse(start.format(format))) ?? []).map(({ path }) => path);
  }

  /** Every note is below the vault's root, so only the root itself and its year directories count. */
  #isInSeriesDirectory(path: string): boolean {
    const { directory, format } = this.#realSeries;
    if (directory !== '') return isWithin(foldName(path), foldName(directory));
    return getBaseDirectory(path) === '' || path.split('/').length === format.split('/').length;
  }

  /** Looks at the default path, and then at any depth below the directory, as Calendar and Periodic Notes do. */
  async #findByName(day: Date): Promise<Matches> {
    const paths = new Set<VaultPath>();
    const doubtfulPaths = new Set<VaultPath>();
    for (const locale of this.languages.all) {
      const defaultPath = this.getDefaultPath(day, locale);
      if (defaultPath === undefined) continue;
      const parent = getParentPath(defaultPath);
      const realParent = await getOrCreate(this.#realDirectories, parent, () => resolveSymlinks(this.#vault, parent));
      const file = this.#snapshot.getFile(joinPath(realParent, getFileName(defaultPath)));
      if (file) return { paths: [file.path] };
      const name = withoutExtension(defaultPath.slice(joinPath(this.series.directory, '').length));
      for (const path of this.#snapshot.findFilesByName(`${getIdentifyingName(this.series, name)}.md`)) {
        const matchKind = this.#classifyMatch(path, name, day);
        if (matchKind !== 'unrelated') (matchKind === 'member' ? paths : doubtfulPaths).add(path);
      }
    }
    return paths.size > 0 ? { paths: [...paths] } : { paths: [...doubtfulPaths], isDoubtful: doubtfulPaths.size > 0 };
  }

  /** Classifies the note at `path`, which has the identifying part of `name`. */
  #classifyMatch(path: VaultPath, name: string, day: Date): 'member' | 'doubtful' | 'unrelated' {
    const { directory, origin } = this.#realSeries;
    if (directory !== '') return isWithin(foldName(path), foldName(directory)) ? 'member' : 'unrelated';
    const baseDirectory = getBaseDirectory(path);
    if (baseDirectory === '') return 'member';
    if (origin === 'unset') return 'unrelated';
    if (name.includes('/') && foldName(`/${path}`).endsWith(foldName(`/${name}.md`))) return 'member';
    // Another directory can be an archive of the series, or hold something else, such as a client's minutes.
    this.#datedDirectories ??= groupDatedNotes(this.#snapshot, this.#realSeries);
    const noteCount = this.#datedDirectories.get(baseDirectory)?.length ?? 0;
    const [firstTime] = this.noteTimes;
    if (firstTime === undefined) return noteCount > 0 && this.#datedDirectories.size === 1 ? 'member' : 'doubtful';
    if (day.getTime() < firstTime) return noteCount > 0 ? 'member' : 'doubtful';
    return noteCount > this.noteTimes.length ? 'doubtful' : 'unrelated';
  }

  async #createMovedNoteFinder(): Promise<(day: Date) => Matches | Promise<Matches>> {
    const [locale = 'en'] = this.languages.current;
    const move = await findTemplateMove(this.#vault, this.series, locale);
    if (move === undefined) return () => ({ paths: [] });
    if (move.format.includes(WILDCARD)) return this.#createWildcardFinder(move);
    const { period, source, origin, week } = this.series;
    const { directory, format } = move;
    const movedSeries = { period, source, origin, week, directory, format, templates: [] };
    const index = await SeriesIndex.create(this.#vault, movedSeries, locale.replace(/-x-week.*/, ''), false);
    return (day) => index.#findByName(day);
  }

  #createWildcardFinder({ directory, format, isKnown }: TemplateMove): (day: Date) => Matches {
    const notes = listNotes(this.#snapshot, directory as VaultPath)
      .map(({ path }) => ({ path, name: foldName(withoutExtension(path.slice(joinPath(directory, '').length))) }))
      .filter(({ name }) => /\p{Nd}/u.test(name));
    return (day) => {
      const patterns = this.languages.all.map((locale) =>
        foldName(this.getStart(day, locale).format(format)).split(WILDCARD),
      );
      const paths = notes
        .filter(({ name }) => patterns.some((parts) => matchesParts(name, parts)))
        .map(({ path }) => path);
      return { paths, isDoubtful: !isKnown && paths.length > 0 };
    };
  }
}
