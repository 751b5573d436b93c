// Changes that move text between notes, concurrent external edits, and the invariant that no line is lost.
import fs from 'node:fs';
import { expect } from 'vitest';

export const INITIAL_FILES = {
  'a/Plot.md': '## Beds\nParsnips go by the wall.\n## Paths\nGravel.\n',
  'Beds.md': 'So far:\n',
  'Shed.md': '[[Plot#Beds]]\n',
};

const SECTION_MOVE = { path: 'Plot', section: 'Beds', destination: 'Beds' };
const buildStep = (tool, input) => ({ tool, arguments: input });

export const TEXT_MOVING_CHANGES = [
  ['move_section', SECTION_MOVE],
  [
    'batch',
    {
      steps: [buildStep('move_section', SECTION_MOVE), buildStep('move_note', { path: 'Plot', destination: 'Done/' })],
    },
  ],
  [
    'batch',
    {
      steps: [
        buildStep('create_inbox_note', { path: 'New', content: 'x' }),
        buildStep('move_section', { ...SECTION_MOVE, destination: 'New' }),
      ],
    },
  ],
  ['merge_notes', { path: 'a/Plot.md', into: 'Beds' }],
];

function appendToNotes(vault, isTarget) {
  const names = Object.keys(vault.files()).filter((name) => name.endsWith('.md') && isTarget(name));
  for (const name of names) fs.appendFileSync(vault.path(name), `\nTyped in ${name}\n`);
  return names.map((name) => `Typed in ${name}`);
}

/** Each function edits the vault and returns the lines that it added. */
export const EXTERNAL_EDITS = {
  'types in the source': (vault) => appendToNotes(vault, (name) => name.endsWith('Plot.md')),
  'types in the other notes': (vault) => appendToNotes(vault, (name) => !name.endsWith('Plot.md')),
  'types in every note': (vault) => appendToNotes(vault, () => true),
  'saves under the old name'(vault) {
    fs.appendFileSync(vault.path('a/Plot.md'), '\nSaved.\n');
    return ['Saved.'];
  },
};

/**
 * Asserts that every initial line (except links, which may be updated) and each of `addedLines` is in some file, and
 * that `responseText` names each recovery copy. Returns the number of copies.
 */
export function expectNoLostLines(vault, addedLines, responseText) {
  const files = vault.files();
  const names = Object.keys(files);
  expect(names.join(), responseText).not.toContain('.vaultwright-');
  const initialLines = Object.values(INITIAL_FILES).flatMap((text) => text.split('\n'));
  const expectedLines = [...initialLines.filter((line) => line !== '' && !line.startsWith('[[')), ...addedLines];
  expect(Object.values(files).join('\n').split('\n'), responseText).toEqual(expect.arrayContaining(expectedLines));
  const copies = names.filter((name) => name.includes('(recovered'));
  for (const name of copies) expect(responseText).toContain(name);
  return copies.length;
}
