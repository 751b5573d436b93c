// Replays results recorded from Obsidian and its plugins, and counts how many the server reproduces. docs/testing.md
// lists the recordings.
import { isDeepStrictEqual } from 'node:util';
import { replayExpressions, replayViews } from './compatibility/bases.ts';
import { replayMetadata } from './compatibility/metadata.ts';
import { replayCompletions, replayDataview, replayTasks } from './compatibility/plugins.ts';
import type { Replay } from './compatibility/session.ts';

const REPLAYS: Record<string, Replay> = {
  metadata: replayMetadata,
  bases: replayExpressions,
  views: replayViews,
  dataview: replayDataview,
  tasks: replayTasks,
  completions: replayCompletions,
};

const [kind = '', recordingPath] = process.argv.slice(2);
const replay = Object.hasOwn(REPLAYS, kind) ? REPLAYS[kind] : undefined;
if (replay === undefined || recordingPath === undefined) {
  console.error(`Usage: npm run agreement -- ${Object.keys(REPLAYS).join('|')} PATH`);
  process.exit(2);
}

let totalCount = 0;
let matchCount = 0;
await replay(recordingPath, (name, actual, expected) => {
  totalCount++;
  if (isDeepStrictEqual(actual, expected)) matchCount++;
  else console.log(`${name}\n  recorded: ${JSON.stringify(expected)}\n  here:     ${JSON.stringify(actual)}`);
});
console.log(`${matchCount} of ${totalCount} agree`);
