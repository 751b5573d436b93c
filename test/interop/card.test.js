// The change card in Chromium, in a sandboxed frame, through the host bridge of the MCP Apps package.
// Set SCREENSHOTS to a directory to save screenshots there.
import fs from 'node:fs';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { buildPaddedPng } from '../support/attachments.js';
import { PROJECT, serveHttp } from '../support/processes.js';
import { makeVaultDirectories, createTempDirectory } from '../support/vault.js';
import { launchChromium } from './browser.js';

const HOST_SOURCE = `
  import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';
  window.hostMessages = [];
  window.showCard = async ({ html, input, result, theme, canCall }) => {
    const frame = document.querySelector('iframe');
    const capabilities = { ...(canCall && { serverTools: {} }), updateModelContext: { text: {} }, openLinks: {} };
    const bridge = (window.bridge = new AppBridge(null, { name: 'test', version: '1' }, capabilities, { hostContext: { theme } }));
    bridge.oncalltool = (params) => window.callTool(params);
    bridge.onupdatemodelcontext = async ({ content }) => (window.hostMessages.push(content[0].text), {});
    bridge.onopenlink = async ({ url }) => (window.hostMessages.push(url), {});
    bridge.onsizechange = ({ height }) => (frame.style.height = height + 'px');
    bridge.oninitialized = async () => {
      await bridge.sendToolInput({ arguments: input });
      await bridge.sendToolResult(result);
    };
    await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
    frame.srcdoc = html;
  };`;

let [browser, hostScript] = [];

beforeAll(async () => {
  browser = await launchChromium();
  const buildResult = await build({
    stdin: { contents: HOST_SOURCE, resolveDir: PROJECT },
    bundle: true,
    write: false,
  });
  hostScript = buildResult.outputFiles[0].text;
});
afterAll(() => browser?.close());

async function startServer(files, settings, buildArgv = () => []) {
  const directories = makeVaultDirectories(files, { MCP_CARDS: 'true', ...settings });
  const server = await serveHttp(directories, {}, buildArgv(directories));
  const callTool = async (params) => (await server.rpc('tools/call', params)).result;
  const html = (await server.rpc('resources/read', { uri: 'ui://vaultwright/change' })).result.contents[0].text;

  /** `proxyCall` receives each of the card's calls. With `dropsMeta`, the host passes on no `_meta`. */
  async function showCard(input, fullResult, options = {}) {
    const { theme = 'light', width = 360, canCall = true, proxyCall = callTool, dropsMeta = false } = options;
    const filterResult = (toolResult) => (dropsMeta ? { ...toolResult, _meta: undefined } : toolResult);
    const result = filterResult(fullResult);
    const page = await browser.newPage({ viewport: { width, height: 1400 }, deviceScaleFactor: 2 });
    onTestFinished(() => page.close());
    const requests = [];
    await page.route('**', (route) => (requests.push(route.request().url()), route.abort()));
    await page.exposeFunction('callTool', async (params) => filterResult(await proxyCall(params)));
    await page.setContent(
      '<body style="margin:0"><iframe sandbox="allow-scripts" style="display:block;width:100%;border:0"></iframe>',
    );
    await page.addScriptTag({ content: hostScript });
    await page.evaluate((options) => window.showCard(options), { html, input, result, theme, canCall });
    const card = page.frameLocator('iframe');
    const waitForText = (text) =>
      expect.poll(() => card.locator('body').innerText(), { timeout: 20_000 }).toMatch(text);
    async function saveScreenshot(name) {
      if (!process.env.SCREENSHOTS) return;
      await page.waitForTimeout(500);
      await page.locator('iframe').screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
    }
    const pressButton = (name) => card.getByRole('button', { name }).click();
    const getTexts = (selector) => card.locator(selector).allTextContents();
    return {
      page,
      card,
      getTexts,
      getActions: () => getTexts('.action:visible'),
      getText: () => card.locator('body').innerText(),
      requests,
      waitForText,
      pressButton,
      saveScreenshot,
      getHostMessages: () => page.evaluate(() => window.hostMessages),
    };
  }

  /** Calls `tool`, and shows its card. `reopenCard` shows the same result in a new page. */
  async function callAndShowCard(tool, input, options) {
    const result = await callTool({ name: `obsidian_${tool}`, arguments: input });
    return {
      ...(await showCard(input, result, options)),
      changeId: result.isError ? undefined : JSON.parse(result.content[0].text).changeId,
      reopenCard: (newOptions) => showCard(input, result, newOptions),
    };
  }

  const call = async (tool, input) =>
    JSON.parse((await callTool({ name: `obsidian_${tool}`, arguments: input })).content[0].text);

  return { ...directories, call, callTool, showCard, callAndShowCard };
}

