import { appendToGroup } from '../core/collections.ts';
import { createInvalidArgumentError, quote, quoteAll } from '../core/errors.ts';
import { formatTargetWithSubpath } from '../formats/link.ts';
import { selectBody } from '../formats/markdown/block-selection.ts';
import type { Note } from '../formats/note.ts';
import { isDrawing } from '../formats/plugins/excalidraw.ts';
import { isKanbanBoard } from '../formats/plugins/kanban.ts';
import { preserveSourceFormats } from '../formats/yaml/preserve-scalars.ts';
import type { Properties } from '../formats/yaml/document.ts';
import { rejectTomlFrontmatter, requireProperties, setProperties } from '../formats/yaml/edit-properties.ts';
import { omitIfEmpty } from '../view/pagination.ts';
import type { Draft } from './draft/draft.ts';
import {
  listAnchorRenames,
  retargetRelocatedLinks,
  type NotePosition,
  type Relocation,
} from './links/retarget-anchors.ts';
import { mergeBodies } from './merge-bodies.ts';
import { saveOne, type Outcome, type WriteAction } from './outcome.ts';
import { toValueList, isListProperty, unionValues, getValueKey } from './property-values.ts';
import { trashWithSidecar } from './sidecar.ts';
import { getContextDependentQueryWarnings, createPositionMapper } from './move-blocks.ts';
import { loadContentRules } from './task-insertion.ts';

/** Returns the properties to set on `into`, and the keys for which `into` keeps a value that differs from `source`. */
function mergeProperties(source: Properties, into: Properties): { updates: Properties; conflictingKeys: string[] } {
  const keysByLowerCase = new Map(Object.keys(into).map((key) => [key.toLowerCase(), key]));
  const updates: [string, unknown][] = [];
  const conflictingKeys: string[] = [];
  for (const [name, value] of Object.entries(source)) {
    const key = Object.hasOwn(into, name) ? name : keysByLowerCase.get(name.toLowerCase());
    const existingValue = key === undefined ? undefined : into[key];
    if (key === undefined) updates.push([name, value]);
    else if (toValueList(value).length === 0) continue;
    else if (Array.isArray(existingValue) || Array.isArray(value) || isListProperty(key)) {
      const values = unionValues(key, toValueList(existingValue), toValueList(value));
      if (values.length > toValueList(existingValue).length) updates.push([key, values]);
    } else if (toValueList(existingValue).length === 0) updates.push([key, value]);
    else if (getValueKey(key, existingValue) !== getValueKey(key, value)) conflictingKeys.push(key);
  }
  return { updates: Object.fromEntries(updates), conflictingKeys };
}

/**
 * Returns a function that maps the offset of a property link in `note` to its positions in `merged`. Properties are
 * reserialized, not moved, so links are matched by target. Targets that `precedingNotes` link to are skipped.
 */
function createPropertyLinkMapper(
  note: Note,
  merged: Note,
  precedingNotes: readonly Note[],
): (offset: number) => NotePosition[] {
  const mappedTargets = new Set(
    precedingNotes.flatMap(({ propertyReferences }) => propertyReferences).map(formatTargetWithSubpath),
  );
  const positionsByTarget = new Map<string, NotePosition[]>();
  for (const link of merged.propertyReferences)
    appendToGroup(positionsByTarget, formatTargetWithSubpath(link), { note: merged, offset: link.start - 1 });
  const positionsByOffset = new Map<number, NotePosition[] | undefined>();
  for (const link of note.propertyReferences) {
    // Only the first link to a target is mapped, and it maps to every link to that target.
    if (!mappedTargets.has(formatTargetWithSubpath(link)))
      positionsByOffset.set(link.start - 1, positionsByTarget.get(formatTargetWithSubpath(link)));
    mappedTargets.add(formatTargetWithSubpath(link));
  }
  return (offset) => positionsByOffset.get(offset) ?? [];
}

export async function planMerge(draft: Draft, original: Note, destination: Note, now: Date): Promise<Outcome> {
  if (original.path === destination.path)
    throw createInvalidArgumentError('path and into are the same note. Pass two different notes.');
  if (isDrawing(original) || isKanbanBoard(original))
    throw createInvalidArgumentError(
      `${quote(original.path)} is a drawing or a board, whose data cannot be merged into another note. Move its sections with obsidian_move_section.`,
    );
  rejectTomlFrontmatter(original);
  const snapshotBefore = await draft.snapshot();
  const { updates, conflictingKeys } = mergeProperties(requireProperties(original), requireProperties(destination));
  const withUpdates = preserveSourceFormats(original, destination, setProperties(destination, updates));
  const rules = await loadContentRules(draft, now);
  const {
    source,
    merged,
    mapOffset: mapBodyOffset,
    ...body
  } = mergeBodies(snapshotBefore, original, withUpdates, rules);
  const warnings = [...body.warnings, ...(await getContextDependentQueryWarnings(draft, selectBody(source)))];
  if (conflictingKeys.length > 0)
    warnings.unshift(
      `The notes differed in ${quoteAll(conflictingKeys)}. The values of ${quote(destination.path)} were kept.`,
    );
  draft.recordTextMove(source.path, destination.path);
  const trashPath = await trashWithSidecar(draft, source.path);
  const extras = { trashPath, unchanged: undefined, warnings: omitIfEmpty(warnings) };
  const action: WriteAction = { verb: 'merge', objectPrefix: `${source.path} into` };
  const outcome = await saveOne(draft, action, destination, merged, extras);

  const mapSourcePropertyOffset = createPropertyLinkMapper(source, merged, [destination]);
  const mapDestinationPropertyOffset = createPropertyLinkMapper(destination, merged, []);
  const mapDestinationOffset = createPositionMapper(destination, merged);
  const relocation: Relocation = {
    notes: [source, destination],
    mapPosition(note, offset) {
      if (offset < note.bodyStart)
        return (note === source ? mapSourcePropertyOffset : mapDestinationPropertyOffset)(offset);
      return note === source ? mapBodyOffset(offset) : mapDestinationOffset(offset);
    },
    successors: new Map([[source.path, destination.path]]),
  };
  const linkUpdates = await retargetRelocatedLinks(draft, snapshotBefore, relocation);
  const rename = { kind: 'path', from: source.path, to: destination.path, isDirectory: false, isMerge: true } as const;
  const renamed = {
    renames: [rename, ...listAnchorRenames(draft, relocation, destination.path)],
    before: snapshotBefore,
  };
  const precondition = { path: trashPath, revision: original.revision };
  return { ...outcome, subjects: [source.path, destination.path], revisionTarget: precondition, linkUpdates, renamed };
}
