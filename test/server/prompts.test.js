import { expect } from 'vitest';
import { serveHttp } from '../support/processes.js';
import { slowTest } from '../support/size.js';
import { makeVaultDirectories } from '../support/vault.js';

slowTest('each prompt references only existing tools, and includes its argument', async () => {
  const server = await serveHttp(makeVaultDirectories({}));
  const tools = (await server.rpc('tools/list')).result.tools.map(({ name }) => name);
  const { prompts } = (await server.rpc('prompts/list')).result;
  expect(prompts).toHaveLength(3);
  for (const {
    name,
    arguments: [argument],
  } of prompts) {
    const { text } = (await server.rpc('prompts/get', { name, arguments: { [argument.name]: 'plums' } })).result
      .messages[0].content;
    expect(tools).toEqual(expect.arrayContaining(text.match(/obsidian_\w+/g)));
    expect(text).toMatch(/plums$/);
  }
  expect((await server.rpc('prompts/get', { name: 'other' })).error.code).toBe(-32602);
});

slowTest('a read-only server lists no prompt that writes', async () => {
  const server = await serveHttp(makeVaultDirectories({}), { VAULT_READ_ONLY: 'true' });
  expect((await server.rpc('prompts/list')).result.prompts.map(({ name }) => name)).toEqual(['weekly_review']);
});

slowTest("the change card's diff omits hidden notes, and is sent only with MCP_CARDS", async () => {
  const move = { name: 'obsidian_move_note', arguments: { path: 'Oak', destination: 'Elm', dry_run: true } };
  const directories = makeVaultDirectories(
    { 'Oak.md': 'x', 'Home.md': '[[Oak]]', 'Diary.md': '[[Oak]]' },
    { VAULT_HIDE: 'Diary' },
  );
  const [withoutCards, withCards] = [await serveHttp(directories), await serveHttp(directories, { MCP_CARDS: 'true' })];
  expect((await withoutCards.rpc('tools/call', move)).result._meta).toBeUndefined();
  const { files } = (await withCards.rpc('tools/call', move)).result._meta['vaultwright/change'];
  expect(files.map(({ path }) => path)).toEqual(['Elm.md', 'Home.md']);
});
