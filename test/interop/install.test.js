// Tests each documented installation method outside the checkout.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { buildRpcMessage, PROJECT, sendRequest, startProcess } from '../support/processes.js';
import { makeVaultDirectories, createTempDirectory } from '../support/vault.js';
import { expectMediaSupport } from './media.js';

/** Omits the variables that `npm run` sets, which would point the nested npm at this project. */
const ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?:package|lifecycle|config_(?:local_)?prefix)/.test(name)),
);

function runProgram(cwd, program, ...args) {
  return execFileSync(program, args, { cwd, env: ENVIRONMENT, encoding: 'utf8', stdio: 'pipe' });
}

/** Creates a Git repository from the working tree, including uncommitted files. */
function createClone() {
  const directory = createTempDirectory();
  const files = runProgram(PROJECT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((name) => name !== '' && fs.existsSync(PROJECT + name)))
    fs.cpSync(PROJECT + file, path.join(directory, file));
  runProgram(directory, 'git', 'init', '-q');
  runProgram(directory, 'git', 'add', '.');
  runProgram(
    directory,
    'git',
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '-q',
    '-m',
    'Copy',
  );
  return directory;
}

async function expectWorkingInstall(program) {
  const directories = makeVaultDirectories({});
  const env = { PATH: process.env.PATH, HOME: directories.scratch, TMPDIR: directories.scratch, MCP_PORT: '0' };
  const [, url] = await startProcess(program, ['--demo'], { cwd: directories.scratch, env }).printed(
    'stderr',
    /Serving (http\S+)\n/,
  );
  const callTool = async (name, input) =>
    (await sendRequest(url, { body: buildRpcMessage('tools/call', { name, arguments: input }) })).text;
  expect(await callTool('obsidian_search', { query: 'prune plums' })).toContain('Plum tree.md');
  // These calls require lazily loaded packages.
  expect(await callTool('obsidian_query_base', { path: 'Recipes' })).toContain('Plum jam');
  expect(await callTool('obsidian_append_daily_note', { content: 'x', dry_run: true })).toContain('+x');
  expect(await callTool('obsidian_append_daily_note', { content: 'x' })).toContain('changeId');
  expect((await startProcess(program, ['search', 'midsummer', '--demo'], { env }).ended).stdout).toContain(
    'Plum tree.md',
  );
  await expectMediaSupport(program);
}

test('a fresh clone serves after npm ci, and so does its packed tarball when installed globally', async () => {
  const [clone, prefix] = [createClone(), createTempDirectory()];
  runProgram(clone, 'npm', 'ci', '--no-audit');
  await expectWorkingInstall(`${clone}/dist/server.cjs`);
  runProgram(clone, 'npm', 'pack');
  const tarball = fs.readdirSync(clone).find((name) => name.endsWith('.tgz'));
  runProgram(clone, 'npm', 'install', '--global', '--prefix', prefix, '--no-audit', `./${tarball}`);
  fs.rmSync(clone, { recursive: true });
  await expectWorkingInstall(`${prefix}/bin/vaultwright`);
});

test('a project can depend on it by git URL', async () => {
  const [clone, project] = [createClone(), createTempDirectory()];
  runProgram(project, 'npm', 'init', '-y');
  runProgram(project, 'npm', 'install', '--no-audit', `git+file://${clone}`);
  await expectWorkingInstall(`${project}/node_modules/.bin/vaultwright`);
});

test('a global install from a git URL serves after the repository is deleted', async () => {
  const [clone, prefix] = [createClone(), createTempDirectory()];
  runProgram(prefix, 'npm', 'install', '--global', '--install-links', '--prefix', prefix, `git+file://${clone}`);
  fs.rmSync(clone, { recursive: true });
  await expectWorkingInstall(`${prefix}/bin/vaultwright`);
});

test('npx runs it from a git URL', () => {
  const [clone, directory] = [createClone(), createTempDirectory()];
  const output = runProgram(directory, 'npx', '-y', `git+file://${clone}`, 'search', 'midsummer', '--demo');
  expect(output).toContain('Plum tree.md');
});