const GARDEN_FILES = {
  'Garden/Plum tree.md': '# Plum tree\n\n## Pruning\n\nCut in midsummer, never in winter.\n',
  'Garden/Orchard.md': '# Orchard\n\nThe [[Plum tree]] stands by the gate.\nSee [[Plum tree#Pruning]] before July.\n',
  'Recipes/Plum jam.md': '---\nsource: "[[Plum tree]]"\n---\n- 1 kg plums\n',
};

test('lists a change by file; Undo reverts it, notifies the model, and is shown on a reopened card', async () => {
  const vault = await startServer(GARDEN_FILES);
  const input = { path: 'Plum tree', destination: 'Garden/Damson' };
  const result = await vault.callTool({ name: 'obsidian_move_note', arguments: input });
  const cardPage = await vault.showCard(input, result);
  await cardPage.waitForText(/Applied\s+3 files[^]*Moved from Garden\/Plum tree.md[^]*The \[\[Damson\]\] stands/);
  await cardPage.saveScreenshot('applied');
  await cardPage.pressButton('Undo');
  await cardPage.waitForText(/Undone/);
  expect(vault.files()).toEqual(GARDEN_FILES);
  await expect
    .poll(cardPage.getHostMessages)
    .toEqual([expect.stringContaining(JSON.parse(result.content[0].text).changeId)]);

  const reopenedPage = await vault.showCard(input, result);
  await reopenedPage.waitForText(/undone already/);
  expect(await reopenedPage.card.getByRole('button').count()).toBe(0);
});

test.each([
  ['obsidian_capture_inbox', { title: 'Jam', content: 'It keeps.' }],
  ['org_roam_create_node', { title: 'Jam', content: 'It keeps.' }],
])('Apply writes exactly the preview of %s, once', async (name, toolInput) => {
  const vault = await startServer({}, { MCP_TOOLS: 'obsidian,org-roam' });
  const input = { ...toolInput, dry_run: true };
  const result = await vault.callTool({ name, arguments: input });
  const cardPage = await vault.showCard(input, result);
  await cardPage.pressButton('Apply');
  await cardPage.waitForText(/Applied[^]*Undo/);
  const previewed = result._meta['vaultwright/change'].files.map(({ path, lines }) => [
    path,
    `${lines.slice(1).join('\n').replace(/^\+/gm, '')}\n`,
  ]);
  expect(vault.files()).toEqual(Object.fromEntries(previewed));
  await expect.poll(cardPage.getHostMessages).toEqual([expect.stringContaining('Apply')]);

  const reopenedPage = await vault.showCard(input, result);
  await reopenedPage.waitForText(/Applied[^]*Undo/);
  expect(vault.files()).toEqual(Object.fromEntries(previewed));
});

test('Apply is rejected if the result would differ from the preview', async () => {
  const vault = await startServer(GARDEN_FILES);
  const input = { old_text: 'midsummer', content: 'July', dry_run: true };
  const cardPage = await vault.showCard(
    input,
    await vault.callTool({ name: 'obsidian_replace_text', arguments: input }),
  );
  vault.write({ 'Late.md': 'midsummer' });
  await cardPage.pressButton('Apply');
  await cardPage.waitForText(/have changed since this preview/);
  expect([vault.files(), await cardPage.getHostMessages()]).toEqual([{ ...GARDEN_FILES, 'Late.md': 'midsummer' }, []]);
});

