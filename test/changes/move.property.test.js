// Tests move_note on random vaults with many duplicate names. Files are built from fixed fragments, and links are
// resolved by an independent resolver, so no expected value comes from the product.
import { posix } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scaleMinimum, seeded } from '../support/property.js';
import { resolveLinkTarget } from '../support/reference-resolver.js';
import { makeVault } from '../support/vault.js';

const DIRECTORIES = ['', 'a/', 'b/', 'a/b/', 'a/c d/', 'long/a/'];
const NAMES = ['Oak.md', 'Elm.md', 'Big ash.md', 'v1.2.md', 'Île.md', 'leaf.png', 'Map.canvas', 'Trees.base'];

/** The text around a target. `encoded` targets are Markdown destinations; `exact` ones are full paths. */
const FORMS = {
  md: [
    { delimiters: ['[[', ']]\n'] },
    { delimiters: ['![[', '#Bark|a label]]\n'] },
    { delimiters: ['\n|a|\n|-|\n|[[', '\\|label]]|\n\n'] },
    { delimiters: ['[label](', '#Bark "title")\n'], encoded: true },
    { delimiters: ['![](<', '>)\n'] },
    { delimiters: ['\n[name]: ', '\n\n'], encoded: true },
    { delimiters: ['`[[', ']]`\n'], code: true },
    { delimiters: ['\n```\n[[', ']]\n```\n'], code: true },
  ],
  canvas: [
    { delimiters: ['\t{"type":"file",  "file":"', '"},\n'], exact: true },
    { delimiters: ['\t{"text":"a\\n\\"b\\" [[', '|c]]", "type":"text"},\n'] },
  ],
  base: [
    { delimiters: ['    - tree == link("', '")\n'] },
    { delimiters: ['    - "list(trees).contains(link(\\"', '\\"))"\n'] },
  ],
};
const PROPERTY = { delimiters: ['---\nzip: 01234\nup: "[[', ']]"\n---\n'] };
const FRAMES = { md: ['', ''], canvas: ['{"nodes":[\n', '{}]}'], base: ['filters:\n  or:\n', ''] };

const TARGET_FORMATTERS = [
  (path) => posix.basename(path),
  (path) => posix.basename(path).toUpperCase(),
  (path) => path,
  (path) => `/${path}`,
  (path) => path.split('/').slice(-2).join('/'),
  (path, source) => posix.relative(`/${posix.dirname(source)}`, `/${path}`),
  (path, source) => `./${posix.relative(`/${posix.dirname(source)}`, `/${path}`)}`,
];

const anyPath = fc.tuple(fc.constantFrom(...DIRECTORIES), fc.constantFrom(...NAMES)).map((parts) => parts.join(''));
const anyLink = fc.record({
  form: fc.nat(),
  to: fc.nat(),
  formatTarget: fc.constantFrom(...TARGET_FORMATTERS),
  bare: fc.boolean(),
});
const scenario = fc.record({
  files: fc.uniqueArray(fc.tuple(anyPath, fc.array(anyLink, { maxLength: 5 })), {
    minLength: 6,
    maxLength: 16,
    selector: ([path]) => path,
  }),
  moved: fc.nat(),
  movesDirectory: fc.boolean(),
  directory: fc.constantFrom(...DIRECTORIES, 'new/', 'x/a/'),
  name: fc.constantFrom('Oak', 'Elm', 'Big ash', 'leaf', 'Yew (old)', "Bob's 100% fir", 'a', 'b'),
  newLinkFormat: fc.constantFrom('shortest', 'shortest', 'relative', 'absolute'),
});

