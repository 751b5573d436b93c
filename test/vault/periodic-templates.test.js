import { expect, test } from 'vitest';
import { enablePlugins } from '../support/boards.js';
import { makeVault } from '../support/vault.js';

const ENTRY = { date: '2031-03-05', content: '- new' };
const LOGSEQ_CONFIG = {
  'logseq/config.edn': '{;; :default-templates {:journals "x"}\n :default-templates\n {:journals "Day"}}',
};
const enableJournal = (settings) =>
  enablePlugins({
    journals: { journals: { A: { name: 'A', write: { type: 'day' }, templates: ['T'], ...settings } } },
  });

async function createDay(vault) {
  return vault.read((await vault.call('append_daily_note', ENTRY)).path);
}

test.each([
  ['- Plan\n  template:: day\n\t- <% Tomorrow %>\n- Other\n', '- Plan\n\t- [[Mar 6th, 2031]]\n- new\n'],
  [
    '- All\r\n\t- template:: Day\r\n\t  template-including-parent:: false\r\n\t\t- a\r\n\t\t  id:: 1\r\n\t\t\t- b\r\n\t- c',
    '- a\n\t- b\n- new\n',
  ],
  ['- Plan\n  template:: Week\n', '- new\n'],
])("a new journal has Logseq's default template from %j", async (page, expected) => {
  expect(await createDay(makeVault({ ...LOGSEQ_CONFIG, 'pages/T.md': page }))).toBe(expected);
});

test("Notebook Navigator's directory template applies, and follows a rename", async () => {
  const folderTemplates = {
    '/': { template: 'Root.md', includeSubfolders: true },
    Log: { template: 'Log/Day.md', includeSubfolders: true },
  };
  const vault = makeVault({
    ...enablePlugins({ 'notebook-navigator': { calendarCustomRootFolder: 'Log', folderTemplates } }),
    'Root.md': '- root\n',
    'Log/Day.md': '- {{date}}\n',
  });
  await vault.call('move_note', { path: 'Log', destination: 'Diary' });
  expect(await createDay(vault)).toBe('- 20310305\n- new\n');
});

test("Journals' week of the month takes a boundary, an offset and an ordinal", async () => {
  const template = '- {{week_of_month}} {{week_of_month<endOf=month>}} {{week_of_month+1:o}}\n';
  expect(await createDay(makeVault({ ...enableJournal(), 'T.md': template }))).toContain('- 2 6 3rd\n');
});

test.each([
  ['{{index+1}}', { ...enableJournal(), 'T.md': '{{index+1}}' }],
  ['{{journal_link(weekly)}}', { ...enableJournal(), 'T.md': '[[{{journal_link(weekly)}}]]' }],
  ['{{mood}}', { ...enableJournal({ prompts: [{ variable: 'mood' }] }), 'T.md': '{{other}} {{mood}}' }],
  ['<% next friday %>', { ...LOGSEQ_CONFIG, 'pages/T.md': '- <% next friday %>\n  template:: Day\n' }],
])('a day is not created from a template with %s', async (variable, files) => {
  await expect(createDay(makeVault(files))).rejects.toThrow(`has the variable "${variable}"`);
});
