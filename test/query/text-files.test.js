// How text files are read and searched, and what a search or an error says about the files that no tool reads.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { hasCredentialsName } from '../../lib/formats/credentials.ts';
import { createDocumentText } from '../../lib/formats/document-text.ts';
import { listPassages } from '../../lib/index/full-text/passages.ts';
import { createTempDirectory, makeVault } from '../support/vault.js';

const PRIVATE_KEY = '-----BEGIN OPENSSH PRIVATE KEY-----\nquince\n-----END OPENSSH PRIVATE KEY-----\n';
const searchFiles = (vault, query, input) => vault.call('search', { query, scope: 'files', ...input });

test('finds a text file as soon as it is saved or edited, even with the same size and modification time', async () => {
  const vault = makeVault({ 'sort.py': 'def bubble_sort(items):\r\n' });
  expect((await vault.call('search', { query: 'bubble_sort' })).files).toMatchObject([{ path: 'sort.py' }]);
  await vault.call('save_attachment', { path: 'Seeds.csv', content: 'salsify,3\n' });
  expect((await vault.call('search', { query: 'salsify' })).files).toEqual([
    { path: 'Inbox/Seeds.csv', text: 'salsify,3' },
  ]);
  for (const word of ['parsnip', 'spinach']) {
    vault.write({ 'Inbox/Seeds.csv': `${word},3\n` });
    fs.utimesSync(vault.path('Inbox/Seeds.csv'), 1_700_000_000, 1_700_000_000);
    // No watcher runs here, and planning a move rescans the vault.
    await vault.call('move_note', { path: 'sort.py', destination: 'sorting.py', dry_run: true });
    expect((await searchFiles(vault, ',3', { mode: 'text' })).items).toEqual([
      { path: 'Inbox/Seeds.csv', text: `${word},3` },
    ]);
  }
});

test('a hit in a long file gives the offset from which a read includes the match', async () => {
  const rows = Array.from({ length: 3000 }, (_, index) => (index === 2800 ? 'medlar,1' : `plum tree,${index}`));
  const vault = makeVault({ 'Trees.csv': `\uFEFF${rows.join('\r\n')}` });
  const [{ path, offset }] = (await searchFiles(vault, 'medlar')).items;
  expect(offset).toBe(2795);
  expect((await vault.call('read_attachment', { path, offset, limit: 6 })).content).toMatch(/medlar,1\s*$/);
});

test.each([
  ['lines', 'a line\n'],
  ['words', 'word '],
  ['no separator', '🌱'],
])('the passages of a page of %s overlap, and cover it', (_name, unit) => {
  const source = Array.from({ length: 5000 }, (_, index) => `${index}${unit}`).join('');
  let end = 0;
  for (const { text, lineOffset } of listPassages('Essay.docx', createDocumentText([source]))) {
    const start = source.indexOf(text);
    expect(start).toBeLessThanOrEqual(Math.max(end - 200, 0));
    expect([text.isWellFormed(), text.length <= 8000]).toEqual([true, true]);
    expect(lineOffset).toBe(source.slice(0, start).split('\n').length - 1);
    end = start + text.length;
  }
  expect(end).toBe(source.length);
});

test('keys, credentials and hidden files are neither read nor searched, and sidecars are not searched', async () => {
  const secretFiles = {
    'credentials.json': '"quince"',
    'secrets.yaml': 'quince',
    'server.pem': 'quince',
    id_rsa: 'quince',
    'backup.txt': PRIVATE_KEY,
    'Private/a.txt': 'quince',
    '~$a.txt': 'quince',
  };
  const vault = makeVault(secretFiles, { VAULT_HIDE: 'Private' });
  await vault.call('capture_inbox', { title: 'Jelly', content: 'quince' });
  for (const mode of ['ranked', 'text']) expect((await searchFiles(vault, 'quince', { mode })).items).toEqual([]);
  for (const path of Object.keys(secretFiles))
    expect(await vault.error('read_attachment', { path })).toMatch(/^error(?!.*quince)/);
});

test('recognizes the names of credential files', () => {
  const credentialNames = [
    'client_secret_12.apps.json',
    'secrets.prod.yml',
    'token.json',
    'serviceAccountKey.json',
    'Chrome Passwords (2).csv',
    'me_accessKeys.csv',
    'github-recovery-codes.txt',
    'secrets.py',
  ];
  const otherNames = [
    'The Secret Garden.txt',
    'Trade secrets.txt',
    'authors.json',
    'token.py',
    'tokens.json',
    'check_password.py',
  ];
  expect([...credentialNames, ...otherNames].filter(hasCredentialsName)).toEqual(credentialNames);
});

test('a search names the types that it covers by name only, in one warning', async () => {
  const files = {
    'a.png': 'x',
    'b.png': 'x',
    'Old/c.DOC': 'x',
    Makefile: 'x',
    '~$d.docx': 'x',
    'Private/e.xls': 'x',
    'New/f.txt': 'x',
  };
  const vault = makeVault(files, { VAULT_HIDE: 'Private' });
  expect((await searchFiles(vault, 'oak')).warnings).toEqual([
    'Searched by name only: 1 .doc, 2 .png, 1 without an extension.',
  ]);
  expect((await vault.call('search', { query: 'oak' })).warnings).toEqual(['Searched by name only: 1 .doc.']);
  expect((await searchFiles(vault, 'oak', { folder: 'New' })).warnings).toBeUndefined();
});

test('the overview names visible symlinks that lead out of the vault', async () => {
  const vault = makeVault({ 'Oak.md': 'x', 'Private/': '' }, { VAULT_HIDE: 'Private' });
  for (const name of ['Papers', 'Private/Letters']) fs.symlinkSync(createTempDirectory(), vault.path(name), 'junction');
  expect((await vault.call('overview')).warnings).toEqual([expect.stringMatching(/not followed.* "Papers"\.$/)]);
});

test('no error names a tool that rejects the type of the file', async () => {
  const names = [
    'a.md',
    'a.canvas',
    'a.base',
    'a.org',
    'a.py',
    'a.csv',
    'a.svg',
    'a.doc',
    'a.zip',
    'a.mp3',
    'a.pem',
    'Makefile',
    'secrets.yaml',
    '~$a.docx',
  ];
  const vault = makeVault(Object.fromEntries(names.map((name) => [name, '{}'])));
  for (const path of names) {
    const calls = {
      read_note: { path },
      read_notes: { paths: [path] },
      read_attachment: { path },
      update_note: { path, mode: 'append', content: 'x', dry_run: true },
      move_section: { path, heading: 'x', into: 'a.md', dry_run: true },
    };
    for (const [tool, input] of Object.entries(calls)) {
      const [, suggestedTool] = /obsidian_(read_\w+)/.exec(await vault.error(tool, input)) ?? [];
      if (suggestedTool) expect(await vault.error(suggestedTool, { path }), `${tool} ${path}`).toMatch(/^no error/);
    }
  }
  expect(await vault.error('read_note', { path: 'a.doc' })).toMatch(/legacy Office .doc file.*save a copy as .docx/);
  expect(await vault.error('read_note', { path: 'a.py' })).toMatch(/obsidian_read_attachment/);
});
