// Runs the same calls on this build and on a baseline build, each with its own copy of a vault, and prints the
// differences. It shows that a refactoring changed no result. docs/testing.md describes its use.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { buildCalls, type ToolCall } from './compare/calls.ts';
import { maskMessages, parseResult } from './compare/results.ts';
import { callForText, launchOverStdio, SERVER, type Session } from './launch.ts';

interface Build {
  session: Session;
  vaultDirectory: string;
  /** The `changeId` of each write that has not been undone, oldest first. */
  changeIds: string[];
}

const MAX_PRINTED_LENGTH = 600;

async function startBuild(serverFile: string, sourceVault: string, scratchDirectory: string): Promise<Build> {
  const vaultDirectory = path.join(scratchDirectory, 'vault');
  fs.cpSync(sourceVault, vaultDirectory, { recursive: true, preserveTimestamps: true });
  const session = await launchOverStdio(process.execPath, [serverFile, 'mcp'], {
    VAULT_ROOT: vaultDirectory,
    VAULT_STATE_DIR: path.join(scratchDirectory, 'state'),
    VAULT_TIMEZONE: 'UTC',
    MCP_TOOLS: 'obsidian,reader',
  });
  return { session, vaultDirectory, changeIds: [] };
}

/** An `obsidian_undo` call reverts the newest remaining write, since each build has its own change ids. */
async function runCall(build: Build, [tool, input]: ToolCall): Promise<unknown> {
  const isUndo = tool === 'obsidian_undo';
  const undoInput = isUndo ? { change_id: build.changeIds.pop() } : {};
  const response = await callForText(build.session.client, tool, { ...input, ...undoInput });
  const { result, changeId } = parseResult(response);
  if (changeId !== undefined && !isUndo) build.changeIds.push(changeId);
  return result;
}

function hashFiles({ vaultDirectory }: Build): string {
  const hash = createHash('sha256');
  for (const name of fs.readdirSync(vaultDirectory, { recursive: true, encoding: 'utf8' }).sort()) {
    const file = path.join(vaultDirectory, name);
    if (fs.statSync(file).isFile()) hash.update(`${name}\0`).update(fs.readFileSync(file));
  }
  return hash.digest('hex');
}

/** Prints both results, from shortly before the first character in which they differ. */
function printDifference(call: ToolCall, expected: unknown, actual: unknown): void {
  const [expectedText, actualText] = [JSON.stringify(expected), JSON.stringify(actual)];
  const firstDifference = expectedText.split('').findIndex((character, index) => character !== actualText[index]);
  const start = Math.max(0, firstDifference - MAX_PRINTED_LENGTH / 4);
  console.log(JSON.stringify(call));
  console.log(`  baseline: ${expectedText.slice(start, start + MAX_PRINTED_LENGTH)}`);
  console.log(`  current:  ${actualText.slice(start, start + MAX_PRINTED_LENGTH)}`);
}

/** Returns true if the builds differ in message texts at most. */
async function compareBuilds(baseline: Build, current: Build): Promise<boolean> {
  const calls = await buildCalls(baseline.session.client);
  let messageDifferenceCount = 0;
  let differenceCount = 0;
  for (const call of calls) {
    const [expected, actual] = await Promise.all([runCall(baseline, call), runCall(current, call)]);
    if (!isDeepStrictEqual(maskMessages(expected), maskMessages(actual))) {
      differenceCount++;
      printDifference(call, maskMessages(expected), maskMessages(actual));
    } else if (!isDeepStrictEqual(expected, actual)) messageDifferenceCount++;
  }
  const hasEqualFiles = hashFiles(baseline) === hashFiles(current);
  console.log(
    `${calls.length} calls: ${differenceCount} differ in their result, ${messageDifferenceCount} only in message text.`,
    `The files are ${hasEqualFiles ? 'equal' : 'different'} afterwards.`,
  );
  return differenceCount === 0 && hasEqualFiles;
}

const [baselineServer, sourceVault] = process.argv.slice(2);
if (baselineServer === undefined || sourceVault === undefined) {
  console.error('Usage: npm run compare -- BASELINE/dist/server.cjs VAULT');
  process.exit(2);
}

const scratchDirectory = fs.mkdtempSync(path.join(os.tmpdir(), 'vaultwright-compare-'));
const baseline = await startBuild(path.resolve(baselineServer), sourceVault, path.join(scratchDirectory, 'baseline'));
const current = await startBuild(SERVER, sourceVault, path.join(scratchDirectory, 'current'));
try {
  process.exitCode = (await compareBuilds(baseline, current)) ? 0 : 1;
} finally {
  await Promise.all([baseline.session.stop(), current.session.stop()]);
  fs.rmSync(scratchDirectory, { recursive: true });
}
