// Calls every tool of a real server through the official client, on a temporary copy of the example vault.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { copyDemoVault } from '../lib/server/package.ts';
import { callForText, launchOverHttp } from './launch.ts';
import type { Check } from './smoke/check.ts';
import { checkHistoryTools } from './smoke/history.ts';
import { checkSearchTools } from './smoke/search.ts';
import { checkQueryTools } from './smoke/queries.ts';
import { checkReorganisingTools } from './smoke/reorganising.ts';

const { vault, state } = copyDemoVault();
const tempDirectory = path.dirname(vault);
let passedCount = 0;

async function withServer(toolsets: string, runChecks: (check: Check) => Promise<void>): Promise<void> {
  const { client, stop } = await launchOverHttp(
    { VAULT_ROOT: vault, VAULT_STATE_DIR: state, MCP_TOOLS: toolsets },
    tempDirectory,
  );
  try {
    const uncalledTools = new Set((await client.listTools()).tools.map(({ name }) => name));
    await runChecks(async (tool, input, expected) => {
      const { text, isError } = await callForText(client, tool, input);
      assert.match(text, expected, `${tool} returned: ${text}`);
      assert.equal(isError, expected.source.startsWith('^error'), `${tool} returned: ${text}`);
      uncalledTools.delete(tool);
      passedCount++;
      return isError ? {} : (JSON.parse(text) as Record<string, string>);
    });
    assert.deepEqual([...uncalledTools], [], 'These tools need a step in the smoke test');
  } finally {
    await stop();
  }
}

async function checkReadTools(check: Check): Promise<void> {
  await check('obsidian_overview', {}, /"inbox":"Inbox".*"Recipes","notes":2/);
  await check('obsidian_list_notes', {}, /"Garden","type":"folder"/);
  await check('obsidian_read_note', { path: 'Plum tree', section: 'Pruning' }, /midsummer/);
  await check('obsidian_read_note', { path: '../outside' }, /^error\[PATH_OUTSIDE_VAULT\]/);
  await check('obsidian_read_notes', { paths: ['Home', 'Nowhere'] }, /kitchen garden.*FILE_NOT_FOUND/);
  await check('obsidian_recent_notes', {}, /"modified"/);
  await check('obsidian_vault_tree', {}, /"Recipes","notes":2/);
  await check('obsidian_get_backlinks', { path: 'Compost' }, /"path":"Home.md"/);
  await check('obsidian_list_vaults', {}, /"Demo"/);
  await check('obsidian_read_daily_note', { date: '2031-03-02' }, /Buds/);
  await check('obsidian_graph', { report: 'unresolved' }, /Compost/);
  await check('search', { query: 'quince paste' }, /Demo\/Recipes\/Quince paste.md/);
  await check('fetch', { id: 'Demo/Home.md' }, /kitchen garden/);
}

