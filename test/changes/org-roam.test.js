// test/interop/org-roam.test.js checks these fixtures against Org-roam itself.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { PROJECT } from '../support/processes.js';
import { makeVault, readFiles } from '../support/vault.js';

const FILES = readFiles(`${PROJECT}test/fixtures/org`);

async function getNodeIds(vault, tool, input) {
  return (await vault.call(`org_roam_${tool}`, input)).items.map(({ id }) => id);
}

test('nodes have the titles, inherited tags, aliases and refs that Org-roam gives them', async () => {
  expect((await makeVault(FILES).call('org_roam_search_nodes')).items).toMatchObject([
    { id: 'wasp', title: 'Wasp', level: 1 },
    {
      id: 'orchard',
      title: 'The plum orchard',
      tags: ['garden', 'old-trees'],
      aliases: ['Fruit "garden"', 'grove', 'plot'],
      refs: ['https://example.com/orchard', '@pomona2031'],
    },
    { id: 'plum', title: 'Plum [1/2]', level: 2, tags: ['garden', 'old-trees', 'log', 'stone'], aliases: [] },
    { id: 'graft', level: 3 },
    { id: 'pear', title: 'pear', level: 0 },
  ]);
});

test('a link belongs to the nearest node, and self-links and dangling links are not edges', async () => {
  const vault = makeVault(FILES);
  expect(await getNodeIds(vault, 'forward_links', { id: 'orchard' })).toEqual([
    'plum',
    'orchard',
    'nowhere',
    'pear',
    'graft',
  ]);
  expect(await getNodeIds(vault, 'backlinks', { id: 'pear' })).toEqual(['orchard', 'plum']);
  expect(await getNodeIds(vault, 'search_content', { query: 'OWNED BY THE PLUM' })).toEqual(['plum']);
  expect(await getNodeIds(vault, 'find_bridges')).toEqual(['plum']);
  expect(await vault.call('org_roam_graph_stats')).toMatchObject({ nodes: 5, edges: 6, components: 1 });
});

test('an id that two nodes share is ambiguous, and is reported', async () => {
  const vault = makeVault({ ...FILES, 'copy.org': FILES['pear.org'] });
  expect(await vault.error('org_roam_append_node', { id: 'pear', content: 'x' })).toMatch(
    /AMBIGUOUS.*copy.org.*pear.org/,
  );
  expect((await vault.call('org_roam_search_nodes')).warnings.join()).toContain('"pear"');
});

test.each([
  [
    'append_node',
    { content: '* item\n#+begin_src\n* code\n#+end_src' },
    ['pear]].\n***', 'pear]].\n * item\n#+begin_src\n,* code\n#+end_src\n***'],
  ],
  ['append_to_heading', { heading: 'pests', content: 'Aphids' }, ['<id:wasp>\n', '<id:wasp>\nAphids\n']],
  ['append_to_heading', { heading: 'Crop', content: 'Good' }, ['* Left out', '*** Crop\nGood\n* Left out']],
  ['set_tags', { tags: ['a', 'b'] }, [' :stone:', ' :a:b:']],
])('%s %j modifies only the text of the node', async (tool, input, replacement) => {
  const vault = makeVault(FILES);
  await vault.call(`org_roam_${tool}`, { id: 'plum', ...input });
  expect(vault.read('orchard.org')).toBe(FILES['orchard.org'].replace(...replacement));
});

test('a link is added once, and its description cannot close it', async () => {
  const vault = makeVault(FILES);
  for (const description of ['a]]\nb]', 'again'])
    await vault.call('org_roam_add_link', { source_id: 'wasp', target_id: 'pear', description });
  expect(vault.read('loose.org')).toBe(`${FILES['loose.org']}[[id:pear][a]\u200b] b]\u200b]]\n`);
});

test("rejects text that would change a node's metadata, and an edit of a file that Emacs has locked", async () => {
  const vault = makeVault(FILES);
  expect(await vault.error('org_roam_append_node', { id: 'plum', content: '#+filetags: :x:' })).toMatch(
    /INVALID_ARGUMENT/,
  );
  fs.symlinkSync('user@host.1234', vault.path('.#pear.org'));
  expect(await vault.error('org_roam_append_node', { id: 'pear', content: 'x' })).toMatch(/CONFLICT.*Emacs/);
  expect(vault.files()).toEqual(FILES);
});

test("a new node's file name and header follow Org-roam's defaults or the settings, and it can be undone", async () => {
  const defaultVault = makeVault({});
  const { id, path, changeId } = await defaultVault.call('org_roam_create_node', {
    title: 'Café\n& C#',
    tags: ['a'],
    aliases: ['x y'],
  });
  expect(path).toMatch(/^Inbox\/\d{14}-cafe_c\.org$/);
  expect(defaultVault.read(path)).toBe(
    `:PROPERTIES:\n:ID:       ${id}\n:ROAM_ALIASES: "x y"\n:END:\n#+title: Café & C#\n#+filetags: :a:\n`,
  );
  await defaultVault.call('undo', { change_id: changeId });
  expect(await getNodeIds(defaultVault, 'search_nodes')).toEqual([]);

  const customVault = makeVault(
    {},
    { INBOX_FOLDER: '.', ORG_FILENAME_FORMAT: '${slug}.org', ORG_NODE_TEMPLATE: '#+title: ${title}\\n#+date: %U' },
  );
  for (const title of ['${id} %U', 'id u']) await customVault.call('org_roam_create_node', { title });
  expect(Object.keys(customVault.files())).toEqual(['id_u.org', 'id_u_2.org']);
  expect(customVault.read('id_u.org')).toMatch(
    /#\+title: \$\{id\} %U\n#\+date: \[\d{4}-\d\d-\d\d \w{3} \d\d:\d\d\]\n$/,
  );
});

test.each(['Jobs', 'jobs [0/3]'])('the heading %s is matched regardless of its progress cookie', async (heading) => {
  const text = ':PROPERTIES:\n:ID: a\n:END:\n* TODO [50%] Jobs :home:\n- [X] dig\n';
  const vault = makeVault({ 'a.org': text });
  await vault.call('org_roam_append_to_heading', { id: 'a', heading, content: '- [ ] sow' });
  expect(vault.read('a.org')).toBe(`${text}- [ ] sow\n`);
});
