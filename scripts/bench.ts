// npm run bench -- [VAULT] [--copies N] [--only SECTION,...] [--rounds N] [--rename NOTE] [--competitors DIRECTORY]
//   [--previous-server PATH]
// VAULT may also be a directory that contains vault/ and questions.json, whose questions are then scored.
// The benchmark runs on a temporary copy, so VAULT is never modified. docs/performance.md explains the figures.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { measureCompetitors } from './bench/competitors.ts';
import { measureLoad } from './bench/load.ts';
import { createRange } from './bench/measure.ts';
import { measureQueries } from './bench/queries.ts';
import { scoreQuestions } from './bench/relevance.ts';
import { measureReorganising } from './bench/reorganising.ts';
import { createTarget, launchServer, publishIndex, type Bench, type Transport } from './bench/servers.ts';
import { compareStartBaselines, createOneNoteTarget } from './bench/start-baseline.ts';
import { measureBuilds, measureOrgStarts, measureShellCommands, measureWarmStarts } from './bench/starts.ts';
import { measureCallsAfterWrites, measureWarmCalls } from './bench/warm-calls.ts';
import { buildWorkload, generateVault } from './bench/workload.ts';
import { measureWrites } from './bench/writes.ts';

interface Section {
  /** The name that --only takes. */
  name: string;
  title: string;
  /** What the section requires and this run lacks. It is then skipped. */
  missingRequirement: string | undefined;
  /** True if the section starts with a published index. */
  needsIndex: boolean;
  measure: () => Promise<void>;
}

/** The index does not trust the stat of a file that changed in the last 2 s. */
const MIN_FILE_AGE_MS = 2100;

const stringOption = { type: 'string' } as const;
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    copies: stringOption,
    only: stringOption,
    rounds: stringOption,
    rename: stringOption,
    competitors: stringOption,
    'previous-server': stringOption,
  },
});
const copyCount = Number(options.copies ?? 1);
const [inputDirectory] = positionals;
const questionsPath =
  inputDirectory !== undefined &&
  ['questions.json', 'vault'].every((name) => fs.existsSync(path.join(inputDirectory, name)))
    ? path.join(inputDirectory, 'questions.json')
    : undefined;
const sourceVault = questionsPath === undefined ? inputDirectory : path.join(path.dirname(questionsPath), 'vault');

async function createBench(tempDirectory: string): Promise<Bench> {
  const target = createTarget(tempDirectory);
  const oneNoteTarget = createOneNoteTarget(path.join(tempDirectory, 'one-note'));
  for (const copyIndex of createRange(copyCount)) {
    const directory = copyCount === 1 ? target.vault : path.join(target.vault, `Copy ${copyIndex}`);
    if (sourceVault === undefined) generateVault(directory);
    else fs.cpSync(sourceVault, directory, { recursive: true, filter: (source) => path.basename(source) !== '.git' });
  }
  const fileAgeTimer = sleep(MIN_FILE_AGE_MS);
  const workload = buildWorkload(target.vault);
  await fileAgeTimer;
  await publishIndex(oneNoteTarget);
  return {
    ...target,
    workload,
    oneNoteTarget,
    warmRoundCount: Number(options.rounds ?? (copyCount === 1 ? 5 : 3)),
    coldRoundCount: copyCount === 1 ? 3 : 1,
  };
}

