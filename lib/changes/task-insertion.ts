// The content rules of Kanban boards: added text becomes cards, and a card's status follows its lane.
import { formatLocalDate } from '../core/dates.ts';
import { createInvalidArgumentError, onVaultError, quote, VaultError } from '../core/errors.ts';
import { getSingleItem, type BlockSelection } from '../formats/markdown/block-selection.ts';
import type { Block, Task } from '../formats/markdown/block-types.ts';
import type { ContentRule, ContentRuleContext } from '../formats/markdown/content-rule.ts';
import type { Tree } from '../formats/markdown/tree.ts';
import type { Note } from '../formats/note.ts';
import { getGlobalFilterPrefix, hasTaskField } from '../formats/plugins/global-filter.ts';
import { buildCardEdits, buildCheckboxInsertionEdits } from '../formats/plugins/kanban-cards.ts';
import { findLaneAt, isKanbanBoard, parseLanes, type Lane } from '../formats/plugins/kanban.ts';
import { getCheckboxStatus, type TaskRules } from '../formats/plugins/task-rules.ts';
import type { Edit } from '../formats/splice.ts';
import { readTaskRules } from '../obsidian-config/tasks.ts';
import type { Draft } from './draft/draft.ts';
import { buildCheckboxEdits, changeTaskState, type Checkbox, type TaskContext } from './task-completion.ts';

type TaskContextGetter = () => TaskContext;

function convertToCards(content: Tree, { note, origin }: ContentRuleContext): Edit[] {
  if (!isKanbanBoard(note)) return [];
  const isMovedLane = origin && isKanbanBoard(origin.selection.note) && content.topLevel[0]?.kind === 'heading';
  return isMovedLane ? [] : buildCardEdits(content, origin === undefined);
}

/** Returns the list items of `content` above its first heading. Later ones belong to a lane of `content` itself. */
function findLeadingCards({ topLevel }: Tree): Block[] {
  const headingStart = topLevel.find(({ heading }) => heading)?.start ?? Infinity;
  return topLevel.filter(({ kind, start }) => kind === 'item' && start < headingStart);
}

function toCheckbox({ text }: Tree | Note, { mark, start, end }: Task): Checkbox {
  return { mark, text: text.slice(start, end) };
}

function isInCompleteLane(selection: BlockSelection): boolean {
  const lane = findLaneAt(parseLanes(selection.note), selection.start);
  return lane?.completeMarker !== undefined && lane.cards.some(({ start }) => start === selection.blocks[0]?.start);
}

/** Returns `checkbox` with the global filter if it has a field, so that the Tasks plugin's rules complete it. */
function withFilterPrefix({ mark, text }: Checkbox, rules: TaskRules | undefined): Checkbox {
  return { mark, text: hasTaskField(text) ? getGlobalFilterPrefix(mark, text, rules) + text : text };
}

/** Leaves `next`, the next occurrence of a card, at the card's former position, as the Kanban plugin does. */
function keepNextOccurrence(next: Checkbox, { origin }: ContentRuleContext, lane: Lane): void {
  // The original of a copy stays open, and recurs when it is completed.
  if (origin?.isCopy) return;
  if (origin?.keepInSource && getSingleItem(origin.selection))
    return origin.keepInSource(`[${next.mark}] ${next.text}`);
  throw createInvalidArgumentError(
    `The lane ${quote(lane.heading.text)} completes its cards, and the next occurrence of a recurring one needs another lane. Add the card to that lane, and then move it alone with obsidian_move_section.`,
  );
}

function completeCards(content: Tree, context: ContentRuleContext, lane: Lane, taskContext: TaskContext): Edit[] {
  const { note, origin, warnings } = context;
  // A replacement of the lane's text passes its existing cards back, and those do not enter the lane.
  const existingTexts = new Set(lane.cards.flatMap(({ task }) => (task && !origin ? toCheckbox(note, task).text : [])));
  return findLeadingCards(content).flatMap((card) => {
    const { task } = card;
    if (task === undefined) return buildCheckboxInsertionEdits(card, '[x] ');
    const checkbox = toCheckbox(content, task);
    if (existingTexts.has(checkbox.text)) return [];
    const change = changeTaskState(
      origin ? checkbox : withFilterPrefix(checkbox, taskContext.rules),
      'done',
      taskContext,
    );
    warnings.push(...change.warnings);
    if (change.next) keepNextOccurrence(change.next, context, lane);
    if (change.deletes)
      warnings.push('The card is set to be deleted on completion, but was kept in the lane. Remove it if needed.');
    return buildCheckboxEdits(content.text, task, change);
  });
}

function reopenCard(content: Tree, taskContext: TaskContext): Edit[] {
  const task = content.blocks.find(({ kind }) => kind === 'item')?.task;
  if (task === undefined) return [];
  const checkbox = toCheckbox(content, task);
  if (getCheckboxStatus(checkbox.mark, checkbox.text, taskContext.rules).type !== 'DONE') return [];
  return buildCheckboxEdits(content.text, task, changeTaskState(checkbox, 'todo', taskContext));
}

/** Completes a card that enters a complete lane, and reopens one that leaves it, unless it is archived or copied off the board. */
function updateCardStatus(content: Tree, context: ContentRuleContext, getTaskContext: TaskContextGetter): Edit[] {
  const { lane, origin } = context;
  if (lane?.isArchive) return [];
  if (lane?.completeMarker) return completeCards(content, context, lane, getTaskContext());
  if (origin === undefined || (lane === undefined && origin.isCopy)) return [];
  const leavesCompleteLane = getSingleItem(origin.selection) && isInCompleteLane(origin.selection);
  return leavesCompleteLane ? reopenCard(content, getTaskContext()) : [];
}

export async function loadContentRules(draft: Draft, now: Date): Promise<ContentRule[]> {
  const rulesOrError = await readTaskRules(draft).catch(onVaultError((error) => error));
  // Invalid settings of the Tasks plugin reject only an insertion that depends on them.
  function getTaskContext(): TaskContext {
    if (rulesOrError instanceof VaultError) throw rulesOrError;
    return { rules: rulesOrError, today: formatLocalDate(now) };
  }
  return [convertToCards, (content, context) => updateCardStatus(content, context, getTaskContext)];
}
