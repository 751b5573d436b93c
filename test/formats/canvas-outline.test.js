import { expect, test } from 'vitest';
import { renderCanvasOutline } from '../../lib/formats/canvas-text.ts';
import { makeVault } from '../support/vault.js';

const buildCard = (id, x, y, extraFields) => ({
  id,
  type: 'text',
  text: id,
  x,
  y,
  width: 100,
  height: 40,
  ...extraFields,
});
const buildGroup = (label, x, y, size) => ({ id: label, type: 'group', label, x, y, width: size, height: size });
const renderOutline = (nodes, edges) => renderCanvasOutline(JSON.stringify({ nodes, edges }));

test('groups list their cards in reading order, and edges name their endpoints', () => {
  const nodes = [
    buildCard('right', 200, 5),
    buildCard('left', 0, 12, { text: '# Left\n\nmore' }),
    buildCard('file', 0, 100, { type: 'file', text: undefined, file: 'Oak.md', subpath: '#Bark' }),
    buildCard('inner', 510, 510),
    buildGroup('Spring', 500, 500, 200),
    buildGroup('Year', 0, 0, 1000),
    buildCard('link', 2000, 0, { type: 'link', text: undefined, url: 'https://example.org' }),
  ];
  const edges = [
    { fromNode: 'left', toNode: 'file', label: 'is\nin' },
    { fromNode: 'right', toNode: 'Spring', fromEnd: 'arrow' },
    { fromNode: 'inner', toNode: 'gone', toEnd: 'none' },
  ];
  expect(renderOutline(nodes, edges)).toBe(`- https://example.org

## Year

- # Left

  more
- right
- [[Oak.md#Bark]]

### Spring

- inner

# Arrows

- Left more → [[Oak.md#Bark]]: is in
- right ↔ Spring
- inner — (missing card)
`);
});

test('groups with identical bounds lose no card', () => {
  expect(renderOutline([buildGroup('A', 0, 0, 200), buildGroup('B', 0, 0, 200), buildCard('one', 0, 0)])).toBe(
    '## B\n\n### A\n\n- one\n',
  );
});

test('tolerates malformed nodes, returns undefined for invalid JSON, and throws for too many groups', () => {
  expect([renderCanvasOutline(''), renderOutline([null, { text: 'bare' }], 3), renderCanvasOutline('{')]).toEqual([
    '',
    '- bare\n',
    undefined,
  ]);
  expect(() => renderOutline(Array.from({ length: 1001 }, () => buildGroup('G', 0, 0, 1)))).toThrow(
    /at most 1000 groups/,
  );
});

test('a rendered read returns the outline without a revision, or an error for invalid JSON', async () => {
  const vault = makeVault({ 'A.canvas': { nodes: [buildCard('one', 0, 0)] }, 'B.canvas': '{' });
  const result = await vault.call('read_attachment', { path: 'A.canvas', rendered: true });
  expect(result).toEqual({ path: 'A.canvas', content: '- one\n', totalLines: 1, truncated: false });
  expect(await vault.error('read_attachment', { path: 'B.canvas', rendered: true })).toMatch(/not valid JSON/);
});
