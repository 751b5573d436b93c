// Finds the directories that hold dated notes, for a vault whose settings name none.
import { groupBy } from '../../core/collections.ts';
import { createMoment, parseIsoDate } from '../../core/dates.ts';
import { getParentPath, isWithin, joinPath } from '../../core/paths.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { listNamedNotes } from './names.ts';
import { deriveFromPaths } from './path-cache.ts';
import type { Series } from './series.ts';

const MIN_NOTE_COUNT = 3;
/** Matches the trailing directories of a year and of its months or quarters, as in `2031/03-March`. */
const DATE_DIRECTORIES =
  /(?:^|\/)(?:19|20)\d\d(?:[-_ .]?\d\d)?(?:\/(?:[QW]?\d[^/]*|(?:jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])\p{L}*))?$/iu;
const DATE_DIRECTORY_FORMATS = [
  'YYYY',
  'MM',
  'M',
  'YYYY-MM',
  'YYYYMM',
  'MMMM',
  'MMM',
  'MM-MMMM',
  'MM MMMM',
  'MM-MMM',
  '[Q]Q',
];

/** Returns the directory of the note at `path`, without subdirectories for its year and month. */
export function getBaseDirectory(path: string): string {
  return getParentPath(path).replace(DATE_DIRECTORIES, '');
}

/** Returns the paths of the notes named like those of `series`, for each base directory that has at least three. */
export function groupDatedNotes(snapshot: Snapshot, series: Series): Map<string, string[]> {
  const paths = listNamedNotes(snapshot, series)
    .map(({ path }) => path)
    .filter((path) => !snapshot.templateDirectories.some((directory) => isWithin(path, directory)));
  return new Map([...groupBy(paths, getBaseDirectory)].filter(([, group]) => group.length >= MIN_NOTE_COUNT));
}

/** Returns the format that gives the latest of `paths` below `directory`, such as `YYYY/MM/YYYY-MM-DD`. */
function inferFormat(directory: string, paths: readonly string[], fileFormat: string): string {
  const dates = paths.map((path) => ({
    path,
    date: parseIsoDate(path.replace(/^.*\/|\.\w+$/g, ''))?.date ?? new Date(0),
  }));
  const { path, date } = dates.reduce((latest, note) => (note.date > latest.date ? note : latest));
  const formats = getParentPath(path.slice(joinPath(directory, '').length))
    .split('/')
    .map((segment) => DATE_DIRECTORY_FORMATS.find((format) => createMoment(date, 'en').format(format) === segment));
  return formats.includes(undefined) ? fileFormat : [...formats, fileFormat].join('/');
}

function findLargestSeries(snapshot: Snapshot, series: Series): Series[] {
  const groups = [...groupDatedNotes(snapshot, series)];
  const maxCount = Math.max(...groups.map(([, paths]) => paths.length));
  return groups
    .filter(([, paths]) => paths.length === maxCount)
    .map(([directory, paths]) => ({ ...series, directory, format: inferFormat(directory, paths, series.format) }));
}

/** Returns `series` in the directory with the most dated notes, or in each of several with as many. */
export function inferDailySeries({ withHidden, templateDirectories }: Snapshot, series: Series): Series[] {
  // If the daily notes are hidden, entries must not go to the next largest directory.
  return deriveFromPaths(withHidden, ['inferred', series, templateDirectories], () =>
    findLargestSeries(withHidden, series),
  );
}