test("collapses a long change, fits 320 px, follows the host's theme, and renders HTML as text", async () => {
  const markup = `<img src="http://127.0.0.1:9/x" onerror="document.body.remove()"> ${'long'.repeat(60)}`;
  const paths = Array.from({ length: 40 }, (_, index) => `Inbox/<b>Note ${index}.md`);
  const vault = await startServer({
    ...Object.fromEntries(paths.map((path) => [path, '## Old\n'])),
    'Home.md': '[[<b>Note 0#Old]]',
  });
  const content = `${markup}\n${'more\n'.repeat(40)}`;
  const input = { steps: [{ tool: 'update_note', arguments: { mode: 'replace', content }, paths }], dry_run: true };
  const result = await vault.callTool({ name: 'obsidian_batch', arguments: input });
  const { card, page, waitForText, pressButton, requests, saveScreenshot } = await vault.showCard(input, result, {
    theme: 'dark',
    width: 320,
  });
  await waitForText(/1 link will break[^]*<img src=[^]*more lines[^]*34 more files/);
  await saveScreenshot('phone');
  const root = card.locator('html');
  expect(await root.evaluate((html) => html.scrollWidth <= html.clientWidth)).toBe(true);
  await pressButton(/more files/);
  expect([await card.locator('details').count(), await card.locator('img, b').count(), requests]).toEqual([40, 0, []]);
  const getBackgroundColor = () => card.locator('body').evaluate((body) => getComputedStyle(body).backgroundColor);
  expect(await getBackgroundColor()).toBe('rgb(35, 35, 34)');
  await page.evaluate(() => window.bridge.setHostContext({ theme: 'light' }));
  await expect.poll(getBackgroundColor).toBe('rgb(255, 255, 255)');
});

const LONG_TEXT = 'The hedge runs on and on. '.repeat(30);
const REPLACE_PREVIEW_INPUT = { old_text: 'quince', content: 'damson', dry_run: true };
const UPDATE_INPUT = { path: 'Plum tree', mode: 'replace_text', old_text: 'midsummer', content: 'July' };
const buildList = (count, createItem) => Array.from({ length: count }, (_, index) => createItem(index));
const buildBedNotes = (count, text) => Object.fromEntries(buildList(count, (index) => [`Beds/Bed ${index}.md`, text]));

test.each([
  ['late in a last line without a line break', `${LONG_TEXT}quince.`, 1],
  ['in two long lines in a row', `- ${LONG_TEXT}quince\n- ${LONG_TEXT}quince\n`, 2],
  ['twice in one line', `quince ${LONG_TEXT}quince\n`, 2],
])('a word that changes %s is marked', async (_name, text, count) => {
  const cardPage = await (
    await startServer({ 'Hedge.md': text })
  ).callAndShowCard('replace_text', REPLACE_PREVIEW_INPUT);
  await cardPage.waitForText(/Will replace text in 1 note\n/);
  expect(await cardPage.getTexts('.removed mark')).toEqual(Array(count).fill('quince'));
  expect(await cardPage.getTexts('.added mark')).toEqual(Array(count).fill('damson'));
  await cardPage.saveScreenshot(`words-${text.length}`);
});

test('highlights Chinese by character, in a proportional font, within 320 px', async () => {
  const line = `${'院子里的李树每年春天开花，夏天结果。'.repeat(25)}修剪要在冬天进行，不要伤到主干。`;
  const vault = await startServer({ '花园/李树的修剪与养护.md': `# 李树\n\n${line}\n` });
  const input = { old_text: '冬天', content: '盛夏', dry_run: true };
  const cardPage = await vault.callAndShowCard('replace_text', input, { width: 320 });
  await cardPage.waitForText(/盛夏/);
  expect(await cardPage.getTexts('mark')).toEqual(['冬天', '盛夏']);
  expect(await cardPage.card.locator('.added').evaluate((line) => getComputedStyle(line).fontFamily)).not.toMatch(
    /mono/,
  );
  expect(await cardPage.card.locator('html').evaluate((html) => html.scrollWidth <= html.clientWidth)).toBe(true);
  await cardPage.saveScreenshot('chinese');
});

test('displays all added text, or reports the truncation', async () => {
  const vault = await startServer(GARDEN_FILES);
  const append = (content) =>
    vault.callAndShowCard('update_note', { path: 'Orchard', mode: 'append', content, dry_run: true });
  await (await append(`${LONG_TEXT}Sell the plot.`)).waitForText(`${LONG_TEXT}Sell the plot.`);
  const content = buildList(600, (index) => `Row ${index} is sown with beans.\n`).join('');
  const created = await vault.callAndShowCard('create_inbox_note', { path: 'Rows', content, dry_run: true });
  await created.pressButton(/more lines/);
  expect(await created.getTexts('.added .text')).toEqual(content.trimEnd().split('\n'));
  const huge = await append(`${LONG_TEXT}\n`.repeat(200));
  await huge.waitForText(/\d+ added lines not shown in full[^]*in 1 file did not fit/);
});

