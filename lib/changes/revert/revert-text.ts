// Reverts one change's edits in a text that has been edited since.
import { subtractItems } from '../../core/collections.ts';
import { isDeepStrictEqual } from 'node:util';
import { VaultError } from '../../core/errors.ts';
import type { CooperativeScheduler } from '../../core/cooperative-scheduler.ts';
import { alignLines, traceLines, type TextVersion } from '../../formats/line-identity.ts';
import { LinkedFile } from '../../formats/linked-file.ts';
import { preservesNesting } from '../../formats/markdown/structure-signature.ts';
import { splitWords } from '../../formats/merge-tokens.ts';
import { mergeWords } from '../../formats/three-way-merge.ts';
import { Note } from '../../formats/note.ts';
import type { TextFile } from '../../formats/text-file.ts';
import { removeProperties, setProperties } from '../../formats/yaml/edit-properties.ts';
import { findParentHeadings, hasHeadings, retainHeadings } from './headings.ts';

export interface RevertContext {
  /** True if the change only repaired links in the file. */
  isLinkRepair: boolean;
  /** The recorded texts of the file between the change and now, oldest first. */
  versions: readonly TextVersion[];
  scheduler: CooperativeScheduler;
}

export const OVERLAP_REASON = 'has later edits that overlap the change, or that moved, removed or repeated its lines';

/**
 * True if each merged property has the value that a three-way merge would give. `notes` is before, after, current and
 * merged. A text merge can yield valid YAML with another meaning, as when list items end up under the previous key.
 */
function preservesProperties(notes: Note[]): boolean {
  const keys = new Set(notes.flatMap(({ properties }) => Object.keys(properties)));
  return [...keys].every((key) => {
    const [before, after, current, merged] = notes.map(({ properties }) => properties[key]);
    if (isDeepStrictEqual(before, after)) return isDeepStrictEqual(merged, current);
    if (isDeepStrictEqual(after, current)) return isDeepStrictEqual(merged, before);
    return (merged === undefined) === (current === undefined);
  });
}

/**
 * Retries the revert after removing the properties that the change added, since later edits may have extended the same
 * frontmatter block or list.
 */
async function revertWithoutAddedProperties(
  before: Note,
  after: Note,
  current: Note,
  context: RevertContext,
): Promise<TextFile | string | undefined> {
  let [strippedAfter, strippedCurrent] = [after, current];
  for (const [key, value] of Object.entries(after.properties)) {
    const currentValue = current.properties[key];
    const isUnchanged = isDeepStrictEqual(currentValue, value);
    if (
      Object.hasOwn(before.properties, key) ||
      !(isUnchanged || (Array.isArray(currentValue) && Array.isArray(value)))
    )
      continue;
    const laterItems = isUnchanged
      ? []
      : (currentValue as unknown[]).filter((item) => !(value as unknown[]).includes(item));
    strippedCurrent = isUnchanged
      ? removeProperties(strippedCurrent, [key])
      : setProperties(strippedCurrent, { [key]: laterItems });
    strippedAfter = removeProperties(strippedAfter, [key]);
  }
  const losesComment = subtractItems(splitWords(current.text), splitWords(strippedCurrent.text)).some(
    (word) => !after.text.includes(word),
  );
  return strippedAfter === after || losesComment
    ? undefined
    : revertText(before, strippedAfter, strippedCurrent, context);
}

/**
 * Returns `current` with the edit from `before` to `after` reverted. On failure, returns the reason, which completes a
 * sentence that starts with the file's path.
 */
export async function revertText(
  before: TextFile,
  after: TextFile,
  current: TextFile,
  context: RevertContext,
): Promise<TextFile | string> {
  const { isLinkRepair, versions, scheduler } = context;
  const merge = mergeWords(
    after.text,
    { text: before.text, lineMaps: alignLines(after.text, { text: before.text, isLinkRepair }) },
    { text: current.text, lineMaps: await traceLines(after.text, [...versions, { text: current.text }], scheduler) },
  );
  const laterRanges = merge?.theirRanges ?? [];
  const headings = current instanceof Note && laterRanges.length > 0 ? findParentHeadings(current, laterRanges) : [];
  try {
    const merged = merge && current.edited(retainHeadings(current.text, merge.edits, headings));
    // `merged` is preferred over the equal `before`, since its edit history identifies each link.
    if (current.revision === after.revision) return merged?.revision === before.revision ? merged : before;
    for (const file of [before, after, current]) file.requireValidEncoding();
    merged?.encode();
    const files = [before, after, current, merged];
    const [hadParseError, , hasParseError, gainsParseError] = files.map(
      (file) => file instanceof LinkedFile && file.parseError,
    );
    const notes = files.filter((file) => file instanceof Note) as [Note, Note, Note, Note];
    if (merged && (hadParseError || hasParseError || (!gainsParseError && preservesProperties(notes)))) {
      if (!notes[0]) return merged;
      const isStructurePreserved =
        preservesNesting(notes[2], notes[3], laterRanges) && hasHeadings(notes[3], notes[2], headings);
      return isStructurePreserved
        ? merged
        : 'has later text under a heading or list item, or in a table column, of that change';
    }
    const retryResult =
      notes[0] && !hadParseError && !hasParseError
        ? await revertWithoutAddedProperties(notes[0], notes[1], notes[2], context)
        : undefined;
    return retryResult ?? (merged ? 'has later edits that would no longer parse as they do' : OVERLAP_REASON);
  } catch (error) {
    if (!(error instanceof VaultError)) throw error;
    return error.code === 'TOO_LARGE'
      ? 'would grow past the size limit'
      : 'is not valid UTF-8 or UTF-16, or was not at the time of the change';
  }
}