/** Returns the sections in the order in which they run. Those that modify notes come last. */
function listSections(bench: Bench): Section[] {
  const { vault, workload } = bench;
  const { competitors, rename, 'previous-server': previousServer } = options;
  const missingNotes = workload.notes.length === 0 ? 'Markdown notes' : undefined;
  const missingSingleCopy = copyCount === 1 ? missingNotes : 'a run without --copies';
  const warmSection = { missingRequirement: missingNotes, needsIndex: true };
  const coldSection = { missingRequirement: missingNotes, needsIndex: false };
  const transports: Transport[] = ['stdio', 'http'];
  return [
    {
      name: 'baseline',
      title: 'The start baseline',
      missingRequirement: previousServer === undefined ? '--previous-server' : undefined,
      needsIndex: false,
      measure: () => compareStartBaselines(bench, path.resolve(previousServer as string)),
    },
    { ...coldSection, name: 'build', title: 'Building the index', measure: () => measureBuilds(bench) },
    {
      ...coldSection,
      name: 'shell-cold',
      title: 'Shell commands with no index',
      measure: () => measureShellCommands(bench, 'Cold'),
    },
    { ...warmSection, name: 'shell', title: 'Shell commands', measure: () => measureShellCommands(bench, 'Warm') },
    ...transports.map((transport) => ({
      ...warmSection,
      name: transport,
      title: `Reading over ${transport}`,
      async measure() {
        await measureWarmStarts(bench, transport);
        await measureWarmCalls(bench, transport);
      },
    })),
    { ...warmSection, name: 'queries', title: 'Queries over stdio', measure: () => measureQueries(bench) },
    {
      name: 'questions',
      title: 'Ranking of the labelled questions',
      missingRequirement:
        questionsPath === undefined ? 'a directory with vault/ and questions.json' : missingSingleCopy,
      needsIndex: false,
      async measure() {
        const { client, stop } = await launchServer(bench, 'stdio');
        await scoreQuestions(client, questionsPath as string).finally(stop);
      },
    },
    {
      name: 'org',
      title: 'Org-roam over stdio',
      missingRequirement: workload.orgFileCount === 0 ? 'Org files' : undefined,
      needsIndex: false,
      measure: () => measureOrgStarts(bench),
    },
    {
      name: 'competitors',
      title: 'Searches on each server, over stdio',
      missingRequirement: competitors === undefined ? '--competitors' : missingNotes,
      needsIndex: false,
      measure: () => measureCompetitors(bench, competitors as string),
    },
    { ...warmSection, name: 'load', title: 'Under load, over http', measure: () => measureLoad(bench) },
    {
      ...warmSection,
      name: 'after-write',
      title: 'Reading just after a write',
      async measure() {
        for (const transport of transports) await measureCallsAfterWrites(bench, transport);
      },
    },
    { ...warmSection, name: 'writes', title: 'Writing over http', measure: () => measureWrites(bench, rename) },
    {
      name: 'reorganising',
      title: 'Reorganising over http',
      missingRequirement: missingSingleCopy,
      needsIndex: true,
      async measure() {
        const { client, stop } = await launchServer(bench, 'http');
        // The workload is recomputed because earlier sections edited the notes.
        await measureReorganising(vault, buildWorkload(vault), client).finally(stop);
      },
    },
  ];
}

/** Throws if --only names a section that does not exist or cannot run. */
function selectSections(sections: readonly Section[]): Section[] {
  const selectedNames = options.only?.split(',');
  if (selectedNames === undefined) return sections.filter(({ missingRequirement }) => missingRequirement === undefined);
  for (const selectedName of selectedNames) {
    const section = sections.find(({ name }) => name === selectedName);
    assert.ok(section, `--only ${selectedName} is not one of ${sections.map(({ name }) => name).join(', ')}.`);
    assert.ok(!section.missingRequirement, `--only ${selectedName} requires ${section.missingRequirement}.`);
  }
  return sections.filter(({ name }) => selectedNames.includes(name));
}

const tempDirectory = fs.mkdtempSync(path.join(os.tmpdir(), 'vaultwright-bench-'));
try {
  const bench = await createBench(tempDirectory);
  const { notes, orgFileCount } = bench.workload;
  console.log(
    `${notes.length} notes, ${orgFileCount} Org files; Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0]?.model}`,
  );
  for (const { name, title, needsIndex, measure } of selectSections(listSections(bench))) {
    console.log(`${title} (${name})`);
    try {
      if (needsIndex) await publishIndex(bench);
      await measure();
    } catch (error) {
      // The remaining sections still run, since the vault and its index take long to prepare.
      console.error(error);
      process.exitCode = 1;
    }
  }
} finally {
  fs.rmSync(tempDirectory, { recursive: true, force: true });
}
