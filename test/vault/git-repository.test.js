// Git is only read, and each layout of a repository gives a right result or names the cause.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { LIMITS } from '../../lib/core/limits.ts';
import { commitFiles, getRecentChanges, listCommits, readBefore, runGit } from '../support/git.js';
import { slowTest } from '../support/size.js';
import { createTempDirectory, makeVault, makeVaultDirectories, openVault, readFiles } from '../support/vault.js';

function commitTwice(directory, name = 'Oak.md') {
  commitFiles(directory, 1, { [name]: 'bark\n' });
  return commitFiles(directory, 5, { [name]: 'bark\nacorn\n' });
}

function stubVariable(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

function writeScript(file, body) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

async function getWarnings(vault, input = { path: 'Oak' }) {
  return (await vault.call('history', input)).warnings.join(' ');
}

function makeClone(options) {
  const origin = createTempDirectory();
  const id = commitTwice(origin);
  runGit(origin, ['config', 'uploadpack.allowFilter', 'true']);
  const vault = makeVault({});
  runGit(vault.root, ['clone', '-q', ...options, `file://${origin}`, '.']);
  return { vault, id };
}

slowTest(
  'runs no configured program, writes nothing, and ignores inherited variables and output settings',
  async () => {
    const directories = makeVaultDirectories({});
    const { root, scratch } = directories;
    commitFiles(root, 1, { '.gitattributes': '*.md diff=trace filter=trace\n', 'Gone.md': 'elm\n' });
    const id = commitTwice(root, 'Öak.md');
    fs.rmSync(directories.path('Gone.md'));
    directories.write({ 'New.md': 'ash\n' });
    const [marker, program] = [path.join(scratch, 'ran'), path.join(root, 'bin/git')];
    writeScript(program, `echo >> ${marker}`);
    writeScript(path.join(root, '.git/hooks/post-index-change'), `echo >> ${marker}`);
    const programKeys =
      'core.fsmonitor core.pager diff.external diff.trace.textconv filter.trace.clean filter.trace.smudge gpg.program';
    const settings = [
      ...programKeys.split(' ').map((key) => [key, program]),
      ['alias.rev-list', `!${program}`],
      ['trace2.eventTarget', marker],
      ['log.showSignature', 'true'],
      ['color.ui', 'always'],
      ['core.abbrev', '5'],
      ['diff.renames', 'copies'],
      ['diff.relative', 'true'],
      ['log.showRoot', 'false'],
      ['i18n.logOutputEncoding', 'UTF-16'],
    ];
    for (const setting of settings) runGit(root, ['config', '--file', path.join(scratch, '.gitconfig'), ...setting]);
    const variables = {
      HOME: scratch,
      GIT_DIR: scratch,
      GIT_TRACE: marker,
      PATH: `${root}/bin:bin:${process.env.PATH}`,
    };
    for (const [name, value] of Object.entries(variables)) stubVariable(name, value);
    const vault = openVault(directories);
    const filesBefore = readFiles(root, 'latin1');
    expect(await listCommits(vault, { containing: 'acorn' })).toEqual(['5 Öak.md added']);
    expect(await readBefore(vault, 'Öak', id)).toBe('bark\n');
    expect(await getRecentChanges(vault, '2021-03-02')).toEqual({
      'Öak.md': { added: 'acorn' },
      'New.md': { added: 'ash' },
      'Gone.md': { deleted: true },
    });
    expect((await vault.call('restore', { path: 'Gone', dry_run: true })).diff).toContain('+elm');
    expect(fs.existsSync(marker)).toBe(false);
    expect(readFiles(root, 'latin1')).toEqual(filesBefore);
  },
);

slowTest('treats option and pathspec syntax as text', async () => {
  const vault = makeVault({});
  const names = ['--output=x.md', ':(glob)*.md', 'a\nb.md'];
  for (const name of names) commitFiles(vault.root, 1, { [name]: `--all .* ${names.indexOf(name)}\n` });
  for (const name of names) expect(await listCommits(vault, { path: name })).toEqual([`1 ${name}`]);
  expect(await listCommits(vault, { containing: '--all .* 1' })).toEqual(['1 :(glob)*.md added']);
});

slowTest('names the boundary of a shallow clone, and sees the commits that are fetched later', async () => {
  const { vault, id } = makeClone(['--depth=1']);
  expect(await listCommits(vault, { containing: 'bark' })).toEqual([]);
  expect(await getWarnings(vault, { containing: 'bark' })).toMatch(/already in "Oak.md".*--unshallow/);
  expect(await vault.error('read_note', { path: 'Oak', before_change: id })).toContain('--unshallow');
  expect(await vault.call('recent_notes', { since: '2021-03-02', diff: true })).toMatchObject({
    total: 0,
    warnings: [expect.stringContaining('shallow')],
  });
  runGit(vault.root, ['fetch', '-q', '--unshallow']);
  expect(await listCommits(vault, { containing: 'bark' })).toEqual(['1 Oak.md added']);
});

slowTest('does not fetch the blobs that a partial clone lacks', async () => {
  const { vault, id } = makeClone(['--filter=blob:none']);
  const filesBefore = vault.files('latin1');
  expect(await listCommits(vault, { path: 'Oak' })).toEqual(['5 Oak.md', '1 Oak.md']);
  expect(await vault.error('read_note', { path: 'Oak', before_change: id })).toContain('partial clone');
  expect(vault.files('latin1')).toEqual(filesBefore);
});

slowTest(
  'falls back to the change records without commits, without git, or if Git rejects the repository',
  async () => {
    const directories = makeVaultDirectories({ 'Oak.md': 'bark\n' });
    runGit(directories.root, ['init', '-q']);
    expect(await getWarnings(openVault(directories))).toContain('no commits yet');
    const binDirectory = path.join(directories.scratch, 'bin');
    stubVariable('PATH', binDirectory);
    expect(await getWarnings(openVault(directories))).toContain("git is not on the server's PATH");
    writeScript(
      path.join(binDirectory, 'git'),
      `echo "fatal: detected dubious ownership in repository at '$PWD'" >&2; exit 128`,
    );
    const error = await openVault(directories).error('read_note', { path: 'Oak', before_change: 'git:abcd' });
    expect(error).toMatch(/NOT_ALLOWED.*safe\.directory/);
    expect(error).not.toContain(directories.root);
  },
);

slowTest('ends a git process that hangs with TIMEOUT', async () => {
  const directories = makeVaultDirectories({ 'Oak.md': 'bark\n', '.git/': '' });
  writeScript(path.join(directories.scratch, 'bin/git'), 'exec /bin/sleep 600');
  stubVariable('PATH', path.join(directories.scratch, 'bin'));
  const spy = vi.spyOn(LIMITS, 'historyMilliseconds', 'get').mockReturnValue(100);
  onTestFinished(() => spy.mockRestore());
  expect(await openVault(directories).error('history', { path: 'Oak' })).toMatch(
    /^error\[TIMEOUT\]: Reading the history/,
  );
});

slowTest.each([
  ['Git LFS', 'version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n'],
  ['git-crypt', '\0GITCRYPT\0ciphertext'],
])('never returns or restores what %s stores in place of a note', async (filterName, content) => {
  const vault = makeVault({});
  commitFiles(vault.root, 1, { 'Oak.md': content });
  vault.write({ 'Oak.md': 'bark\n' });
  expect(await vault.error('restore', { path: 'Oak', before_change: '2021-03-02' })).toContain(filterName);
  expect(await getWarnings(vault, { containing: 'bark' })).toContain('were not searched');
  expect(await getRecentChanges(vault, '2021-03-02')).toEqual({ 'Oak.md': {} });
});

slowTest('restores the CRLF line endings that Git converted, and does not count them as changes', async () => {
  const vault = makeVault({});
  commitFiles(vault.root, 1, { '.gitattributes': '*.md text eol=crlf\n', 'Oak.md': 'a\r\nb\r\n', 'Elm.md': 'c\r\n' });
  vault.write({ 'Oak.md': 'a\r\nb\r\nd\r\n' });
  expect(await getRecentChanges(vault, '2021-03-02')).toEqual({ 'Oak.md': { added: 'd' } });
  fs.rmSync(vault.path('Elm.md'));
  await vault.call('restore', { path: 'Oak', before_change: '2021-03-02' });
  await vault.call('restore', { path: 'Elm' });
  expect([vault.read('Oak.md'), vault.read('Elm.md')]).toEqual(['a\r\nb\r\n', 'c\r\n']);
});

slowTest('covers only the notes of a vault below the root, and names a vault that is ignored', async () => {
  const vault = makeVault({ 'Oak.md': 'bark\n' });
  commitFiles(vault.scratch, 1, { '.gitignore': 'Notes\nstate\n', 'Notes2/Oak.md': 'acorn\n', 'Oak.md': 'acorn\n' });
  expect(await getWarnings(vault)).toContain('.gitignore');
  commitFiles(vault.scratch, 2, {
    '.gitignore': 'state\n',
    'Notes/Cafe\u0301.md': 'acorn\n',
    'Notes/.x/A.md': 'acorn\n',
  });
  expect(await listCommits(vault, { containing: 'acorn' })).toEqual(['2 Café.md added']);
  expect(await listCommits(vault, { path: 'Café' })).toEqual(['2 Café.md']);
  vault.write({ 'Cafe\u0301.md': 'acorn\ntea\n' });
  expect(await getRecentChanges(vault, '2021-03-03')).toEqual({ 'Cafe\u0301.md': { added: 'tea' } });
});

slowTest('reads the branch of a linked work tree', async () => {
  const mainDirectory = createTempDirectory();
  commitTwice(mainDirectory);
  const vault = makeVault({});
  runGit(mainDirectory, ['worktree', 'add', '-q', '--detach', vault.root, 'HEAD~']);
  expect(await listCommits(vault, { path: 'Oak' })).toEqual(['1 Oak.md']);
});
