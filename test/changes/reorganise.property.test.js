// Tests link updates after heading renames, section moves and merges, on vaults with duplicate headings and file names.
// Each heading and block has a unique marker, and each link a unique label, so link targets can be compared.
import { posix } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scaleMinimum, seeded } from '../support/property.js';
import { resolveLinkTarget } from '../support/reference-resolver.js';
import { makeVault, withoutTrash } from '../support/vault.js';

const VISIBLE_PATHS = ['Oak.md', 'a/Oak.md', 'a/Elm.md', 'b/c/Ash.md'];
const NOTE_PATHS = [...VISIBLE_PATHS, 'Private/Diary.md'];
const HEADINGS = ['Bark', 'Old leaf', 'Root'];
/** `@` is the marked line. Lazy continuations, uneven indents and under-indented code test where its block ends. */
const BLOCK_FORMS = [
  '@',
  '- @\n - sibling\n- next',
  '- @\n  - child\nlazy\n- next',
  '- @\n  ```\n  code\nstray\n  ```\n- next',
];

const anyLink = fc.record({
  to: fc.constantFrom(...VISIBLE_PATHS),
  targetFormat: fc.constantFrom('name', 'path', 'relative', 'self'),
  subpath: fc.constantFrom('', ...HEADINGS, 'old LEAF', 'Bark#Old leaf', 'Bark#Root', '^one', '^two'),
  markdown: fc.boolean(),
});
const anyFragment = fc.oneof(
  { weight: 3, arbitrary: fc.record({ level: fc.constantFrom(1, 2, 2, 3), heading: fc.constantFrom(...HEADINGS) }) },
  fc.record({ id: fc.constantFrom('one', 'two'), form: fc.constantFrom(...BLOCK_FORMS) }),
  { weight: 4, arbitrary: anyLink },
);
const path = fc.constantFrom(...VISIBLE_PATHS);
const heading = fc.constantFrom(...HEADINGS);
const occurrence = fc.constantFrom(1, 1, 2);
const buildCallArbitrary = (tool, input) => fc.tuple(fc.constant(tool), fc.record(input));
const anyCall = fc.oneof(
  buildCallArbitrary('update_note', {
    path,
    mode: fc.constant('rename_heading'),
    heading,
    occurrence,
    content: fc.constantFrom('New: bud?', 'Root'),
  }),
  buildCallArbitrary('move_section', {
    path,
    section: fc.oneof(heading, fc.constant('^one')),
    occurrence,
    destination: fc.constantFrom(...VISIBLE_PATHS, 'Fresh', 'Sub/Ash'),
    leave: fc.constantFrom('link', 'nothing'),
  }),
  buildCallArbitrary('merge_notes', { path, into: path }),
  buildCallArbitrary('replace_text', {
    old_text: fc.constantFrom('leaf', 'Bark'),
    content: fc.constantFrom('twig', 'Root'),
  }),
);

function buildFiles(notes, cards) {
  let count = 0;
  const formatLink = ({ to, targetFormat, subpath, markdown }, source) => {
    const relative = `./${posix.relative(`/${posix.dirname(source)}`, `/${to}`)}`;
    const target = { name: posix.basename(to, '.md'), path: to, relative, self: subpath ? '' : to }[targetFormat];
    const linkTarget = subpath ? `${target}#${subpath}` : target;
    return markdown ? `[L${++count}](${linkTarget.replaceAll(' ', '%20')})` : `[[${linkTarget}|L${++count}]]`;
  };
  const createFragmentRenderer = (source) => (fragment) => {
    if (fragment.heading) return `${'#'.repeat(fragment.level)} ${fragment.heading}\nM${++count}`;
    return fragment.id ? fragment.form.replace('@', `M${++count} ^${fragment.id}`) : formatLink(fragment, source);
  };
  const nodes = cards.map(({ to, subpath }) => ({
    id: `L${++count}`,
    type: 'file',
    file: to,
    subpath: `#${subpath || 'Bark'}`,
  }));
  const texts = NOTE_PATHS.map((source, index) => [
    source,
    `${notes[index].map(createFragmentRenderer(source)).join('\n\n')}\n`,
  ]);
  return { '.obsidian/app.json': '{}', ...Object.fromEntries(texts), 'Map.canvas': JSON.stringify({ nodes }) };
}

