import { expect, onTestFinished, test, vi } from 'vitest';
import { Note } from '../../lib/formats/note.ts';
import { makeVault } from '../support/vault.js';

const HEADER = '| Tree | Bed |\n| --- | --- |\n';

test.each([
  [{ mode: 'replace_text', old_text: 'oak', content: '[[Oak|the oak]]' }, '| [[Oak\\|the oak]] | [[Elm]] |\n'],
  [{ mode: 'replace_text', old_text: 'Elm', content: 'Elm|elm' }, '| oak | [[Elm\\|elm]] |\n'],
  [{ mode: 'replace', content: `${HEADER}| [[Oak|a]] | b |\n` }, '| [[Oak\\|a]] | b |\n'],
])('an update with %j escapes the bar of a link in a cell', async (input, expectedRow) => {
  const vault = makeVault({ 'A.md': `${HEADER}| oak | [[Elm]] |\n` });
  await vault.call('update_note', { path: 'A.md', ...input });
  expect(vault.read('A.md')).toBe(HEADER + expectedRow);
});

test('a new note and a replacement across cells escape the bar of a link in a cell', async () => {
  const vault = makeVault({});
  await vault.call('create_inbox_note', { path: 'A', content: `${HEADER}| [[Oak|a]] | b |\n| c | d |\n` });
  await vault.call('replace_text', { old_text: 'c | d', content: '[[Elm|c]] | d' });
  expect(vault.read('Inbox/A.md')).toBe(`${HEADER}| [[Oak\\|a]] | b |\n| [[Elm\\|c]] | d |\n`);
});

test.each([
  ['USD5 #money and 6USD\n', 'USD', '$'],
  ["a 'b #money c' d\n", "'", '`'],
  ['old    #money\n', 'old', ''],
])('in %j, replacing %j with %j is rejected, since the tag would be lost', async (text, old_text, content) => {
  const vault = makeVault({ 'A.md': text });
  const input = { path: 'A', mode: 'replace_text', replace_all: true, old_text, content };
  expect(await vault.error('update_note', input)).toMatch(/INVALID_ARGUMENT.*"#money" on line 1/);
  expect(await vault.error('replace_text', { old_text, content })).toMatch(/NO_MATCH.*skipped/);
  expect(vault.read('A.md')).toBe(text);
});

test('a tag in old_text may become code, but not inline maths', async () => {
  const vault = makeVault({ 'A.md': 'a #money b\n' });
  const input = { path: 'A', mode: 'replace_text', old_text: 'a #money b' };
  expect(await vault.error('update_note', { ...input, content: '$5 #money 6$' })).toMatch(/code or maths/);
  await vault.call('update_note', { ...input, content: 'a `#money` b' });
  expect(vault.read('A.md')).toBe('a `#money` b\n');
});

test.each([
  ['- ## 🌱 Jobs\n\t- x\n- y\n', 'end', '- ## 🌱 Jobs\n\t- x\n\t- a\n\t\t- b\n- y\n'],
  ['- ## Jobs\n\t- x\n', 'start', '- ## Jobs\n\t- a\n\t\t- b\n\t- x\n'],
  ['- ## Jobs\n- y\n', 'end', '- ## Jobs\n  - a\n  \t- b\n- y\n'],
  ['## <u>Jobs</u>\n  * x\n', 'end', '## <u>Jobs</u>\n  * x\n  * a\n  \t- b\n'],
])('a moved item joins the section in %j at its %s', async (text, position, expected) => {
  const vault = makeVault({ 'A.md': '- a\n\t- b\n', 'B.md': text });
  await vault.call('move_section', {
    path: 'A',
    line: 1,
    section: 'a',
    destination: 'B',
    to_heading: 'Jobs',
    position,
  });
  expect(vault.read('B.md')).toBe(expected);
});

test('a merged list takes the bullet of the list above, but a numbered list keeps its numbers', async () => {
  const vault = makeVault({ 'A.md': '- a\n- b\n', 'B.md': '1. c\n2. d\n', 'Into.md': '* x\n' });
  for (const path of ['A.md', 'B.md']) await vault.call('merge_notes', { path, into: 'Into' });
  expect(vault.read('Into.md')).toBe('* x\n* a\n* b\n1. c\n2. d\n');
});

test('the number of complete scans in a batch of moves does not depend on its length', async () => {
  const spies = ['scanTree', 'scanBlocks'].map((method) => vi.spyOn(Note.prototype, method));
  onTestFinished(() => vi.restoreAllMocks());
  async function countScans(moveCount) {
    const texts = Array.from({ length: 40 }, (_, index) => `task ${index} [[B]]`);
    const lines = texts.map((text) => `- [ ] ${text}\n`);
    const padding = '- [ ] other\n'.repeat(20);
    const vault = makeVault({ 'A.md': lines.join('') + padding, 'B.md': `## Jobs\n${padding}` });
    const steps = texts.slice(0, moveCount).map((section, index) => ({
      tool: 'move_section',
      arguments: { path: 'A', line: index + 1, section, destination: 'B', to_heading: 'Jobs' },
    }));
    for (const spy of spies) spy.mockClear();
    await vault.call('batch', { steps });
    expect(vault.read('B.md')).toBe(`## Jobs\n${padding}${lines.slice(0, moveCount).join('')}`);
    return spies.flatMap(({ mock }) => mock.contexts).filter(({ text }) => text.includes(padding)).length;
  }
  expect(await countScans(30)).toBe(await countScans(5));
});
