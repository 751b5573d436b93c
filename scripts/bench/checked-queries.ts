// The timed queries. Each returns a function that checks its result against the files, to be called after timing ends.
import assert from 'node:assert/strict';
import path from 'node:path';
import querystring from 'node:querystring';
import { getWord, type CountedWord, type Workload } from './workload.ts';

export type Check = () => void;

/** Calls a tool through an MCP client or a shell command, and returns its parsed result. */
export type CallTool = <Result>(tool: string, input?: Record<string, unknown>) => Promise<Result>;

/** `round` selects the query's arguments. */
export type RoundQuery = (callTool: CallTool, round: number) => Promise<Check>;

interface SearchResult {
  total: number;
  items: { path: string; matches: { line: number; text: string }[] }[];
  corrected?: Record<string, string>;
}

function getLine(workload: Workload, note: string, line: number): string {
  return workload.readText(note).split(/\r\n?|\n/)[line - 1] ?? '';
}

function checkSearchResult(workload: Workload, query: string, { total, items }: SearchResult, minTotal: number): void {
  // `minTotal` is a lower bound, because stemming can only add matches.
  assert.ok(total >= minTotal, `The search for ${query} returned ${total} notes, expected at least ${minTotal}`);
  assert.equal(items.length, Math.min(total, 10), `The search for ${query} returned an incomplete page`);
  for (const { path: note, matches } of items) {
    for (const { line, text } of matches) {
      const excerpt = text.replace(/^…| ?…$/g, '').toLowerCase();
      assert.ok(
        getLine(workload, note, line).includes(excerpt),
        `Line ${line} of ${note} does not contain the excerpt`,
      );
    }
  }
}

/** Runs a ranked search for `queryPrefix` followed by `words`. */
export async function runSearch(
  callTool: CallTool,
  workload: Workload,
  words: readonly CountedWord[],
  queryPrefix: string = '',
): Promise<Check> {
  const query = queryPrefix + words.map(({ word }) => word).join(' ');
  const result = await callTool<SearchResult>('obsidian_search', { query });
  return () => checkSearchResult(workload, query, result, Math.max(...words.map(({ noteCount }) => noteCount)));
}

/** `pattern` must be in lower case, and must not match a line break. */
export async function runRegexSearch(callTool: CallTool, workload: Workload, pattern: string): Promise<Check> {
  const result = await callTool<SearchResult>('obsidian_search', { query: pattern, mode: 'regex' });
  return () => {
    const expectedTotal = workload.countNotesMatching(new RegExp(pattern));
    assert.equal(result.total, expectedTotal, `/${pattern}/ returned ${result.total} notes, expected ${expectedTotal}`);
    checkSearchResult(workload, pattern, result, expectedTotal);
  };
}

/** Searches for `word` with a typo. */
export async function runMistypedSearch(callTool: CallTool, workload: Workload, { word }: CountedWord): Promise<Check> {
  const query = `${word.slice(0, 2)}q${word.slice(2)}`;
  const result = await callTool<SearchResult>('obsidian_search', { query });
  return () => {
    assert.ok(result.corrected?.[query], `${query} was not corrected`);
    checkSearchResult(workload, query, result, 1);
  };
}

export async function runTagList(callTool: CallTool, workload: Workload, directory?: string): Promise<Check> {
  const { items } = await callTool<{ items: { tag: string; notes: number }[] }>('obsidian_list_tags', {
    folder: directory,
  });
  return () => {
    assert.ok(directory !== undefined || items.length > 0 || !workload.hasTags, 'No tag was listed');
    for (const { tag, notes } of items.slice(0, 3)) {
      const maxNoteCount = workload.countNotesContaining(tag.toLowerCase());
      assert.ok(
        notes > 0 && notes <= maxNoteCount,
        `#${tag} is reported in ${notes} notes, but ${maxNoteCount} contain that text`,
      );
    }
  };
}

export async function runOverview(callTool: CallTool, workload: Workload): Promise<Check> {
  const { notes, tags } = await callTool<{ notes: number; tags: unknown[] }>('obsidian_overview');
  return () => assert.deepEqual([notes, tags.length > 0 || !workload.hasTags], [workload.notes.length, true]);
}

export async function runBacklinks(callTool: CallTool, workload: Workload, note: string): Promise<Check> {
  const { backlinks } = await callTool<{ backlinks: { items: { path: string; line: number }[] } }>(
    'obsidian_get_backlinks',
    { path: note },
  );
  return () => {
    const name = path.basename(note, '.md').toLowerCase();
    // If another note has the same name, every link that the workload counted may resolve to that note.
    const isUnique =
      workload.notes.filter((candidate) => path.basename(candidate, '.md').toLowerCase() === name).length === 1;
    if (isUnique && backlinks.items.length === 0) console.log(`  No backlink of ${note}: are its links all in code?`);
    for (const { path: source, line } of backlinks.items.filter((item) => item.path.endsWith('.md'))) {
      const text = getLine(workload, source, line).replace(/(?:%[0-9a-f]{2})+/g, (code) =>
        querystring.unescape(code).toLowerCase(),
      );
      assert.ok(text.includes(name), `Line ${line} of ${source} has no link to ${note}`);
    }
  };
}

/** Returns the query that searches for one word of `workload`, a different one in each round. */
export function createWordSearch(workload: Workload): RoundQuery {
  return (callTool, round) => runSearch(callTool, workload, [getWord(workload, round)]);
}

/** Returns the duration of `runQuery` in milliseconds, then runs its check untimed. */
export async function timeAndCheck(runQuery: () => Promise<Check>): Promise<number> {
  const startTime = performance.now();
  const check = await runQuery();
  const elapsedMs = performance.now() - startTime;
  check();
  return elapsedMs;
}