test('a double tap on Apply writes once, and open files and the focus are kept', async () => {
  const vault = await startServer(buildBedNotes(5, 'A quince.\n'));
  const { card, page, waitForText, getHostMessages } = await vault.callAndShowCard(
    'replace_text',
    REPLACE_PREVIEW_INPUT,
  );
  await card.getByText('Bed 3.md').click();
  await card.getByText('Bed 0.md').click();
  await page.waitForTimeout(300);
  const { x, y } = await card.getByRole('button', { name: 'Apply' }).boundingBox();
  await page.mouse.click(x + 40, y + 20);
  await waitForText(/Applied/);
  await page.waitForTimeout(200);
  await page.mouse.click(x + 40, y + 20);
  await expect.poll(() => card.getByRole('button', { name: 'Undo' }).isEnabled(), { timeout: 5000 }).toBe(true);
  expect([vault.files(), (await getHostMessages()).length]).toEqual([buildBedNotes(5, 'A damson.\n'), 1]);
  expect(await card.locator('details[open] bdi').allTextContents()).toEqual(['Beds/Bed 3.md']);
  expect(await card.locator(':focus').innerText()).toBe('Undo');
});

test('counts the added and removed lines, including omitted ones', async () => {
  const vault = await startServer({ 'Rows.md': buildList(600, (index) => `Row ${index}\n`).join('') });
  const cardPage = await vault.callAndShowCard('update_note', {
    path: 'Rows',
    mode: 'replace',
    content: 'Lawn\n',
    allow_shrink: true,
  });
  await cardPage.waitForText(/Edited Rows.md[^]*\+1\s+-600/);
});

test('lists every file, with correct file and link counts', async () => {
  const many = await (
    await startServer(buildBedNotes(46, 'A quince by the wall.\n'.repeat(90)))
  ).callAndShowCard('replace_text', REPLACE_PREVIEW_INPUT);
  await many.pressButton(/40 more files/);
  expect([new Set(await many.getTexts('bdi')).size, new Set(await many.getTexts('.tally'))]).toEqual([
    46,
    new Set(['+90-90']),
  ]);

  const vault = await startServer({ ...buildBedNotes(28, '[[Gate]] and [[Gate]]\n'), 'Gate.md': 'Oak\n' });
  const moved = await vault.callAndShowCard('move_note', { path: 'Beds', destination: 'Plots', dry_run: true });
  await moved.waitForText(/28 files\s+Will move Beds to Plots/);
  await moved.saveScreenshot('folder');
  await moved.pressButton(/more files/);
  expect(await moved.getTexts('bdi')).toHaveLength(28);

  const deleted = await vault.callAndShowCard('delete_note', { path: 'Gate.md', dry_run: true }, { theme: 'dark' });
  await deleted.waitForText(/56 links will break[^]*17 more links\s+and 36 more/);
  await deleted.saveScreenshot('links');
});

test('marks a preview as outdated and hides Apply, even if the edit now fails with another error', async () => {
  const vault = await startServer(GARDEN_FILES);
  const cardPage = await vault.callAndShowCard('update_note', { ...UPDATE_INPUT, dry_run: true });
  await cardPage.waitForText(/Will edit Garden\/Plum tree.md/);
  vault.write({ 'Garden/Plum tree.md': 'midsummer, or midsummer\n' });
  await cardPage.pressButton('Apply');
  await cardPage.waitForText(/Out of date[^]*The notes have changed since/);
  expect(await cardPage.card.getByRole('button').count()).toBe(0);
  await cardPage.saveScreenshot('outdated');
});

test('renders a reopened preview as applied, and as undone after Undo', async () => {
  const vault = await startServer(GARDEN_FILES);
  const cardPage = await vault.callAndShowCard('move_note', {
    path: 'Plum tree',
    destination: 'Damson',
    dry_run: true,
  });
  await cardPage.pressButton('Apply');
  await cardPage.waitForText(/Applied/);
  await (await cardPage.reopenCard()).pressButton('Undo');
  await expect.poll(vault.files).toEqual(GARDEN_FILES);
  await (await cardPage.reopenCard()).waitForText(/Undone/);
});

test('labels a write that changes nothing', async () => {
  const vault = await startServer({ 'Oak.md': '---\nage: 40\n---\n' });
  const cardPage = await vault.callAndShowCard('update_properties', { path: 'Oak', set: { age: 40 } });
  await cardPage.waitForText(/^No change\s+Nothing changed\s*$/);
  await cardPage.saveScreenshot('unchanged');
});

