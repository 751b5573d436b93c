// Works out where the template of a series renames or moves its notes.
import type { Moment } from 'moment';
import QuickLRU from 'quick-lru';
import { onVaultError } from '../../core/errors.ts';
import { getFileName, joinPath, withNoteExtension, withoutExtension } from '../../core/paths.ts';
import { inferDateFormat } from '../../formats/date-names.ts';
import { isPluginEnabled } from '../../obsidian-config/obsidian.ts';
import { formatName, getPeriodStart } from '../../obsidian-config/periodic/names.ts';
import type { Series } from '../../obsidian-config/periodic/series.ts';
import { loadPeriodicTemplate, type Template } from '../../obsidian-config/templates.ts';
import type { VaultView } from '../../view/vault-view.ts';

/** Stands for any text in the format of a `TemplateMove`. */
export const WILDCARD = 'qzwildcardzq';

export interface TemplateMove {
  directory: string;
  format: string;
  /** False if the template could not be run, so that `format` only says that the path contains the note's name. */
  isKnown: boolean;
}

interface Sample {
  date: Moment;
  path: string;
  template: Template;
}

/** They differ in every calendar field and in its digit count. The second is in different locale and ISO weeks. */
const SAMPLE_DAYS = [new Date(2067, 1, 3, 12), new Date(2048, 10, 22, 12)] as const;
const MOVE_CALL = /\bfile\s*\.\s*(?:move|rename)\b/;
const INCLUDE_CALL = /\bfile\s*\.\s*include\b/;

/** By the samples' texts and paths. */
const cachedMoves = new QuickLRU<string, { move: TemplateMove | undefined }>({ maxSize: 20 });

async function loadSample(vault: VaultView, series: Series, locale: string, day: Date): Promise<Sample | undefined> {
  const date = getPeriodStart(series, day, locale);
  const path = withNoteExtension(joinPath(series.directory, formatName(series, date) ?? ''));
  // Only a Templater file can move its note.
  const sample = { series: { ...series, renderOwnTemplate: undefined }, date, path };
  const template = await loadPeriodicTemplate(vault, sample, { clock: day, now: day }).catch(
    // The call that creates a note reports a missing template.
    onVaultError(() => undefined),
  );
  return template && { date, path, template };
}

async function probeMove(
  vault: VaultView,
  series: Series,
  first: Sample,
  second: Sample,
): Promise<TemplateMove | undefined> {
  const { probeTemplatePath } = await import('../../vault/templater/probe.ts');
  const firstPath = await probeTemplatePath(vault, first.template, first.path, WILDCARD);
  if (firstPath === first.path) return undefined;
  if (firstPath === undefined && !MOVE_CALL.test(first.template.text)) return undefined;
  const secondPath = firstPath && (await probeTemplatePath(vault, second.template, second.path, WILDCARD));
  if (firstPath && secondPath) {
    const [firstSegments = [], secondSegments = []] = [firstPath, secondPath].map((path) =>
      withoutExtension(path).split('/'),
    );
    const depth = firstSegments.findIndex((name, index) => name !== secondSegments[index] || name.includes(WILDCARD));
    const format = inferDateFormat(
      [first.date, firstSegments.slice(depth).join('/')],
      [second.date, secondSegments.slice(depth).join('/')],
    );
    // A path without the date, such as an answer alone, identifies no period.
    if (firstPath === secondPath) return undefined;
    if (format !== undefined) return { directory: firstSegments.slice(0, depth).join('/'), format, isKnown: true };
  }
  // A rename keeps the directory, and a move usually keeps the name.
  const { text } = first.template;
  const [anyText, name] = [`[${WILDCARD}]`, getFileName(series.format)];
  return {
    directory: /\.\s*move\b/.test(text) ? '' : series.directory,
    format: /\.\s*rename\b/.test(text) ? anyText + name + anyText : `${anyText}/${name}`,
    isKnown: false,
  };
}

/** Returns the paths that the template of `series` gives its notes, or undefined if it leaves them in place. */
export async function findTemplateMove(
  vault: VaultView,
  series: Series,
  locale: string,
): Promise<TemplateMove | undefined> {
  if (!(await isPluginEnabled(vault, 'templater-obsidian'))) return undefined;
  const first = await loadSample(vault, series, locale, SAMPLE_DAYS[0]);
  const hasInclude = INCLUDE_CALL.test(first?.template.text ?? '');
  if (first === undefined || !(hasInclude || MOVE_CALL.test(first.template.text))) return undefined;
  const second = (await loadSample(vault, series, locale, SAMPLE_DAYS[1])) ?? first;
  // An included note can change while the template stays the same.
  if (hasInclude) return probeMove(vault, series, first, second);
  const key = JSON.stringify([locale, first.path, first.template.text, second.path]);
  const entry = cachedMoves.get(key) ?? { move: await probeMove(vault, series, first, second) };
  cachedMoves.set(key, entry);
  return entry.move;
}
