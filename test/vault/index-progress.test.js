// How the front ends report, abandon and publish a build of the index.
import { expect, test, vi } from 'vitest';
import { withIndexProgress } from '../../lib/commands/index-progress.ts';
import { readIndexText } from '../support/index-files.js';
import { buildRpcMessage, runCli, sendRequest, serveHttp, startProgram, withFaults } from '../support/processes.js';
import { slowTest } from '../support/size.js';
import { makeVaultDirectories } from '../support/vault.js';

const FILES = { 'A.md': '#oak', 'B.md': 'b', 'C.md': 'c', 'D.md': 'd', 'E.md': 'e' };
/** Reading these files takes 4 s. */
const SLOW_READS = { slow: Object.keys(FILES) };
const INITIALIZE = buildRpcMessage('initialize', {
  protocolVersion: '2025-06-18',
  capabilities: {},
  clientInfo: { name: 'test', version: '1' },
});
const LIST_TAGS = buildRpcMessage('tools/call', { name: 'obsidian_list_tags', _meta: { progressToken: 'token' } }, 2);
const PROGRESS_BEFORE_RESULT = /"progressToken":"token","progress":0,"total":5[^]*oak/;

function startStdioServer(directories, faults, messages) {
  const server = startProgram(directories, ['mcp'], withFaults(faults));
  for (const message of [INITIALIZE, ...messages]) server.child.stdin.write(`${JSON.stringify(message)}\n`);
  return server;
}

test('progress is reported after 2 s, only when it increases, and until the call ends', async () => {
  vi.useFakeTimers();
  const vaults = { indexProgress: { indexedCount: 0, totalCount: 9 } };
  const reportedCounts = [];
  const call = new Promise((resolve) => setTimeout(resolve, 5000, 'result'));
  const result = withIndexProgress(vaults, call, ({ indexedCount }) => reportedCounts.push(indexedCount));
  for (const indexedCount of [1, 2, 2, 3, 3, 4]) {
    await vi.advanceTimersByTimeAsync(1010);
    vaults.indexProgress.indexedCount = indexedCount;
  }
  await vi.advanceTimersByTimeAsync(1000);
  expect([await result, reportedCounts]).toEqual(['result', [1, 2, 3]]);
});

slowTest('a shell command shows progress on a terminal only, and then clears it', async () => {
  const results = await Promise.all(
    [true, false].map((isTerminal) =>
      runCli(makeVaultDirectories(FILES), ['list-tags'], withFaults({ ...SLOW_READS, isTerminal })),
    ),
  );
  expect(results.map(({ stderr }) => stderr)).toEqual(['\r\u001b[KIndexing the vault: 0 of 5 files\r\u001b[K', '']);
});

slowTest('a stdio client that sends a progressToken gets progress', async () => {
  const server = startStdioServer(makeVaultDirectories(FILES), SLOW_READS, [LIST_TAGS]);
  server.child.stdin.end();
  expect((await server.ended).stdout).toMatch(PROGRESS_BEFORE_RESULT);
});

slowTest('an HTTP response is an event stream only if it has progress and the client accepts one', async () => {
  const { url } = await serveHttp(makeVaultDirectories(FILES), withFaults(SLOW_READS));
  const [streamResponse, jsonResponse] = await Promise.all([
    sendRequest(url, { body: LIST_TAGS }),
    sendRequest(url, { body: LIST_TAGS, headers: { accept: 'application/json' } }),
  ]);
  expect(streamResponse.headers['content-type']).toBe('text/event-stream');
  expect(streamResponse.text).toMatch(PROGRESS_BEFORE_RESULT);
  const warmResponse = await sendRequest(url, { body: LIST_TAGS });
  for (const { text } of [jsonResponse, warmResponse]) expect(JSON.parse(text).result.content[0].text).toContain('oak');
});

slowTest('a server publishes its index when it is idle', async () => {
  const directories = makeVaultDirectories({ 'Oak.md': 'xylograph', 'Elm.md': 'bark' });
  const server = await serveHttp(directories);
  await expect.poll(() => readIndexText(directories), { timeout: 20_000 }).toContain('xylograph');
  await server.call('obsidian_delete_note', { path: 'Oak' });
  await expect.poll(() => readIndexText(directories), { timeout: 20_000 }).not.toContain('xylograph');
});

slowTest.each([
  ['SIGTERM', [LIST_TAGS], (child) => child.kill('SIGTERM'), /stopped while it indexed/],
  ['a closed stdin', [], (child) => child.stdin.end(), /serverInfo/],
])('%s ends a server before its first build does', async (_cause, messages, stopServer, expectedOutput) => {
  // Three segments. The first is slow to read, and the last is never reached.
  const fillerNotes = Array.from({ length: 4200 }, (_value, index) => [`Filler/${index}.md`, 'x']);
  const directories = makeVaultDirectories({ ...FILES, ...Object.fromEntries(fillerNotes), 'Z.md': 'xylograph' });
  const server = startStdioServer(directories, SLOW_READS, messages);
  await server.printed('stdout', /serverInfo/);
  stopServer(server.child);
  expect(await server.ended).toMatchObject({ code: 0, stdout: expect.stringMatching(expectedOutput) });
  expect(readIndexText(directories)).not.toContain('xylograph');
});
