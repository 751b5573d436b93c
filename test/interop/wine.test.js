// Runs Node for Windows under Wine, in a temporary prefix.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { listIndexFiles, readIndexText } from '../support/index-files.js';
import { buildRpcMessage, PROJECT, SERVER } from '../support/processes.js';
import { readFiles, writeFiles } from '../support/vault.js';
import { GARDEN_FILES, testCommonScenarios, testCaseVariants, withCall } from './common-scenarios.js';
import { unpackWindowsNode } from './runtimes.js';

const NODE = 'C:\\node.exe';
/** A script that opens the file in its argument, if any, and exits once a file named `release` exists. */
const WAIT_FOR_RELEASE_SCRIPT = `
  const fs = require('node:fs');
  if (process.argv[2]) fs.openSync(process.argv[2], 'r');
  fs.writeFileSync('held', '');
  setInterval(() => fs.existsSync('release') && process.exit(), 20);`;

let prefix;

function getWineEnvironment() {
  return {
    PATH: process.env.PATH,
    HOME: prefix,
    LANG: 'C.UTF-8',
    WINEPREFIX: prefix,
    WINEDEBUG: '-all',
    // Wine would offer to download .NET and a browser engine, and add entries to the desktop's menu.
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
  };
}

/** Wine maps the host's root directory to Z:. */
function toWinePath(file) {
  return `Z:${file.replaceAll('/', '\\')}`;
}

beforeAll(() => {
  prefix = fs.mkdtempSync(path.join(os.tmpdir(), 'vaultwright-wine-'));
  const options = { env: getWineEnvironment(), stdio: 'ignore' };
  // Without a persistent server, each command would restart Wine's services.
  execFileSync('wineserver', ['--persistent'], options);
  execFileSync('wine', ['winecfg', '-v', 'win10'], options);
  unpackWindowsNode(path.join(prefix, 'drive_c'));
});

afterAll(() => {
  // These commands affect only the wineserver of this prefix.
  for (const flag of ['--kill', '--wait']) spawnSync('wineserver', [flag], { env: getWineEnvironment() });
  fs.rmSync(prefix, { recursive: true, force: true });
});

/** Uses files for the standard streams, since Node for Windows gets EBADF from a Unix pipe. */
async function runWine(cwd, args, { env, input = '' } = {}) {
  const streams = fs.mkdtempSync(path.join(cwd, 'streams-'));
  writeFiles(streams, { stdin: input, stdout: '', stderr: '' });
  const stdio = ['stdin', 'stdout', 'stderr'].map((name) => fs.openSync(path.join(streams, name), 'r+'));
  const child = spawn('wine', args, { cwd, env: { ...getWineEnvironment(), ...env }, stdio });
  for (const descriptor of stdio) fs.closeSync(descriptor);
  const [code] = await once(child, 'exit');
  return { code, ...readFiles(streams) };
}

function makeVault(files) {
  const directory = fs.mkdtempSync(path.join(prefix, 'drive_c', 'work-'));
  const root = path.join(directory, 'My notes');
  const windowsDirectory = `C:\\${path.basename(directory)}`;
  writeFiles(root, files);
  return withCall({
    directory,
    state: path.join(directory, 'state'),
    write: (extraFiles) => writeFiles(root, extraFiles),
    files: () => readFiles(root),
    run: (args, { env, input, nodeFlags = [] } = {}) =>
      runWine(
        directory,
        [NODE, ...nodeFlags, toWinePath(SERVER), ...args, '--vault', `${windowsDirectory}\\My notes`],
        {
          env: { VAULT_STATE_DIR: `${windowsDirectory}\\state`, ...env },
          input,
        },
      ),
  });
}

/**
 * Opens `file`, a path relative to `directory`, in another process. cmd.exe opens a redirected file as many programs do:
 * others may read it, but not rename or delete it. With `opener` `node`, it is opened as a server opens a segment.
 */
async function holdOpen({ directory }, file, opener = 'cmd') {
  writeFiles(directory, {
    'hold.cjs': WAIT_FOR_RELEASE_SCRIPT,
    'hold.cmd': `${NODE} hold.cjs ${opener === 'cmd' ? '<' : ''} "${file}"\r\n`,
  });
  const ended = runWine(directory, ['cmd', '/c', 'hold.cmd']);
  async function release() {
    writeFiles(directory, { release: '' });
    await ended;
  }
  onTestFinished(release);
  await vi.waitUntil(() => fs.existsSync(path.join(directory, 'held')), { timeout: 60_000 });
  return release;
}

