import { expect, test } from 'vitest';
import { renderResult } from '../../lib/cli/render.ts';
import { runCli, startProgram } from '../support/processes.js';
import { limitCases, slowTest } from '../support/size.js';
import { makeVaultDirectories, writeFiles } from '../support/vault.js';

test('a tool runs as a command, and prints tables, diffs or JSON', async () => {
  const directories = makeVaultDirectories({ 'Oak.md': '#tree #tree #old\n', 'Elm.md': '[[Oak]]\n' });
  expect((await runCli(directories, ['tags'])).stdout).toBe('TAG   COUNT\ntree  2\nold   1\n');
  expect(JSON.parse((await runCli(directories, ['backlinks', 'Oak', '--json'])).stdout).items).toEqual([
    { path: 'Elm.md', line: 1, context: '[[Oak]]' },
  ]);
  expect((await runCli(directories, ['move-note', 'Oak', 'Ash', '--dry-run'])).stdout).toContain(
    '\n-[[Oak]]\n+[[Ash]]\n',
  );
  expect((await runCli(directories, ['move-note', '--help'])).stdout).toMatch(
    /move-note PATH DESTINATION[^]*--dry-run/,
  );
});

slowTest('content may come from stdin, or start with a dash', async () => {
  const directories = makeVaultDirectories({});
  await runCli(directories, ['append-inbox-note', 'Idea', '-'], {}, 'piped');
  await runCli(directories, ['append-inbox-note', 'Idea', '- [ ] typed']);
  expect(directories.read('Inbox/Idea.md')).toBe('piped\n- [ ] typed\n');
});

slowTest("an option's value is never parsed as a flag", async () => {
  const directories = makeVaultDirectories({ 'N.md': '' });
  const values = ['-v', '--help', '--vault', '--', '--json', '--port=x'];
  for (const value of values) await runCli(directories, ['update-note', 'N', 'append', '--content', value]);
  expect(directories.read('N.md')).toBe(`${values.join('\n')}\n`);
});

slowTest('global flags are accepted in any position, and arguments after -- are positional', async () => {
  const directories = makeVaultDirectories({ 'N.md': '' });
  const runShellCommand = (...args) => runCli(directories, args, { VAULT_ROOT: '' });
  const preview = await runShellCommand(
    '--json',
    'update-note',
    'N',
    '--dry-run',
    '--vault',
    directories.root,
    'append',
    '-a-b',
  );
  expect(JSON.parse(preview.stdout).diff).toContain('+-a-b');
  expect((await runShellCommand('update-note', '--dry-run', '-h')).stdout).toMatch(/^Usage/);
  await runShellCommand(`--vault=${directories.root}`, 'update-note', 'N', '--', 'append', '--version');
  expect(directories.read('N.md')).toBe('--version\n');
});

test.each(
  limitCases(
    [
      [['find', 'plum', '--limit'], 2, /--limit needs a value/],
      [['mcp', '--dry-run'], 2, /"--dry-run" is not an option of the server/],
      [['read', 'Gone'], 1, /^error\[FILE_NOT_FOUND\]/],
      [['read'], 2, /^error\[INVALID_ARGUMENT\].*path must be given/],
      [['tags', '--colour'], 2, /"colour"/],
      [['backlink', 'Oak'], 2, /Did you mean "backlinks"/],
    ],
    3,
  ),
)('%j exits with %i', async (args, code, error) => {
  expect(await runCli(makeVaultDirectories({}), args)).toMatchObject({
    code,
    stdout: '',
    stderr: expect.stringMatching(error),
  });
});

slowTest('control characters from notes never reach the terminal', async () => {
  const directories = makeVaultDirectories({ 'a\u001b[2J.md': 'plum \u001b]0;x\u0007 \u009b', 'Oak.md': '\u001b[31m' });
  for (const args of [
    ['search', 'plum'],
    ['find', 'plum', '--json'],
    ['read', 'Oak'],
    ['update-note', 'Oak', 'append', 'x', '--dry-run'],
  ]) {
    const { stdout } = await runCli(directories, args);
    expect(stdout).toContain('\\u001b');
    expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
  }
});

test('exits with 0 if stdout is closed', async () => {
  const { child, ended } = startProgram(makeVaultDirectories({ 'Oak.md': 'text' }), ['read', 'Oak']);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: '' });
});

slowTest('"today" uses VAULT_TIMEZONE', async () => {
  const directories = makeVaultDirectories({});
  for (const zone of ['Pacific/Kiritimati', 'Pacific/Pago_Pago'])
    await runCli(directories, ['append-daily-note', 'x'], { VAULT_TIMEZONE: zone });
  expect(Object.keys(directories.files())).toHaveLength(2);
});

slowTest('doctor checks the vault and its daily notes, and reads .env, which tool commands ignore', async () => {
  const directories = makeVaultDirectories({
    '.obsidian/daily-notes.json': { template: 'Gone' },
    'Private/Oak.md': '',
  });
  writeFiles(directories.scratch, { '.env': 'VAULT_HIDE=Private,Privat' });
  expect((await runCli(directories, ['files'])).stdout).toBe('Private/Oak.md\n');
  expect(await runCli(directories, ['doctor'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/bind HTTP only[^]*FAIL +VAULT_HIDE names "Privat"[^]*0 notes[^]*FAIL +Daily notes/),
  });
});

slowTest('a Dataview table is printed with its headers', async () => {
  const directories = makeVaultDirectories({ 'Jam.md': 'rating:: 5' });
  const { stdout } = await runCli(directories, ['run-query', 'dataview', 'TABLE rating']);
  expect(stdout).toMatch(/^File +rating\n\[\[Jam.md\]\] +5\n$/);
});

test('names a truncated note in a list, and suggests --offset only for the list', () => {
  const truncatedNote = { path: 'Oak.md', content: 'An o', truncated: true, nextOffset: 1, nextColumn: 5 };
  expect(renderResult({ items: [truncatedNote], total: 30, truncated: true, nextOffset: 20 })).toEqual({
    output: '==> Oak.md <==\nAn o\n',
    stderrMessages: ['There is more (30 in all): add --offset 20', 'Oak.md is truncated; read-note returns all of it.'],
  });
});

test('nested rows and PDF annotations are printed as tables', () => {
  expect(renderResult({ notes: 2, folders: [{ path: 'Trees', notes: 2 }] }).output).toBe(
    'notes:  2\n\nfolders:\nPATH   NOTES\nTrees  2\n',
  );
  expect(renderResult({ content: 'Oaks grow.', annotations: [{ page: 1, text: 'grow' }] }).output).toBe(
    'Oaks grow.\n\nAnnotations:\nPAGE  TEXT\n1     grow\n',
  );
});
