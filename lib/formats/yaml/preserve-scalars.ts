// Preserves the source text of YAML scalars. Parsing and serializing would turn `007` into 7, and round a long number.
import { isDeepStrictEqual } from 'node:util';
import type { ParsedNode, YAMLMap } from 'yaml';
import { loadYaml } from '../../core/lazy-imports.ts';
import { findLineEnd, findLineStart } from '../lines.ts';
import type { Note } from '../note.ts';
import type { Edit, Range } from '../splice.ts';
import { parseYamlDocument } from './document.ts';

/** The range extends from a key's colon to the end of its value's last line. Offsets are in the note's text. */
interface RawValue extends Range {
  value: unknown;
  /** True if the source text has the same meaning when copied after a key of another note. */
  isPortable: boolean;
  /** The value if it is a number, or the numbers in it if it is a list. */
  numbers: (Range & { value: number })[];
}

const ANCHOR_OR_ALIAS = /[\s[{,][&*][^\s*]/;

function buildCopyEdit(source: Note, from: Range, { start, end }: Range): Edit {
  return { start, end, text: source.text.slice(from.start, from.end) };
}

/** Applies `edits` if they change no property value, and otherwise returns `note`. */
function applyFormattingEdits(note: Note, edits: Edit[]): Note {
  const after = note.edited(edits);
  return after.parseError === undefined && isDeepStrictEqual(after.properties, note.properties) ? after : note;
}

/** Returns the top-level values by lowercase key. */
function parseRawValues({ text, frontmatterBlock: block, properties }: Note): Map<string, RawValue> {
  const { isMap, isScalar, isSeq } = loadYaml();
  const entries = new Map<string, RawValue>();
  const root = block && parseYamlDocument(text.slice(block.start, block.end)).contents;
  if (!block || !isMap(root)) return entries;
  for (const { key, value } of (root as YAMLMap.Parsed).items) {
    if (!isScalar(key) || !value) continue;
    const name = String(key.value);
    const keyStart = block.start + key.range[0];
    const start = block.start + key.range[1];
    const end = findLineEnd(text, start + text.slice(start, block.start + value.range[1]).trimEnd().length);
    const items = isSeq(value) ? (value.items as ParsedNode[]) : [value];
    entries.set(name.toLowerCase(), {
      start,
      end,
      value: properties[name],
      isPortable:
        !root.flow && findLineStart(text, keyStart) === keyStart && !ANCHOR_OR_ALIAS.test(text.slice(start, end)),
      numbers: items.flatMap((item) =>
        isScalar(item) && typeof item.value === 'number'
          ? { start: block.start + item.range[0], end: block.start + item.range[1], value: item.value }
          : [],
      ),
    });
  }
  return entries;
}

/** Restores the source text of each number in `before` that became the first number of a list in `after`. */
export function preserveNumberFormats(before: Note, after: Note): Note {
  const listKeys = Object.keys(before.properties).filter(
    (key) => typeof before.properties[key] === 'number' && Array.isArray(after.properties[key]),
  );
  if (listKeys.length === 0) return after;
  const oldEntries = parseRawValues(before);
  const newEntries = parseRawValues(after);
  const edits = listKeys.flatMap((key) => {
    const [from, to] = [oldEntries, newEntries].map((entries) => entries.get(key.toLowerCase())?.numbers[0]);
    return from && from.value === to?.value ? buildCopyEdit(before, from, to) : [];
  });
  return applyFormattingEdits(after, edits);
}

/**
 * `merged` is `target` with properties of `source` added. Gives the added values the text that they have in `source`.
 */
export function preserveSourceFormats(source: Note, target: Note, merged: Note): Note {
  if (merged === target) return merged;
  const sourceEntries = parseRawValues(source);
  const targetEntries = parseRawValues(target);
  const edits = [...parseRawValues(merged)].flatMap(([name, entry]) => {
    const sourceEntry = sourceEntries.get(name);
    if (sourceEntry === undefined) return [];
    const isCopiedEntirely = !targetEntries.has(name) && isDeepStrictEqual(entry.value, sourceEntry.value);
    if (isCopiedEntirely && entry.isPortable && sourceEntry.isPortable)
      return buildCopyEdit(source, sourceEntry, entry);
    const sourceNumbers = new Map(sourceEntry.numbers.map((number) => [number.value, number]));
    for (const { value } of targetEntries.get(name)?.numbers ?? []) sourceNumbers.delete(value);
    return entry.numbers.flatMap((number) => {
      const sourceNumber = sourceNumbers.get(number.value);
      return sourceNumber ? buildCopyEdit(source, sourceNumber, number) : [];
    });
  });
  return preserveNumberFormats(target, applyFormattingEdits(merged, edits));
}
