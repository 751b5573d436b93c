// After a rename, move, merge or deletion, every reference still resolves to its target, or its file is reported. Each
// reference is in a separate file, so that one warning cannot satisfy the check for another.
import { posix } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scaleMinimum, seeded } from '../support/property.js';
import { resolveLinkTarget } from '../support/reference-resolver.js';
import { makeVault, withoutTrash } from '../support/vault.js';

const FENCE = '```';
/** Each file and section contains a unique marker that identifies it after a move. */
const TARGET_FILES = {
  'Oak.md': '## Old bark\nM1\n\n## Root\nM2\n',
  'wood/Oak.md': '## Old bark\nM3\n',
  'wood/Elm.md': 'M4\n\n## Root\nM5\n',
  'wood/leaf.png': 'M6',
  'art/old seed.png': 'M7',
};
const isNote = (path) => path.endsWith('.md');
const encodeSpaces = (linkTarget) => linkTarget.replaceAll(' ', '%20');
const slugifySubpath = (linkTarget) =>
  linkTarget.replace(/#.*/, (subpath) => subpath.toLowerCase().replaceAll(' ', '-'));

/** `@` is the placeholder for the link target. A form without `repaired` need only be reported. */
const FORMS = [
  { text: '[[@]]\n', repaired: true },
  { text: '---\nrole: keeper of [[@|the wood]]\n---\n', repaired: true },
  { text: '---\nbanner: "![[@]]"\n---\n', repaired: true },
  { text: '---\nup: [[@]]\n---\n', repaired: true },
  { text: '---\ncover: @\n---\n', repaired: true, appliesTo: (path) => !isNote(path) },
  { text: '<a href="@">x</a>\n', repaired: true, formatTarget: encodeSpaces },
  { text: "<div>\n<img src='@'>\n</div>\n", repaired: true },
  { text: `> ${FENCE}ad-note\n> [[@]]\n> ${FENCE}\n`, repaired: true },
  { text: '[x](@)\n', repaired: true, formatTarget: (linkTarget) => encodeSpaces(slugifySubpath(linkTarget)) },
  { text: `${FENCE}dataview\nLIST FROM [[@]]\n${FENCE}\n` },
  { text: 'It has `= [[@]].file.size` bytes.\n' },
  { text: `${FENCE}leaflet\nimage: [[@]]\n${FENCE}\n` },
  { text: '---\nsee: "[[@]]"\ntitle: a: b\n---\n' },
];

const anyReference = fc.record({
  form: fc.constantFrom(...FORMS),
  to: fc.constantFrom(...Object.keys(TARGET_FILES)),
  isFullPath: fc.boolean(),
  heading: fc.constantFrom('', '', '#Old bark', '#Root'),
  directory: fc.constantFrom('', '', 'wood/', 'Private/'),
});
const note = fc.constantFrom(...Object.keys(TARGET_FILES).filter(isNote));
const file = fc.constantFrom(...Object.keys(TARGET_FILES));
const buildCallArbitrary = (tool, input) => fc.tuple(fc.constant(tool), fc.record(input));
const anyCall = fc.oneof(
  buildCallArbitrary('move_note', { path: file, destination: fc.constantFrom('new/', 'Ash, tall', 'art/Elm', 'leaf') }),
  buildCallArbitrary('move_note', {
    path: fc.constantFrom('wood', 'art'),
    destination: fc.constantFrom('park', 'park/west'),
  }),
  buildCallArbitrary('merge_notes', { path: note, into: note }),
  buildCallArbitrary('delete_note', { path: file }),
  buildCallArbitrary('move_section', { path: note, section: fc.constantFrom('Old bark', 'Root'), destination: note }),
  buildCallArbitrary('update_note', {
    path: note,
    mode: fc.constant('replace_text'),
    old_text: fc.constantFrom('bark', 'Root'),
    content: fc.constant('new rind'),
  }),
);

/** Returns the markers that the reference in `source` resolves to: one for a heading, or all in the target file. */
function resolveMarkers(files, source, { text, formatTarget }) {
  const [before, after] = text.split('@');
  const rawTarget = files[source].slice(before.length, -after.length);
  const [target, subpath] = (formatTarget ? decodeURI(rawTarget) : rawTarget.replaceAll('%20', ' ')).split('#');
  const targetText = files[resolveLinkTarget(Object.keys(files), target, source)] ?? '';
  if (subpath === undefined) return targetText.match(/M\d/g) ?? [];
  const toHeadingKey = (name) => name.toLowerCase().replace(/\W+/g, ' ');
  return (
    [...targetText.matchAll(/^#+ (.*)\n(M\d)/gm)]
      .find(([, name]) => toHeadingKey(name) === toHeadingKey(subpath))
      ?.slice(2) ?? []
  );
}

test('a reference still resolves to its target or its file is reported, and a hidden file is never reported', async () => {
  const counts = { repaired: 0, reported: 0 };
  await fc.assert(
    fc.asyncProperty(
      fc.array(anyReference, { minLength: 12, maxLength: 16 }),
      anyCall,
      async (candidates, [tool, input]) => {
        const references = candidates.filter(({ form, to }) => form.appliesTo?.(to) ?? true);
        const files = { ...TARGET_FILES };
        for (const [index, { form, to, isFullPath, heading, directory }] of references.entries()) {
          const linkTarget = (isFullPath ? to : posix.basename(to)).replace(/\.md$/, '') + (isNote(to) ? heading : '');
          files[`${directory}R${index}.md`] = form.text.replace('@', form.formatTarget?.(linkTarget) ?? linkTarget);
        }
        const vault = makeVault(files, { VAULT_HIDE: 'Private' });
        const result = await vault.call(tool, input).catch(({ code }) => {
          expect([code === 'IO', vault.files()]).toEqual([false, files]);
        });
        if (result === undefined) return;
        const filesAfter = withoutTrash(vault.files());
        const reportText = JSON.stringify([result.warnings, result.brokenLinks]);
        expect(JSON.stringify(result)).not.toContain('Private');
        for (const [index, { form, directory }] of references.entries()) {
          const name = `R${index}.md`;
          const path = Object.keys(filesAfter).find((filePath) => posix.basename(filePath) === name);
          const [expectedMarker] = resolveMarkers(files, directory + name, form);
          const hasSubpath = files[directory + name].includes('#');
          // A section may move out of the note that a link without a subpath targets.
          if (expectedMarker === undefined || (tool === 'move_section' && !hasSubpath)) continue;
          const context = JSON.stringify({
            tool,
            input,
            before: files[directory + name],
            after: filesAfter[path],
            reportText,
          });
          if (resolveMarkers(filesAfter, path, form).includes(expectedMarker)) {
            counts.repaired += Number(filesAfter[path] !== files[directory + name]);
            expect(reportText.includes(name), `a false warning: ${context}`).toBe(false);
          } else if (directory !== 'Private/') {
            expect(reportText, context).toContain(name);
            counts.reported++;
          }
          const canBeRepaired = form.repaired && tool !== 'delete_note' && !/,/.test(input.destination ?? '');
          if (canBeRepaired) expect(resolveMarkers(filesAfter, path, form), context).toContain(expectedMarker);
        }
      },
    ),
    seeded(300),
  );
  expect(Math.min(counts.repaired, counts.reported)).toBeGreaterThan(scaleMinimum(100));
});