async function checkWriteTools(check: Check): Promise<void> {
  await check(
    'obsidian_create_inbox_note',
    { path: 'Chutney', template: 'Recipe', content: 'Vinegar.' },
    /Inbox\/Chutney.md/,
  );
  await check('obsidian_save_attachment', { path: 'Jars.csv', content: 'a,b', embed_in: 'Chutney' }, /Inbox\/Jars.csv/);
  await check('obsidian_append_inbox_note', { path: 'Chutney', content: 'Onions.' }, /"changeId"/);
  await check(
    'obsidian_append_daily_note',
    { date: '2031-03-03', heading: 'Log', content: '- Rain.' },
    /Daily\/2031-03-03.md/,
  );
  await check(
    'obsidian_capture_inbox',
    { title: 'Why: quince?', content: 'It keeps.' },
    /"sidecar":"Inbox\/.*Why quince.json"/,
  );
  await check(
    'obsidian_update_note',
    { path: 'Plum jam', mode: 'replace_text', old_text: '700', content: '650', dry_run: true },
    /\+- 650 g sugar/,
  );
  await check('obsidian_update_properties', { path: 'Quince paste', set: { rating: 4 } }, /"changeId"/);
  await check(
    'obsidian_update_task',
    { path: 'Orchard', line: 12, text: 'Stake the quince [due:: 2031-03-01]', state: 'done' },
    /"state":"done"/,
  );
  await check('obsidian_rename_tag', { tag: 'recipe', new_tag: 'cooking' }, /"notesUpdated":3/);
  await check('obsidian_move_note', { path: 'Plum tree', destination: 'Garden/Damson' }, /"linksUpdated":3/);
  await check('obsidian_read_note', { path: 'Orchard' }, /the \[\[Damson\]\] and/);
  const { changeId } = await check(
    'obsidian_delete_note',
    { path: 'Recipes/Plum jam.md' },
    /"backlinks":\{"items":\[\{"path":"Garden\/Damson.md"/,
  );
  await check(
    'obsidian_batch',
    {
      steps: [{ tool: 'update_properties', arguments: { set: { kept: true } }, paths: ['Chutney', 'Home'] }],
      dry_run: true,
    },
    /"filesChanged":2/,
  );
  await checkHistoryTools(check);
  await check('obsidian_undo', { change_id: changeId, keep_later: true, dry_run: true }, /rename to Recipes/);
  await check('obsidian_undo', { change_id: changeId }, /"path":"Recipes\/Plum jam.md"/);
}

async function checkReaderTools(check: Check): Promise<void> {
  await check('list_vaults', {}, /"unregistered"/);
  await check('list_files', { folder: 'Recipes' }, /"total":2/);
  await check('read_note', { path: 'Home' }, /kitchen garden/);
  await check('search', { query: '^- \\d+ g', regex: true }, /700 g sugar/);
  await check('list_tags', {}, /"cooking"/);
  await check('notes_with_tag', { tag: 'garden' }, /"total":2/);
  await check('list_tasks', {}, /Net the plums.*"total":1/);
  await check('backlinks', { path: 'Orchard' }, /"total":3/);
  await check('outgoing_links', { path: 'Home' }, /"Compost","path":null/);
}

async function checkOrgRoamTools(check: Check): Promise<void> {
  const { id } = await check('org_roam_create_node', { title: 'Grafting' }, /grafting.org/);
  const { id: otherId } = await check('org_roam_create_node', { title: 'Rootstock' }, /rootstock.org/);
  await check('org_roam_find_orphans', {}, /"total":2/);
  await check('org_roam_append_node', { id, content: 'Join the cambium.' }, /"changeId"/);
  await check('org_roam_add_link', { source_id: id, target_id: otherId }, /"changeId"/);
  await check('org_roam_append_to_heading', { id, heading: 'Timing', content: 'Early spring.' }, /"changeId"/);
  await check('org_roam_set_tags', { id, tags: ['craft'] }, /"tags":\["craft"\]/);
  await check('org_roam_search_nodes', { tag: 'craft' }, /Grafting.*"total":1/);
  await check('org_roam_search_content', { query: 'cambium' }, /Grafting/);
  await check('org_roam_get_node', { id }, /\* Timing\\nEarly spring/);
  await check('org_roam_backlinks', { id: otherId }, /Grafting/);
  await check('org_roam_forward_links', { id }, /Rootstock/);
  await check('org_roam_graph_stats', {}, /"nodes":2,"edges":1/);
  await check('org_roam_find_hubs', {}, /"degree":1/);
  await check('org_roam_find_bridges', {}, /"total":0/);
}

try {
  await withServer('obsidian,chatgpt', async (check) => {
    for (const checkTools of [
      checkSearchTools,
      checkQueryTools,
      checkReorganisingTools,
      checkReadTools,
      checkWriteTools,
    ])
      await checkTools(check);
  });
  await withServer('reader,org-roam', (check) => checkReaderTools(check).then(() => checkOrgRoamTools(check)));
  console.log(`smoke: ${passedCount} passed, 0 failed`);
} finally {
  fs.rmSync(tempDirectory, { recursive: true });
}
