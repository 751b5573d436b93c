// Copies a note, canvas or base. Invariant: each link, in the copy or elsewhere, resolves to the file that it did before.
import { createInvalidArgumentError, quote } from '../core/errors.ts';
import { getFileKind, type VaultPath } from '../core/paths.ts';
import { LinkedFile } from '../formats/linked-file.ts';
import { Note } from '../formats/note.ts';
import { findTaskFields, type TaskField } from '../formats/plugins/task-fields.ts';
import { readTaskRules } from '../obsidian-config/tasks.ts';
import { omitIfEmpty } from '../view/pagination.ts';
import { createUnreadableError, type ResolvedPath } from '../view/vault-view.ts';
import { getFingerprint, type Draft } from './draft/draft.ts';
import { collectLinkUpdates } from './links/referring-files.ts';
import { LinkRepairer } from './links/repair.ts';
import { findLinkOrigin } from './links/relative-urls.ts';
import { saveOne, type Outcome } from './outcome.ts';

const TASK_ID_LENGTH = 8;

export function checkCopyable({ path, isDirectory }: ResolvedPath): void {
  if (isDirectory)
    throw createInvalidArgumentError(
      `copy takes one file, and ${quote(path)} is a directory. To copy its notes, use obsidian_batch with select.`,
    );
  if (getFileKind(path) === 'attachment')
    throw createInvalidArgumentError(
      `copy takes a note, canvas or base, and ${quote(path)} is an attachment. Link to it or embed it instead.`,
    );
}

/**
 * Gives the tasks of `note` new ids, and updates the dependencies between them. With a duplicate id, the copy of a task
 * would block every task that depends on the original.
 */
async function renewTaskIds(draft: Draft, note: Note, createId: () => string): Promise<Note> {
  const idFields = note.tasks.flatMap(({ start, end }) =>
    findTaskFields(note.text.slice(start, end))
      .filter(({ name }) => name === 'id' || name === 'dependsOn')
      .map((field): TaskField => ({ ...field, valueStart: start + field.valueStart })),
  );
  if (idFields.length === 0) return note;
  // Unless Tasks uses Dataview's format, `[id:: …]` is an ordinary inline field.
  const usesDataviewFormat = (await readTaskRules(draft))?.format === 'dataview';
  const fields = idFields.filter(({ style }) => style === 'emoji' || usesDataviewFormat);
  const newIds = new Map(
    fields.filter(({ name }) => name === 'id').map(({ value }) => [value, createId().slice(0, TASK_ID_LENGTH)]),
  );
  const edits = fields.map(({ value, valueStart }) => ({
    start: valueStart,
    end: valueStart + value.length,
    text: value.replace(/[^\s,]+/g, (id) => newIds.get(id) ?? id),
  }));
  return note.edited(edits);
}

/** `createId` returns a new UUID. A capture's sidecar describes the original, so it is not copied. */
export async function planCopy(
  draft: Draft,
  from: VaultPath,
  to: VaultPath,
  warnings: string[],
  createId: () => string,
): Promise<Outcome> {
  const original = await draft.load(from);
  if (!(original.content instanceof LinkedFile)) throw createUnreadableError(original);
  const { withHidden: snapshot } = await draft.snapshot();
  const content = original.content.withPath(to);
  const copy = content instanceof Note ? await renewTaskIds(draft, content, createId) : content;
  const linkUpdates = await collectLinkUpdates(draft, [copy], (link) => {
    // A link without a target, such as `[[#Plan]]`, refers to the file that contains it.
    const previous = link.target === '' ? undefined : findLinkOrigin(snapshot, link, from);
    return previous && { link, destination: { path: previous.target, subpath: link.subpath }, previous };
  });
  const outcome = await saveOne(draft, { verb: 'copy', objectPrefix: `${from} to` }, undefined, copy, {
    warnings: omitIfEmpty(warnings),
  });
  const repairs = new LinkRepairer();
  await repairs.repair(draft, linkUpdates);
  // `saveOne` counts the links that the copy's name would have captured.
  const linksUpdated = repairs.linksUpdated + Number(outcome.result.linksUpdated ?? 0);
  const revision = (await draft.load(to)).content?.revision;
  return {
    ...outcome,
    subjects: [from, to],
    result: { ...outcome.result, revision, linksUpdated },
    revisionTarget: { path: from, revision: getFingerprint(original) },
  };
}
