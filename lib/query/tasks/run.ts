// Parses and runs a query of the Tasks plugin.
import { VaultError } from '../../core/errors.ts';
import type { VaultFile } from '../../index/vault-file.ts';
import { getFileProperty } from '../properties.ts';
import type { RecordedTask } from '../tasks.ts';
import { runWithTimeout } from '../../core/timeout.ts';
import { parseFilterLine } from './boolean.ts';
import { rejectFunctionInstruction, type TaskFilter } from './filters.ts';
import { HEADINGS_GETTERS, groupTasks, type Grouping } from './groups.ts';
import type { TaskRules } from '../../formats/plugins/task-rules.ts';
import type { TaskScope } from './scope.ts';
import { SORT_KEY_GETTERS, sortTasks, type TaskSort } from './sorts.ts';
import { expandInstructions, createInstructionError, warnAboutIgnoredText, type ParseContext } from './source.ts';

export { TaskScope } from './scope.ts';

export interface TasksQueryResult {
  /** `group` is the task's group headings, outermost first, joined by ` > `. */
  tasks: (RecordedTask & { group?: string })[];
  warnings: string[];
}

interface Query {
  filters: TaskFilter[];
  sorts: TaskSort[];
  groupings: Grouping[];
  /** The grouping from `view columns by`, which is applied outermost. */
  columns?: Grouping;
  limit?: number;
  groupLimit?: number;
  ignoresGlobalQuery?: boolean;
}

const MAX_WARNING_COUNT = 5;
const MAX_SORT_AND_GROUP_COUNT = 50;
/** Not anchored at the end: the plugin matches only a prefix, so it accepts `hide task counts`. */
const LAYOUT_ELEMENT_PATTERN =
  /^(?:(?:cancelled|created|done|due|scheduled|start) date|(?:edit|postpone) button|(?:nested )?backlink|depends on|group count|id|on completion|priority|recurrence rule|tags|task count|toolbar|tree|urgency)/i;

function getTableEntry<Entry>(table: ReadonlyMap<string, Entry>, line: string, name: string): Entry {
  const entry = table.get(name.toLowerCase());
  if (entry !== undefined) return entry;
  throw createInstructionError(line, `has an unknown property. Use one of ${[...table.keys()].join(', ')}.`);
}

function parseGrouping([line = '', name = '', reverse]: string[]): Grouping {
  return { getHeadings: getTableEntry(HEADINGS_GETTERS, line, name), reverse: reverse !== undefined };
}

/** All instructions except filters. A line that matches none of these is parsed as a filter. */
const INSTRUCTIONS: { pattern: RegExp; apply: (query: Query, match: string[], context: ParseContext) => unknown }[] = [
  {
    pattern: /^sort by (\S+)( reverse)?(?: +(\d+))?(.*)/i,
    apply: (query, [line = '', name = '', reverse, position = '1', trailingText = ''], context) => {
      warnAboutIgnoredText(context, line, trailingText.trim(), 'Write reverse after the name to invert the order.');
      const getKey = getTableEntry(SORT_KEY_GETTERS, line, name.replace(/^tags$/i, 'tag'));
      query.sorts.push({ getKey, direction: reverse === undefined ? 1 : -1, position: Number(position) });
    },
  },
  { pattern: /^group by (\S+)( reverse)?$/i, apply: (query, match) => query.groupings.push(parseGrouping(match)) },
  { pattern: /^view columns by (\S+)( reverse)?$/i, apply: (query, match) => (query.columns = parseGrouping(match)) },
  { pattern: /^view list$/i, apply: (query) => (query.columns = undefined) },
  { pattern: /^limit (?:to )?(\d+)/i, apply: (query, [, count]) => (query.limit = Number(count)) },
  { pattern: /^limit groups (?:to )?(\d+)/i, apply: (query, [, count]) => (query.groupLimit = Number(count)) },
  { pattern: /^ignore global query/i, apply: (query) => (query.ignoresGlobalQuery = true) },
  // Layout instructions do not affect the rows.
  { pattern: /^(?:short|full|explain)\b/i, apply: () => undefined },
  {
    pattern: /^(?:hide|show) +(.*)$/i,
    apply(_, [line = '', element = '']) {
      if (!LAYOUT_ELEMENT_PATTERN.test(element))
        throw createInstructionError(
          line,
          'has an unknown layout element. Remove it: layout does not affect the rows.',
        );
    },
  },
];

function addInstruction(query: Query, line: string, context: ParseContext): void {
  rejectFunctionInstruction(line);
  for (const { pattern, apply } of INSTRUCTIONS) {
    const match = pattern.exec(line);
    if (match === null) continue;
    apply(query, match, context);
    if (query.sorts.length + query.groupings.length <= MAX_SORT_AND_GROUP_COUNT) return;
    throw new VaultError(
      'TOO_LARGE',
      `A Tasks query may have at most ${MAX_SORT_AND_GROUP_COUNT} sort and group instructions. Remove some.`,
    );
  }
  query.filters.push(parseFilterLine(line, context));
}

/** Parses `source`, preceded by the vault's global query and the `TQ_extra_instructions` property of `thisNote`. */
function parseQuery(source: string, thisNote: VaultFile | undefined, rules: TaskRules, context: ParseContext): Query {
  /** `origin` is added to error messages, to identify instructions that the caller did not write. */
  function parseSources(sources: { text: unknown; origin?: string }[]): Query {
    const query: Query = { filters: [], sorts: [], groupings: [] };
    for (const { text, origin } of sources) {
      try {
        const lines = typeof text === 'string' ? expandInstructions(text, { presets: rules.presets, thisNote }) : [];
        for (const line of lines) addInstruction(query, line, context);
      } catch (error) {
        if (origin === undefined || !(error instanceof VaultError)) throw error;
        throw new VaultError(error.code, `${error.message} It comes from ${origin}.`);
      }
    }
    return query;
  }

  const localSources = [
    { text: getFileProperty(thisNote, 'TQ_extra_instructions'), origin: "the note's property TQ_extra_instructions" },
    { text: source },
  ];
  const query = parseSources(localSources);
  if (query.ignoresGlobalQuery || rules.globalQuery === '') return query;
  const origin = 'the vault\'s global query, which the line "ignore global query" disables';
  return parseSources([{ text: rules.globalQuery, origin }, ...localSources]);
}

export function runTasksQuery(source: string, thisNote: VaultFile | undefined, scope: TaskScope): TasksQueryResult {
  const { rules, now, tasks } = scope;
  const warnings = new Set<string>();
  // `scope.tasks` was read above, outside the timeout, because parsing the tasks takes linear time.
  const { groups, groupLimit } = runWithTimeout('Simplify its regular expressions, or add a filter.', () => {
    const query = parseQuery(source, thisNote, rules, { now, warnings });
    const matchingTasks = tasks.filter((task) => query.filters.every((filter) => filter(task, scope)));
    const limitedTasks = sortTasks(matchingTasks, query.sorts, scope).slice(0, query.limit);
    const groupings = query.columns ? [query.columns, ...query.groupings] : query.groupings;
    return { groups: groupTasks(limitedTasks, groupings, scope), groupLimit: query.groupLimit };
  });
  const rows = groups.flatMap(({ names, tasks: members }): TasksQueryResult['tasks'] => {
    if (names.length === 0) return members;
    const group = names.filter((name) => name !== '').join(' > ');
    return members.slice(0, groupLimit).map(({ path, task }) => ({ path, task, group }));
  });
  return { tasks: rows, warnings: [...warnings].slice(0, MAX_WARNING_COUNT) };
}