test('Undo after a later edit offers a partial undo, which a reopened card shows and can finish', async () => {
  const vault = await startServer(buildBedNotes(2, 'A quince by the wall.\n'));
  const cardPage = await vault.callAndShowCard(
    'replace_text',
    { ...REPLACE_PREVIEW_INPUT, dry_run: false },
    { width: 320, theme: 'dark' },
  );
  await vault.callTool({
    name: 'obsidian_update_note',
    arguments: { path: 'Bed 0', mode: 'append', content: 'Mulch.' },
  });
  vault.write({ 'Beds/Bed 1.md': 'A medlar by the wall.\n' });
  await cardPage.pressButton('Undo');
  await cardPage.waitForText(/changed since/);
  expect((await cardPage.getTexts('main'))[0]).not.toMatch(/\w{9}-\w{4}|keep_later/);
  await cardPage.saveScreenshot('offer');
  await cardPage.pressButton('Undo what can be undone');
  await cardPage.waitForText(/Partly undone[^]*Not undone:\s+Beds\/Bed 1.md/);
  await cardPage.saveScreenshot('partly');
  expect(vault.read('Beds/Bed 0.md')).toMatch(/quince[^]*Mulch/);
  expect(vault.read('Beds/Bed 1.md')).toMatch('medlar');

  const reopenedPage = await cardPage.reopenCard();
  await reopenedPage.waitForText(/Partly undone[^]*Not undone:\s+Beds\/Bed 1.md[^]*overlap[^]*To finish/);
  await reopenedPage.pressButton('Undo the rest');
  await reopenedPage.waitForText(/Partly undone[^]*cannot be undone yet. "Beds\/Bed 1.md" has later edits/);
  await reopenedPage.saveScreenshot('partly-refused');
  vault.write({ 'Beds/Bed 1.md': 'A damson by the wall.\n' });
  await reopenedPage.pressButton('Undo the rest');
  await reopenedPage.waitForText(/^Undone/);
  expect(vault.read('Beds/Bed 1.md')).toMatch('quince');
});

test('formats a batch summary, in the future and then the past tense', async () => {
  const vault = await startServer(GARDEN_FILES);
  const steps = [
    { tool: 'update_note', arguments: UPDATE_INPUT },
    { tool: 'move_note', arguments: { path: 'Orchard', destination: 'Grove' } },
  ];
  const cardPage = await vault.callAndShowCard('batch', { steps, dry_run: true }, { width: 320 });
  await cardPage.waitForText(/Will edit Garden\/Plum tree.md; move Garden\/Orchard.md to \S*Grove.md\n/);
  await cardPage.pressButton('Apply');
  await cardPage.waitForText(/Edited Garden\/Plum tree.md; Moved Garden\/Orchard.md to \S*Grove.md\n/);
});

test('labels a failed call, and describes its error code', async () => {
  const cardPage = await (
    await startServer(GARDEN_FILES)
  ).callAndShowCard('update_note', { ...UPDATE_INPUT, old_text: 'autumn' }, { width: 320 });
  await cardPage.waitForText(
    /^Failed\s+The change could not be made.\s+What was to be changed was not found.[^]*"Plum tree".\s*$/,
  );
  await cardPage.saveScreenshot('failed');
});

test('names the vault if several are served, and a host that cannot call tools gets no button', async () => {
  const vault = await startServer(GARDEN_FILES, {}, ({ root }) => [
    '--vault',
    root,
    '--vault',
    `Work=${createTempDirectory()}`,
  ]);
  const cardPage = await vault.callAndShowCard('update_note', { ...UPDATE_INPUT, dry_run: true }, { canCall: false });
  await cardPage.waitForText(/1 file · Vault: Notes/);
  expect(await cardPage.card.getByRole('button').count()).toBe(0);
  await cardPage.saveScreenshot('no-button');
  await (
    await vault.callAndShowCard('create_inbox_note', { path: 'Plan', content: 'x', vault: 'Work' })
  ).waitForText(/Vault: Work/);
});

test('displays the size of an image, and applies its preview once', async () => {
  const vault = await startServer(GARDEN_FILES);
  const base64 = buildPaddedPng(200_000).toString('base64');
  const cardPage = await vault.callAndShowCard('save_attachment', {
    path: 'a.png',
    base64,
    embed_in: 'Orchard',
    dry_run: true,
  });
  await cardPage.waitForText(/Will save Inbox\/a.png[^]*New, 200 kB/);
  await cardPage.saveScreenshot('picture');
  await cardPage.pressButton('Apply');
  await cardPage.waitForText(/Applied[^]*Undo/);
  await (await cardPage.reopenCard()).waitForText(/Applied[^]*Undo/);
});

