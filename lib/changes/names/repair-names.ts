// Repairs the queries and settings that use what a step renamed. Invariant: each query that parses gives the rows that
// it gave before, or the step is refused.
import { VaultError } from '../../core/errors.ts';
import { getFileName, getFileTitle, isInTrash, isWithin, type VaultPath } from '../../core/paths.ts';
import { Base } from '../../formats/base.ts';
import type { LinkedFile } from '../../formats/linked-file.ts';
import { findLocatedQueries } from '../../formats/located-queries.ts';
import { getHeadingAnchor } from '../../formats/markdown/anchors.ts';
import { Note } from '../../formats/note.ts';
import { toCanonicalKey } from '../../formats/plugins/inline-fields.ts';
import type { DataviewMarkers, QueryText } from '../../formats/plugins/queries.ts';
import type { HeadingRename, PathRename } from '../../formats/renames.ts';
import { splice, type Edit } from '../../formats/splice.ts';
import { ParsedRecord } from '../../index/records/file-record.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { isNoteFile } from '../../index/vault-file.ts';
import { readDataviewMarkers } from '../../obsidian-config/dataview.ts';
import { withParentTags } from '../../query/dataview/note-fields.ts';
import { findFrontmatterTasksNames } from '../../query/tasks/frontmatter-names.ts';
import type { Draft } from '../draft/draft.ts';
import { createHiddenRepairError } from '../links/repair.ts';
import type { Outcome } from '../outcome.ts';
import { repairSettings } from '../settings/repair-settings.ts';
import { findCandidateFiles, type NameSearch } from './candidate-files.ts';
import { parseNames } from './parse-names.ts';
import { listRecordedRenames } from './recorded-renames.ts';
import { RenameContext, type HeadingEdit, type StepRenames } from './rename-context.ts';
import { buildQueryEdits, createRefusal } from './repair-query.ts';

export interface NameRepairs {
  /** Hidden queries are not counted. */
  queriesUpdated: number;
  /** The visible files that contain those queries. */
  paths: VaultPath[];
  warnings: string[];
}

function listHeadingRenames({ before, after }: HeadingEdit): HeadingRename[] {
  const offsetMap = after.getOffsetMap(before);
  const textsByAnchor = new Map(after.headings.map((heading) => [getHeadingAnchor(after, heading), heading.text]));
  return before.headings.flatMap((heading) => {
    const to = textsByAnchor.get(offsetMap.mapForward(getHeadingAnchor(before, heading)) ?? -1);
    return to === undefined || to === heading.text ? [] : { kind: 'heading', path: after.path, from: heading.text, to };
  });
}

/** Returns the moves of an undo. A move to a name that was in use is omitted: the reverted queries use that name too. */
function listRevertedMoves(draft: Draft, before: Snapshot): PathRename[] {
  const origins = draft.moved.map(({ origin }) => origin);
  return draft.moved.flatMap(({ origin: from, isDirectory }) => {
    const to = draft.getCurrentPath(from);
    const isRename =
      to !== undefined && !isInTrash(from) && !isInTrash(to) && !before.getFile(to) && !origins.includes(to);
    return isRename ? { kind: 'path', from, to, isDirectory } : [];
  });
}

async function describeStep(
  draft: Draft,
  outcome: Outcome,
  headingEdits: readonly HeadingEdit[],
): Promise<StepRenames> {
  const after = await draft.snapshot();
  const before = outcome.keepsLater ? await draft.getBaseSnapshot() : (outcome.renamed?.before ?? after);
  const renames = [
    ...(outcome.renamed?.renames ?? []),
    ...(outcome.keepsLater ? listRevertedMoves(draft, before) : []),
  ];
  return { renames: [...renames, ...headingEdits.flatMap(listHeadingRenames)], headingEdits, before, after };
}

function buildSearch({ renames, after }: StepRenames, markers: DataviewMarkers): NameSearch {
  const { withHidden: snapshot } = after;
  const movedPaths = renames.flatMap(({ kind, to, ...rename }) => {
    if (kind !== 'path') return [];
    const isDirectory = 'isDirectory' in rename && rename.isDirectory;
    return isDirectory ? snapshot.files.map(({ path }) => path).filter((path) => isWithin(path, to)) : to;
  });
  const names = renames.flatMap((rename) => {
    const { from, to } = rename;
    if (rename.kind === 'path') return [from, to].map(rename.isDirectory ? getFileName : getFileTitle);
    if (rename.kind === 'anchor') return getFileTitle(from);
    if (rename.kind === 'tag') return withParentTags([from]);
    return rename.kind === 'property' ? [from, toCanonicalKey(from) || from] : from;
  });
  const partialNames = renames.flatMap((rename) => {
    const { from, to } = rename;
    if (rename.kind === 'path') return rename.isDirectory ? [from, to].map(getFileName) : [];
    if (rename.kind === 'tag') return [from, to];
    return rename.kind === 'heading' ? from : [];
  });
  // A bare link to a name that several files have resolves by their directories.
  const ambiguousPaths = movedPaths.filter((path) => !snapshot.resolver.isUnique(getFileName(path)));
  // A link to a heading of its own note has no title.
  const paths = [...movedPaths, ...renames.flatMap((rename) => (rename.kind === 'anchor' ? rename.from : []))];
  return { names: [...names, ...ambiguousPaths.map(getFileTitle)], partialNames, paths, markers };
}

