// Uses Org-roam in Emacs as the oracle for what Vaultwright reads and writes.
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PROJECT, startProcess } from '../support/processes.js';
import { seeded, buildTextArbitrary } from '../support/property.js';
import { makeVault, readFiles, createTempDirectory } from '../support/vault.js';

const FILES = readFiles(`${PROJECT}test/fixtures/org`);
const toSortedSet = (values) => [...new Set(values)].sort();

async function indexWithEmacs({ root }) {
  const home = createTempDirectory();
  const resultPath = `${home}/result.json`;
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LANG: 'C.UTF-8',
    ROAM_FOLDER: root,
    ROAM_DATABASE: `${home}/roam.db`,
    ROAM_RESULT: resultPath,
  };
  const { code, stderr } = await startProcess('emacs', ['--batch', '-l', `${PROJECT}test/interop/dump-database.el`], {
    env,
  }).ended;
  expect(code, stderr).toBe(0);
  const { warnings, nodes, tags, aliases, refs, links } = JSON.parse(fs.readFileSync(resultPath, 'utf8'));
  const getNodeValues = (rows, id, toValue = (value) => value) =>
    toSortedSet(rows.filter(([owner]) => owner === id).map(([, ...rest]) => toValue(...rest)));
  const nodeEntries = nodes.map(([id, title, level, file]) => [
    id,
    {
      title,
      level,
      path: path.relative(root, file),
      tags: getNodeValues(tags, id),
      aliases: getNodeValues(aliases, id),
      refs: getNodeValues(refs, id, (type, ref) => (type === 'cite' ? `@${ref}` : `${type}:${ref}`)),
      links: getNodeValues(links, id),
    },
  ]);
  return { warnings, nodes: Object.fromEntries(nodeEntries) };
}

async function indexWithVaultwright(vault) {
  const { items, warnings = [] } = await vault.call('org_roam_search_nodes', { limit: 1000 });
  const nodes = {};
  for (const { id, tags, aliases, refs, ...node } of items) {
    const links = (await vault.call('org_roam_forward_links', { id, limit: 1000 })).items.map((target) => target.id);
    nodes[id] = {
      ...node,
      tags: toSortedSet(tags),
      aliases: toSortedSet(aliases),
      refs: toSortedSet(refs),
      links: toSortedSet(links),
    };
  }
  return { warnings, nodes };
}

test('the fixtures, with their self-link and dangling link, are read as Org-roam reads them', async () => {
  const vault = makeVault(FILES);
  const expected = await indexWithEmacs(vault);
  expect(expected.nodes.orchard.links).toEqual(expect.arrayContaining(['orchard', 'nowhere']));
  expect(await indexWithVaultwright(vault)).toEqual({ ...expected, warnings: [] });
});

test('counts two nodes with one ID once, as Org-roam does, and rejects that ID with AMBIGUOUS', async () => {
  const vault = makeVault({ ...FILES, 'copy.org': FILES['pear.org'] });
  const { nodes } = await indexWithEmacs(vault);
  expect((await vault.call('org_roam_graph_stats')).nodes).toBe(Object.keys(nodes).length);
  expect(await vault.error('org_roam_get_node', { id: 'pear' })).toMatch(/AMBIGUOUS/);
});

test('after a seeded series of writes, Org-roam builds the same index without warnings', async () => {
  const name = buildTextArbitrary(
    ['Quince', 'é', '梅', '"', '\\', ']]', '[', '*', ':a:', 'TODO', '%U', '\n', 'nil'],
    3,
    ' ',
  );
  // prettier-ignore
  const content = buildTextArbitrary(['Text', '[[id:pear][a pear]]', 'id:wasp', '* star [[id:graft]]', '** deep', '- item', '=[[id:plum]]=', '',
    '#+begin_src\n* code [[id:plum]]\n#+end_src', '#+begin_quote\n[[id:orchard]]\n#+end_quote', '# [[id:plum]]', ': [[id:plum]]',
    ':PROPERTIES:\n:ID: smuggled\n:END:', '#+filetags: :smuggled:', '| [[id:graft]] |'], 4, '\n');
  const tags = fc.subarray(['ripe', 'à_voir', '@home', 'two-part']);
  const buildCallArbitrary = (toolName, input) => fc.tuple(fc.constant(`org_roam_${toolName}`), fc.record(input));
  const write = fc.oneof(
    buildCallArbitrary('create_node', { title: name, content, tags, aliases: fc.array(name, { maxLength: 2 }) }),
    buildCallArbitrary('append_node', { id: fc.nat(), content }),
    buildCallArbitrary('append_to_heading', {
      id: fc.nat(),
      heading: fc.oneof(fc.constantFrom('Pests', 'Notes'), name),
      content,
    }),
    buildCallArbitrary('add_link', { source_id: fc.nat(), target_id: fc.nat(), description: name }),
    buildCallArbitrary('set_tags', { id: fc.nat(), tags }),
  );

  const vault = makeVault(FILES);
  const ids = ['orchard', 'plum', 'graft', 'pear', 'wasp'];
  let acceptedCount = 0;
  for (const [toolName, sampledInput] of fc.sample(write, seeded(250))) {
    const entries = Object.entries(sampledInput).map(([key, value]) => [
      key,
      key.endsWith('id') ? ids[value % ids.length] : value,
    ]);
    await vault.call(toolName, Object.fromEntries(entries)).then(
      ({ id, created }) => {
        acceptedCount++;
        if (created) ids.push(id);
      },
      (error) => expect(error.code).toMatch(/INVALID_ARGUMENT|AMBIGUOUS/),
    );
  }
  const expected = await indexWithEmacs(vault);
  expect(acceptedCount).toBeGreaterThan(150);
  expect([expected.warnings, Object.keys(expected.nodes).sort()]).toEqual([[], ids.sort()]);
  expect(await indexWithVaultwright(vault)).toEqual(expected);
});
