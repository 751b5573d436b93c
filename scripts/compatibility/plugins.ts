// Replays results recorded from the Dataview and Tasks plugins. A query recording is a directory that contains `vault/`
// and `queries.json`.
import fs from 'node:fs';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { appendToGroup } from '../../lib/core/collections.ts';
import { callForText } from '../launch.ts';
import { fetchAllRows, readJson, ERROR_RESULT, withTemporaryVault, type Replay } from './session.ts';

interface RecordedQuery {
  /** The path of the note that contains the query. */
  path: string;
  query: string;
  /** `rows` means that row order is ignored, because it depends on when the plugin indexed each file. */
  order?: 'fixed' | 'rows';
  error?: string;
}

interface DataviewRecording {
  now: string;
  queries: (RecordedQuery & { type?: string; rows?: string[][] })[];
  inline?: (RecordedQuery & { value: string })[];
}

interface TasksRecording {
  today: string;
  /** Each task is identified as `PATH:LINE`. */
  queries: (RecordedQuery & { tasks?: string[] })[];
}

interface Completion {
  line: string;
  result: string[];
  settings?: object;
  today?: string;
}

interface TaskRow {
  path: string;
  line: number;
  text: string;
}

const TASKS_ENABLED = { '.obsidian/community-plugins.json': '["obsidian-tasks-plugin"]' };

function formatTaskLocation({ path, line }: TaskRow): string {
  return `${path}:${line}`;
}

function runRecordedQuery<Row>(
  client: Client,
  language: string,
  { path, query }: RecordedQuery,
): Promise<Row[] | undefined> {
  return fetchAllRows<Row>(client, 'obsidian_run_query', { language, query, this_note: path });
}

function normalizeRowOrder(rows: string[] | undefined, { order }: RecordedQuery): string[] | string {
  return (order === 'rows' ? rows?.toSorted() : rows) ?? ERROR_RESULT;
}

/**
 * Reduces `cell` to lowercase letters and digits, because the recording formats cells differently. The recording omits
 * most link labels, so they are removed unless `includeLabels` is true.
 */
function normalizeCell(cell: unknown, includeLabels: boolean): string {
  if (typeof cell === 'object' && cell !== null) {
    const parts: unknown[] = Array.isArray(cell) ? cell : Object.entries(cell);
    return parts.map((part) => normalizeCell(part, includeLabels)).join('');
  }
  const text = includeLabels ? String(cell) : String(cell).replace(/^(!?\[\[[^|\]]*)\|.*\]\]$/s, '$1');
  return text.toLowerCase().replace(/\.md\b|[^\p{L}\p{N}]/gu, '');
}

function normalizeRows(rows: (unknown[] | TaskRow)[] | undefined, includeLabels: boolean): string[] | undefined {
  return rows?.map((row) =>
    (Array.isArray(row) ? row : [formatTaskLocation(row)]).map((cell) => normalizeCell(cell, includeLabels)).join('|'),
  );
}

export const replayDataview: Replay = (directory, compare) => {
  const { now, queries, inline = [] } = readJson<DataviewRecording>(`${directory}/queries.json`);
  const inlineTableQueries = inline.map(({ path, query, value }): DataviewRecording['queries'][number] => ({
    path,
    query: `TABLE WITHOUT ID ${query} WHERE file.path = this.file.path`,
    rows: [[value]],
  }));
  return withTemporaryVault({ sourceDirectory: `${directory}/vault`, now }, async (client) => {
    for (const query of [...queries, ...inlineTableQueries]) {
      // A recorded task row ends with its location, its status character and its text.
      const rows = query.type === 'task' ? query.rows?.map((row) => row.slice(-3, -2)) : query.rows;
      const expected = normalizeRowOrder(normalizeRows(rows, true), query);
      const actual = await runRecordedQuery<unknown[] | TaskRow>(client, 'dataview', query);
      const [unlabelled, labelled] = [false, true].map((includeLabels) =>
        normalizeRowOrder(normalizeRows(actual, includeLabels), query),
      );
      compare(`${query.path}: ${query.query}`, String(labelled) === String(expected) ? labelled : unlabelled, expected);
    }
  });
};

export const replayTasks: Replay = (directory, compare) => {
  const { today, queries } = readJson<TasksRecording>(`${directory}/queries.json`);
  return withTemporaryVault(
    { sourceDirectory: `${directory}/vault`, files: TASKS_ENABLED, now: `${today}T12:00Z` },
    async (client) => {
      for (const query of queries) {
        const actual = (await runRecordedQuery<TaskRow>(client, 'tasks', query))?.map(formatTaskLocation);
        compare(
          `${query.path}: ${query.query}`,
          normalizeRowOrder(actual, query),
          normalizeRowOrder(query.tasks, query),
        );
      }
    },
  );
};

/**
 * Returns the checkbox, the dates and whether `task` has a block id. The rest is not compared, because the plugin
 * reformats and reorders fields and the server does not.
 */
function extractComparedFields(task: string): unknown[] {
  const normalized = task.replace(/📆|🗓/gu, '📅').replaceAll('⌛', '⏳').replaceAll('\uFE0F', '');
  const dates = normalized.match(/(?:\p{Extended_Pictographic}|\w+::) *\d{4}-\d\d-\d\d/gu) ?? [];
  return [
    /\[.\]/u.exec(normalized)?.[0],
    dates.map((date) => date.replaceAll(' ', '')).sort(),
    /\^[\w-]+\s*$/.test(normalized),
  ];
}

/** Returns parent list items for `task`. Without them, an indented task would parse as a code block. */
function buildParentLines(task: string): string[] {
  const [, quote = '', indent = ''] = /^((?:> ?)*)(\t*)/.exec(task) ?? [];
  return Array.from({ length: Math.max(1, indent.length) }, (_, depth) => `${quote}${'\t'.repeat(depth)}- Parent`);
}

export const replayCompletions: Replay = async (file, compare) => {
  const recording = readJson<{ today: string; cases: Completion[] }>(file);
  const completionsByDay = new Map<string, Completion[]>();
  for (const completion of recording.cases)
    appendToGroup(completionsByDay, completion.today ?? recording.today, completion);
  const settingsFile = '.obsidian/plugins/obsidian-tasks-plugin/data.json';
  for (const [today, completions] of completionsByDay) {
    await withTemporaryVault(
      { files: { ...TASKS_ENABLED, [settingsFile]: '{}' }, now: `${today}T12:00Z` },
      async (client, vaultDirectory) => {
        for (const [index, { line, result, settings = {} }] of completions.entries()) {
          const [path, parents] = [`${index}.md`, buildParentLines(line)];
          fs.writeFileSync(`${vaultDirectory}/${settingsFile}`, JSON.stringify(settings));
          fs.writeFileSync(`${vaultDirectory}/${path}`, [...parents, line, ''].join('\n'));
          const [task] = (await fetchAllRows<TaskRow>(client, 'obsidian_list_tasks', { path, status: 'all' })) ?? [];
          await callForText(client, 'obsidian_update_task', {
            path,
            line: task?.line,
            text: task?.text,
            state: 'done',
          });
          const lines = fs.readFileSync(`${vaultDirectory}/${path}`, 'utf8').split('\n').slice(parents.length, -1);
          compare(line, lines.map(extractComparedFields), result.map(extractComparedFields));
        }
      },
    );
  }
};
