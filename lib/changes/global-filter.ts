// Gives the Tasks plugin's global filter to the tasks that an edit adds, since its queries would omit them otherwise.
import type { Task } from '../formats/markdown/block-types.ts';
import { withoutBlockId } from '../formats/markdown/block-ids.ts';
import { scanRegion } from '../formats/markdown/scan-region.ts';
import type { Note } from '../formats/note.ts';
import { getGlobalFilterPrefix, hasTaskField } from '../formats/plugins/global-filter.ts';
import { findTaskFieldRanges } from '../formats/plugins/task-fields.ts';
import { sortRanges, subtractRanges, type Range } from '../formats/splice.ts';
import { readTaskRules } from '../obsidian-config/tasks.ts';
import { getTaskText } from '../query/tasks.ts';
import type { Draft } from './draft/draft.ts';

/** Returns the words of `text` without its fields, its block id and `globalFilter`. */
function getDescriptionKey(text: string, globalFilter: string): string {
  const fieldRanges = sortRanges(findTaskFieldRanges(text));
  const ranges = subtractRanges({ start: 0, end: withoutBlockId(text).length }, fieldRanges);
  const description = ranges.map(({ start, end }) => text.slice(start, end)).join(' ');
  return description.replace(globalFilter, '').replace(/\s+/g, ' ').trim();
}

function getFieldsKey(text: string): string {
  return sortRanges(findTaskFieldRanges(text))
    .map(({ start, end }) => text.slice(start, end))
    .join(' ');
}

/** Returns the tasks in `range` that have a field, and whose checkbox `mapOffset` does not map to the other version. */
function findUnmappedTasks(note: Note, range: Range, mapOffset: (offset: number) => number | undefined): Task[] {
  return scanRegion(note, range).scanResult.tasks.filter(
    (task) => mapOffset(task.markOffset - 1) === undefined && hasTaskField(getTaskText({ note, task })),
  );
}

/**
 * Returns a predicate that is true for the text of a task that replaces one of `removedTexts`. It has the description
 * of one of them, or the fields of one that lacked `globalFilter` too.
 */
function createRewriteMatcher(removedTexts: readonly string[], globalFilter: string): (text: string) => boolean {
  const descriptionKeys = new Set(removedTexts.map((text) => getDescriptionKey(text, globalFilter)));
  const fieldsKeys = new Set(removedTexts.filter((text) => !text.includes(globalFilter)).map(getFieldsKey));
  return (text) => descriptionKeys.has(getDescriptionKey(text, globalFilter)) || fieldsKeys.has(getFieldsKey(text));
}

/**
 * Returns `after` with the global filter in each task that has a field and is not in `before`. Unless `before` is
 * empty, `after` must derive from it through `edited`.
 */
export async function withGlobalFilter(draft: Draft, before: Note, after: Note): Promise<Note> {
  const offsetMap = after.getOffsetMap(before);
  const { earlier, later } = offsetMap.changedRanges;
  const addedTasks = findUnmappedTasks(after, later, (offset) => offsetMap.mapBackward(offset));
  const rules = addedTasks.length > 0 ? await readTaskRules(draft) : undefined;
  if (!rules?.globalFilter) return after;
  const removedTexts = findUnmappedTasks(before, earlier, (offset) => offsetMap.mapForward(offset)).map((task) =>
    getTaskText({ note: before, task }),
  );
  const isRewrite = createRewriteMatcher(removedTexts, rules.globalFilter);
  const edits = addedTasks.flatMap((task) => {
    const text = getTaskText({ note: after, task });
    const prefix = getGlobalFilterPrefix(task.mark, text, rules);
    return prefix === '' || isRewrite(text) ? [] : { start: task.start, end: task.start, text: prefix };
  });
  return edits.length > 0 ? after.edited(edits) : after;
}
