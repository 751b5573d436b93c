const SPACE = 32;
const TAB = 9;

/** The container width that denotes a block quote, which is continued by `>` instead of an indent. */
export const QUOTE = 0;

export function getNextTabStop(column: number): number {
  return column + 4 - (column % 4);
}

/** A position in one line. It also tracks columns, since a container may consume only part of a tab. */
export class LineCursor {
  readonly #text: string;
  /** The offset of the first non-space character after the consumed container prefixes. */
  offset = 0;
  end = 0;
  #column = 0;
  #consumedColumn = 0;
  /** Where the white space before `offset` starts. */
  #spaceStart = 0;
  #spaceColumn = 0;

  constructor(text: string) {
    this.#text = text;
  }

  startLine(start: number, end: number): void {
    this.offset = start;
    this.end = end;
    this.#column = 0;
    this.consumeMarker(0);
  }

  /** The columns of white space before `offset` that no container has consumed. */
  get indent(): number {
    return this.#column - this.#consumedColumn;
  }

  get blank(): boolean {
    return this.offset >= this.end;
  }

  get character(): string {
    return this.#text.charAt(this.offset);
  }

  get rest(): string {
    return this.#text.slice(this.offset, this.end);
  }

  /** The offset of the unconsumed part of the line, and in `pad` the remaining columns of a partly consumed tab. */
  get margin(): { offset: number; pad: number } {
    let offset = this.#spaceStart;
    let column = this.#spaceColumn;
    while (column < this.#consumedColumn) column = this.#text[offset++] === '\t' ? getNextTabStop(column) : column + 1;
    return { offset, pad: column - this.#consumedColumn };
  }

  /** Consumes the `>` or the indent of a container of `width`. Returns false if the line does not continue it. */
  enter(width: number): boolean {
    if (width === QUOTE) {
      if (this.character !== '>' || this.indent > 3) return false;
      this.consumeMarker(1);
      this.consumeIndent(1);
    } else if (this.blank || this.indent >= width) this.consumeIndent(width);
    else return false;
    return true;
  }

  consumeIndent(columns: number): void {
    this.#consumedColumn += Math.min(columns, this.indent);
  }

  consumeMarker(length: number): void {
    this.offset += length;
    this.#column += length;
    this.#consumedColumn = this.#column;
    this.#spaceStart = this.offset;
    this.#spaceColumn = this.#column;
    for (; this.offset < this.end; this.offset++) {
      const code = this.#text.charCodeAt(this.offset);
      if (code === SPACE) this.#column++;
      else if (code === TAB) this.#column = getNextTabStop(this.#column);
      else break;
    }
  }
}
