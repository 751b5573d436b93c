// Runs the same searches on Vaultwright and on the servers in the --competitors directory, all on this process's Node.
import fs from 'node:fs';
import path from 'node:path';
import { stemmer } from 'stemmer';
import { callForText, launchOverStdio, type Session } from '../launch.ts';
import { timeAndCheck, type Check } from './checked-queries.ts';
import { createRange, getResidentMegabytes, measureMedian } from './measure.ts';
import { deleteState, launchServer, publishIndex, type Bench } from './servers.ts';
import { timeFromStart } from './start-baseline.ts';
import { getWord, type CountedWord, type Workload } from './workload.ts';

type BuildSearchCall = (query: string) => [tool: string, input: Record<string, unknown>];

interface Competitor {
  packageName: string;
  buildArguments: (vault: string) => string[];
  buildSearchCall: BuildSearchCall;
}

interface ComparedServer {
  label: string;
  launch: () => Promise<Session>;
  buildSearchCall: BuildSearchCall;
  /** Runs between the cold and the warm starts. */
  prepareWarmStarts?: () => Promise<void>;
}

type Grade = 'right' | 'short' | 'wrong';

const LATER_SEARCH_COUNT = 10;
const PAGE_SIZE = 10;

const COMPETITORS: Competitor[] = [
  {
    packageName: '@bitbonsai/mcpvault',
    buildArguments: (vault) => [vault],
    buildSearchCall: (query) => ['search_notes', { query, limit: PAGE_SIZE }],
  },
  {
    packageName: 'obsidian-mcp',
    buildArguments: (vault) => ['serve', '--vault', `notes=${vault}`],
    buildSearchCall: (query) => ['obsidian_search_vault', { vault: 'notes', query }],
  },
];

/**
 * Grades `response` by the note paths in it, because each server has its own response format. It is 'wrong' if it has
 * no path, or a note with neither `word` nor a word of the same stem. It is 'short' if it has less than a full page.
 */
function gradeResponse(response: string, { word, noteCount }: CountedWord, workload: Workload): Grade {
  const returnedNotes = workload.notes.filter((note) => response.includes(JSON.stringify(note)));
  const stem = stemmer(word);
  function containsWord(note: string): boolean {
    const text = `${note.toLowerCase()}\n${workload.readText(note)}`;
    return text.includes(word) || (text.match(/[a-z]+/g) ?? []).some((token) => stemmer(token) === stem);
  }
  if (returnedNotes.length === 0 || !returnedNotes.every(containsWord)) return 'wrong';
  return returnedNotes.length < Math.min(noteCount, PAGE_SIZE) ? 'short' : 'right';
}

/** Returns the table row of `server`. */
async function measureServer(bench: Bench, server: ComparedServer): Promise<Record<string, number>> {
  const { workload, coldRoundCount, warmRoundCount } = bench;
  const grades: Grade[] = [];
  async function runSearch({ client }: Session, wordIndex: number): Promise<Check> {
    const countedWord = getWord(workload, wordIndex);
    const { text, isError } = await callForText(client, ...server.buildSearchCall(countedWord.word));
    if (isError) throw new Error(`${server.label} failed to search for ${countedWord.word}: ${text.slice(0, 200)}`);
    return () => grades.push(gradeResponse(text, countedWord, workload));
  }
  const timeStart = (wordIndex: number): Promise<number> =>
    timeFromStart(server.launch, (session) => runSearch(session, wordIndex));
  const countGrade = (grade: Grade): number => grades.filter((actual) => actual === grade).length;

  const coldStartMs = await measureMedian(createRange(coldRoundCount), (round) => {
    deleteState(bench);
    return timeStart(round);
  });
  await server.prepareWarmStarts?.();
  const warmStartMs = await measureMedian(createRange(warmRoundCount), (round) => timeStart(coldRoundCount + round));
  const session = await server.launch();
  try {
    await callForText(session.client, ...server.buildSearchCall('warm up'));
    const laterSearchMs = await measureMedian(createRange(LATER_SEARCH_COUNT), (round) =>
      timeAndCheck(() => runSearch(session, coldRoundCount + warmRoundCount + round)),
    );
    return {
      'Cold start, ms': Math.round(coldStartMs),
      'Warm start, ms': Math.round(warmStartMs),
      'Later searches, ms': Number(laterSearchMs.toFixed(1)),
      'Memory, MB': Math.round(getResidentMegabytes(session.pid)),
      Right: countGrade('right'),
      Short: countGrade('short'),
      Wrong: countGrade('wrong'),
    };
  } finally {
    await session.stop();
  }
}

function loadCompetitor(bench: Bench, competitor: Competitor, installDirectory: string): ComparedServer {
  const packageDirectory = path.resolve(installDirectory, 'node_modules', competitor.packageName);
  const { version, bin } = JSON.parse(fs.readFileSync(path.join(packageDirectory, 'package.json'), 'utf8')) as {
    version: string;
    bin: string | Record<string, string>;
  };
  const entryPath = path.join(packageDirectory, typeof bin === 'string' ? bin : (Object.values(bin)[0] ?? ''));
  return {
    label: `${competitor.packageName} ${version}`,
    buildSearchCall: competitor.buildSearchCall,
    launch() {
      // With the state directory as HOME, a cold start also deletes anything that the competitor stores there.
      fs.mkdirSync(bench.stateDirectory, { recursive: true });
      return launchOverStdio(process.execPath, [entryPath, ...competitor.buildArguments(bench.vault)], {
        HOME: bench.stateDirectory,
      });
    },
  };
}

export async function measureCompetitors(bench: Bench, installDirectory: string): Promise<void> {
  // One competitor serves only a directory that contains `.obsidian`.
  fs.mkdirSync(path.join(bench.vault, '.obsidian'), { recursive: true });
  const servers: ComparedServer[] = [
    ...COMPETITORS.map((competitor) => loadCompetitor(bench, competitor, installDirectory)),
    // Runs last, so that its index remains for the later sections.
    {
      label: 'Vaultwright',
      launch: () => launchServer(bench, 'stdio'),
      buildSearchCall: (query) => ['obsidian_search', { query }],
      prepareWarmStarts: () => publishIndex(bench),
    },
  ];
  const rows: Record<string, Record<string, number>> = {};
  for (const server of servers) rows[server.label] = await measureServer(bench, server);
  console.table(rows);
}
