import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { buildRpcMessage, SERVER, runCli } from '../support/processes.js';
import { limitCases, slowTest } from '../support/size.js';
import { makeVaultDirectories, writeFiles } from '../support/vault.js';

const INITIALIZE = buildRpcMessage('initialize', {
  protocolVersion: '2025-06-18',
  capabilities: {},
  clientInfo: { name: 'test', version: '1' },
});

/** Starts a server over stdio. Returns a function that calls a tool and returns its text. */
async function connectClient(args, env) {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [SERVER, 'mcp', ...args], env }));
  onTestFinished(() => client.close());
  return async (name, input = {}) => (await client.callTool({ name, arguments: input })).content[0].text;
}

function registerVaults(scratch, names) {
  const vaults = Object.fromEntries(names.map((name, index) => [index, { path: `${scratch}/${name}` }]));
  for (const directory of ['.config', 'Library/Application Support'])
    writeFiles(scratch, { [`${directory}/obsidian/obsidian.json`]: { vaults } });
}

slowTest('a pending write completes after stdin closes', async () => {
  const directories = makeVaultDirectories({});
  const write = buildRpcMessage(
    'tools/call',
    { name: 'obsidian_append_inbox_note', arguments: { path: 'Idea', content: 'x' } },
    2,
  );
  const { code, stdout } = await runCli(
    directories,
    ['mcp'],
    {},
    `\n${JSON.stringify(INITIALIZE)}\r\n${JSON.stringify(write)}`,
  );
  expect([
    code,
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).id),
  ]).toEqual([0, [1, 2]]);
  expect(directories.files()).toEqual({ 'Inbox/Idea.md': 'x\n' });
});

test.each(
  limitCases(
    [
      ['junk', [[null, -32700]]],
      ['{"jsonrpc":"2.0","id":7}', [[7, -32600]]],
      ['{"id":"a","method":"ping"}', [['a', -32600]]],
      ['{"jsonrpc":"2.0","id":0,"method":"tools/call","params":"x"}', [[0, -32600]]],
      ['{"jsonrpc":"2.0","id":null,"method":"ping"}', [[null, -32600]]],
      ['[{"jsonrpc":"2.0","id":7,"method":"ping"}]', [[7, -32600]]],
      ['[]', [[null, -32600]]],
      ['{"jsonrpc":"2.0","method":"notifications/initialized","params":1}', []],
      ['{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"x"}}', []],
    ],
    2,
  ),
)('the line %s gets the errors %j, and the next request is served', async (line, errors) => {
  const { stdout } = await runCli(makeVaultDirectories({}), ['mcp'], {}, `${line}\n${JSON.stringify(INITIALIZE)}\n`);
  const responses = stdout
    .trim()
    .split('\n')
    .map((responseLine) => JSON.parse(responseLine));
  expect(responses.map(({ id, error }) => [id, error?.code])).toEqual([...errors, [1, undefined]]);
});

slowTest('selects a vault by name, alias or path, and reports an unserved vault as not found', async () => {
  const { scratch, env } = makeVaultDirectories({ 'Who.md': 'notes' });
  writeFiles(scratch, { 'Work/Who.md': 'work', 'Other/Who.md': 'other' });
  registerVaults(scratch, ['Notes', 'Other']);
  const call = await connectClient(['--vault', 'Notes', '--vault', 'job=~/Work'], env);
  const readVaultMarker = (vault) => call('obsidian_read_note', { path: 'Who', vault });
  expect(await readVaultMarker()).toContain('"content":"notes"');
  for (const vault of ['job', 'Work', `${scratch}/Work`])
    expect(await readVaultMarker(vault)).toContain('"content":"work"');
  expect(await readVaultMarker(`${scratch}/Other`)).toMatch(/^error\[VAULT_NOT_FOUND\]/);
  expect(await readVaultMarker(`${scratch}/Other`)).toBe(await readVaultMarker(`${scratch}/Gone`));
});

slowTest(
  "without a configured vault, Obsidian's vault registry is served read-only and reloaded on each call",
  async () => {
    const { scratch, env } = makeVaultDirectories({});
    writeFiles(scratch, { 'Work/project/Plan.md': '' });
    registerVaults(scratch, ['Notes']);
    const call = await connectClient([], { ...env, VAULT_ROOT: '', CLAUDE_PROJECT_DIR: `${scratch}/Work/project` });
    registerVaults(scratch, ['Notes', 'Work']);
    expect(JSON.parse(await call('obsidian_list_vaults')).items).toEqual([
      { name: 'Notes', default: false },
      { name: 'Work', default: true },
    ]);
    expect(await call('obsidian_append_inbox_note', { path: 'Idea', content: 'x' })).toMatch(/NOT_ALLOWED.*--vault/);
  },
);

test('a relative vault path aborts startup', async () => {
  expect(await runCli(makeVaultDirectories({}), ['mcp', '--vault', './Notes'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('absolute'),
  });
});
