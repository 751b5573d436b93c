// Locates the data that plugins store at the end of a note.
import type { Note } from '../note.ts';
import { EXCALIDRAW_FORMAT, extractDrawingText, isDrawing } from './excalidraw.ts';
import { KANBAN_FORMAT } from './kanban.ts';
import { hasFormat } from './plugin-format.ts';

/** Returns the start offset of each part of the plugin data, in ascending order. No section extends past one. */
export function findPluginDataOffsets(note: Note): number[] {
  const offsets =
    [KANBAN_FORMAT, EXCALIDRAW_FORMAT].find((format) => hasFormat(note, format))?.findDataOffsets(note) ?? [];
  return offsets.filter((start) => start !== undefined).sort((first, second) => first - second);
}

/**
 * Returns the offset where plugin data starts, or the text length. A board's archive counts as data, from its
 * separator.
 */
export function findPluginDataStart(note: Note): number {
  return findPluginDataOffsets(note)[0] ?? note.text.length;
}

/** Returns the text of `note`, or only the readable text if it is a drawing. */
export function getReadableText(note: Note): string {
  if (!isDrawing(note)) return note.text;
  const start = findPluginDataStart(note);
  return extractDrawingText(note.text.slice(0, start), note.text.slice(start));
}
