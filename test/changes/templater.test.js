import { expect, test, vi } from 'vitest';
import { CHANGE_VIEW } from '../../lib/commands/preview-token.ts';
import { runCommand } from '../../lib/commands/runner.ts';
import { createInboxNote } from '../../lib/commands/obsidian/create.ts';
import { parseSettings } from '../../lib/config.ts';
import { VaultSet } from '../../lib/vault/vault-set.ts';
import { limitCases, slowTest } from '../support/size.js';
import { makeVault } from '../support/vault.js';

const TEMPLATER_FILES = {
  '.obsidian/community-plugins.json': ['templater-obsidian'],
  '.obsidian/plugins/templater-obsidian/data.json': { templates_folder: 'Forms' },
  'Parts/Oak.md': '---\na: 1\n---\n# Bark\n<% tp.file.title %>\n\n# Leaf\ngreen ^id\n',
  'Parts/Loop.md': '<% await tp.file.include("[[Loop]]") %>',
  'Private/Gift.md': 'quince',
};
const CREATE_INPUT = { path: 'New', template: 'T' };

function createVault(template, files = {}, settings = {}) {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(2031, 2, 5, 9, 30) });
  return makeVault({ ...TEMPLATER_FILES, 'Forms/T.md': template, ...files }, { VAULT_HIDE: 'Private', ...settings });
}

async function createNote(template, input = {}, files = {}, settings = {}) {
  const vault = createVault(template, files, settings);
  const result = await vault.call('create_inbox_note', { ...CREATE_INPUT, ...input });
  return { ...result, text: vault.read(result.path) };
}

test.each(
  limitCases(
    [
      ['<%* for (const n of [1, 2]) { %><% n %>,<%* } // end %><% null %> <% [1, 2] %> <% "$&" %>', '1,2,null 1,2 $&'],
      ['a\r\n\r\n<%- 1 -%>\r\n\r\nb \n<%_ 2 _%> \n c\r\n', 'a\r\n1\r\nb2c\r\n'],
      ['<% "A" %><%* tR = "" %><% "B" %><%* new Notice("x"); console.log(1) %>', 'A'],
      ['{{title}}<% tp.file.cursor(1) %> <% "{{date:YYYY}}".length %> <% "{" + "{title}}" %>', 'New 4 {{title}}'],
      [
        '<% tp.date.now("D MMM", "P-1M") %>|<% tp.date.now("D", 2, "01.01.2030", "DD.MM.YYYY") %>|<% tp.date.weekday("D", 0) %>',
        '5 Feb|3|2',
      ],
      [
        '<% tp.file.creation_date() %>|<% new Date().getHours() %>|<% new Date("Plan 5 March 2031").getDate() %>',
        '2031-03-05 09:30|9|5',
      ],
      [
        '<%* moment.locale("de") %><% window.moment().format("dddd") %> <% [7].first() + "ab".contains("b") %>',
        'Mittwoch 8',
      ],
      [
        '<% tp.file.include("[[Oak#Bark]]") %><% tp.file.include("[[Oak#^id]]") %>|<% tp.file.include(tp.file.find_tfile("oak")) %>',
        '# Bark\nNew\n\ngreen ^id|---\na: 1\n---\n# Bark\nNew\n\n# Leaf\ngreen ^id\n',
      ],
      [
        '<% Promise.all(["Parts/Oak.md", "Parts/Oak", "Parts", "Private/Gift.md", "Private"].map(tp.file.exists)) %> <% tp.file.find_tfile("Gift") %>',
        'true,false,true,false,false null',
      ],
      ['<% (await tp.file.include("[[Oak#Root]]")).length %>', '42'],
      [
        '<% tp.file.folder() %> <% tp.file.path(true) %> <% tp.config.template_file.basename %>',
        'Inbox Inbox/New.md T',
      ],
    ],
    4,
  ),
)('%j renders as %j', async (template, text) => {
  const { warnings, ...result } = await createNote(template);
  expect([result.text, warnings]).toEqual([text, undefined]);
});

