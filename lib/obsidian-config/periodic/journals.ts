// The Journals plugin, which can keep several journals for one period.
import type { Moment } from 'moment';
import { formatLocalDate, type WeekRules } from '../../core/dates.ts';
import { quote } from '../../core/errors.ts';
import { isMapping } from '../../core/json.ts';
import { getFileTitle } from '../../core/paths.ts';
import {
  convertJournalPathToFormat,
  evaluateJournalVariable,
  findUnsupportedJournalVariable,
  renderJournalPath,
  type JournalValues,
} from '../../formats/plugins/journals.ts';
import type { Properties } from '../../formats/yaml/document.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { getPathSetting, getTextSetting, readPluginSettings } from '../obsidian.ts';
import { PERIOD_DEFAULTS, type Period, type Series } from './series.ts';

function getMapping(settings: Properties, key: string): Properties {
  const value = settings[key];
  return isMapping(value) ? value : {};
}

/** Returns the settings of `journal` if it has notes of `unit`. In version 1, a journal has a section for each unit. */
function selectJournal(journal: Properties, unit: string): Properties[] {
  if (journal.type !== 'calendar') return getMapping(journal, 'write').type === unit ? [journal] : [];
  const section = getMapping(journal, unit);
  if (section.enabled !== true) return [];
  const folder = `${getPathSetting(journal, 'rootFolder')}/${getPathSetting(section, 'folder')}`;
  return [{ ...section, name: journal.name, folder, templates: [section.template], isVersion1: true }];
}

function parseWeekRules({ dow, doy }: Properties): WeekRules | undefined {
  return typeof dow === 'number' && dow >= 0 && typeof doy === 'number' ? { dow, doy } : undefined;
}

/** Since version 3, the first and last date are under `timeline`. */
function createTimelineFilter(journal: Properties): (date: Moment) => boolean {
  const timeline = { ...journal, ...getMapping(journal, 'timeline') };
  const end = getMapping(timeline, 'end');
  const firstDay = getTextSetting(timeline, 'start');
  const lastDay = (end.kind ?? end.type) === 'date' ? getTextSetting(end, 'date') : '';
  return (date) => {
    const day = formatLocalDate(date.toDate());
    return day >= firstDay && (lastDay === '' || day <= lastDay);
  };
}

/** Returns the variable names of the journal's counters and questions. */
function listOwnVariables(journal: Properties): string[] {
  const definitions = [getMapping(journal, 'numbering').sources, journal.prompts].flat().filter(isMapping);
  return ['index', ...definitions.map((definition) => getTextSetting(definition, 'variable'))].filter(Boolean);
}

function parseJournal(journal: Properties, period: Period): Series {
  const { unit, format: defaultFormat } = PERIOD_DEFAULTS[period];
  const journalName = getTextSetting(journal, 'name');
  const dateFormat = getTextSetting(journal, 'dateFormat') || (unit === 'week' ? 'YYYY-[W]w' : defaultFormat);
  const getValues = (start: Moment, now: Moment = start): JournalValues => ({
    journalName,
    dateFormat,
    unit,
    start,
    now,
  });

  const nameTemplate = getTextSetting(journal, 'nameTemplate') || '{{date}}';
  const segments = `${getPathSetting(journal, 'folder')}/${nameTemplate}`
    .replace(/\{\{\s*(?:note_name|title)\s*\}\}/g, () => nameTemplate)
    .split('/')
    .filter(Boolean);
  const variableIndex = segments.findIndex((segment) => segment.includes('{{'));
  const pathTemplate = segments.slice(variableIndex).join('/');

  const fields = getMapping(journal, 'frontmatter');
  const getField = (key: string, defaultName: string): string => getTextSetting(fields, key) || defaultName;
  const dateField = getField('dateField', 'journal-date');
  const getProperties = (date: Moment): Properties => {
    const [firstDay, lastDay] = [date, date.clone().endOf(unit)].map((day) => formatLocalDate(day.toDate()));
    return {
      journal: journalName,
      [dateField]: firstDay,
      ...(fields.addStartDate === true && { [getField('startDateField', 'journal-start-date')]: firstDay }),
      ...(fields.addEndDate === true && { [getField('endDateField', 'journal-end-date')]: lastDay }),
    };
  };
  const isOnTimeline = createTimelineFilter(journal);
  const templates = Array.isArray(journal.templates) ? journal.templates : [];
  return {
    period,
    source: `the journal ${quote(journalName)} in the settings of Journals`,
    origin: 'plugin',
    directory: segments.slice(0, variableIndex).join('/'),
    format: convertJournalPathToFormat(pathTemplate, journalName, dateFormat),
    templates: templates.map((template: unknown) => getPathSetting({ template }, 'template')).filter(Boolean),
    formatName: (date) => renderJournalPath(pathTemplate, getValues(date)),
    findUnsupportedVariable: (text) => findUnsupportedJournalVariable(text, listOwnVariables(journal)),
    coversDate: (date) => isOnTimeline(date) || isOnTimeline(date.clone().endOf(unit)),
    getTemplateValues: ({ date, now, path }) => ({
      evaluatePluginVariable: (expression) =>
        evaluateJournalVariable(expression, { ...getValues(date, now), noteName: getFileTitle(path) }),
    }),
    // Version 1 identifies a journal by other properties, and adds them when it opens a note.
    ...(!journal.isVersion1 && {
      getProperties,
      dateProperty: {
        name: dateField,
        format: 'YYYY-MM-DD',
        // A notelet is an additional note of the period.
        includesNote: (_path, properties) =>
          properties.journal === journalName && !properties[getField('noteletField', 'journal-notelet')],
      },
    }),
  };
}

export async function readJournalsSeries(vault: VaultView, period: Period): Promise<Series[]> {
  const data = (await readPluginSettings(vault, 'journals')) ?? {};
  const week = parseWeekRules(getMapping(data, 'calendar'));
  return Object.values(getMapping(data, 'journals'))
    .filter(isMapping)
    .flatMap((journal) => selectJournal(journal, PERIOD_DEFAULTS[period].unit))
    .map((journal) => ({ ...parseJournal(journal, period), week }));
}
