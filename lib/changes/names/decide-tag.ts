// Decides how a reference to a tag follows its rename.
import { foldName } from '../../core/paths.ts';
import type { TagReference } from '../../formats/name-reference.ts';
import { TAG_SYNTAX } from '../../formats/plugins/field-values.ts';
import { getRenamedTag } from '../../formats/renames.ts';
import { matchesTag, withoutHash } from '../../formats/tags.ts';
import { withParentTags } from '../../query/dataview/note-fields.ts';
import { decideComparison, decideNewMatch, matchesName, type ValueChange } from './decide-comparison.ts';
import { findNotesWithKey, getKeyValues } from './note-keys.ts';
import type { Decision, FileVersions, QueryScope, RenameContext } from './rename-context.ts';

const TAG_PATTERN = new RegExp(TAG_SYNTAX, 'g');

/** Returns a value for each of `oldTags` and its parents. One that is still among `tags` was not renamed. */
function pairTags(context: RenameContext, file: FileVersions, oldTags: string[], tags: string[]): ValueChange[] {
  const { renames } = context;
  const newTags = new Set(tags);
  return oldTags.flatMap((oldTag) => {
    const renamedTag = getRenamedTag(renames, oldTag);
    const isRenamed = renamedTag !== undefined && tags.some((tag) => foldName(tag) === foldName(renamedTag));
    const isRetained = newTags.has(oldTag) && !renames.some(({ to }) => matchesTag(oldTag, to));
    // A parent that the renamed tag has left is succeeded by the new name itself.
    const getNewParent = (parent: string): string =>
      renames.find(({ from, to }) => matchesTag(from, parent) && !matchesTag(to, parent))?.to ?? parent;
    return withParentTags([oldTag]).flatMap((before) => {
      const isMerged = renames.some(({ from, to }) => matchesTag(before, to) || matchesTag(before, from));
      const afterValues = [
        ...(isRenamed ? [getRenamedTag(renames, before) ?? getNewParent(before)] : []),
        ...(isRetained || !isRenamed ? [before] : []),
      ];
      return afterValues.map((after) => ({ file, before, after, isMerged }));
    });
  });
}

function listNoteTags(context: RenameContext): ValueChange[] {
  return context.files.flatMap((file) =>
    pairTags(context, file, context.getTags(file.oldRecord), context.getTags(file.record)),
  );
}

/** A rename changes the tags in an inline field's value, and not those in a property's. */
function listTagsInProperty(context: RenameContext, property: string): ValueChange[] {
  return findNotesWithKey(context.before, property).flatMap((note) => {
    const file = context.getVersions(note);
    const [oldTags = [], tags = []] = [file.oldRecord, file.record].map((record) =>
      Object.values(record ? getKeyValues(record, property) : {})
        .flat()
        .flatMap((value) => (typeof value === 'string' ? (value.match(TAG_PATTERN) ?? []) : []))
        .map(withoutHash),
    );
    return pairTags(context, file, oldTags, tags);
  });
}

export function decideTag(
  context: RenameContext,
  reference: TagReference,
  queryScope: QueryScope,
): Decision | undefined {
  const { name, property } = reference;
  const exactName = getRenamedTag(context.renames, name);
  const isPartial = exactName === undefined;
  const newName =
    exactName ??
    context.renames.find(
      ({ kind, from }) => kind === 'tag' && withParentTags([from]).some((tag) => matchesName(reference, name, tag)),
    )?.to;
  const valueKind = `tags ${property ?? ''}`;
  const listValues = (): ValueChange[] =>
    property === undefined ? listNoteTags(context) : listTagsInProperty(context, property);
  if (newName === undefined) {
    // A tag that is merged with `name` or nested under it is meant to match.
    const isPartOfNewName = context.renames.some(
      ({ kind, to }) => kind === 'tag' && matchesName(reference, name, to) && !matchesTag(to, name),
    );
    return isPartOfNewName
      ? decideNewMatch(context, reference, queryScope, context.memoize(valueKind, listValues))
      : undefined;
  }
  const isOnlyText =
    property !== undefined && context.memoize(valueKind, listValues).every(({ before, after }) => before === after);
  return isOnlyText
    ? undefined
    : decideComparison(context, reference, queryScope, { newNames: [newName], isPartial, valueKind, listValues });
}