test.each(
  limitCases(
    [
      ['<%* try { app.vault } catch {} %>', /needs app/],
      ['<% tp.file.include("[[Gift]]") %>', /no note \[\[Gift\]\]/],
      ['<% "x".repeat(2e6) %>', /1 MiB of text/],
      ['<%* const all = []; for (;;) all.push(new ArrayBuffer(1e7)) %>', /64 MiB of memory/],
      ['<% tp.user.weather() %>', /needs the user script tp.user.weather/],
      ['<% tp.web.daily_quote() %>', /needs the network/],
      ['<% tp.system.clipboard() %>', /needs the clipboard/],
      ['<% new Date().toLocaleDateString("de") %>', /needs toLocaleDateString/],
      ['<% tp.file.path() %>', /needs the absolute/],
      ['<%* await import("node:fs").catch(() => {}) %>', /needs import/],
      ['<% tp.constructor.constructor("return process")().pid %>', /needs process/],
      ['<%* tp.hooks.on_all_templates_executed(() => tp.app.vault) %>', /needs tp.app/],
      ['<% tp.file.include("[[Loop]]") %>', /10 deep/],
      ['<%* const dig = () => dig() + 1; dig() %>', /stack overflow/],
      ['<% new Promise(() => {}) %>', /never comes/],
      ['<% tp.date.now("D", 0, tp.file.title, "YYYY-MM-DD") %>', /New.* is not a date/],
      ['<% 1; %>', /SyntaxError/],
      ['a <% 1', /not closed/],
      ['<%* return %>', /returned before its end/],
      ['<% tp.file.move("../Out") %>', /not a valid note path/],
      ['<% tp.file.rename("a: b") %>', /not a valid note path/],
      ['<% tp.file.rename("") %>', /not a valid note path/],
    ],
    5,
  ),
)('%j is left unexpanded, with a warning that names the cause', async (template, cause) => {
  const { text, warnings } = await createNote(template);
  expect([text, warnings]).toEqual([template, [expect.stringMatching(/Templater.*"Forms\/T.md"/)]]);
  expect(warnings[0]).toMatch(cause);
});

slowTest('a non-terminating template times out, and the next one runs', async () => {
  for (const code of ['for (;;);', '/(a+)+$/.test("a".repeat(99) + "b")', 'for (;;) tp.file.find_tfile("Oak")'])
    expect((await createNote(`<%* ${code} %>`)).warnings).toEqual([expect.stringMatching(/over 2 s/)]);
  expect((await createNote('<% 1 + 1 %>')).text).toBe('2');
});

slowTest('no state persists between template runs', async () => {
  await createNote('<%* globalThis.left = 1; moment.locale("fr") %>');
  expect((await createNote('<% typeof left %> <% moment.locale() %>')).text).toBe('undefined en');
});

const PROMPT_TEMPLATE = `<%* const name = await tp.system.prompt("Plant?", "Kale")
if (!name) return
const bed = await tp.system.suggester((bed) => bed.label, [{ label: "North", n: 1 }, { label: "South", n: 2 }])
const uses = await tp.system.multi_suggester(["Soup", "Salad", "Tea"], ["a", "b", "c"], false, "Uses")
-%>
<% name %> <% bed?.n %> <% uses %>`;

slowTest('answers are assigned to prompts in order', async () => {
  expect(
    await createNote(
      PROMPT_TEMPLATE,
      { answers: ['<% 1 + 1 %>', 'south', 'Tea, Soup'] },
      {},
      { VAULT_ALLOW_CODE: 'true' },
    ),
  ).toMatchObject({
    text: '<% 1 + 1 %> 2 c,a',
  });
  expect(await createNote(PROMPT_TEMPLATE, { answers: ['Leek', '', '', 'more'] })).toMatchObject({
    text: 'Leek undefined ',
    warnings: [expect.stringMatching(/last 1 answer/)],
  });
});

