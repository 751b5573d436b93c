import { expect, test } from 'vitest';
import { PathIndex } from '../../lib/index/path-index.ts';
import { LinkResolver } from '../../lib/index/resolver.ts';

const createResolver = (paths) => new LinkResolver(new PathIndex(paths.map((path) => ({ path }))));

test.each([
  ['Note', 'a/x.md', ['Note.md', 'a/Note.md'], 'Note.md'],
  ['Note', 'x.md', ['a/b/Note.md', 'zzzz/Note.md'], 'a/b/Note.md'],
  ['Note', 'zzzz/x.md', ['zzzz/deep/Note.md', 'b/Note.md'], 'zzzz/deep/Note.md'],
  ['Note', 'zzzz/deep/x.md', ['zzzz/Note.md', 'b/Note.md'], 'b/Note.md'],
  ['Note', 'x.md', ['c/Note.md', 'b/Note.md'], 'b/Note.md'],
  ['b/NOTE.MD', 'x.md', ['a/b/Note.md'], 'a/b/Note.md'],
  ['b/Note', 'x.md', ['ab/Note.md'], undefined],
  ['./Note', 'a/x.md', ['Note.md'], undefined],
  ['../Note', 'a/x.md', ['Note.md', 'a/Note.md'], 'Note.md'],
  ['../../../Note', 'a/x.md', ['Note.md', 'a/Note.md'], 'Note.md'],
  ['/Note', 'a/x.md', ['a/Note.md'], undefined],
  ['v1.2', 'x.md', ['v1.2.md'], 'v1.2.md'],
  ['photo', 'x.md', ['photo.png'], undefined],
  ['Caf\u00e9 1', 'x.md', ['Cafe\u0301\u202f1.md'], 'Cafe\u0301\u202f1.md'],
  ['', 'x.md', [], 'x.md'],
])('[[%s]] in %s, among %j, resolves to %s', (target, source, paths, expectedPath) => {
  expect(createResolver(paths).resolve(target, source)).toBe(expectedPath);
  // The resolver uses a different lookup when many files share a name.
  const otherPaths = Array.from({ length: 40 }, (_, count) => `far/far/away/${count}/Note.md`);
  expect(createResolver([...paths, ...otherPaths]).resolve(target, source)).toBe(expectedPath);
});
