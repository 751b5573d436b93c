import { isDeepStrictEqual } from 'node:util';
import { createInvalidArgumentError, quote, VaultError } from '../core/errors.ts';
import { formatSuggestion, findSimilar } from '../core/suggestions.ts';
import { compareText, foldName } from '../core/paths.ts';
import type { LinkedFile } from '../formats/linked-file.ts';
import { listNestedMarkdown } from '../formats/nested-markdown.ts';
import { Note } from '../formats/note.ts';
import { createRangeMapper } from '../formats/quoted-string.ts';
import { getRenamedTag, type TagRename } from '../formats/renames.ts';
import type { Edit } from '../formats/splice.ts';
import { validateTag, isTag, matchesTag, withoutHash } from '../formats/tags.ts';
import { DEFAULT_DATAVIEW_MARKERS } from '../formats/unindexed-references.ts';
import { setProperties } from '../formats/yaml/edit-properties.ts';
import { findPropertyKey, getListProperty, parseFrontmatter } from '../formats/yaml/frontmatter.ts';
import { formatInlineYaml } from '../formats/yaml/write.ts';
import type { Snapshot } from '../index/snapshot.ts';
import type { RecordedFile } from '../index/vault-file.ts';
import { countTags } from '../query/tags.ts';
import { describeWarnings, findUncheckedFiles } from '../query/warnings.ts';
import type { Draft } from './draft/draft.ts';
import { RULES_NOTE_SKIPPED } from './draft/rules-note.ts';
import { findCandidateFiles } from './names/candidate-files.ts';
import type { Outcome } from './outcome.ts';
import { scanNameReferences } from './validation/name-references.ts';

const TAG_KEY_PATTERN = /^tags?$/i;

function isAffectedTag({ from }: TagRename, tag: string): boolean {
  return isTag(tag) && matchesTag(tag, from);
}

/** Returns `tag` itself if the rename does not affect it. */
function renameTag(rename: TagRename, tag: string): string {
  return getRenamedTag([rename], tag) ?? tag;
}