test.each(
  limitCases(
    [
      [
        PROMPT_TEMPLATE,
        [],
        /\(1\) "Plant\?", by default "Kale".*\(2\) one of "North", "South"; \(3\) "Uses", any.*"Tea"/,
      ],
      [PROMPT_TEMPLATE, undefined, /\(1\) "Plant\?"/],
      [PROMPT_TEMPLATE, [''], /With the answers "".*returned before its end/],
      [PROMPT_TEMPLATE, ['Leek', 'North'], /asks \(3\) "Uses"/],
      [PROMPT_TEMPLATE, ['Leek', 'West'], /"West" is not an option.*"North", "South"/],
      ['<%* while (await tp.system.prompt("Tag")); await tp.system.prompt("Last"); app %>', [], /\(3\) "Last"/],
      ['<%* for (;;) await tp.system.prompt("More") %>', [], /\(20\) "More"\.$/],
    ],
    3,
  ),
)('missing or invalid answers are rejected, and nothing is written (%#)', async (template, answers, message) => {
  const vault = createVault(template);
  const error = await vault.error('create_inbox_note', { ...CREATE_INPUT, answers });
  expect(error).toMatch(/INVALID_ARGUMENT/);
  expect(error).toMatch(message);
  expect(Object.keys(vault.files()).join()).not.toMatch(/Inbox/);
});

test.each(
  limitCases(
    [
      ['rename("Kale")', 'Inbox/Sub/Kale.md', undefined],
      ['move("/Inbox/Beds/Kale")', 'Inbox/Beds/Kale.md', undefined],
      ['move("Plants/Kale")', 'Inbox/Sub/Kale.md', 'Plants/Kale.md'],
    ],
    2,
  ),
)('tp.file.%s creates %s', async (call, path, suggestedPath) => {
  const result = await createNote(`<%* await tp.file.${call} %><% tp.file.title %> <% tp.config.target_file.name %>`, {
    path: 'Sub/New',
  });
  expect([result.path, result.suggestedPath, result.text]).toEqual([path, suggestedPath, 'New Kale.md']);
});

slowTest('a rename never overwrites a note, and rejects a name that would break links', async () => {
  const vault = createVault('<% tp.file.rename(await tp.system.prompt()) %>', { 'Inbox/Kale.md': 'mine' });
  expect(await vault.error('create_inbox_note', { ...CREATE_INPUT, answers: ['kale'] })).toMatch(/ALREADY_EXISTS/);
  for (const answer of ['Q3 #1', 'Q3: plan', 'a/b', '', '.a'])
    expect(await vault.error('create_inbox_note', { ...CREATE_INPUT, answers: [answer] })).toMatch(
      new RegExp(`INVALID_ARGUMENT.*answers "${answer}"`),
    );
  expect((await vault.call('create_inbox_note', { ...CREATE_INPUT, path: 'Kale', answers: ['Leek'] })).path).toBe(
    'Inbox/Leek.md',
  );
  expect(vault.read('Inbox/Kale.md')).toBe('mine');
});

test("a daily note is rendered with its date and the vault's locale and week start, and is not moved", async () => {
  const vault = createVault(
    '---\nday: {{date}}\n---\n<% tp.frontmatter.day %> <% tp.date.now("dddd HH:mm") %> <% tp.date.weekday("dd", 0) %><% tp.file.move("Log/" + tp.file.title) %>\n',
    {
      '.obsidian/community-plugins.json': ['templater-obsidian', 'calendar'],
      '.obsidian/plugins/calendar/data.json': { weekStart: 'saturday' },
      '.obsidian/daily-notes.json': { template: 'Forms/T' },
    },
    { VAULT_LOCALE: 'de', VAULT_ALLOW_CODE: 'true' },
  );
  const result = await vault.call('append_daily_note', { date: '2030-12-24', content: '<% 1 %>' });
  expect(result).toMatchObject({ path: '2030-12-24.md', suggestedPath: 'Log/2030-12-24.md' });
  expect(vault.read(result.path)).toBe('---\nday: 2030-12-24\n---\n2030-12-24 Dienstag 09:30 Sa\n<% 1 %>\n');
});

test('properties are set after rendering, and the error names a template failure that prevents this', async () => {
  const input = { frontmatter: { b: 2 } };
  expect((await createNote('<% "---" %>\na: <% 1 %>\n---\n', input)).text).toBe('---\na: 1\nb: 2\n---\n');
  const vault = createVault('---\n<%* app %>\na: 1\n---\n');
  expect(await vault.error('create_inbox_note', { ...CREATE_INPUT, ...input })).toMatch(
    /INVALID_FRONTMATTER.*The template has.*without properties.*needs app/,
  );
});

slowTest('a template that does not rename the note requires an unused path', async () => {
  const vault = createVault('<% 1 %>', { 'Inbox/New.md': 'mine' });
  expect(await vault.error('create_inbox_note', CREATE_INPUT)).toMatch(/ALREADY_EXISTS/);
});

