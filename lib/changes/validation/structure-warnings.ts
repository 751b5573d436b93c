// Detects unintended effects of an edit on the structure of one file: headings, footnotes and parse errors.
import { createInvalidArgumentError, quote, quoteAll } from '../../core/errors.ts';
import { foldName } from '../../core/paths.ts';
import { LinkedFile } from '../../formats/linked-file.ts';
import type { Heading } from '../../formats/markdown/block-types.ts';
import { findFootnotes } from '../../formats/markdown/definitions.ts';
import { Note } from '../../formats/note.ts';
import type { FileChange } from '../draft/draft.ts';

const MAX_LISTED_NAME_COUNT = 3;

/**
 * The offsets are those of the heading's first and last characters in the note's other version, or undefined if absent.
 */
type UnmatchedHeading = Heading & { firstOffset: number | undefined; lastOffset: number | undefined };

/**
 * Returns the headings of `note` that are not headings in `otherVersion`. `mapOffset` maps offsets into that version.
 */
function findUnmatchedHeadings(
  note: Note,
  otherVersion: Note,
  mapOffset: (offset: number) => number | undefined,
): UnmatchedHeading[] {
  const firstOffsets = new Set<number | undefined>(otherVersion.headings.map(({ start }) => start));
  const lastOffsets = new Set<number | undefined>(otherVersion.headings.map(({ end }) => end - 1));
  // A word-level merge may reuse the `#` of a link as a heading's first marker, so the last filter compares the
  // markers.
  return note.headings
    .map((heading) => ({ ...heading, firstOffset: mapOffset(heading.start), lastOffset: mapOffset(heading.end - 1) }))
    .filter(({ firstOffset, lastOffset }) => !firstOffsets.has(firstOffset) && !lastOffsets.has(lastOffset))
    .filter(
      (heading) =>
        !heading.firstOffset ||
        otherVersion.text.startsWith(note.text.slice(heading.start, heading.textStart), heading.firstOffset),
    );
}

function findOrphanedFootnotes(before: Note, after: Note): string[] {
  const collectLabels = (footnotes: readonly { label: string }[]): Set<string> =>
    new Set(footnotes.map(({ label }) => foldName(label)));
  const { definitions, references } = findFootnotes(after);
  const oldLabels = collectLabels(findFootnotes(before).definitions);
  const newLabels = collectLabels(definitions);
  return [...collectLabels(references)]
    .filter((label) => oldLabels.has(label) && !newLabels.has(label))
    .map((label) => `[^${label}]`);
}

/** True if a heading appended to `note` would be inside an unclosed code fence, maths block or comment. */
function endsInOpenBlock(note: Note): boolean {
  const { length } = note.text;
  const extendedNote = note.edited([{ start: length, end: length, text: '\n\n# heading\n' }]);
  return (extendedNote.headings.at(-1)?.start ?? -1) < length;
}

/** Throws if an edit removes or creates a heading whose own line the caller did not type. */
export function checkHeadings({ path, before, after }: FileChange): void {
  if (!(before instanceof Note && after instanceof Note) || after.hasSameBody(before)) return;
  const offsetMap = after.getOffsetMap(before);
  // A heading is lost if its first and last characters remain but it no longer parses as a heading.
  const lostHeadings = findUnmatchedHeadings(before, after, (offset) => offsetMap.mapForward(offset))
    .filter(({ firstOffset, lastOffset }) => firstOffset !== undefined && lastOffset !== undefined)
    .map(({ text }) => text);
  // A heading is accidental if its first character, or its setext underline, existed before the edit.
  const isUnderlined = ({ start, end }: Heading): boolean => after.text.slice(start, end).includes('\n');
  const accidentalHeadings = findUnmatchedHeadings(after, before, (offset) => offsetMap.mapBackward(offset))
    .filter(
      (heading) => heading.firstOffset !== undefined || (isUnderlined(heading) && heading.lastOffset !== undefined),
    )
    .map(({ text }) => text);
  if (lostHeadings.length + accidentalHeadings.length === 0) return;
  // Closing a block that was left open changes how the rest of the note parses, which is its purpose.
  if (endsInOpenBlock(before) && !endsInOpenBlock(after)) return;
  const cause =
    lostHeadings.length > 0
      ? `would lose the heading ${quoteAll(lostHeadings, MAX_LISTED_NAME_COUNT)}, because the text above runs into it. Close the code fence or comment, or end the text with a blank line`
      : `would gain the heading ${quoteAll(accidentalHeadings, MAX_LISTED_NAME_COUNT)}, which is plain text or code now. Put a blank line above the --- or ===, or keep the code fence`;
  throw createInvalidArgumentError(
    `${quote(path)} ${cause}. If that is intended, use replace_text with the entire heading in old_text.`,
  );
}

function describeNoteSideEffects(before: Note, after: Note): string[] {
  const orphanedFootnotes = after.hasSameBody(before) ? [] : findOrphanedFootnotes(before, after);
  if (orphanedFootnotes.length === 0) return [];
  return [`still uses the footnote ${quoteAll(orphanedFootnotes, MAX_LISTED_NAME_COUNT)}, whose definition is gone`];
}

/** Returns warning reasons for the change. Each completes a sentence that starts with the file's path. */
export function describeSideEffects({ before, after }: FileChange): string[] {
  const reasons = before instanceof Note && after instanceof Note ? describeNoteSideEffects(before, after) : [];
  const wasParsable = !(before instanceof LinkedFile) || before.parseError === undefined;
  if (after instanceof LinkedFile && after.parseError !== undefined && wasParsable)
    reasons.unshift(`now ${after.parseError}`);
  return reasons;
}
