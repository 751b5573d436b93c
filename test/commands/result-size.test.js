import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadToolset } from '../../lib/commands/catalog.ts';
import { limitResult } from '../../lib/commands/result-limit.ts';
import { formatError, runCommand } from '../../lib/commands/runner.ts';
import { parseSettings } from '../../lib/config.ts';
import { VaultError } from '../../lib/core/errors.ts';
import { computeFittingLength } from '../../lib/core/result-size.ts';
import { VaultSet } from '../../lib/vault/vault-set.ts';
import { pageOf, toSameRow } from '../../lib/view/pagination.ts';
import { buildTextArbitrary, seeded } from '../support/property.js';
import { slowTest } from '../support/size.js';
import { buildWorkbookParts } from '../support/slides-and-sheets.js';
import { makeVault, makeVaultDirectories } from '../support/vault.js';
import { buildZip } from '../support/zip.js';

const PHRASE = '春天修剪李子树🌳给花园浇水💧';
const countBytes = (value) => Buffer.byteLength(JSON.stringify(value));

test('computeFittingLength returns the longest prefix that fits, and never splits a surrogate pair', () => {
  const textArbitrary = buildTextArbitrary(['a', 'é', '春', '🌳', '\n', '"', '\0', '\ud83c', '\udf33'], 60);
  fc.assert(
    fc.property(textArbitrary, fc.nat(200), (text, byteBudget) => {
      const prefixes = Array.from(text, (_, index) =>
        Array.from(text)
          .slice(0, index + 1)
          .join(''),
      );
      const expected = prefixes.findLast((prefix) => countBytes(prefix) - 2 <= byteBudget) ?? '';
      expect(text.slice(0, computeFittingLength(text, byteBudget))).toBe(expected);
    }),
    seeded(2000),
  );
});

test('pages of a note with multi-byte lines are full, within the limit, and concatenate to its text', async () => {
  const text = `${`${PHRASE}\n`.repeat(1000)}${'🌳春'.repeat(12_000)}\nend`;
  const vault = makeVault({ 'Long.md': text });
  const pages = [];
  for (let page = { truncated: true }; page.truncated; pages.push(page))
    page = await vault.call('read_note', { path: 'Long', offset: page.nextOffset, column: page.nextColumn });
  expect(pages.map(({ content }) => content).join('')).toBe(text);
  expect(Math.max(...pages.map(countBytes))).toBeLessThanOrEqual(40_000);
  expect(countBytes(pages[0])).toBeGreaterThan(39_000);
});

test('warnings cannot displace the rows of a page', () => {
  const warnings = Array.from({ length: 100 }, () => PHRASE.repeat(30));
  const rows = Array.from({ length: 1000 }, () => ({ text: PHRASE }));
  const page = pageOf(rows, { limit: 1000, offset: 0 }, toSameRow, { warnings });
  expect(countBytes(page)).toBeLessThanOrEqual(40_000);
  expect(page.nextOffset).toBeGreaterThan(500);
  expect(page.warnings.at(-1)).toBe(`And ${101 - page.warnings.length} more warnings.`);
});

test('an oversized result is clipped, and keeps its changeId and the data of its card', () => {
  const cardKey = Symbol('card');
  const result = limitResult({ text: PHRASE.repeat(2000), changeId: 'c1', [cardKey]: 1 }, () => []);
  expect(countBytes(result)).toBeLessThanOrEqual(40_000);
  expect([result.clipped, result.changeId, result[cardKey]]).toEqual([true, 'c1', 1]);
});

test('notices wait for a result that has space for them', () => {
  const notices = ['Recovered.'];
  const takeNotices = () => notices.splice(0);
  expect(limitResult({ content: 'x'.repeat(39_980) }, takeNotices).warnings).toBeUndefined();
  expect(limitResult({ content: 'x' }, takeNotices).warnings).toEqual(['Recovered.']);
});

test('an error is truncated to the limit', () => {
  const text = formatError(new VaultError('NO_MATCH', PHRASE.repeat(2000)));
  expect([Buffer.byteLength(text) <= 40_000, text.isWellFormed()]).toEqual([true, true]);
});

const LONG_NAME = PHRASE.repeat(5);
const DIRECTORY = `${LONG_NAME}/${LONG_NAME}`;
const LINE = PHRASE.repeat(25);
const HUB = `${DIRECTORY}/${LONG_NAME}.md`;
const INDEXES = Array.from({ length: 120 }, (_, index) => index);
const getNotePath = (index) => `${DIRECTORY}/${LONG_NAME}${index}.md`;
const getTag = (index) => `${'标签'.repeat(80)}${index}`;
const mapLines = (formatLine) => INDEXES.map((index) => `${formatLine(index)}\n`).join('');

