// The notes as documents: one each, with its title and aliases as names.
import { getFileTitle } from '../../core/paths.ts';
import { findLineEnd } from '../../formats/lines.ts';
import type { Note } from '../../formats/note.ts';
import { getNoteSearchText } from '../../formats/plugins/excalidraw.ts';
import type { Range } from '../../formats/splice.ts';
import { groupBySegment } from '../indexed-files.ts';
import type { Snapshot } from '../snapshot.ts';
import type { NoteFile } from '../vault-file.ts';
import { Bm25Index, SATURATION, type Weighting } from './bm25.ts';
import type { SearchDocument } from './inverted-index.ts';
import type { TermIndexer } from './term-indexer.ts';

export type NoteIndex = Bm25Index<NoteFile>;

/** The first words after the frontmatter tend to say what a note is about. */
const OPENING_LENGTH = 300;
const MONTHS = 'January February March April May June July August September October November December'.split(' ');

/** Standard BM25. */
export const NOTE_WEIGHTING: Weighting<SearchDocument> = {
  fields: ['text', 'name'],
  lengthEffect: 0.75,
  presenceScore: 0,
  maxCount: 1023,
  countsNames: false,
  computeIdf: (frequency, documentCount) => Math.log(1 + (documentCount - frequency + 0.5) / (frequency + 0.5)),
  // A name counts by how much of it the query has, and by how much of the query it has: one word of a long question
  // says little. A name that equals the query outscores any number of occurrences, which stay below `SATURATION + 1`.
  computeNameWeight: (shareOfName, shareOfQuery) => 0.2 + (SATURATION + 1) * shareOfName * shareOfQuery,
};

/** Returns "5 March 2031" for a `name` with 2031-03-05 in it, as a question would put it. */
function formatDateInName(name: string): string {
  const [, year, month, day] = /(?<!\d)(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)(?!\d)/.exec(name) ?? [];
  return year === undefined ? '' : `${Number(day)} ${MONTHS[Number(month) - 1]} ${year}`;
}

/** Returns the first line from `offset` on that starts with `#` marks, in a code block too. Only a weight depends on it. */
function findNextHeadingLine(text: string, offset: number): Range {
  for (let index = text.indexOf('# ', offset); index >= 0; index = text.indexOf('# ', index + 1)) {
    let start = index;
    while (start > 0 && text[start - 1] === '#') start--;
    if (start === 0 || text[start - 1] === '\n') return { start, end: findLineEnd(text, index) };
  }
  return { start: text.length, end: text.length };
}

/** Adds the terms of `note`. A term counts once more in a heading, and once more in the opening. */
export function indexNoteTerms(indexer: TermIndexer, ordinal: number, note: Note): void {
  const text = getNoteSearchText(note);
  const { bodyStart } = note;
  let heading: Range = { start: 0, end: 0 };
  indexer.setLength(ordinal, text.length);
  indexer.addText('text', ordinal, text, (offset) => {
    while (heading.end <= offset) heading = findNextHeadingLine(text, heading.end);
    const isInOpening = offset >= bodyStart && offset < bodyStart + OPENING_LENGTH;
    return 1 + Number(offset >= heading.start) + Number(isInOpening);
  });
  const title = getFileTitle(note.path);
  indexer.addText('text', ordinal, formatDateInName(title));
  indexer.addNames(ordinal, [title, ...note.aliases]);
}

function createNoteIndex(snapshot: Snapshot): NoteIndex {
  const parts = groupBySegment(snapshot.notes()).map(({ segment, files }) => ({ segment, documents: files }));
  return new Bm25Index<NoteFile>(parts, NOTE_WEIGHTING);
}

/** Returns the index of the searchable notes. It lacks the notes that a draft has written. */
export function getNoteIndex(snapshot: Snapshot): NoteIndex {
  return snapshot.derive(createNoteIndex);
}
