// The result types of the block scanner.
import type { Link } from '../link.ts';
import type { Range } from '../splice.ts';

/** The range covers the heading's entire lines, without the final line break. */
export interface Heading extends Range {
  level: number;
  text: string;
  textStart: number;
  textEnd: number;
  line: number;
}

/** A fenced code block. The range extends from the opening fence to the end of the last line. */
export interface Fence extends Range {
  /** The first word of the info string. */
  language: string;
  isClosed: boolean;
}

export interface Footnote extends Range {
  /** Without `[^` and `]`. */
  label: string;
}

/** The range covers the task's text: the rest of the line after the checkbox. */
export interface Task extends Range {
  mark: string;
  markOffset: number;
  line: number;
}

/** A range of inline content, which is scanned for links and tags. */
export interface Span extends Range {
  tableRow: boolean;
}

export interface Blocks {
  headings: Heading[];
  tasks: Task[];
  spans: Span[];
  /** Reference definitions, `[name]: Note.md`. */
  definitions: Link[];
  fences: Fence[];
  /** Footnote definitions. */
  footnotes: Footnote[];
  /** The `%%` comments that start a line and do not close on it. */
  comments: Range[];
  /** The opening delimiter of an unclosed top-level code fence. */
  openFence?: string;
}

export type ContainerKind = 'quote' | 'item' | 'footnote';
export type LeafKind =
  'paragraph' | 'heading' | 'table' | 'fence' | 'indented' | 'math' | 'html' | 'rule' | 'definition';

/** A node of the block tree. The range extends from its first character to the end of its last non-blank line. */
export interface Block extends Range {
  kind: ContainerKind | LeafKind;
  line: number;
  lastLine: number;
  parent: Block | undefined;
  children: Block[];
  /** The number of columns between the container's content margin and `start`. */
  indent: number;
  /** For a container, the indent that a continuation line needs. It is 0 for a quote, which needs `>` instead. */
  width: number;
  /** The bullet or number of a list item, or the label of a footnote or definition. */
  marker?: string;
  /** For a list item, the offset of the text after the marker. */
  textStart?: number;
  task?: Task;
  /** Also set inside a quote or comment, although `Blocks.headings` omits such a heading. */
  heading?: Heading;
  fence?: Fence;
}