function buildSourceEdits(context: RenameContext, query: QueryText, file?: LinkedFile): Edit[] {
  const names = parseNames(query, file instanceof Note ? file.properties : undefined);
  return buildQueryEdits(context, names, {
    path: file?.path,
    isEmbeddable: file instanceof Base,
    selectsAttachments: query.language === 'base' || query.language === 'query',
    maySelect: names.maySelect,
    hasSeparateSource: names.hasSeparateSource,
  });
}

/** Returns the edits of the instructions that the Tasks queries among `queries` take from the properties of `file`. */
function buildFrontmatterEdits(context: RenameContext, file: LinkedFile, queries: readonly QueryText[]): Edit[] {
  const sources = queries.flatMap(({ language, source }) => (language === 'tasks' ? source : []));
  if (!(file instanceof Note) || sources.length === 0) return [];
  const names = { ...findFrontmatterTasksNames(file, sources), source: file.text, maskedSource: file.text };
  return buildQueryEdits(context, names, { path: file.path, isEmbeddable: false, selectsAttachments: false });
}

/** Writes the repaired `file` to `draft`, and returns the number of queries that changed. */
function repairFile(draft: Draft, context: RenameContext, file: LinkedFile, markers: DataviewMarkers): number {
  const queries = findLocatedQueries(file, markers).map((query) => ({
    ...query,
    edits: buildSourceEdits(context, query, file),
  }));
  const frontmatterEdits = buildFrontmatterEdits(context, file, queries);
  const queryCount = [...queries.map(({ edits }) => edits), frontmatterEdits].filter(({ length }) => length > 0).length;
  if (queryCount === 0) return 0;
  const after = file.edited([
    ...frontmatterEdits,
    ...queries.flatMap(({ edits, toFileEdit }) => edits.map(toFileEdit)),
  ]);
  // A new name can end a code span, a table cell or a YAML string.
  const newQueries = findLocatedQueries(after, markers);
  const isIntact =
    after.parseError === file.parseError &&
    newQueries.length === queries.length &&
    queries.every(({ source, edits }, index) => newQueries[index]?.source === splice(source, edits));
  if (!isIntact)
    throw createRefusal(
      file.path,
      'that would no longer parse with the new name',
      'Choose a name with less punctuation',
    );
  draft.write(file, after, { repair: true });
  return queryCount;
}

function createHiddenQueryError({ code }: VaultError): VaultError {
  if (code === 'UNSUPPORTED_ENCODING') return createHiddenRepairError(code);
  return new VaultError(
    code,
    'A hidden file has a query that cannot follow this rename. Choose another name, or ask the owner.',
  );
}

async function createHiddenContext(draft: Draft, step: StepRenames): Promise<RenameContext> {
  const hiddenFiles = step.after.withHidden.files.filter(isNoteFile).filter(({ hidden }) => hidden);
  if (step.renames.every(({ kind }) => kind === 'path')) return new RenameContext(step, hiddenFiles);
  // The index has no tags, properties or headings of a hidden note.
  const notes = await draft.readContents(hiddenFiles);
  return new RenameContext(
    step,
    notes.map((note) => ({ path: note.path, record: new ParsedRecord(note) })),
  );
}

/** `headingEdits` are the step's edits that renamed headings. Throws if a query cannot keep its rows. */
export async function repairNames(
  draft: Draft,
  outcome: Outcome,
  headingEdits: readonly HeadingEdit[],
): Promise<NameRepairs> {
  const repairs: NameRepairs = { queriesUpdated: 0, paths: [], warnings: [] };
  // A plain undo restores each file's bytes, and writes nothing else.
  if (outcome.undoes !== undefined && !outcome.keepsLater) return repairs;
  const step = await describeStep(draft, outcome, headingEdits);
  if (step.renames.length === 0) return repairs;
  const markers = await readDataviewMarkers(draft);
  const context = new RenameContext(step);
  draft.recordedRenames.push(...listRecordedRenames(context));
  let hiddenContext: RenameContext | undefined;
  const candidates = findCandidateFiles(step.after.withHidden, buildSearch(step, markers));
  for (const file of (await draft.readContents(candidates)) as LinkedFile[]) {
    if (draft.isHidden(file.path)) {
      hiddenContext ??= await createHiddenContext(draft, step);
      try {
        repairFile(draft, hiddenContext, file, markers);
      } catch (error) {
        throw error instanceof VaultError ? createHiddenQueryError(error) : error;
      }
    } else {
      const queryCount = repairFile(draft, context, file, markers);
      repairs.queriesUpdated += queryCount;
      if (queryCount > 0) repairs.paths.push(file.path);
    }
    await draft.scheduler.yieldIfDue();
  }
  const repairQuery = (query: QueryText): Promise<string> =>
    Promise.resolve(splice(query.source, buildSourceEdits(context, query)));
  // An undo reverts the settings itself.
  if (outcome.undoes === undefined) repairs.warnings = await repairSettings(draft, step.renames, repairQuery);
  return repairs;
}
