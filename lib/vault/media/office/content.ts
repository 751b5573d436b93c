// The content of a document, as the extractors pass it to `formatMarkdown`.

export type TextStyle = 'superscript' | 'subscript' | 'strikethrough';

/** A string is plain text, in which a newline is a line break. */
export type Inline =
  | string
  | { kind: 'link'; url: string; content: Inline[] }
  | { kind: TextStyle; content: Inline[] }
  | { kind: 'equation'; text: string }
  | { kind: 'image'; description: string }
  | { kind: 'footnoteReference'; label: string };

/**
 * Consecutive items form a list. `level` counts from 0. `marker` is the item's number as it is displayed, such as `3.`
 * or `(b)`, and is absent for a bullet.
 */
export type ListItem = { kind: 'listItem'; level: number; marker?: string | undefined; blocks: Block[] };

/** A string is plain text. A merged cell is its content, followed by an empty cell for each position that it covers. */
export type TableCell = string | Block[];

export type Block =
  | { kind: 'paragraph'; content: Inline[] }
  | { kind: 'heading'; level: number; content: Inline[] }
  | ListItem
  /** The first row is the header. Rows may differ in length. */
  | { kind: 'table'; rows: TableCell[][] }
  | { kind: 'quote'; blocks: Block[] }
  | { kind: 'code'; text: string }
  | { kind: 'footnote'; label: string; blocks: Block[] };

export function createParagraph(...content: Inline[]): Block {
  return { kind: 'paragraph', content };
}

export function createEquation(text: string): Inline {
  return { kind: 'equation', text };
}

/** Returns the text of `content` without its markup, images and footnote references. */
export function getPlainText(content: readonly Inline[]): string {
  return content
    .map((inline) => {
      if (typeof inline === 'string') return inline;
      if (inline.kind === 'equation') return inline.text;
      return 'content' in inline ? getPlainText(inline.content) : '';
    })
    .join('');
}