function buildSweepFiles() {
  const buildNote = (index) =>
    `---\n属性: ${LINE}${index}\n${getTag(index)}: 1\n---\n[[${LONG_NAME}]] [[无${LONG_NAME}${index}]] #公共 #${getTag(index)} ${LINE}\n\n- [ ] 任务 ${LINE}\n`;
  const buildOrgNode = (index) =>
    `* ${LINE}${index}\n:PROPERTIES:\n:ID: n${index}\n:END:\n[[id:root]] [[id:n${index + 1}]] ${LINE}`;
  return {
    ...Object.fromEntries(
      INDEXES.flatMap((index) => [
        [getNotePath(index), buildNote(index)],
        [`${DIRECTORY}/${LONG_NAME}${index}/空.md`, ''],
        [`.trash/${getNotePath(index)}`, LINE],
      ]),
    ),
    [HUB]: `# 总\n\n${mapLines((index) => `## ${LINE}${index}\n\n[[${LONG_NAME}${index}]] ${LINE}\n`)}`,
    'AGENTS.md': LINE.repeat(40),
    'Inbox/收件.md': LINE,
    '2031-03-05.md': mapLines(() => LINE),
    'Embeds.md': `![[${LONG_NAME}]]\n\n\`\`\`dataview\nTABLE 属性\n\`\`\`\n`,
    'Table.base': `views:\n${mapLines((index) => `  - {type: table, name: ${LONG_NAME}${index}, order: [属性]}`)}`,
    'Sheets.xlsx': buildZip(
      buildWorkbookParts(
        INDEXES.slice(0, 3).map((index) => ({
          name: PHRASE + index,
          rows: mapLines(() => `<row><c t="str"><v>${LINE}</v></c></row>`),
        })),
      ),
    ),
    'Text.txt': mapLines(() => LINE),
    'Nodes.org': `:PROPERTIES:\n:ID: root\n:END:\n#+title: ${LINE}\n${mapLines((index) => `[[id:n${index}]]`)}${mapLines(buildOrgNode)}`,
  };
}

const ALL_ROWS = { limit: 500 };
const CONTENT = mapLines(() => `${LINE}\n`);
const NOTE_PATHS = INDEXES.map(getNotePath);
const PREVIOUS_CHANGE = Symbol('the id of the previous change');

/** The inputs of each tool, by toolset. A writing tool is previewed, run and then undone. */
const SWEEP_INPUTS = {
  obsidian: {
    overview: [{}, { folder: DIRECTORY }],
    search: [
      { query: '李子' },
      { query: '李子', context_lines: 3, max_matches: 50, limit: 50 },
      { query: '李子', mode: 'regex', limit: 50 },
      { query: '李子', scope: 'files', max_matches: 50, limit: 50 },
    ],
    related_notes: [
      { path: HUB, limit: 100 },
      { path: getNotePath(0), limit: 100 },
    ],
    read_attachment: [{ path: 'Text.txt' }, { path: 'Sheets.xlsx' }, { path: 'Sheets.xlsx', page: 2 }],
    list_notes: [{ recursive: true, ...ALL_ROWS }],
    read_note: [{ path: HUB }, { path: HUB, include_metadata: true }, { path: 'Embeds', rendered: true }],
    read_notes: [
      { paths: [HUB, 'Embeds', ...NOTE_PATHS.slice(0, 18)], include_metadata: true, rendered: true },
      { paths: [`${DIRECTORY}/`] },
      { paths: NOTE_PATHS.slice(0, 20).map((path) => `${path}#${LINE}`) },
    ],
    recent_notes: [ALL_ROWS],
    vault_tree: [{ depth: 5, ...ALL_ROWS }],
    query_notes: [{ fields: ['属性'], ...ALL_ROWS }],
    query_base: [{ path: 'Table.base', ...ALL_ROWS }],
    run_query: [
      { language: 'dataview', query: `TABLE 属性 AS "${LINE}"`, ...ALL_ROWS },
      { language: 'dataview', query: 'TABLE rows.属性 GROUP BY true' },
      { language: 'tasks', query: 'not done', ...ALL_ROWS },
    ],
    list_tags: [ALL_ROWS],
    list_tasks: [ALL_ROWS],
    list_properties: [ALL_ROWS, { property: '属性', ...ALL_ROWS }],
    get_backlinks: [{ path: HUB, context_lines: 2, ...ALL_ROWS }],
    list_vaults: [{}],
    read_daily_note: [{ date: '2031-03-05' }],
    graph: ['stats', 'hubs', 'orphans', 'unresolved', 'empty', 'duplicates'].map((report) => ({ report, ...ALL_ROWS })),
    list_trash: [ALL_ROWS],
    update_task: [{ path: getNotePath(0), line: 7, text: `任务 ${LINE}`, state: 'done' }],
    create_inbox_note: [{ path: LONG_NAME, content: CONTENT }],
    append_inbox_note: [{ path: '收件.md', content: CONTENT }],
    append_daily_note: [{ date: '2031-03-05', content: CONTENT }],
    capture_inbox: [{ title: PHRASE, content: CONTENT }],
    save_attachment: [{ path: `${LONG_NAME}.csv`, content: CONTENT }],
    update_note: [{ path: HUB, mode: 'replace', content: CONTENT, allow_shrink: true }],
    move_note: [
      { path: HUB, destination: `${PHRASE}.md` },
      { path: LONG_NAME + '/', destination: PHRASE },
    ],
    delete_note: [{ path: HUB }],
    restore: [{ path: `.trash/${DIRECTORY}/${LONG_NAME}恢复.md` }],
    update_properties: [{ path: HUB, set: { 长: LINE.repeat(40) } }],
    rename_property: [{ property: '属性', new_name: PHRASE }],
    move_section: [{ path: HUB, section: '总', destination: 'Inbox/收件.md' }],
    merge_notes: [{ path: HUB, into: 'Inbox/收件.md' }],
    relink: [{ from: HUB, to: 'Inbox/收件.md' }],
    replace_text: [{ old_text: '任务', content: PHRASE }],
    rename_tag: [{ tag: '公共', new_tag: '共同' }],
    batch: [{ steps: [{ tool: 'update_properties', arguments: { set: { 新: LINE } }, paths: NOTE_PATHS }] }],
    undo: [{ change_id: PREVIOUS_CHANGE }],
    history: [ALL_ROWS, { path: HUB, ...ALL_ROWS }],
  },
  reader: {
    list_vaults: [{}],
    list_files: [ALL_ROWS],
    read_note: [{ path: HUB }],
    search: [{ query: '李子', ...ALL_ROWS }],
    list_tags: [ALL_ROWS],
    notes_with_tag: [{ tag: '公共', ...ALL_ROWS }],
    list_tasks: [ALL_ROWS],
    backlinks: [{ path: HUB, ...ALL_ROWS }],
    outgoing_links: [{ path: HUB, ...ALL_ROWS }],
  },
  chatgpt: { search: [{ query: '李子' }], fetch: [{ id: `Notes/${HUB}` }] },
  'org-roam': {
    search_nodes: [ALL_ROWS],
    search_content: [{ query: '李子', ...ALL_ROWS }],
    get_node: [{ id: 'root' }],
    backlinks: [{ id: 'root', ...ALL_ROWS }],
    forward_links: [{ id: 'root', ...ALL_ROWS }],
    graph_stats: [{}],
    find_orphans: [ALL_ROWS],
    find_hubs: [ALL_ROWS],
    find_bridges: [ALL_ROWS],
    create_node: [{ title: PHRASE, content: CONTENT }],
    append_node: [{ id: 'n0', content: CONTENT }],
    append_to_heading: [{ id: 'n0', heading: LINE, content: CONTENT }],
    add_link: [{ source_id: 'n0', target_id: 'n5' }],
    set_tags: [{ id: 'n0', tags: INDEXES.map(getTag) }],
  },
};