const buildDirectoryRule = (directory, template) => ({ folder: directory, template });
test.each(
  limitCases(
    [
      [{ trigger_on_file_creation_mode: 'folder' }, 'Forms/T.md', '24 {{date}}\nx\n'],
      [{ trigger_on_file_creation: true, enable_folder_templates: true }, 'Forms/T.md', '24 {{date}}\nx\n'],
      [{ trigger_on_file_creation: false, enable_folder_templates: true }, 'Forms/T.md', 'x\n'],
      [{ trigger_on_file_creation_mode: 'folder' }, 'Gone.md', 'x\n', [expect.stringMatching(/folder template.*Gone/)]],
    ],
    2,
  ),
)(
  "with %j, a daily note without a template uses its directory's template, %s",
  async (trigger, template, text, warnings) => {
    const rules = [
      buildDirectoryRule('/', 'Parts/Oak.md'),
      buildDirectoryRule('Log', template),
      buildDirectoryRule('Log/Old', 'Parts/Oak.md'),
    ];
    const vault = createVault('<% tp.date.now("D") %> {{date}}\n', {
      '.obsidian/daily-notes.json': { folder: 'Log' },
      '.obsidian/plugins/templater-obsidian/data.json': { ...trigger, folder_templates: rules },
    });
    const result = await vault.call('append_daily_note', { date: '2030-12-24', content: 'x' });
    expect([vault.read(result.path), result.warnings]).toEqual([text, warnings]);
  },
);

slowTest("a section moved to a new note produces the warnings about that note's path", async () => {
  const vault = createVault('', { 'N.md': '# A\na\n# B\nb\n' });
  const moveSection = (section) => vault.call('move_section', { path: 'N', section, destination: 'Parts/Ann' });
  expect((await moveSection('A')).warnings).toEqual([
    expect.stringMatching(/in the Inbox, not in the directory "Parts"/),
    expect.stringMatching(/obsidian_move_note/),
  ]);
  expect((await moveSection('B')).warnings).toBeUndefined();
});

test('a template in a batch sees the earlier steps', async () => {
  const vault = createVault('<% tp.file.include("[[First]]") %>');
  const steps = [{ path: 'First', content: 'one' }, CREATE_INPUT].map((input) => ({
    tool: 'create_inbox_note',
    arguments: input,
  }));
  await vault.call('batch', { steps });
  expect(vault.read('Inbox/New.md')).toBe('one');
});

test('applying a preview later produces the same text', async () => {
  const vault = createVault('<% Math.random() %> <% Math.random() %> <% Date.now() %>');
  const settings = parseSettings([], [vault.env]);
  const vaults = new VaultSet(settings, 'shell');
  const call = { caller: { via: 'shell' }, signal: new AbortController().signal, showsCard: true };
  const preview = await runCommand(createInboxNote, { ...CREATE_INPUT, dry_run: true }, { settings, vaults }, call);
  await vaults.close();
  vi.setSystemTime(new Date(2031, 2, 6));
  await vault.call('create_inbox_note', { ...CREATE_INPUT, if_diff: preview[CHANGE_VIEW].token });
  expect(preview.diff).toContain(`+${vault.read('Inbox/New.md')}`);
  expect(new Set(vault.read('Inbox/New.md').split(' ')).size).toBe(3);
});

test("templates are found in both template directories, and in Templater's only while it is enabled", async () => {
  const files = { '.obsidian/templates.json': { folder: 'Core' }, 'Core/T.md': '<% 1 %>', 'Core/U.md': '<% 2 %>' };
  const vault = createVault('<% 3 %>', files);
  expect(await vault.error('create_inbox_note', CREATE_INPUT)).toMatch(/AMBIGUOUS.*"Core\/T.md", "Forms\/T.md"/);
  expect(await vault.error('create_inbox_note', { ...CREATE_INPUT, template: 'V' })).toMatch(/"Forms\/T"/);
  expect((await createNote('<% 3 %>', { template: 'U' }, files)).text).toBe('2');
  expect(await createNote('<% 3 %>', {}, { ...files, '.obsidian/community-plugins.json': [] })).toMatchObject({
    text: '<% 1 %>',
    warnings: [expect.stringMatching(/Templater.*not enabled/)],
  });
});
