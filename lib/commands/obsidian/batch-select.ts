// Resolves the `select` of a batch step to paths, and reduces the results of the step's runs to counts.
import * as z from 'zod';
import type { Draft } from '../../changes/draft/draft.ts';
import { RULES_NOTE_SKIPPED } from '../../changes/draft/rules-note.ts';
import type { ToolResult } from '../../changes/outcome.ts';
import { createInvalidArgumentError, VaultError } from '../../core/errors.ts';
import { getParentPath, isWithin, type VaultPath } from '../../core/paths.ts';
import { buildUnknownFieldWarnings } from '../../query/properties.ts';
import { describeWarnings, findWarnings, isTemplate, type FileWarning } from '../../query/warnings.ts';
import { mapping, names, shortText } from '../arguments.ts';
import type { EditContext } from '../command.ts';
import { selectNotes, type NoteSelection } from './note-selection.ts';

export const MAX_SELECTED_NOTE_COUNT = 10_000;
/** The result fields that are added up over the runs of a step. */
const SUMMED_FIELDS = ['replacements', 'skipped', 'linksUpdated', 'queriesUpdated'];
/** Matches the Bases functions and file fields whose value comes from frontmatter without naming a property. */
const FRONTMATTER_READER = /\b(?:hasTag|hasProperty|hasLink|tags|properties|links|embeds)\b|\bnote\s*\[/;

/** A model may send `""` as a placeholder for a value of any type. */
function acceptPlaceholder<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodOptional<z.ZodType<z.output<Schema> | undefined>> {
  return z.preprocess((value) => (value === '' ? undefined : value), schema.optional()).optional();
}

export const selectSchema = acceptPlaceholder(
  z.strictObject({
    folder: shortText.optional(),
    tags: names.optional(),
    frontmatter: acceptPlaceholder(mapping),
    where: z.string().optional(),
  }),
);

export type StepSelection = NonNullable<z.output<typeof selectSchema>>;

/** Returns `select` without its empty conditions, or undefined if it has no other. */
export function omitEmptyConditions(select: StepSelection = {}): StepSelection | undefined {
  const tags = select.tags?.filter((tag) => tag.trim() !== '') ?? [];
  const conditions = {
    folder: select.folder?.trim() ? select.folder : undefined,
    tags: tags.length > 0 ? tags : undefined,
    frontmatter: Object.keys(select.frontmatter ?? {}).length > 0 ? select.frontmatter : undefined,
    where: select.where?.trim() || undefined,
  };
  return Object.values(conditions).some((condition) => condition !== undefined) ? conditions : undefined;
}

/** Returns the paths that match `select`, and the notes and directories for which it cannot be evaluated. */
function partitionMatches(
  select: StepSelection,
  { snapshot, directory, files, names: propertyNames }: NoteSelection,
): { paths: VaultPath[]; unevaluated: FileWarning[] } {
  const { tags, frontmatter, where } = select;
  const readsProperties = frontmatter !== undefined || propertyNames.length > 0 || FRONTMATTER_READER.test(where ?? '');
  const problems = findWarnings(snapshot, { folder: directory, parsed: readsProperties || tags !== undefined });
  const problemPaths = new Set(problems.map(({ path }) => path));
  // A tag in the text is a certain match, but `!status` would match any note whose frontmatter does not parse.
  const paths = files.map(({ path }) => path).filter((path) => !readsProperties || !problemPaths.has(path));
  if ((tags ?? frontmatter ?? where) === undefined) {
    // `folder` matches an unreadable note too. The step's tool decides whether it needs the text.
    for (const { path, kind, excluded } of snapshot.unreadableFiles)
      if (kind === 'note' && !excluded && isWithin(path, directory)) paths.push(path);
  }
  const selectedPaths = new Set<string>(paths);
  const matchedPaths = new Set<string>(files.map(({ path }) => path));
  const unevaluated = problems.filter(
    ({ path }) => !selectedPaths.has(path) && (matchedPaths.has(path) || !isTemplate(snapshot, path)),
  );
  return { paths, unevaluated };
}

/** Returns the visible notes that `select` matches in the draft. Throws if there are none, or too many. */
export async function resolveSelection(
  context: EditContext,
  select: StepSelection,
): Promise<{ paths: VaultPath[]; warnings: string[] }> {
  const { vault: draft } = context;
  const selection = await selectNotes(context, select);
  // These warnings say that `where` does not mean what the caller intended.
  if (selection.warnings.length > 0) throw createInvalidArgumentError(selection.warnings.join(' '));
  const { paths: matchedPaths, unevaluated } = partitionMatches(select, selection);
  const paths = matchedPaths.filter((path) => !draft.isProtectedRulesNote(path));
  const rulesPaths = matchedPaths.filter((path) => draft.isProtectedRulesNote(path));
  if (paths.length > MAX_SELECTED_NOTE_COUNT)
    throw new VaultError(
      'TOO_LARGE',
      `select matches ${paths.length} notes, and the maximum is ${MAX_SELECTED_NOTE_COUNT}. Add a condition, such as folder.`,
    );
  const warnings = [
    ...buildUnknownFieldWarnings(selection.snapshot, selection.names),
    ...describeWarnings(rulesPaths.map((path) => ({ path, reason: RULES_NOTE_SKIPPED }))),
  ];
  if (unevaluated.length > 0)
    warnings.push(
      `select could not be evaluated for ${unevaluated.length} path(s), which it omits: ${describeWarnings(unevaluated).join(' ')}`,
    );
  if (paths.length > 0) return { paths, warnings };
  throw new VaultError(
    'NO_MATCH',
    ['select matches no note.', ...warnings, 'Check its conditions with obsidian_query_notes.'].join(' '),
  );
}

/** Returns `paths` without the notes that a move to the directory `destination` would leave where they are. */
export async function omitNotesAtDestination(
  draft: Draft,
  paths: readonly VaultPath[],
  destination: string,
): Promise<readonly VaultPath[]> {
  if (destination !== '.' && !/[/\\]$/.test(destination)) return paths;
  const directory = destination === '/' || destination === '.' ? '' : await draft.findExistingDirectory(destination);
  return paths.filter((path) => getParentPath(path) !== directory);
}

/** Returns the counts that replace `results`, which are those of the runs over `selectedCount` notes. */
export function countResults(selectedCount: number, results: readonly ToolResult[]): ToolResult {
  const sumField = (name: string): number =>
    results.reduce((sum, result) => sum + (typeof result[name] === 'number' ? result[name] : 0), 0);
  const changedCount = results.some((result) => 'replacements' in result && !('path' in result))
    ? sumField('notesUpdated')
    : results.filter(({ unchanged }) => !unchanged).length;
  const sums = SUMMED_FIELDS.map((name) => [name, sumField(name) || undefined] as const);
  return { selected: selectedCount, changed: changedCount, ...Object.fromEntries(sums) };
}
