// The interface through which a plugin's conventions adapt the text that `insertText` adds.
import type { Note } from '../note.ts';
import type { Lane } from '../plugins/kanban.ts';
import type { Edit } from '../splice.ts';
import type { BlockSelection } from './block-selection.ts';
import type { Tree } from './tree.ts';

export interface ContentOrigin {
  selection: BlockSelection;
  isCopy: boolean;
  /** Leaves a list item with `itemText` after its marker in place of a moved item. Undefined for a merge. */
  keepInSource?: (itemText: string) => void;
}

export interface ContentRuleContext {
  /** The destination before the insertion. */
  note: Note;
  /** The lane that receives the text. Undefined if `note` is not a board, or the text goes above its first lane. */
  lane: Lane | undefined;
  /** Where moved, copied or merged text comes from. Undefined for a caller's new text. */
  origin: ContentOrigin | undefined;
  /** Receives warnings for the tool's result. */
  warnings: string[];
}

/** Returns the edits to make to `content` before it is inserted. Throws a `VaultError` to reject the insertion. */
export type ContentRule = (content: Tree, context: ContentRuleContext) => Edit[];
