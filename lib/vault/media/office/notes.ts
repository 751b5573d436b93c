// Labels the footnotes, endnotes and comments of a document, and formats its headers and footers.
import { createParagraph, type Block, type Inline } from './content.ts';
import { formatMarkdown } from './markdown.ts';

export type NoteKind = 'footnote' | 'endnote' | 'comment';

/** Collects notes in the order of their references. All three kinds become Markdown footnotes. */
export class NoteList {
  readonly #blocksByKind: Record<NoteKind, Block[]> = { footnote: [], endnote: [], comment: [] };

  /** Adds a note, and returns the reference to it. */
  addNote(kind: NoteKind, blocks: Block[]): Inline {
    const notes = this.#blocksByKind[kind];
    const label = `${kind === 'footnote' ? '' : `${kind}-`}${notes.length + 1}`;
    notes.push({ kind: 'footnote', label, blocks });
    return { kind: 'footnoteReference', label };
  }

  getBlocks(): Block[] {
    return Object.values(this.#blocksByKind).flat();
  }
}

/** Returns `blocks` with `prefix` and a colon before their text, such as a comment's author. */
export function addPrefix(prefix: string | undefined, blocks: Block[]): Block[] {
  if (!prefix) return blocks;
  const [first, ...otherBlocks] = blocks;
  return first?.kind === 'paragraph'
    ? [createParagraph(`${prefix}: `, ...first.content), ...otherBlocks]
    : [createParagraph(`${prefix}:`), ...blocks];
}

export interface PageMargin {
  kind: 'header' | 'footer';
  blocks: Block[];
}

/** Returns each distinct header and footer once, except those that hold only a page number. */
export function mergePageMargins(margins: PageMargin[]): Block[] {
  const marginsByText = new Map(margins.map((margin) => [formatMarkdown(margin.blocks), margin]));
  return [...marginsByText]
    .filter(([text]) => /\p{L}|\d{4}/u.test(text))
    .flatMap(([, { kind, blocks }]) => addPrefix(`Page ${kind}`, blocks));
}
