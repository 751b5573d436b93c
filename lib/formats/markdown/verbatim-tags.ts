// Detects a replacement that would turn a tag into code or maths, as two new `$` around it do.
import { findRangeAt, locateEdits, splice, type Edit } from '../splice.ts';
import type { Tag } from './inline.ts';
import { Tree } from './tree.ts';

const VERBATIM_BLOCK_KINDS = ['fence', 'indented', 'math'];

/**
 * Returns the tags of `tree` that `edits` would put inside code or maths. An edit may quote a tag that it replaces as
 * code or as a maths block, since that is deliberate.
 */
export function findTagsMadeVerbatim(tree: Tree, edits: readonly Edit[]): Tag[] {
  if (edits.length === 0 || !tree.text.includes('#') || tree.inline.tags.length === 0) return [];
  const locatedEdits = locateEdits(edits);
  const after = new Tree(splice(tree.text, edits), tree.start);
  const [codeSpans = [], mathSpans = []] = ['code', 'math'].map((kind) =>
    after.inline.elements.filter((element) => element.kind === kind),
  );
  let editIndex = -1;
  return tree.inline.tags.filter(({ start, name }) => {
    const hashOffset = start - 1;
    while ((locatedEdits[editIndex + 1]?.start ?? Infinity) <= hashOffset) editIndex++;
    const edit = locatedEdits[editIndex];
    if (edit && hashOffset < edit.end) {
      const index = edit.text.indexOf(`#${name}`);
      return index >= 0 && findRangeAt(mathSpans, edit.newRange.start + index) !== undefined;
    }
    const offset = hashOffset + (edit ? edit.newRange.end - edit.end : 0);
    const span = findRangeAt(codeSpans, offset) ?? findRangeAt(mathSpans, offset);
    return span !== undefined || VERBATIM_BLOCK_KINDS.includes(after.findBlockAt(offset)?.kind ?? '');
  });
}