test('offers an upload URL as a button, also after its preview is applied', async () => {
  const vault = await startServer(GARDEN_FILES);
  const input = { path: 'Blossom.jpg', embed_in: 'Orchard' };
  const cardPage = await vault.callAndShowCard('save_attachment', input, { width: 360 });
  await cardPage.pressButton('Choose the file');
  await cardPage.saveScreenshot('upload');
  await expect.poll(cardPage.getHostMessages).toEqual([expect.stringContaining('/upload/')]);
  const previewed = await vault.callAndShowCard('save_attachment', { ...input, dry_run: true });
  await previewed.pressButton('Apply');
  await previewed.waitForText(/Upload link[^]*works once/);
  expect(vault.files()).toEqual(GARDEN_FILES);
});

const MODEL_TEXT = /Tell the owner|Ask the owner|brokenLinks|obsidian_|allow_shrink|before_change|keep_later|error\[/;

test('a reopened card has the warnings and broken links of its Apply, without instructions for the model', async () => {
  const vault = await startServer({ ...GARDEN_FILES, 'AGENTS.md': 'Be brief.\n' }, { VAULT_WRITABLE: '.,AGENTS.md' });
  const steps = [
    { tool: 'delete_note', arguments: { path: 'Garden/Plum tree.md' } },
    { tool: 'update_note', arguments: { path: 'AGENTS', mode: 'append', content: 'Be kind.' } },
    { tool: 'create_inbox_note', arguments: { path: 'Recipes/Tart', content: 'Bake.' } },
  ];
  const cardPage = await vault.callAndShowCard('batch', { steps, dry_run: true });
  await cardPage.pressButton('Apply');
  await cardPage.waitForText(/Applied[^]*3 broken links[^]*"AGENTS.md" contains the rules[^]*is in the Inbox/);
  const reopenedPage = await cardPage.reopenCard();
  await reopenedPage.waitForText(/Applied/);
  expect(await reopenedPage.getTexts('.warnings li')).toEqual(await cardPage.getTexts('.warnings li'));
  expect(await reopenedPage.getText()).not.toMatch(MODEL_TEXT);
  await reopenedPage.saveScreenshot('warnings');
});

test('a reopened card has the broken links of its Undo', async () => {
  const vault = await startServer({});
  const cardPage = await vault.callAndShowCard('create_inbox_note', { path: 'Tart', content: 'Bake.' });
  await vault.call('create_inbox_note', { path: 'Menu', content: '[[Tart]]' });
  await cardPage.pressButton('Undo');
  const expectedText = /Undone[^]*1 broken link:\s+Tart, in Inbox\/Menu.md/;
  await cardPage.waitForText(expectedText);
  await (await cardPage.reopenCard()).waitForText(expectedText);
});

const DELETE_CALL = ['delete_note', { path: 'Recipes/Plum jam.md' }];
const UNDO_REFUSALS = {
  'the only edit overlaps': [
    ['update_note', UPDATE_INPUT],
    (vault) => vault.write({ 'Garden/Plum tree.md': vault.read('Garden/Plum tree.md').replace('July', 'June') }),
    /"Garden\/Plum tree.md" has later edits that overlap/,
  ],
  'the trash was emptied': [
    DELETE_CALL,
    (vault) => fs.rmSync(vault.path('.trash'), { recursive: true }),
    /"Recipes\/Plum jam.md" has been deleted from the trash/,
  ],
  'the name is taken': [
    DELETE_CALL,
    (vault) => vault.write({ 'Recipes/Plum jam.md': 'Other\n' }),
    /"Recipes\/Plum jam.md" cannot be moved back, since its old name is taken/,
  ],
  'it is undone already': [
    DELETE_CALL,
    (vault, changeId) => vault.call('undo', { change_id: changeId }),
    /^Undone[^]*undone already/,
  ],
};

test.each(Object.keys(UNDO_REFUSALS))('Undo gives the reason, and no further button, if %s', async (name) => {
  const [call, modifyVault, expectedText] = UNDO_REFUSALS[name];
  const vault = await startServer(GARDEN_FILES);
  const cardPage = await vault.callAndShowCard(...call);
  await expect.poll(cardPage.getActions, { timeout: 20_000 }).toEqual(['Undo']);
  await modifyVault(vault, cardPage.changeId);
  await cardPage.pressButton('Undo');
  await cardPage.waitForText(expectedText);
  expect([await cardPage.getActions(), await cardPage.getText()]).toEqual([[], expect.not.stringMatching(MODEL_TEXT)]);
  await cardPage.saveScreenshot(`refusal-${name.replaceAll(' ', '-')}`);
});

test.each([
  [40, 4],
  [88, 3],
])('shows every changed line of %i long notes, and drops unchanged text first', async (noteCount, changeCount) => {
  const paragraph = `${'The hedge runs on and on. '.repeat(14)}\n`;
  const text = `${paragraph.repeat(5)}A quince. ${paragraph}`.repeat(changeCount);
  const vault = await startServer(buildBedNotes(noteCount, text));
  const cardPage = await vault.callAndShowCard('replace_text', REPLACE_PREVIEW_INPUT);
  await cardPage.pressButton(/more files/);
  expect(await cardPage.getTexts('.added mark')).toEqual(Array(noteCount * changeCount).fill('damson'));
  expect((await cardPage.getTexts('.gap')).slice(0, 3)).toEqual(['Line 6', 'Line 12', 'Line 18']);
  expect(await cardPage.getTexts('.same, .cut')).toEqual([]);
});

test('gives each file a share of a diff that does not fit', async () => {
  const vault = await startServer(buildBedNotes(46, 'A quince by the wall.\n'.repeat(90)));
  const cardPage = await vault.callAndShowCard('replace_text', REPLACE_PREVIEW_INPUT);
  await cardPage.pressButton(/40 more files/);
  await cardPage.waitForText(/Some changes in 46 files did not fit/);
  expect(await cardPage.card.locator('details:has(.removed)').count()).toBe(46);
});

test('a reopened preview has no button until its state is known', async () => {
  const vault = await startServer(GARDEN_FILES);
  const cardPage = await vault.callAndShowCard('update_note', { ...UPDATE_INPUT, dry_run: true });
  await cardPage.pressButton('Apply');
  await cardPage.waitForText(/Applied/);
  let releaseCalls;
  const delay = new Promise((resolve) => (releaseCalls = resolve));
  const slowPage = await cardPage.reopenCard({ proxyCall: (params) => delay.then(() => vault.callTool(params)) });
  await slowPage.waitForText(/Checking/);
  expect(await slowPage.getActions()).toEqual([]);
  releaseCalls();
  await slowPage.waitForText(/Applied[^]*Undo/);
});

test('offers only another check if the state cannot be read', async () => {
  const vault = await startServer(GARDEN_FILES);
  let isOffline = true;
  const proxyCall = (params) => (isOffline ? Promise.reject(new Error('offline')) : vault.callTool(params));
  const cardPage = await vault.callAndShowCard('update_note', { ...UPDATE_INPUT, dry_run: true }, { proxyCall });
  await cardPage.waitForText(/could not check whether this change has been applied/);
  isOffline = false;
  await cardPage.pressButton('Check again');
  await expect.poll(cardPage.getActions, { timeout: 20_000 }).toEqual(['Apply']);
});

test('shows Applied, and then Undone, if the responses are lost', async () => {
  const vault = await startServer(GARDEN_FILES);
  async function proxyCall(params) {
    const result = await vault.callTool(params);
    if (params.name !== 'obsidian_history') throw new Error('connection reset');
    return result;
  }
  const cardPage = await vault.callAndShowCard('update_note', { ...UPDATE_INPUT, dry_run: true }, { proxyCall });
  await cardPage.pressButton('Apply');
  await cardPage.waitForText(/^Applied/);
  await expect.poll(cardPage.getHostMessages).toEqual([expect.stringContaining('It is saved')]);
  await cardPage.pressButton('Undo');
  await cardPage.waitForText(/^Undone/);
  expect(vault.files()).toEqual(GARDEN_FILES);
});

const SHRINK_INPUT = { path: 'Hedge', mode: 'replace', content: 'Cut.' };
const BREAK_YAML_INPUT = { path: 'Plum jam', mode: 'replace_text', old_text: 'tree]]"', content: 'tree]]' };

test.each([
  ['a shrink', 'update_note', SHRINK_INPUT, /"Hedge.md" would lose text: \d+ characters would be replaced with 4/],
  [
    'a shrink in a batch',
    'batch',
    { steps: [{ tool: 'update_note', arguments: SHRINK_INPUT }] },
    /"Hedge.md" would lose/,
  ],
  [
    'an edit that breaks frontmatter',
    'update_note',
    BREAK_YAML_INPUT,
    /"Recipes\/Plum jam.md" would lose its properties/,
  ],
  [
    'an edit of invalid frontmatter',
    'update_properties',
    { path: 'Bad', set: { b: 1 } },
    /"Bad.md" has frontmatter that/,
  ],
])('gives the reason and the note for the refusal of %s', async (name, tool, input, expectedText) => {
  const vault = await startServer({ ...GARDEN_FILES, 'Hedge.md': LONG_TEXT.repeat(5), 'Bad.md': '---\na: "\n---\n' });
  const cardPage = await vault.callAndShowCard(tool, input);
  await cardPage.waitForText(expectedText);
  expect((await cardPage.getTexts('main'))[0]).not.toMatch(MODEL_TEXT);
  await cardPage.saveScreenshot(`failed-${name.replaceAll(' ', '-')}`);
});

test("names the change of the assistant's undo and redo", async () => {
  const vault = await startServer(GARDEN_FILES);
  const { changeId } = await vault.call('move_note', { path: 'Orchard', destination: 'Garden/Grove' });
  const undoPage = await vault.callAndShowCard('undo', { change_id: changeId });
  await undoPage.waitForText('Undid “Moved Garden/Orchard.md to Garden/Grove.md”');
  await undoPage.saveScreenshot('assistant-undo');
  const redoPage = await vault.callAndShowCard('undo', { change_id: undoPage.changeId });
  await redoPage.waitForText('Redid “Moved Garden/Orchard.md to Garden/Grove.md”');
  await (await redoPage.reopenCard({ dropsMeta: true })).waitForText('Redid “Moved Garden/Orchard.md');
});

test('marks whole graphemes', async () => {
  const vault = await startServer({ 'Trip.md': 'To 🇫🇷 with 👩‍👩‍👧 and 👍🏻 now\n' });
  const input = { path: 'Trip', mode: 'replace', content: 'To 🇫🇮 with 👩‍👩‍👦 and 👍🏽 now\n' };
  const cardPage = await vault.callAndShowCard('update_note', input);
  await cardPage.waitForText(/Applied/);
  expect(await cardPage.getTexts('mark')).toEqual(['🇫🇷', '👩‍👩‍👧', '👍🏻', '🇫🇮', '👩‍👩‍👦', '👍🏽']);
});

test('without _meta, a card has the state and report of its change, and the reason that Undo fails', async () => {
  const vault = await startServer(GARDEN_FILES);
  const cardPage = await vault.callAndShowCard('delete_note', { path: 'Garden/Plum tree.md' }, { dropsMeta: true });
  await cardPage.waitForText(/Applied\s+Moved Garden\/Plum tree.md to the trash[^]*3 broken links[^]*Undo/);
  expect(await cardPage.getTexts('.warnings li')).toHaveLength(1);
  await cardPage.saveScreenshot('no-meta');
  vault.write({ 'Garden/Plum tree.md': 'Other\n' });
  await cardPage.pressButton('Undo');
  await cardPage.waitForText(/its old name is taken/);
  fs.rmSync(vault.path('Garden/Plum tree.md'));
  await vault.call('undo', { change_id: cardPage.changeId });
  await (await cardPage.reopenCard({ dropsMeta: true })).waitForText(/^Undone/);
});

test.each([
  ['an error', 'update_note', BREAK_YAML_INPUT, /^Failed[^]*properties are invalid[^]*"Plum jam"/],
  ['a preview', 'update_note', { ...UPDATE_INPUT, dry_run: true }, /^Preview[^]*may have been applied already/],
  ['a write that changes nothing', 'update_note', { ...UPDATE_INPUT, content: 'midsummer' }, /^No change/],
])('without _meta, the card of %s says what it is, and has no button', async (name, tool, input, expectedText) => {
  const cardPage = await (await startServer(GARDEN_FILES)).callAndShowCard(tool, input, { dropsMeta: true });
  await cardPage.waitForText(expectedText);
  expect([await cardPage.getActions(), await cardPage.getText()]).toEqual([[], expect.not.stringMatching(MODEL_TEXT)]);
  await cardPage.saveScreenshot(`no-meta-${name.replaceAll(' ', '-')}`);
});
