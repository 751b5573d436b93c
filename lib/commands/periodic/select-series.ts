// Chooses the series that gets new notes, where several plugins are set up for one period.
import { foldName } from '../../core/paths.ts';
import type { SeriesIndex } from './series-index.ts';

const DAY_MS = 86_400_000;
/** A series is no longer in use if its latest note is this much older than that of another. */
const MAX_IDLE_DAYS = { daily: 31, weekly: 62, monthly: 93, quarterly: 186, yearly: 366 };
const ORIGIN_RANKS = { plugin: 0, core: 0, default: 1, unset: 2 };

function getLatestTime({ noteTimes }: SeriesIndex): number {
  return noteTimes.at(-1) ?? -Infinity;
}

/** Returns the series of `indexes` that may be in use on `day`, one for each path. */
export function selectActiveSeries(
  indexes: readonly SeriesIndex[],
  day: Date,
  preferredDirectory: string,
): SeriesIndex[] {
  let candidates = [...indexes];
  const narrow = (predicate: (index: SeriesIndex) => boolean): void => {
    if (candidates.length > 1 && candidates.some(predicate)) candidates = candidates.filter(predicate);
  };
  narrow((index) => index.series.coversDate?.(index.getStart(day)) !== false);
  narrow(({ series }) => preferredDirectory !== '' && foldName(series.directory) === foldName(preferredDirectory));
  if (candidates.length === 1) return candidates;

  const newestTime = Math.max(...candidates.map(getLatestTime));
  narrow((index) => {
    const { origin, period } = index.series;
    const latestTime = getLatestTime(index);
    // A plugin that the owner has set up may be about to get its first note.
    return latestTime === -Infinity ? origin === 'plugin' : newestTime - latestTime <= MAX_IDLE_DAYS[period] * DAY_MS;
  });
  const bestRank = Math.min(...candidates.map(({ series }) => ORIGIN_RANKS[series.origin]));
  narrow(({ series }) => ORIGIN_RANKS[series.origin] === bestRank);
  // Of several series with the same path, one with a template is kept.
  candidates.sort((first, second) => second.series.templates.length - first.series.templates.length);
  const paths = candidates.map((index) => index.getDefaultPath(day) ?? index);
  return candidates.filter((_, position) => paths.indexOf(paths[position] ?? '') === position);
}
