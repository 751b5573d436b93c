// After any move_section call, an independent parser finds each block exactly once, and no other line has changed.
import fc from 'fast-check';
import { expect } from 'vitest';
import { createUnsavedNote } from '../../lib/changes/create.ts';
import { edgeCaseNote, parseBlocks, renderNote } from '../support/blocks.js';
import { scaleMinimum, seeded } from '../support/property.js';
import { slowTest } from '../support/size.js';
import { makeVault } from '../support/vault.js';

const anyMove = fc.record({
  kind: fc.constantFrom('item', 'item', 'section', 'id'),
  pick: fc.nat(),
  target: fc.option(fc.nat(), { freq: 3 }),
  destination: fc.constantFrom('A.md', 'B.md'),
  position: fc.constantFrom('end', 'start', 'before', 'after'),
});

const isHeading = ({ type, path }) => type === 'heading' && path.length === 0;
const isInSubtree = (block, root) => block === root || block.path.includes(root.name);
const formatBlock = ({ type, name, words, path }) => `${path.join('/')} ${type} ${name} ${words}`;

/** Returns the move_section `input` for the selection, and the blocks that it should move. */
function selectBlocks(text, blocks, { kind, pick }) {
  const pickChoice = (choices) => choices[pick % choices.length];
  const lines = text.split(/\r?\n/);
  if (kind === 'section') {
    const root = pickChoice(blocks.filter(isHeading));
    const start = blocks.indexOf(root);
    const end = blocks.findIndex((block, index) => index > start && isHeading(block) && block.depth <= root.depth);
    return root && { input: { section: root.name }, moved: blocks.slice(start, end < 0 ? undefined : end) };
  }
  if (kind === 'item') {
    const root = pickChoice(blocks.filter(({ type }) => type === 'listItem'));
    const section = root && /(?:\[.\] )?w\d.*/.exec(lines[root.line - 1])[0];
    return root && { input: { line: root.line, section }, moved: blocks.filter((block) => isInSubtree(block, root)) };
  }
  const [, last, id] = pickChoice([...text.matchAll(/(w\d+) (\^id-w\d+)/g)]) ?? [];
  const leaf = blocks.find(({ type, words }) => type === 'paragraph' && words.split(' ').at(-1) === last);
  const root = leaf && blocks.find(({ name }) => name === leaf.name);
  return root && { input: { section: id }, moved: blocks.filter((block) => isInSubtree(block, root)) };
}

/** True if the scanner and remark agree on the blocks of `text`. Otherwise remark is not a valid oracle. */
function isParsedIdentically(text) {
  const scannedBlocks = createUnsavedNote('A.md', text)
    .scanTree()
    .blocks.filter(({ kind }) => kind !== 'quote');
  const getDepth = (block) => (block.parent ? getDepth(block.parent) + 1 : 0);
  return (
    scannedBlocks.map((block) => [block.line, getDepth(block)]).join() ===
    parseBlocks(text)
      .map(({ line, path }) => [line, path.length])
      .join()
  );
}

/** Returns the marked lines of `text` outside `moved`, byte for byte except for the final line break. */
function getUnmovedLines(text, moved) {
  const markers = new Set(moved.flatMap(({ words }) => words.match(/w\d+/g) ?? []));
  return `${text}${text.includes('\r') ? '\r' : ''}`
    .split('\n')
    .filter((line) => /w\d/.test(line) && !markers.has(/w\d+/.exec(line)[0]));
}

slowTest('a move preserves every block, or is rejected because the text would parse differently', async () => {
  const counts = { item: 0, section: 0, id: 0, rejected: 0 };
  await fc.assert(
    fc.asyncProperty(edgeCaseNote, edgeCaseNote, anyMove, async (first, second, move) => {
      let count = 0;
      const createMarker = () => `w${++count}`;
      const files = { 'A.md': renderNote(first, createMarker), 'B.md': renderNote(second, createMarker) };
      const before = { 'A.md': parseBlocks(files['A.md']), 'B.md': parseBlocks(files['B.md']) };
      const { input, moved } = selectBlocks(files['A.md'], before['A.md'], move) ?? {};
      fc.pre(moved !== undefined && Object.values(files).every(isParsedIdentically));
      const { destination } = move;
      const headings = before[destination].filter((block) => isHeading(block) && !moved.includes(block));
      const to_heading = move.target === null ? undefined : headings[move.target % headings.length]?.name;
      const isSiblingMove = move.kind === 'section' && to_heading !== undefined;
      const position = isSiblingMove || move.position === 'start' ? move.position : 'end';
      const vault = makeVault(files);
      const call = { path: 'A', destination, to_heading, position, leave: 'nothing', ...input };
      const result = await vault.call('move_section', call).catch(({ code, message }) => {
        expect(`${code} ${message}`).toMatch(/^INVALID_ARGUMENT.*parse differently/);
        expect(vault.files()).toEqual(files);
      });
      counts[result ? move.kind : 'rejected']++;
      if (result === undefined) return;

      const filesAfter = vault.files();
      const names = new Set(moved.map(({ name }) => name));
      const isMoved = ({ name }) => names.has(name);
      const context = JSON.stringify({ call, files, now: filesAfter }, null, 1);
      for (const path of Object.keys(files)) {
        const formatUnmovedBlocks = (blocks) => blocks.filter((block) => !isMoved(block)).map(formatBlock);
        expect(formatUnmovedBlocks(parseBlocks(filesAfter[path])), context).toEqual(formatUnmovedBlocks(before[path]));
        expect(getUnmovedLines(filesAfter[path], moved), context).toEqual(getUnmovedLines(files[path], moved));
        if (path !== destination) expect(parseBlocks(filesAfter[path]).filter(isMoved), context).toEqual([]);
      }
      const insertedBlocks = parseBlocks(filesAfter[destination]).filter(isMoved);
      const formatRelativeToRoot = (blocks) =>
        blocks.map((block) => formatBlock({ ...block, path: block.path.slice(blocks[0].path.length) }));
      expect(formatRelativeToRoot(insertedBlocks), context).toEqual(formatRelativeToRoot(moved));
      expect(
        insertedBlocks[0].path.filter((container) => move.kind !== 'id' || container !== '>'),
        context,
      ).toEqual([]);
      if (result.changeId) await vault.call('undo', { change_id: result.changeId });
      expect(vault.files()).toEqual(files);
    }),
    seeded(400),
  );
  const { rejected: rejectedCount, ...successCounts } = counts;
  expect(Math.min(...Object.values(successCounts))).toBeGreaterThan(scaleMinimum(50));
  expect(rejectedCount / Object.values(successCounts).reduce((sum, count) => sum + count)).toBeLessThan(0.2);
});