/** Builds the file at `path` from literal fragments, with a link target between each pair. */
function buildFile(path, links, paths) {
  const kind = posix.extname(path).slice(1);
  const [head, tail] = FRAMES[kind] ?? ['', ''];
  const slots = (FORMS[kind] ? links : []).map(({ form: formIndex, to, formatTarget, bare }, index) => {
    const form = kind === 'md' && index === 0 ? PROPERTY : FORMS[kind][formIndex % FORMS[kind].length];
    const file = paths[to % paths.length];
    const target = form.exact ? file : formatTarget(bare ? file.replace(/\.md$/, '') : file, path);
    return { ...form, rawTarget: form.encoded ? target.replaceAll(' ', '%20') : target };
  });
  const renderText = (getTarget) => head + slots.map((slot) => slot.delimiters.join(getTarget(slot))).join('') + tail;
  const escaped = renderText(() => '\0').replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return {
    path,
    slots,
    text: renderText(({ rawTarget }) => rawTarget),
    pattern: new RegExp(`^${escaped.replaceAll('\0', '(.+)')}$`),
  };
}

/** True if `rawTarget` is a Markdown destination that leads from `source` to `path`. A note's extension is optional. */
function isRelativeUrl({ delimiters }, rawTarget, source, path) {
  if (!/\]\(|\]: /.test(delimiters[0]) || rawTarget.startsWith('/')) return false;
  const url = posix.join(posix.dirname(source), decodeURI(rawTarget));
  return [url, `${url}.md`].some((candidate) => candidate.toLowerCase() === path.toLowerCase());
}

function resolveSlot(paths, { exact, delimiters }, rawTarget, source) {
  if (exact) return paths.find((path) => path === rawTarget);
  return resolveLinkTarget(paths, /\]\(|\]: /.test(delimiters[0]) ? decodeURI(rawTarget) : rawTarget, source);
}

test('every link resolves to the same file after a move, and no other byte changes', async () => {
  const counts = { files: 0, directories: 0, repairs: 0 };
  await fc.assert(
    fc.asyncProperty(scenario, async ({ files, moved, movesDirectory, directory, name, newLinkFormat }) => {
      const paths = files.map(([path]) => path);
      const file = paths[moved % paths.length];
      const isDirectory = movesDirectory && file.includes('/');
      const [from, to] = isDirectory
        ? [posix.dirname(file), directory + name]
        : [file, directory + name + posix.extname(file)];
      const isWithin = (path, ancestor) => `${path}/`.startsWith(`${ancestor}/`);
      fc.pre(!isWithin(to, from) && !paths.some((path) => isWithin(path, to)));
      const getMovedPath = (path) => (isWithin(path, from) ? to + path.slice(from.length) : path);
      const builtFiles = files.map(([path, links]) => buildFile(path, links, paths));
      const vault = makeVault({
        '.obsidian/app.json': { newLinkFormat },
        ...Object.fromEntries(builtFiles.map(({ path, text }) => [path, text])),
      });

      const { linksUpdated } = await vault.call('move_note', { path: from, destination: to });

      const pathsAfter = paths.map(getMovedPath);
      let changedCount = 0;
      for (const { path, slots, pattern } of builtFiles) {
        const text = vault.read(getMovedPath(path));
        expect(text).toMatch(pattern);
        for (const [index, slot] of slots.entries()) {
          const rawTarget = pattern.exec(text)[index + 1];
          const before = slot.code ? undefined : resolveSlot(paths, slot, slot.rawTarget, path);
          const isStillValid =
            before && resolveSlot(pathsAfter, slot, slot.rawTarget, getMovedPath(path)) === getMovedPath(before);
          const mustStayRelative =
            before && newLinkFormat === 'relative' && isRelativeUrl(slot, slot.rawTarget, path, before);
          const isRelativeAfter = (target) => isRelativeUrl(slot, target, getMovedPath(path), getMovedPath(before));
          if (mustStayRelative) expect(isRelativeAfter(rawTarget)).toBe(true);
          if (before === undefined || (isStillValid && (!mustStayRelative || isRelativeAfter(slot.rawTarget))))
            expect(rawTarget).toBe(slot.rawTarget);
          else expect(resolveSlot(pathsAfter, slot, rawTarget, getMovedPath(path))).toBe(getMovedPath(before));
          changedCount += Number(rawTarget !== slot.rawTarget);
        }
      }
      expect(linksUpdated).toBe(changedCount);
      counts[isDirectory ? 'directories' : 'files']++;
      counts.repairs += changedCount;
    }),
    seeded(150),
  );
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(scaleMinimum(20));
});
