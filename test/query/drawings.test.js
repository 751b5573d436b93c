import { expect, test } from 'vitest';
import { serveHttp } from '../support/processes.js';
import { makeVaultDirectories, makeVault } from '../support/vault.js';
import { slowTest } from '../support/size.js';

const FILES = {
  'Plan.md': [
    '---\nexcalidraw-plugin: parsed\n---',
    '==⚠  Switch to EXCALIDRAW VIEW in the MORE OPTIONS menu of this document. ⚠== You can decompress it.',
    'My words',
    '# Excalidraw Data\n## Text Elements\n ^_dummy!_\n\nBudget ^aB3dE6gH\n',
    '%%\n## Drawing\n```compressed-json\nN4KAkARA\n```\n%%',
  ].join('\n'),
};

test.each(['\n', '\r\n'])('the first page of a drawing ends before its data, with line ending %j', async (ending) => {
  const vault = makeVault({ 'Plan.md': FILES['Plan.md'].replaceAll('\n', ending) });
  const firstPage = await vault.call('read_note', { path: 'Plan' });
  expect(firstPage).toMatchObject({ content: expect.stringMatching(/Budget \^aB3dE6gH\n\n$/), truncated: true });
  const secondPage = await vault.call('read_note', { path: 'Plan', offset: firstPage.nextOffset });
  expect([firstPage.content + secondPage.content, secondPage.truncated]).toEqual([FILES['Plan.md'], false]);
  expect(await vault.error('update_note', { path: 'Plan.md', mode: 'replace', content: firstPage.content })).toMatch(
    /partial read/,
  );
});

test('a raw read of a drawing suggests rendered, which returns only user text', async () => {
  const vault = makeVault(FILES);
  expect((await vault.call('read_note', { path: 'Plan' })).warnings).toEqual([expect.stringContaining('rendered')]);
  expect((await vault.call('read_note', { path: 'Plan', rendered: true })).content).toMatch(
    /---\s+My words\n\nBudget\n$/,
  );
});

test('search matches the text elements of a drawing with line numbers, but not its banner', async () => {
  const vault = makeVault(FILES);
  expect((await vault.call('search', { query: 'budget' })).items).toMatchObject([{ matches: [{ line: 10 }] }]);
  expect(await vault.paths('search', { query: 'menu options decompress' })).toEqual([]);
});

slowTest('fetch omits the drawing data', async () => {
  const server = await serveHttp(makeVaultDirectories(FILES), { MCP_TOOLS: 'chatgpt' });
  expect(JSON.parse(await server.call('fetch', { id: 'Notes/Plan.md' })).text).toMatch(/---\s+My words\n\nBudget\n$/);
});