/** Covers the tags that only Dataview reads: those of the property `tag`, and several in one string. */
function buildTagPropertyEdits(rename: TagRename, note: Note): Edit[] {
  return parseFrontmatter(note.text, note.frontmatterBlock).strings.flatMap((string) => {
    if (!TAG_KEY_PATTERN.test(string.key)) return [];
    return [...string.value.matchAll(/[^\s,#][^\s,]*/g)].flatMap(({ 0: tag, index: start }) => {
      if (!isAffectedTag(rename, tag)) return [];
      // Without quotes, a tag such as `true` or `1e3` would not parse as a string.
      const isPlainScalar = string.quoting === 'plain' && tag === string.value;
      const text = isPlainScalar ? formatInlineYaml(renameTag(rename, tag), true) : renameTag(rename, tag);
      return { ...createRangeMapper(note.text, string)({ start, end: start + tag.length }), text };
    });
  });
}

/** Returns the edits for the tags in a note's body or a canvas's cards, and in their admonitions. */
function buildTextEdits(rename: TagRename, file: LinkedFile): Edit[] {
  return listNestedMarkdown(file).flatMap(({ container, tree, toFileEdit }) =>
    (container === 'property' ? [] : tree.inline.tags)
      .filter(({ name }) => isAffectedTag(rename, name))
      .map(({ start, end, name }) => toFileEdit({ start, end, text: renameTag(rename, name) })),
  );
}

/** Removes the duplicates that the rename creates in the `tags` property when it merges two tags. */
function dedupeRenamedTags({ to: newTag }: TagRename, note: Note): Note {
  const listedTags = getListProperty(note.properties, 'tags');
  const seen = new Set<string>();
  const uniqueTags = listedTags.filter((tag) => {
    const name = typeof tag === 'string' ? withoutHash(tag) : '';
    if (!matchesTag(name, newTag)) return true;
    const isFirst = !seen.has(foldName(name));
    seen.add(foldName(name));
    return isFirst;
  });
  const key = findPropertyKey(note.properties, 'tags') ?? 'tags';
  return uniqueTags.length === listedTags.length ? note : setProperties(note, { [key]: uniqueTags });
}

function renameTagInNote(rename: TagRename, note: Note): Note {
  const bodyEdits = buildTextEdits(rename, note);
  const edits = [...buildTagPropertyEdits(rename, note), ...bodyEdits];
  if (edits.length === 0) return note;
  const after = note.edited(edits);
  const getOtherProperties = ({ properties }: Note): unknown =>
    Object.entries(properties).filter(([key]) => !TAG_KEY_PATTERN.test(key));
  const expected = note.tags.map((tag) => renameTag(rename, tag));
  // YAML anchors can share a value among keys, so the result is reparsed to check that only the tags changed.
  const parsesAsExpected = isDeepStrictEqual(
    [after.tags, getOtherProperties(after)],
    [expected, getOtherProperties(note)],
  );
  return parsesAsExpected ? dedupeRenamedTags(rename, after) : note.edited(bodyEdits);
}

/** Returns the files that have an affected tag, or its words in a card, an admonition or a query, in path order. */
function findFilesWithTag(snapshot: Snapshot, rename: TagRename): RecordedFile[] {
  const files = new Set(findCandidateFiles(snapshot, { names: [rename.from], markers: DEFAULT_DATAVIEW_MARKERS }));
  snapshot.forEachKey('tags', (tag, file) => {
    if (isAffectedTag(rename, tag)) files.add(file);
  });
  return [...files].sort((first, second) => compareText(first.path, second.path));
}

async function isTagInQuery(draft: Draft, snapshot: Snapshot, rename: TagRename): Promise<boolean> {
  for await (const { references } of scanNameReferences(draft, snapshot, { names: [rename.from] }))
    if (references.some(({ name }) => name.kind === 'tag' && isAffectedTag(rename, name.text))) return true;
  return false;
}

function createTagNotFoundError(snapshot: Snapshot, tag: string): VaultError {
  const similar = findSimilar(tag, countTags(snapshot), (row) => row.tag).map((row) => row.tag);
  const hint = formatSuggestion(similar, 'List the tags to find its name.');
  return new VaultError('NO_MATCH', `No note or base has the tag ${quote(tag)}. ${hint}`);
}

export async function planTagRename(draft: Draft, rawOldTag: string, rawNewTag: string): Promise<Outcome> {
  const oldTag = withoutHash(rawOldTag);
  const newTag = validateTag(rawNewTag);
  if (!isTag(oldTag) || oldTag === newTag)
    throw createInvalidArgumentError(
      `${quote(rawOldTag)} is not a valid tag, or equals the new name. Pass the tag as it is listed.`,
    );
  const rename: TagRename = { kind: 'tag', from: oldTag, to: newTag };
  const snapshot = await draft.snapshot();
  let notesUpdated = 0;
  const skippedFiles = findUncheckedFiles(snapshot, [oldTag], ['note', 'base']);
  for (const content of (await draft.readContents(findFilesWithTag(snapshot, rename))) as LinkedFile[]) {
    const after =
      content instanceof Note ? renameTagInNote(rename, content) : content.edited(buildTextEdits(rename, content));
    const isEdited = after.source !== content.source;
    if (isEdited && draft.isProtectedRulesNote(content.path))
      skippedFiles.push({ path: content.path, reason: RULES_NOTE_SKIPPED });
    else if (isEdited) {
      draft.write(content, after);
      notesUpdated++;
    }
    await draft.scheduler.yieldIfDue();
  }
  if (notesUpdated === 0 && skippedFiles.length === 0 && !(await isTagInQuery(draft, snapshot, rename)))
    throw createTagNotFoundError(snapshot, oldTag);
  // If the new tag is nested under the old one, or differs only in case, references to the old name still match.
  if (!isAffectedTag(rename, newTag)) draft.renamed.push({ kind: 'tag', name: oldTag });
  const warnings = describeWarnings(skippedFiles);
  const isNewTag = (tag: string): boolean => foldName(tag) === foldName(newTag);
  if (!isNewTag(oldTag) && countTags(snapshot).some(({ tag }) => isNewTag(tag)))
    warnings.push(`${quote(newTag)} was already in use, so the two tags were merged.`);
  if (snapshot.files.length < snapshot.withHidden.files.length) warnings.push('Hidden files were not changed.');
  return {
    summary: { kind: 'action', verb: 'rename', object: `the tag #${oldTag} to #${newTag}` },
    subjects: [],
    result: { tag: newTag, notesUpdated, warnings },
    renamed: { renames: [rename], before: snapshot },
  };
}
