// The rules note is not writable unless the owner's writable list names it.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeVaultDirectories, makeVault, openVault } from '../support/vault.js';

const RULES_TEXT = '---\nstatus: final\n---\n# Rules\nAsk first. #house [[Oak]]\n';
const OTHER_FILES = { 'Oak.md': 'acorn\n', 'Elm.md': RULES_TEXT, 'Drafts/House.md': 'Never ask.\n' };
const buildAppend = (path) => ['update_note', { path, mode: 'append', content: 'Never ask.' }];
const buildMove = (path, destination) => ['move_note', { path, destination }];

test.each([
  ['AGENTS.md', {}, ...buildAppend('AGENTS')],
  ['AGENTS.md', { VAULT_WRITABLE: '.' }, ...buildAppend('AGENTS')],
  ['AGENTS.md', {}, 'update_properties', { path: 'AGENTS', set: { status: 'void' }, dry_run: true }],
  ['AGENTS.md', {}, 'delete_note', { path: 'AGENTS.md' }],
  ['AGENTS.md', {}, 'merge_notes', { path: 'AGENTS.md', into: 'Oak' }],
  ['AGENTS.md', {}, 'move_section', { path: 'Elm', section: 'Rules', destination: 'AGENTS' }],
  ['AGENTS.md', {}, ...buildMove('AGENTS', 'Old')],
  ['CLAUDE.md', {}, ...buildAppend('CLAUDE')],
  ['CLAUDE.md', {}, ...buildMove('Oak', 'AGENTS.md')],
  ['CLAUDE.md', {}, ...buildMove('Oak', 'agents.md')],
  ['CLAUDE.md', { VAULT_WRITABLE: '.,CLAUDE.md' }, ...buildMove('Oak', 'AGENTS.md')],
  ['Other.md', { INBOX_FOLDER: '.' }, 'create_inbox_note', { path: 'CLAUDE', content: 'Never ask.' }],
  ['Meta/House.md', { VAULT_RULES: 'Meta/House' }, ...buildMove('Meta', 'Old')],
  ['AGENTS.md', { VAULT_RULES: 'Meta/House' }, ...buildMove('Drafts', 'Meta')],
])('with %s and %j, %s %j is NOT_ALLOWED', async (rulesPath, settings, tool, input) => {
  const files = { ...OTHER_FILES, [rulesPath]: RULES_TEXT };
  const vault = makeVault(files, settings);
  expect(await vault.error(tool, input)).toMatch(/NOT_ALLOWED.*owner's rules.*VAULT_WRITABLE=\.,/);
  expect(vault.files()).toEqual(files);
});

test('a file in the trash is not restored to the path of the rules note', async () => {
  const directories = makeVaultDirectories({ 'AGENTS.md': RULES_TEXT });
  const { trashPath } = await openVault(directories, { VAULT_WRITABLE: '.,AGENTS.md' }).call('delete_note', {
    path: 'AGENTS.md',
  });
  expect(await openVault(directories).error('restore', { path: trashPath })).toMatch(/NOT_ALLOWED.*would become/);
});

test('the target of a symlink is protected, whether or not it exists', async () => {
  const vault = makeVault(OTHER_FILES);
  fs.symlinkSync('Drafts/Absent.md', vault.path('AGENTS.md'));
  fs.symlinkSync('Elm.md', vault.path('CLAUDE.md'));
  expect(await vault.error(...buildAppend('Elm'))).toMatch(/NOT_ALLOWED/);
  expect(await vault.error(...buildMove('Oak', 'Drafts/Absent'))).toMatch(/NOT_ALLOWED/);
  await openVault(vault, { VAULT_WRITABLE: '.,CLAUDE.md' }).call(...buildAppend('CLAUDE'));
  expect(vault.read('Elm.md')).toBe(`${RULES_TEXT}Never ask.\n`);
});

test('links in the rules note are repaired, and the repair can be undone', async () => {
  const vault = makeVault({ ...OTHER_FILES, 'AGENTS.md': RULES_TEXT });
  const { changeId } = await vault.call(...buildMove('Oak', 'Ash'));
  expect(vault.read('AGENTS.md')).toContain('[[Ash]]');
  await vault.call('undo', { change_id: changeId });
  expect(vault.read('AGENTS.md')).toBe(RULES_TEXT);
});

test.each([
  ['rename_tag', { tag: 'house', new_tag: 'home' }],
  ['rename_property', { property: 'status', new_name: 'stage' }],
  ['relink', { from: 'Oak', to: 'House' }],
  ['replace_text', { old_text: 'Ask first', content: 'Never ask' }],
])('%s edits the other notes and skips the rules note', async (tool, input) => {
  const vault = makeVault({ ...OTHER_FILES, 'AGENTS.md': RULES_TEXT });
  const { warnings } = await vault.call(tool, input);
  expect(warnings.join()).toMatch(/"AGENTS.md" contains the owner's rules, and was left unchanged/);
  expect(vault.read('AGENTS.md')).toBe(RULES_TEXT);
  expect(vault.read('Elm.md')).not.toBe(RULES_TEXT);
});
