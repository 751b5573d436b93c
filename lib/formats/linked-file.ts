import { createLineCounter } from './lines.ts';
import type { Link } from './link.ts';
import { sortRanges } from './splice.ts';
import { TextFile } from './text-file.ts';

/** A text file that can link to other files: a note, a canvas or a base. */
export abstract class LinkedFile extends TextFile {
  #references: Link[] | undefined;

  /** The links that create backlinks, in text order. */
  abstract get links(): readonly Link[];

  /**
   * The references that Obsidian does not index as links, but that can be updated like links, such as an HTML `src`.
   */
  abstract get mentions(): readonly Link[];

  /** All `links` and `mentions`, which a move must update, in text order. */
  get references(): readonly Link[] {
    const { links, mentions } = this;
    return mentions.length === 0 ? links : (this.#references ??= sortRanges([...links, ...mentions]));
  }

  /** Why part of the file could not be parsed. Completes a sentence that starts with the file's name. */
  abstract get parseError(): string | undefined;

  protected sortAndNumberLinks(links: Link[]): Link[] {
    const getLineNumber = createLineCounter(this.text);
    links.sort((first, second) => first.start - second.start);
    for (const link of links) link.line = getLineNumber(link.start);
    // A copy has no spare capacity, unlike an array that was grown by `push`.
    return links.slice();
  }
}
