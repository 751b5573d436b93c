// Dataview's fields of list items and tasks. Its line numbers are zero-based.
import { getBlockIdSuffix } from '../../formats/markdown/block-ids.ts';
import { TAG_SYNTAX } from '../../formats/plugins/field-values.ts';
import { parseListItemFields, type InlineField } from '../../formats/plugins/inline-fields.ts';
import type { FileRecord } from '../../index/records/file-record.ts';
import { readListItems, type ListItemSummary, type TextPosition } from '../../index/records/list-items.ts';
import { REFERENCES, type LinkSummary } from '../../index/records/references.ts';
import {
  parseRawField,
  toHeadingSubpath,
  buildKeyTable,
  toOutlinks,
  DeclaredFields,
  type LinkOrigin,
} from './note-fields.ts';
import { ComputedFields, DataviewLink, MapFields, type Fields, type FieldTable, type Value } from './values.ts';

interface ItemContext {
  origin: LinkOrigin;
  item: ListItemSummary;
  links: LinkSummary[];
  getItemFields: (item: ListItemSummary) => Fields | null;
}

const TAG_PATTERN = new RegExp(TAG_SYNTAX, 'g');
/** Maps each task date field to the inline field keys that can set it, in order of precedence. */
export const DATE_KEYS = {
  created: ['created', 'ctime', 'cday'],
  due: ['due', 'duetime', 'dueday'],
  completion: ['completed', 'completion', 'comptime', 'compday'],
  start: ['start'],
  scheduled: ['scheduled'],
};

function isCompleted({ task }: ListItemSummary): boolean {
  return task?.mark === 'x' || task?.mark === 'X';
}

function isFullyCompleted(item: ListItemSummary): boolean {
  return (item.task === undefined || isCompleted(item)) && item.children.every(isFullyCompleted);
}

function getBlockId({ item }: ItemContext): string | undefined {
  return getBlockIdSuffix(item.text).trim().slice(1) || undefined;
}

function getSectionLink({ origin, item: { heading } }: ItemContext): DataviewLink {
  return DataviewLink.fromPath(origin.path, heading === undefined ? undefined : toHeadingSubpath(heading));
}

function getItemLink(context: ItemContext): DataviewLink {
  const id = getBlockId(context);
  return id === undefined ? getSectionLink(context) : DataviewLink.fromPath(context.origin.path, `^${id}`);
}

function getChildFields({ item, getItemFields }: ItemContext): Value {
  return item.children.map(getItemFields);
}

function getPosition({ item }: ItemContext): Value {
  const createPoint = ([line, col, offset]: TextPosition): Value =>
    new MapFields(Object.entries({ line: line - 1, col, offset }));
  return new MapFields(Object.entries({ start: createPoint(item.start), end: createPoint(item.end) }));
}

function parseItemFields({ text, task }: ListItemSummary): InlineField[] {
  return parseListItemFields(text, task !== undefined);
}

function getTaskDate({ item, origin }: ItemContext, keys: readonly string[]): Value | undefined {
  const fields = item.task ? parseItemFields(item) : [];
  const [firstField] = keys.flatMap((key) => fields.filter((field) => field.key === key));
  return firstField && parseRawField(firstField, origin);
}

export const ITEM_FIELDS: FieldTable<ItemContext> = new Map(
  Object.entries<(context: ItemContext) => Value | undefined>({
    symbol: ({ item }) => item.marker,
    link: getItemLink,
    section: getSectionLink,
    text: ({ item }) => item.text,
    tags: ({ item }) => [...new Set(item.text.match(TAG_PATTERN))],
    line: ({ item }) => item.line - 1,
    lineCount: ({ item }) => item.lastLine - item.line + 1,
    list: ({ item }) => item.listLine - 1,
    outlinks: ({ links, origin }) => toOutlinks(links, origin),
    path: ({ origin }) => origin.path,
    children: getChildFields,
    task: ({ item }) => item.task !== undefined,
    annotated: ({ item }) => parseItemFields(item).length > 0,
    position: getPosition,
    // Legacy aliases that Dataview still supports.
    subtasks: getChildFields,
    real: ({ item }) => item.task !== undefined,
    header: getSectionLink,
    parent: ({ item }) => item.parentLine && item.parentLine - 1,
    blockId: getBlockId,
    status: ({ item }) => item.task?.mark,
    checked: ({ item }) => item.task && item.task.mark !== ' ',
    completed: ({ item }) => item.task && isCompleted(item),
    fullyCompleted: ({ item }) => item.task && isFullyCompleted(item),
    ...Object.fromEntries(
      Object.entries(DATE_KEYS).map(([name, keys]) => [name, (context: ItemContext) => getTaskDate(context, keys)]),
    ),
  }),
);

function createInlineFields({ item, origin }: ItemContext): Fields {
  return new DeclaredFields(buildKeyTable({}, parseItemFields(item)), origin);
}

/** Returns a function that takes the remaining `entries` up to and including `line`. Pass it ascending lines. */
function createLineCursor<Entry extends { line: number }>(entries: readonly Entry[]): (line: number) => Entry[] {
  let index = 0;
  return (line) => {
    const start = index;
    while ((entries[index]?.line ?? Infinity) <= line) index++;
    return entries.slice(start, index);
  };
}

/** Returns the fields of each list item in `record`, in document order. */
export function buildListItemFields(record: FileRecord, origin: LinkOrigin): Map<ListItemSummary, Fields> {
  const fieldsByItem = new Map<ListItemSummary, Fields>();
  const items = readListItems(record);
  if (items.length === 0) return fieldsByItem;
  const getItemFields = (item: ListItemSummary): Fields | null => fieldsByItem.get(item) ?? null;
  const takeLinksUpTo = createLineCursor(record.get(REFERENCES).links);
  for (const item of items) {
    const links = takeLinksUpTo(item.lastLine).filter(({ line }) => line >= item.line);
    const context = { origin, item, links, getItemFields };
    fieldsByItem.set(item, new ComputedFields<ItemContext>(context, ITEM_FIELDS, createInlineFields));
  }
  return fieldsByItem;
}
