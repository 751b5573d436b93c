// Links and tags also occur inside YAML, JSON and Bases strings. Editing them in place requires mapping offsets in the
// decoded string to the file, and escaping new text.
import { mapLinkRanges, type Link, type Quoting } from './link.ts';
import type { Range } from './splice.ts';

/** The range covers the raw content, without the quotes. */
export interface QuotedString extends Range {
  value: string;
  quoting: Quoting;
}

const ESCAPE_LENGTHS: Record<string, number> = { x: 4, u: 6, U: 10 };

/** Returns the start and end offset in `text` of each code unit of `value`. */
function traceSourceOffsets(
  text: string,
  { value, quoting, start, end }: QuotedString,
): { starts: number[]; ends: number[] } {
  const starts: number[] = [];
  const ends: number[] = [];
  let offset = start;
  while (starts.length < value.length && offset < end) {
    const sourceCharacter = text.charAt(offset);
    const valueCharacter = value.charAt(starts.length);
    let length = 1;
    if ((quoting === 'double' || quoting === 'backslash') && sourceCharacter === '\\') {
      if (text[offset + 1] === '\n') {
        for (offset += 2; text[offset] === ' ' || text[offset] === '\t';) offset++;
        continue;
      }
      length = ESCAPE_LENGTHS[text.charAt(offset + 1)] ?? 2;
    } else if (quoting === 'single' && sourceCharacter === "'") {
      length = 2;
    } else if (sourceCharacter !== valueCharacter && !(sourceCharacter === '\n' && valueCharacter === ' ')) {
      // Indentation and folded line breaks are not part of the value.
      offset++;
      continue;
    }
    const codeUnitCount = length === 10 && (value.codePointAt(starts.length) ?? 0) > 0xffff ? 2 : 1;
    for (let unit = 0; unit < codeUnitCount; unit++) {
      starts.push(offset);
      ends.push(offset + length);
    }
    offset += length;
  }
  return { starts, ends };
}

/** Returns a function that maps a range in `string.value` to a range in `text`. */
export function createRangeMapper(text: string, string: QuotedString): (range: Range) => Range {
  if (string.end - string.start === string.value.length) {
    return ({ start, end }) => ({ start: string.start + start, end: string.start + end });
  }
  const { starts, ends } = traceSourceOffsets(text, string);
  return (range) => {
    const start = starts[range.start] ?? string.end;
    return { start, end: range.end > range.start ? (ends[range.end - 1] ?? string.end) : start };
  };
}

/** Converts `links`, whose ranges are in `string.value`, to links whose ranges are in `text`. */
export function mapLinksToSource(text: string, string: QuotedString, links: readonly Link[]): Link[] {
  if (links.length === 0) return [];
  const toSourceRange = createRangeMapper(text, string);
  return links.map((link) => ({ ...mapLinkRanges(link, toSourceRange), quoting: [...link.quoting, string.quoting] }));
}

/** Escapes `text` for nested strings. `quotings` is ordered from the innermost string. */
export function escapeForQuoting(quotings: readonly Quoting[], text: string): string {
  return quotings.reduce((escaped, quoting) => {
    if (quoting === 'double') return JSON.stringify(escaped).slice(1, -1);
    if (quoting === 'backslash') return escaped.replace(/['\\]/g, '\\$&');
    return quoting === 'single' ? escaped.replaceAll("'", "''") : escaped;
  }, text);
}
