// List items in Dataview's model. They are cached on the note, so they must not reference its block tree.
import { findLineEnd } from '../lines.ts';
import type { Note } from '../note.ts';
import { findRangeAt, type Range } from '../splice.ts';
import type { Block, Task } from './block-types.ts';

/** The range covers the item's text, from after the marker to its first child. */
export interface ListItem extends Range {
  marker: string;
  line: number;
  lastLine: number;
  parent: ListItem | undefined;
  children: ListItem[];
  /** Set if the item has a checkbox. */
  task: Task | undefined;
}

function parseListItems(note: Note): ListItem[] {
  const { blocks, scanResult } = note.scanTree();
  const comments = scanResult.comments.filter(({ end }) => end < Infinity);
  const items: ListItem[] = [];
  /** The innermost list item that each container is, or is nested in. */
  const owners = new Map<Block | undefined, ListItem | undefined>();
  for (const block of blocks) {
    const { kind, marker = '', textStart: start = 0, line, task } = block;
    let owner = owners.get(block.parent);
    if (kind === 'item') {
      const parent = owner;
      owner = { start, end: findLineEnd(note.text, start), marker, line, lastLine: line, parent, children: [], task };
      if (!findRangeAt(comments, start)) {
        parent?.children.push(owner);
        items.push(owner);
      }
    } else if (owner?.children.length === 0 && block.children.length === 0) {
      owner.end = block.end;
      owner.lastLine = block.lastLine;
    }
    if (block.children.length > 0) owners.set(block, owner);
  }
  return items;
}

/** Returns the list items of `note` in text order, except those in comments. */
export function getListItems(note: Note): readonly ListItem[] {
  return note.derive(parseListItems);
}

/** Returns the text of `item` without its marker, checkbox and indentation. */
export function getListItemText(note: Note, item: ListItem): string {
  const lines = note.text.slice(item.task?.start ?? item.start, item.end).split('\n');
  return lines.map((line) => line.trim()).join('\n');
}
