import { expect, test } from 'vitest';
import { makeVault, withoutTrash } from '../support/vault.js';

const copy = (path, destination, extraFields) => ({ path, destination, copy: true, ...extraFields });

test('a copy with the same name keeps its links, and captures none from the original', async () => {
  const files = {
    '.obsidian/app.json': '{}',
    'Trips/Rome.md': '\uFEFF# Plan\r\n![](./map.png) [[#Plan]] [[Rome#Plan]] [[Missing]] ^plan',
    'Trips/map.png': 'x',
    'Inbox/List.md': '[[Rome]]\n',
  };
  const vault = makeVault(files);
  const { revision } = await vault.call('read_note', { path: 'Rome' });
  const result = await vault.call('move_note', copy('Rome', 'Inbox/', { if_revision: revision }));
  expect(vault.files()).toEqual({
    ...files,
    'Inbox/Rome.md': '\uFEFF# Plan\r\n![](../Trips/map.png) [[#Plan]] [[Trips/Rome#Plan]] [[Missing]] ^plan',
    'Inbox/List.md': '[[Trips/Rome]]\n',
  });
  expect(result.linksUpdated).toBe(3);
  expect(result.revision).toBe((await vault.call('read_note', { path: 'Inbox/Rome' })).revision);
  await vault.call('undo', { change_id: result.changeId });
  expect(withoutTrash(vault.files())).toEqual(files);
});

test('the tasks of a copy get new ids, and depend on each other', async () => {
  const vault = makeVault({ 'A.md': '- [ ] Dig 🆔 dig\n- [ ] Sow ⛔ other,dig\n- [ ] Rake [id:: 7]\n' });
  await vault.call('move_note', copy('A', 'Inbox/B'));
  expect(vault.read('Inbox/B.md')).toMatch(/^- \[ ] Dig 🆔 (\w{8})\n- \[ ] Sow ⛔ other,\1\n- \[ ] Rake \[id:: 7]\n$/);
});

test('a canvas is copied, a sidecar is not, and a batch can file the copy elsewhere', async () => {
  const canvas = '{"nodes":[{"id":"1","type":"file","file":"A.md"}]}';
  const sidecar = JSON.stringify({ version: 1, created: '', title: 'A', type: 'note', content: '' });
  const files = { 'A.md': 'a\n', 'A.json': sidecar, 'Map.canvas': canvas };
  const vault = makeVault(files);
  const steps = [copy('Map.canvas', 'Inbox/Plan'), copy('A', 'Inbox/B'), { path: 'Inbox/B', destination: 'Done/' }];
  await vault.call('batch', { steps: steps.map((input) => ({ tool: 'move_note', arguments: input })) });
  expect(vault.files()).toEqual({ ...files, 'Inbox/Plan.canvas': canvas, 'Done/B.md': 'a\n' });
});

test('a copy is refused outside the Inbox, over a note, for an attachment or directory, and with code', async () => {
  const files = {
    '.obsidian/community-plugins.json': '["dataview"]',
    'Inbox/A.md': 'a\n',
    'Trips/map.png': 'x',
    'Script.md': '```dataviewjs\ndv.span(1)\n```\n',
  };
  const vault = makeVault(files);
  for (const [input, expected] of [
    [copy('A', 'Trips/B'), /NOT_ALLOWED.*outside the Inbox/],
    [copy('A', '/'), /NOT_ALLOWED.*outside the Inbox/],
    [copy('A', 'Inbox/'), /ALREADY_EXISTS/],
    [copy('A', 'Inbox/B', { if_revision: 'old' }), /CONFLICT/],
    [copy('map.png', 'Inbox/'), /is an attachment/],
    [copy('Trips', 'Inbox/'), /is a directory/],
    [copy('Script', 'Inbox/'), /NOT_ALLOWED.*VAULT_ALLOW_CODE/],
  ])
    expect(await vault.error('move_note', input)).toMatch(expected);
  expect(vault.files()).toEqual(files);
});