slowTest.for(Object.keys(SWEEP_INPUTS))(
  'every tool of %s returns at most 40,000 bytes of Chinese and emoji',
  async (toolsetName, { onTestFinished }) => {
    const { env } = makeVaultDirectories({
      ...buildSweepFiles(),
      [`.trash/${DIRECTORY}/${LONG_NAME}恢复.md`]: CONTENT,
    });
    const settings = parseSettings([], [env]);
    const vaults = new VaultSet(settings, 'shell');
    onTestFinished(() => vaults.close());
    const undo = (await loadToolset('obsidian')).commands.find(({ name }) => name === 'obsidian_undo');
    const { commands } = await loadToolset(toolsetName);
    const getShortName = ({ name }) => name.replace(/^(?:obsidian|org_roam)_/, '');
    expect(commands.map(getShortName).sort()).toEqual(Object.keys(SWEEP_INPUTS[toolsetName]).sort());

    async function callAndMeasure(command, input) {
      const call = { caller: { via: 'shell' }, signal: new AbortController().signal };
      const result = await runCommand(command, input, { settings, vaults }, call);
      const label = `${command.name} ${Object.keys(input).join()}`;
      expect.soft(countBytes(result), label).toBeLessThanOrEqual(40_000);
      expect.soft(JSON.stringify(result), label).not.toMatch(/\\ud[89a-f]|\uFFFD/);
      // These tools clip their own fields, or return a long argument. In any other, `clipped` shows a wrong budget.
      if (!/overview|query_base|run_query|set_tags/.test(command.name))
        expect.soft(result.clipped, label).toBeUndefined();
      // Clipping a page as a whole would drop rows that nextOffset skips.
      if (result.nextOffset !== undefined && result.items && !result.headers)
        expect.soft(result.items, label).toHaveLength(result.nextOffset);
      return result;
    }

    let previousChangeId;
    for (const [shortName, inputs] of Object.entries(SWEEP_INPUTS[toolsetName])) {
      const command = commands.find((candidate) => getShortName(candidate) === shortName);
      for (const rawInput of inputs) {
        const input = rawInput.change_id === PREVIOUS_CHANGE ? { change_id: previousChangeId } : rawInput;
        if ('edit' in command) await callAndMeasure(command, { ...input, dry_run: true });
        const { changeId } = await callAndMeasure(command, input);
        if (changeId) previousChangeId = (await callAndMeasure(undo, { change_id: changeId })).changeId;
      }
    }
  },
);
