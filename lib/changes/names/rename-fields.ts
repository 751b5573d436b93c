// Renames the inline fields of one note.
import { isDeepStrictEqual } from 'node:util';
import { createInvalidArgumentError, quote } from '../../core/errors.ts';
import { listNestedMarkdown } from '../../formats/nested-markdown.ts';
import type { Note } from '../../formats/note.ts';
import { isAdmonition } from '../../formats/plugins/admonition.ts';
import { findLocatedFields, type LocatedField } from '../../formats/plugins/inline-fields.ts';
import { findRangeAt, sortRanges, type Range } from '../../formats/splice.ts';
import { findTomlFrontmatterEnd } from '../../formats/yaml/toml-frontmatter.ts';

function findCodeRanges(note: Note): Range[] {
  const ranges = listNestedMarkdown(note).flatMap(({ container, tree, toFileEdit }) => {
    if (container === 'property') return [];
    const blocks = tree.blocks.filter((block) => block.fence !== undefined && !isAdmonition(block));
    const spans = tree.inline.elements.filter(({ kind }) => kind === 'code');
    return [...blocks, ...spans].map(({ start, end }) => toFileEdit({ start, end, text: '' }));
  });
  return sortRanges([{ start: 0, end: findTomlFrontmatterEnd(note.text) ?? 0 }, ...ranges]);
}

/** Returns the fields of `note` that are not in code. Dataview also parses `std::vector`, but no rename may edit it. */
export function findProseFields(note: Note): LocatedField[] {
  const fields = findLocatedFields(note);
  const codeRanges = fields.length > 0 ? findCodeRanges(note) : [];
  return fields.filter(({ keyStart }) => findRangeAt(codeRanges, keyStart) === undefined);
}

/** Sets the key of each of `fields` to `newKey`. Throws if Dataview would not parse that as the key. */
export function renameFields(note: Note, fields: readonly LocatedField[], newKey: string): Note {
  if (fields.length === 0) return note;
  const after = note.edited(
    fields.map(({ keyStart, key }) => ({ start: keyStart, end: keyStart + key.length, text: newKey })),
  );
  const renamedStarts = new Set(fields.map(({ keyStart }) => keyStart));
  const expectedKeys = findLocatedFields(note).map(({ key, keyStart }) => (renamedStarts.has(keyStart) ? newKey : key));
  if (
    isDeepStrictEqual(
      findLocatedFields(after).map(({ key }) => key),
      expectedKeys,
    )
  )
    return after;
  throw createInvalidArgumentError(
    `${quote(newKey)} cannot be the key of the inline field in ${quote(note.path)}. Choose a name of letters, digits, spaces, _ and -.`,
  );
}
