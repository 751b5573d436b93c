// Finds the footnote and link reference definitions of a text, and their uses.
import { foldName } from '../../core/paths.ts';
import { findNextLineStart } from '../lines.ts';
import type { Note } from '../note.ts';
import { createInsertion, findRangeAt, type Edit, type Range } from '../splice.ts';
import type { Footnote } from './block-types.ts';
import { scanInline } from './inline.ts';
import { getAncestors, type Tree } from './tree.ts';

interface LabelRange extends Range {
  /** The case-folded label. A footnote's key starts with `^`. */
  key: string;
  /** Returns the edit that appends `suffix` to the label. */
  buildSuffixEdit: (suffix: string) => Edit;
}

/** The range covers the definition's entire lines, except the prefix of an enclosing list or quote. */
export interface Definition extends LabelRange {
  isNested: boolean;
}

export function isFootnoteKey(key: string): boolean {
  return key.startsWith('^');
}

function findDefinitions(tree: Tree): Definition[] {
  return tree.blocks.flatMap((block) => {
    const { kind, marker, start, end, parent } = block;
    if (kind !== 'footnote' && kind !== 'definition') return [];
    if (getAncestors(block).some((ancestor) => ancestor.kind === 'footnote')) return [];
    const label = `${kind === 'footnote' ? '^' : ''}${marker}`;
    return {
      start: parent ? start : tree.expandToLines(block).start,
      end: findNextLineStart(tree.text, end),
      key: foldName(label),
      isNested: parent !== undefined,
      buildSuffixEdit: (suffix) => createInsertion(start + 1 + label.length, suffix),
    };
  });
}

/**
 * Returns each `[^label]`, `[text][label]`, `[label][]` and `[label]`. In the last two, the label is also the link
 * text.
 */
function findLabelUses({ text, inline, scanResult }: Tree): LabelRange[] {
  const checkboxes = new Set(scanResult.tasks.map(({ markOffset }) => markOffset - 1));
  const brackets = inline.elements.filter(({ kind, start }) => kind === 'brackets' && !checkboxes.has(start));
  const ends = new Set(brackets.map(({ end }) => end));
  return brackets.flatMap(({ start, end }) => {
    const label = text.slice(start + 1, Math.min(end - 1, start + 1001));
    const isFootnote = isFootnoteKey(label);
    const isLinkText = !isFootnote && /^\[[^\]^]/.test(text.slice(end, end + 2));
    if (label === '' || isLinkText) return [];
    const buildSuffixEdit = (suffix: string): Edit => {
      if (isFootnote || ends.has(start)) return createInsertion(end - 1, suffix);
      return text.startsWith('[]', end)
        ? createInsertion(end + 1, label + suffix)
        : createInsertion(end, `[${label}${suffix}]`);
    };
    return { start, end, key: foldName(label), buildSuffixEdit };
  });
}

export class Definitions {
  /** Sorted and non-overlapping. */
  readonly all: Definition[];
  readonly uses: LabelRange[];

  constructor(tree: Tree) {
    this.all = findDefinitions(tree);
    const definedKeys = new Set(this.all.map(({ key }) => key));
    const mayUse = definedKeys.size > 0 || tree.text.includes('[^');
    this.uses = mayUse ? findLabelUses(tree).filter(({ key }) => isFootnoteKey(key) || definedKeys.has(key)) : [];
  }

  get keys(): string[] {
    return [...this.all, ...this.uses].map(({ key }) => key);
  }

  /** Returns the keys used at the offsets that `includesOffset` accepts, directly or through other definitions. */
  findUsedKeys(includesOffset: (offset: number) => boolean): Set<string> {
    const keys = new Set<string>();
    const keysByDefinition = new Map<string, Set<string>>();
    for (const { key, start } of this.uses) {
      const definitionKey = findRangeAt(this.all, start)?.key;
      if (definitionKey !== undefined)
        keysByDefinition.set(definitionKey, (keysByDefinition.get(definitionKey) ?? new Set<string>()).add(key));
      else if (includesOffset(start)) keys.add(key);
    }
    for (const key of keys) for (const nestedKey of keysByDefinition.get(key) ?? []) keys.add(nestedKey);
    return keys;
  }

  /** Returns the edits that add a numeric suffix to each label whose key is in `reservedKeys`. */
  buildRelabelEdits(reservedKeys: ReadonlySet<string>): Edit[] {
    const localKeys = new Set(this.keys);
    const suffixes = new Map<string, string>();
    for (const key of [...localKeys].filter((key) => reservedKeys.has(key))) {
      let counter = 2;
      while (localKeys.has(`${key}-${counter}`) || reservedKeys.has(`${key}-${counter}`)) counter++;
      localKeys.add(`${key}-${counter}`);
      suffixes.set(key, `-${counter}`);
    }
    return [...this.all, ...this.uses].flatMap(({ key, buildSuffixEdit }) => {
      const suffix = suffixes.get(key);
      return suffix === undefined ? [] : buildSuffixEdit(suffix);
    });
  }
}

/** A definition's range ends with its last paragraph, before the line break. A reference's range covers `[^label]`. */
export function findFootnotes(note: Note): { definitions: Footnote[]; references: Footnote[] } {
  if (!note.text.includes('[^')) return { definitions: [], references: [] };
  const { footnotes, spans } = note.scanBlocks();
  return { definitions: footnotes, references: scanInline(note.text, spans).footnotes };
}
