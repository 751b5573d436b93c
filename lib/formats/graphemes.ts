// Finds the boundaries of user-perceived characters, so that a flag or an emoji sequence is not split.

/** Moves `offset` to the nearest grapheme boundary in `direction`. */
export type GraphemeAligner = (offset: number, direction: 1 | -1) => number;

/** No character below U+0300 combines with a neighbour, apart from CR with LF. */
const COMBINING_RANGE = /[^\0-\u02ff]/;

let segmenter: Intl.Segmenter | undefined;

/** `text` must have no CR. It is segmented only if an offset is next to a character that can combine. */
export function createGraphemeAligner(text: string): GraphemeAligner {
  let segments: Intl.Segments | undefined;
  return (offset, direction) => {
    if (offset <= 0 || !COMBINING_RANGE.test(text.slice(offset - 1, offset + 1))) return offset;
    segments ??= (segmenter ??= new Intl.Segmenter('en')).segment(text);
    const grapheme = segments.containing(offset);
    if (grapheme === undefined || grapheme.index === offset) return offset;
    return direction === 1 ? grapheme.index + grapheme.segment.length : grapheme.index;
  };
}
