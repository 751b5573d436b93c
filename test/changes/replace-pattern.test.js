import { expect, test } from 'vitest';
import { slowTest } from '../support/size.js';
import { makeVault } from '../support/vault.js';

/** Returns the text of a note after the replacement, or the error. */
async function replaceInNote(text, input) {
  const vault = makeVault({ 'N.md': text });
  const error = await vault.error('replace_text', input);
  return error.startsWith('no error') ? vault.read('N.md') : error;
}

test.each([
  ['5.3 [[6.3]] `7.3` #a8.3\r\n', String.raw`(\d)\.(\d)`, '$2/$1', '3/5 [[6.3]] `7.3` #a8.3\r\n'],
  ['5 USD\n', String.raw`(?<sum>\d)(x)? USD`, '$$$<sum>$2$10 ($&)', '$550 (5 USD)\n'],
  ['a12b\n', String.raw`\d*`, 'N', 'aNb\n'],
  ['a  \r\n\r\nb \r\n', String.raw`\s+$`, '', 'a\r\n\r\nb\r\n'],
  ['a\nb\n', String.raw`a\n(b)`, 'a $1', 'a b\n'],
  ['#tag a\n\nb c\n', ' ', '', '#tag a\n\nbc\n'],
  ['[x](N.md) y\n', '[xy]', '[$&]', '[x](N.md) [y]\n'],
  ['| h |\n| - |\n| a1 |\n', String.raw`a(\d)`, 'a|$1', '| h |\n| - |\n| a\\|1 |\n'],
  ['cafe\u0301 cafe\n', 'caf.', 'x', 'cafe\u0301 x\n'],
])('a regular expression in %j replaces %s', async (text, pattern, content, expected) => {
  expect(await replaceInNote(text, { old_text: pattern, content, regex: true })).toBe(expected);
});

test('an invalid pattern, a missing group and a pattern with only empty matches are refused', async () => {
  const vault = makeVault({ 'N.md': 'a\n' });
  const getError = (pattern, content) => vault.error('replace_text', { old_text: pattern, content, regex: true });
  for (const content of ['$2', '$0', '$<name>', '${1}', '\\1'])
    expect(await getError('(a)', content)).toMatch(/INVALID_ARGUMENT.*refers to no group/);
  expect(await getError('(', '')).toMatch(/not a valid JavaScript regular expression/);
  expect(await getError('^', 'x')).toMatch(/NO_MATCH.*empty match/);
});

test('an anchor applies to the value of a property', async () => {
  const input = { old_text: '^(op)en$', content: '$1ted', regex: true, include: ['properties'] };
  expect(await replaceInNote('---\nstate: open\n---\n', input)).toBe('---\nstate: opted\n---\n');
});

slowTest('a pattern that backtracks exponentially times out', async () => {
  const input = { old_text: '(a+)+$', content: 'x', regex: true };
  expect(await replaceInNote(`${'a'.repeat(50)}!\n`, input)).toMatch(/TIMEOUT/);
});

test.each([
  ['`yarn` `= yarn + 1`\n\n    yarn\n    yarn\n', 'npm', '`npm` `= yarn + 1`\n\n    npm\n    npm\n'],
  ['```yarn\nyarn\n```\n```tasks\nyarn\n```\n', 'npm', '```yarn\nnpm\n```\n```tasks\nyarn\n```\n'],
  ['> ```\n> yarn\n> ```\n\n`yarn`\n', 'a\nb', '> ```\n> a\n> b\n> ```\n\n`yarn`\n'],
  ['```\nyarn\n```\n\n~~~\nyarn\n~~~\n\n`a yarn b`\n', '```', '```\nyarn\n```\n\n~~~\n```\n~~~\n\n`a ``` b`\n'],
  ['`a yarn b`\n\n``a yarn b``\n', '`', '`a yarn b`\n\n``a ` b``\n'],
  ['| h |\n| - |\n| `yarn` |\n', 'a|b', '| h |\n| - |\n| `a\\|b` |\n'],
])('include code replaces in %j without ending the code', async (text, content, expected) => {
  expect(await replaceInNote(text, { old_text: 'yarn', content, include: ['code'] })).toBe(expected);
});

test('the code guard applies to a replacement in code', async () => {
  const vault = makeVault({
    '.obsidian/community-plugins.json': '["dataview"]',
    'N.md': '```dataviewjs\nold()\n```\n',
  });
  const input = { old_text: 'old', content: 'run', include: ['code', 'queries'] };
  expect(await vault.error('replace_text', input)).toMatch(/NOT_ALLOWED/);
});
