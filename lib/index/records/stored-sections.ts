// The sections that a segment stores for each file. `StoredRecord.get` returns `empty` for one that is not listed here.
import { ATTACHMENT_REFERENCES } from './attachment-references.ts';
import { LIST_ITEMS } from './list-items.ts';
import { CANVAS_TEXT, DIAGNOSTICS, INLINE_FIELDS, PROPERTIES, REVISION, TAGS } from './metadata.ts';
import { ORG_NODES } from './org-nodes.ts';
import { OUTLINE, UNPARSED_TEXT } from './outline.ts';
import { QUERY_NAMES } from './query-names.ts';
import type { RecordSection } from './record-section.ts';
import { REFERENCES } from './references.ts';
import { TASKS } from './tasks.ts';

export const STORED_SECTIONS: readonly RecordSection<unknown>[] = [
  // The references come first, since their parse also yields the headings.
  REFERENCES,
  ATTACHMENT_REFERENCES,
  CANVAS_TEXT,
  DIAGNOSTICS,
  INLINE_FIELDS,
  LIST_ITEMS,
  ORG_NODES,
  OUTLINE,
  PROPERTIES,
  QUERY_NAMES,
  REVISION,
  TAGS,
  TASKS,
  UNPARSED_TEXT,
];
