// Parses the data that the Excalidraw plugin stores in a note.
import type { Note } from '../note.ts';
import { findPreviousNonBlankLine, hasFormat, type PluginFormat } from './plugin-format.ts';

/** Ordered from the newest layout to the oldest, as the plugin searches them. */
const DRAWING_DATA = [/^# Excalidraw Data[ \t]*$/m, /^##? Text Elements[ \t]*$/m];
const DRAWING_SCENE = /^##? Drawing[ \t]*\n+(?:```(?:compressed-)?json|\{)/m;
const TEXT_ELEMENTS = /^##? Text Elements[ \t]*\n/m;
const AFTER_TEXT_ELEMENTS = /^(?:%%|##? (?:Element Links|Embedded [Ff]iles|Drawing))[ \t]*$/m;
const ELEMENT_ID = /(?:^| )\^[\w!-]{8}$/gm;
const BANNER = /^==⚠.*EXCALIDRAW.*\n?/im;

export const EXCALIDRAW_FORMAT: PluginFormat = { property: 'excalidraw-plugin', findDataOffsets };

export function isDrawing(note: Note): boolean {
  return hasFormat(note, EXCALIDRAW_FORMAT);
}

/** Returns `headingOffset`, moved back over a preceding `%%` line and an empty `#` heading before that, if present. */
function findDataPartStart(note: Note, headingOffset: number): number {
  const comment = findPreviousNonBlankLine(note, headingOffset);
  if (comment.text !== '%%' || isCommentCloser(note, comment.start)) return headingOffset;
  const divider = findPreviousNonBlankLine(note, comment.start);
  return divider.text === '#' ? divider.start : comment.start;
}

/**
 * True if the `%%` at `offset` closes an earlier comment. One that opens the data pairs with one at the end of the
 * note.
 */
function isCommentCloser(note: Note, offset: number): boolean {
  const countDelimiters = (text: string): number => text.split('%%').length - 1;
  return (
    countDelimiters(note.text.slice(note.bodyStart, offset)) % 2 === 1 &&
    countDelimiters(note.text.slice(offset)) % 2 === 1
  );
}

function findDataOffsets(note: Note): (number | undefined)[] {
  const body = note.text.slice(note.bodyStart);
  const data = DRAWING_DATA.map((heading) => body.search(heading)).find((offset) => offset >= 0) ?? -1;
  return [data, body.search(DRAWING_SCENE)].map((offset) =>
    offset < 0 ? undefined : findDataPartStart(note, note.bodyStart + offset),
  );
}

/** Returns the offset of the line on which the scene data of the drawing `note` starts, if it has any. */
export function findSceneStart(note: Note): number | undefined {
  return findDataOffsets(note)[1];
}

/**
 * Returns the text of `note` to index, with unchanged offsets. For a drawing, it omits the banner and the scene data,
 * which has thousands of meaningless tokens. The text elements precede the scene, and are included.
 */
export function getNoteSearchText(note: Note): string {
  if (!isDrawing(note)) return note.text;
  const [text = ''] = note.text.split(DRAWING_SCENE, 1);
  return text.replace(BANNER, (banner) => banner.replace(/./g, ' '));
}

/** Returns the text elements in `data`, without their ids. */
function extractTextElements(data: string): string {
  const [, elements = ''] = data.split(TEXT_ELEMENTS, 2);
  const [words = ''] = elements.split(AFTER_TEXT_ELEMENTS, 1);
  return words.replace(ELEMENT_ID, '').trim();
}

/** Returns the readable text of a drawing: `noteText`, which precedes the data, and the text elements in `data`. */
export function extractDrawingText(noteText: string, data: string): string {
  const parts = [noteText.replace(BANNER, '').trim(), extractTextElements(data)];
  return `${parts.filter((part) => part !== '').join('\n\n')}\n`;
}
