import { expect } from 'vitest';
import { runCli } from '../support/processes.js';
import { slowTest } from '../support/size.js';
import { makeVaultDirectories, readFiles, withoutTrash, writeFiles } from '../support/vault.js';

const FILES = { 'Oak.md': 'Bark\n', 'Elm.md': 'Leaf\n', 'Yew.md': '[[Elm]]\n' };
const EXTENSION = `export default ({ defineCommand, notePath, saveOne }) => {
  const tool = (name, act) => defineCommand({
    name, title: 'T', description: 'D', destructive: true, revisable: true, input: { path: notePath }, ...act });
  const marked = (note) => note.edited([{ start: 0, end: 0, text: '!' }]);
  return [
    tool('archive', { async edit({ path }, { vault }) {
      const note = await vault.note(path);
      const copy = await vault.createNote('Old/Copy', note.text);
      await vault.move('Elm.md', await vault.newPath('Old/Ash.md'));
      vault.write(copy, marked(await vault.note('Copy')));
      await vault.trash(note.path);
      return { summary: 'Archived', subjects: [note.path], result: { copy: copy.path } };
    } }),
    tool('mark', { async edit({ path }, { vault }) {
      const note = await vault.note(path);
      return saveOne(vault, 'Marked', note, marked(note));
    } }),
    tool('list_members', { async edit({ path }, context) {
      const [file] = (await context.vault.snapshot()).notes();
      const objects = { context, draft: context.vault, settings: context.settings, file, note: file.content };
      const result = Object.fromEntries(Object.entries(objects).map(([name, object]) => [name, Object.keys(object)]));
      return { summary: 'Listed', subjects: [], result };
    } }),
    tool('careless', { async edit({ path }, { vault }) {
      await vault.trash((await vault.note(path)).path);
      return { done: true };
    } }),
  ];
};`;

function setUpExtension() {
  const directories = makeVaultDirectories(FILES, { MCP_EXTENSIONS: 'tools.mjs' });
  writeFiles(directories.scratch, { 'tools.mjs': EXTENSION });
  return {
    run: (...args) => runCli(directories, [...args, '--json']),
    files: () => withoutTrash(readFiles(directories.root)),
  };
}

slowTest("an extension's edits of a draft are one change, with its broken links and its undo", async () => {
  const { run, files } = setUpExtension();
  const result = JSON.parse((await run('archive', 'Oak')).stdout);
  expect(result.copy).toBe('Old/Copy.md');
  expect(JSON.stringify(result.brokenLinks)).toContain('Yew.md');
  expect(files()).toEqual({ 'Old/Copy.md': '!Bark\n', 'Old/Ash.md': 'Leaf\n', 'Yew.md': '[[Elm]]\n' });
  await run('undo', result.changeId);
  expect(files()).toEqual(FILES);
});

slowTest("runs an extension's edit in a batch, and checks its if_revision", async () => {
  const { run, files } = setUpExtension();
  const steps = ['mark', 'mark'].map((tool) => ({ tool, arguments: { path: 'Oak' } }));
  await run('batch', '--steps', JSON.stringify(steps));
  expect((await run('mark', 'Oak', '--if-revision', 'stale')).stderr).toContain('CONFLICT');
  expect(files()['Oak.md']).toBe('!!Bark\n');
  const { revision } = JSON.parse((await run('mark', 'Oak')).stdout);
  await run('mark', 'Oak', '--if-revision', revision);
  expect(files()['Oak.md']).toBe('!!!!Bark\n');
});

slowTest('passes an extension only the declared interface', async () => {
  const { run } = setUpExtension();
  expect(JSON.parse((await run('list-members', 'Oak')).stdout)).toEqual({
    unchanged: true,
    context: ['settings', 'now', 'caller', 'signal', 'vault'],
    draft: ['note', 'snapshot', 'write', 'createNote', 'newPath', 'move', 'trash'],
    settings: ['inbox', 'locale'],
    file: ['path', 'size', 'content'],
    note: ['path', 'text'],
  });
});

slowTest('writes nothing if edit returns no outcome', async () => {
  const { run, files } = setUpExtension();
  expect((await run('careless', 'Oak')).stderr).toContain('fault in the server or an extension');
  expect(files()).toEqual(FILES);
});
