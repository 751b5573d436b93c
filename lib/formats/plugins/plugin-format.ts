import { findEndOfNonBlankLines, findLineStart } from '../lines.ts';
import type { Note } from '../note.ts';

/** A note format in which a plugin stores data at the end. The plugin drops or misparses text after that data. */
export interface PluginFormat {
  /** The frontmatter property that identifies the format. */
  property: string;
  /** Returns the start offset of each part of the data, or undefined for a missing part. */
  findDataOffsets: (note: Note) => (number | undefined)[];
}

/**
 * True if `note` has `property`. If the frontmatter is invalid, a line with that key suffices, so the data stays
 * protected.
 */
export function hasFormat(note: Note, { property }: PluginFormat): boolean {
  const block = note.frontmatterBlock;
  const rawYaml = block ? note.text.slice(block.start, block.end) : '';
  if (!rawYaml.includes(property)) return false;
  if (note.frontmatterError === undefined) return Object.hasOwn(note.properties, property);
  return new RegExp(`^["']?${property}["']? *:`, 'm').test(rawYaml);
}

/** Returns the last non-blank body line before `offset`. */
export function findPreviousNonBlankLine(note: Note, offset: number): { start: number; text: string } {
  const end = findEndOfNonBlankLines(note.text, note.bodyStart, offset);
  const start = Math.max(findLineStart(note.text, end - 1), note.bodyStart);
  return { start, text: note.text.slice(start, end).trim() };
}
