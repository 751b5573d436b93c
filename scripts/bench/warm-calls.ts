// Measures calls to a running server that started with an index.
import assert from 'node:assert/strict';
import path from 'node:path';
import { measureRipgrepBaseline, timeRipgrep } from './baselines.ts';
import {
  runBacklinks,
  runMistypedSearch,
  runOverview,
  runRegexSearch,
  runSearch,
  runTagList,
  timeAndCheck,
  type CallTool,
  type Check,
} from './checked-queries.ts';
import {
  computeMedian,
  createRange,
  getResidentMegabytes,
  measureDuration,
  measureMedian,
  printRow,
} from './measure.ts';
import { createClientCaller, launchServer, type Bench, type Transport } from './servers.ts';
import { getWord, type Page } from './workload.ts';

const REGEX_COUNT = 4;

/** Alternates each regex search with a ripgrep search for the same pattern. */
async function measureRegexSearch({ vault, workload }: Bench, callTool: CallTool): Promise<void> {
  const baselines: number[] = [];
  const medianMs = await measureMedian(workload.words.slice(0, REGEX_COUNT), ({ word }) => {
    const pattern = `${word}[a-z]* [a-z]+`;
    baselines.push(timeRipgrep(vault, pattern));
    return timeAndCheck(() => runRegexSearch(callTool, workload, pattern));
  });
  const baselineMs = computeMedian(baselines);
  printRow('Regex search', medianMs, 'ms', [`the ripgrep baseline of ${baselineMs.toFixed(0)} ms`, baselineMs]);
}

export async function measureWarmCalls(bench: Bench, transport: Transport): Promise<void> {
  const { workload } = bench;
  const { words, linked, notes } = workload;
  const ripgrep = await measureRipgrepBaseline(bench);
  async function measureRow<Item>(
    label: string,
    items: readonly Item[],
    runQuery: (item: Item) => Promise<Check>,
  ): Promise<void> {
    printRow(label, await measureMedian(items, (item) => timeAndCheck(() => runQuery(item))), 'ms', ripgrep);
  }
  const session = await launchServer(bench, transport);
  const callTool = createClientCaller(session);
  try {
    // Warm-up: waits until the server has scanned the vault and opened the index.
    await timeAndCheck(() => runMistypedSearch(callTool, workload, getWord(workload, 0)));
    await measureRow('Ranked search', words, (word) => runSearch(callTool, workload, [word]));
    await measureRow('Ranked search, a sentence', createRange(15), (round) => {
      const sentenceWords = createRange(5).map((index) => getWord(workload, round * 5 + index));
      return runSearch(callTool, workload, sentenceWords, 'how do I use the ');
    });
    await measureRow('Ranked search, with a typo', words.slice(1, 21), (word) =>
      runMistypedSearch(callTool, workload, word),
    );
    await measureRow('Backlinks of the most linked notes', linked.slice(0, 30), (note) =>
      runBacklinks(callTool, workload, note),
    );
    printRow('Resident memory after searches and backlinks', getResidentMegabytes(session.pid), 'MB');
    const directories = [undefined, ...new Set(notes.map((note) => path.dirname(note)))].slice(0, 30);
    await measureRow('Tags of the vault and of directories', directories, (directory) =>
      runTagList(callTool, workload, directory),
    );
    await measureRow('Overview', createRange(5), () => runOverview(callTool, workload));
    await measureRegexSearch(bench, callTool);
    printRow('Resident memory after all of these', getResidentMegabytes(session.pid), 'MB');
  } finally {
    await session.stop();
  }
}

/** Appends to ten notes, and times the call that follows each append. */
export async function measureCallsAfterWrites(bench: Bench, transport: Transport): Promise<void> {
  const { workload } = bench;
  const { notes, linked } = workload;
  const ripgrep = await measureRipgrepBaseline(bench);
  const searchDurations: number[] = [];
  const backlinkDurations: number[] = [];
  const session = await launchServer(bench, transport);
  const callTool = createClientCaller(session);
  try {
    await timeAndCheck(() => runSearch(callTool, workload, [getWord(workload, 0)]));
    for (const round of createRange(10)) {
      const word = `zq${process.pid}x${Date.now()}`;
      const linkedNote = linked[round];
      await callTool('obsidian_update_note', {
        path: notes[round * 7] ?? notes[0],
        mode: 'append',
        content: `\n${word}`,
      });
      if (round % 2 === 0 || linkedNote === undefined)
        searchDurations.push(
          await measureDuration(async () =>
            assert.equal((await callTool<Page>('obsidian_search', { query: word })).total, 1),
          ),
        );
      else backlinkDurations.push(await timeAndCheck(() => runBacklinks(callTool, workload, linkedNote)));
    }
  } finally {
    await session.stop();
  }
  printRow(`Search just after a write, ${transport}`, computeMedian(searchDurations), 'ms', ripgrep);
  printRow(`Backlinks just after a write, ${transport}`, computeMedian(backlinkDurations), 'ms', ripgrep);
}