/** Returns the marker of the first heading or block in `text` that matches `subpath`. */
function findMarker(text, subpath) {
  if (subpath.startsWith('^')) return new RegExp(`(M\\d+) \\${subpath}$`, 'm').exec(text)?.[1];
  const toHeadingKey = (name) => name.toLowerCase().replace(/\W+/g, ' ').trim();
  const keys = subpath.split('#').map(toHeadingKey);
  let headingPath = [];
  for (const [, hashes, name, marker] of text.matchAll(/^(#+) (.*)\n(M\d+)/gm)) {
    headingPath = [
      ...headingPath.filter(({ level }) => level < hashes.length),
      { level: hashes.length, key: toHeadingKey(name) },
    ];
    const matchedCount = headingPath.reduce((count, { key }) => count + Number(key === keys[count]), 0);
    if (matchedCount === keys.length && toHeadingKey(name) === keys.at(-1)) return marker;
  }
  return undefined;
}

/** Returns the file and the marker, if any, that each link resolves to, keyed by link label. */
function resolveAllLinks(files) {
  const resolutions = {};
  const recordLink = (label, source, linkTarget) => {
    const [target, ...parts] = linkTarget.split('#');
    const file = target === '' ? source : resolveLinkTarget(Object.keys(files), target, source);
    resolutions[label] = {
      file,
      marker: file && parts.length > 0 ? findMarker(files[file], parts.join('#')) : undefined,
    };
  };
  for (const [source, text] of Object.entries(files)) {
    for (const [, linkTarget, label] of text.matchAll(/\[\[([^|\]]+)\|(L\d+)\]\]/g))
      recordLink(label, source, linkTarget);
    for (const [, label, linkTarget] of text.matchAll(/\[(L\d+)\]\(([^)]+)\)/g))
      recordLink(label, source, decodeURI(linkTarget));
  }
  for (const { id, file, subpath } of JSON.parse(files['Map.canvas']).nodes)
    recordLink(id, 'Map.canvas', `/${file}${subpath}`);
  return resolutions;
}

/**
 * Returns the sorted lines of the notes in `files`, without the parts that a tool may change: link targets, heading
 * text, and the link that replaces moved text.
 */
function getInvariantLines(files) {
  const text = Object.entries(files)
    .flatMap(([name, content]) => (name.endsWith('.md') ? content : []))
    .join('\n');
  const masked = text
    .replace(/\[\[[^|\]]+\|/g, '[[|')
    .replace(/\]\([^)]+\)/g, ']()')
    .replace(/^(#+) .*|^(?:- )?\[\[[^|]*\]\]$/gm, '$1');
  return masked.split('\n').filter(Boolean).sort();
}

test('every link resolves to the same content after the call, or the call is rejected', async () => {
  const countsByTool = {};
  let repairCount = 0;
  const notes = fc.array(fc.array(anyFragment, { minLength: 6, maxLength: 12 }), { minLength: 5, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(notes, fc.array(anyLink, { maxLength: 3 }), anyCall, async (fragments, cards, [tool, input]) => {
      const files = buildFiles(fragments, cards);
      const vault = makeVault(files, { VAULT_HIDE: 'Private' });
      const result = await vault.call(tool, input).catch(({ code }) => {
        expect([code === 'IO', vault.files()]).toEqual([false, files]);
      });
      if (result === undefined) return;
      const filesAfter = withoutTrash(vault.files());
      const after = resolveAllLinks(filesAfter);
      for (const [label, { file, marker }] of Object.entries(resolveAllLinks(files))) {
        if (marker) expect(after[label].marker, label).toBe(marker);
        else expect(after[label].file, label).toBe(tool === 'merge_notes' && file === input.path ? input.into : file);
      }
      expect(getInvariantLines(filesAfter)).toEqual(getInvariantLines(files));
      expect([result.brokenLinks, JSON.stringify(result).includes('Diary')]).toEqual([undefined, false]);
      if (!result.unchanged) await vault.call('undo', { change_id: result.changeId });
      expect(withoutTrash(vault.files())).toEqual(files);
      countsByTool[tool] = (countsByTool[tool] ?? 0) + 1;
      repairCount += result.linksUpdated;
    }),
    seeded(200),
  );
  expect(Object.values(countsByTool).map((count) => count > scaleMinimum(10))).toEqual([true, true, true, true]);
  expect(repairCount).toBeGreaterThan(scaleMinimum(100));
});