describe('Windows under Wine', () => {
  testCommonScenarios(makeVault);
  testCaseVariants(makeVault);

  test('MCP over stdio', async () => {
    const input = [
      buildRpcMessage('initialize', {
        protocolVersion: '2025-06-18',
        capabilities: {},
        clientInfo: { name: 'test', version: '1' },
      }),
      buildRpcMessage('tools/call', { name: 'obsidian_search', arguments: { query: 'ripens' } }, 2),
    ].map((request) => `${JSON.stringify(request)}\r\n`);
    expect(await makeVault(GARDEN_FILES).run(['mcp'], { input: input.join('') })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Garden/Pear.md'),
    });
  });

  test.for([
    { scenario: 'a move of it', openFile: 'Garden\\Pear.md', args: ['move-note', 'Pear', 'Garden/Nashi'] },
    { scenario: 'a move that must repair it', openFile: 'Home.md', args: ['move-note', 'Pear', 'Garden/Nashi'] },
    { scenario: 'an edit of it', openFile: 'Garden\\Pear.md', args: ['update-note', 'Pear', 'append', 'Sweet.'] },
  ])('while a file is held open, $scenario changes nothing and blocks nothing', async ({ openFile, args }) => {
    const vault = makeVault({ ...GARDEN_FILES, 'Log.md': 'a\n' });
    const release = await holdOpen(vault, `My notes\\${openFile}`);
    expect(await vault.run(args)).toMatchObject({ code: 1, stderr: expect.stringMatching(/^error\[IO\]/) });
    expect(vault.files()).toEqual({ ...GARDEN_FILES, 'Log.md': 'a\n' });
    await vault.call('update-note', 'Log', 'append', 'b');
    await release();
    await vault.call(...args);
    expect(vault.files()['Garden/Pear.md']).not.toBe(GARDEN_FILES['Garden/Pear.md']);
  });

  test.for(['node', 'cmd'])('a segment that %s has open is replaced, and is gone after its release', async (opener) => {
    const vault = makeVault({ 'Oak.md': 'xylograph', 'Elm.md': 'bark' });
    const searchPaths = async (query) => (await vault.call('find', query)).items.map((item) => item.path);
    expect(await searchPaths('xylograph')).toEqual(['Oak.md']);
    const [segmentPath] = listIndexFiles(vault);
    const release = await holdOpen(vault, path.win32.relative(vault.directory, segmentPath), opener);
    vault.write({ 'Oak.md': 'acorn' });
    expect([await searchPaths('xylograph'), await searchPaths('acorn')]).toEqual([[], ['Oak.md']]);
    if (opener === 'cmd') expect(listIndexFiles(vault)).toContain(segmentPath);
    await release();
    expect(await searchPaths('bark')).toEqual(['Elm.md']);
    expect(listIndexFiles(vault)).toHaveLength(1);
    expect(readIndexText(vault)).not.toContain('xylograph');
  });

  test('an edit keeps the inode and its hard links', async () => {
    const vault = makeVault({ 'Log.md': 'a\n' });
    const [notePath, linkPath] = [
      path.join(vault.directory, 'My notes', 'Log.md'),
      path.join(vault.directory, 'link.md'),
    ];
    fs.linkSync(notePath, linkPath);
    await vault.call('update-note', 'Log', 'append', 'b');
    expect([vault.files(), fs.readFileSync(linkPath, 'utf8')]).toEqual([{ 'Log.md': 'a\nb\n' }, 'a\nb\n']);
    expect(fs.statSync(notePath).ino).toBe(fs.statSync(linkPath).ino);
  });

  test('takes over the lock of a killed process', async () => {
    const vault = makeVault({ 'Log.md': 'a\n' });
    const listLockFiles = () => Object.keys(readFiles(vault.directory)).filter((name) => name.includes('/lock/hold-'));
    await vault.run(['update-note', 'Log', 'append', 'lost'], {
      nodeFlags: ['--require', toWinePath(`${PROJECT}test/support/faults.cjs`)],
      env: { FAULTS: JSON.stringify({ killAtStep: 2 }) },
    });
    expect(listLockFiles()).toHaveLength(1);
    await vault.call('update-note', 'Log', 'append', 'b');
    expect([vault.files(), listLockFiles()]).toEqual([{ 'Log.md': 'a\nb\n' }, []]);
  });
});
