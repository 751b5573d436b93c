// Maps character offsets across a series of edits, to distinguish inserted text from existing text.
import { findRangeAt, type Range } from './splice.ts';

interface Splice extends Range {
  /** The length of the replacement text. */
  length: number;
}

/**
 * A linked list of the edits since the file was read. It contains no text, so old versions can be garbage-collected.
 */
export interface EditHistory {
  previous: EditHistory | undefined;
  /** Sorted and non-overlapping. */
  splices: readonly Splice[];
}

/** A range of one text that is unchanged in the other text, where its offsets are greater by `shift`. */
interface RetainedRange extends Range {
  shift: number;
}

function applySplices(ranges: readonly RetainedRange[], splices: readonly Splice[]): RetainedRange[] {
  const retainedRanges: RetainedRange[] = [];
  let spliceIndex = 0;
  let lengthChange = 0;
  for (const { start, end, shift } of ranges) {
    for (let offset = start; offset < end;) {
      const splice = splices[spliceIndex];
      if (splice && splice.end <= offset) {
        lengthChange += splice.length - (splice.end - splice.start);
        spliceIndex++;
      } else if (splice && splice.start <= offset) offset = splice.end;
      else {
        const stop = Math.min(splice?.start ?? end, end);
        retainedRanges.push({ start: offset + lengthChange, end: stop + lengthChange, shift: shift - lengthChange });
        offset = stop;
      }
    }
  }
  return retainedRanges;
}

function mapOffset(ranges: readonly RetainedRange[], offset: number): number | undefined {
  const range = findRangeAt(ranges, offset);
  return range && offset + range.shift;
}

/** Returns the edits from `earlier` to `later`, latest first, or undefined if `later` does not descend from it. */
function listEdits(earlier: EditHistory, later: EditHistory): EditHistory[] | undefined {
  const edits: EditHistory[] = [];
  let step: EditHistory | undefined = later;
  for (; step !== undefined && step !== earlier; step = step.previous) edits.push(step);
  return step && edits;
}

/** Like `OffsetMap.mapForward`, but much cheaper for a single `offset` after many edits. */
export function traceOffset(earlier: EditHistory, later: EditHistory, offset: number): number | undefined {
  const edits = listEdits(earlier, later);
  if (edits === undefined) return undefined;
  let newOffset = offset;
  for (const { splices } of edits.reverse()) {
    const oldOffset = newOffset;
    for (const { start, end, length } of splices) {
      if (start > oldOffset) break;
      if (end > oldOffset) return undefined;
      newOffset += length - (end - start);
    }
  }
  return newOffset;
}

/** Maps offsets between an earlier text and one that was edited from it. */
export class OffsetMap {
  readonly #laterRanges: RetainedRange[];
  readonly #earlierRanges: RetainedRange[];
  /** The range of each text outside which no edit has changed it. */
  readonly changedRanges: { earlier: Range; later: Range };

  /** If `later` does not descend from `earlier`, no offset is mapped. */
  constructor(earlier: EditHistory, earlierLength: number, later: EditHistory, laterLength: number) {
    const edits = listEdits(earlier, later);
    const retainedRanges =
      edits?.reduceRight(
        (ranges, { splices }) => applySplices(ranges, splices),
        [{ start: 0, end: earlierLength, shift: 0 }],
      ) ?? [];
    this.#laterRanges = retainedRanges;
    this.#earlierRanges = retainedRanges.map(({ start, end, shift }) => ({
      start: start + shift,
      end: end + shift,
      shift: -shift,
    }));
    const [first, last] = [retainedRanges[0], retainedRanges.at(-1)];
    const start = first?.start === 0 && first.shift === 0 ? first.end : 0;
    const keepsEnd = last?.end === laterLength && last.end + last.shift === earlierLength;
    const suffixLength = keepsEnd ? last.end - Math.max(last.start, start) : 0;
    this.changedRanges = {
      earlier: { start, end: earlierLength - suffixLength },
      later: { start, end: laterLength - suffixLength },
    };
  }

  /** Maps `offset` in the earlier text to the later text. Returns undefined if that character was replaced. */
  mapForward(offset: number): number | undefined {
    return mapOffset(this.#earlierRanges, offset);
  }

  /** Maps `offset` in the later text to the earlier text. Returns undefined if that character was inserted. */
  mapBackward(offset: number): number | undefined {
    return mapOffset(this.#laterRanges, offset);
  }
}
