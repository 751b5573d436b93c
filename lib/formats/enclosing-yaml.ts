// Edits the value of a YAML scalar in place, and quotes the scalar only if its new value requires that.
import type { EnclosingString } from './name-reference.ts';
import { createRangeMapper, escapeForQuoting, type QuotedString } from './quoted-string.ts';
import { splice, type Edit, type Range } from './splice.ts';
import { formatInlineYaml } from './yaml/write.ts';

/** Returns the source range of `edit`. An insertion is attached to a token, so that it is never in indentation. */
function mapEditRange(value: string, edit: Edit, toSourceRange: (range: Range) => Range): Range {
  if (edit.end > edit.start || edit.start === 0 || /\S/.test(value.charAt(edit.start))) return toSourceRange(edit);
  const { end } = toSourceRange({ start: edit.start - 1, end: edit.start });
  return { start: end, end };
}

/** `scalar` is in `text`. `inFlow` is true inside `[]` or `{}`. */
export function createEnclosingScalar(text: string, scalar: QuotedString, inFlow: boolean): EnclosingString {
  const { value, quoting, start, end } = scalar;
  function encodeEdits(edits: readonly Edit[]): Edit[] | undefined {
    if (quoting !== 'double' && edits.some((edit) => /\p{Cc}/u.test(edit.text))) return undefined;
    const newValue = splice(value, edits);
    if (quoting === 'plain' && formatInlineYaml(newValue, inFlow) !== newValue) {
      const quotedValue = formatInlineYaml(newValue, inFlow, newValue.includes('"') ? 'single' : 'double');
      return [{ start, end, text: quotedValue }];
    }
    const toSourceRange = createRangeMapper(text, scalar);
    return edits.map((edit) => ({
      ...mapEditRange(value, edit, toSourceRange),
      text: escapeForQuoting([quoting], edit.text),
    }));
  }
  return { encodeEdits };
}
