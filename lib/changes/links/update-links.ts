// Runs after every write tool: applies the link updates that the tool requested, retargets links to renamed or shadowed
// headings, and repairs the queries and settings that use a renamed name.
import type { VaultPath } from '../../core/paths.ts';
import { omitIfEmpty } from '../../view/pagination.ts';
import type { Draft } from '../draft/draft.ts';
import { getResultWarnings, type Outcome } from '../outcome.ts';
import { retargetHeadingLinks, filterShadowingEdits, filterHeadingRenames } from './retarget-anchors.ts';
import { LinkRepairer } from './repair.ts';

/**
 * Repairing a link inside a heading renames that heading, which needs another round. Real notes need fewer than this.
 */
const MAX_REPAIR_ROUND_COUNT = 4;

/**
 * Repairs links in `draft`, and returns `outcome` with the repair counts, warnings and the subject note's final
 * revision.
 */
export async function updateLinks(draft: Draft, outcome: Outcome): Promise<Outcome> {
  const { linkUpdates, result } = outcome;
  const toolEdits = draft.takeEdits();
  const repairs = new LinkRepairer();
  if (linkUpdates?.length) await repairs.repair(draft, linkUpdates, outcome.isRelink ? 'edit' : 'repair');
  // Requested link updates already account for the tool's edits, so only the repairs' edits are checked then.
  let headingEdits = await filterHeadingRenames(draft, linkUpdates?.length ? draft.takeEdits() : toolEdits);
  if (linkUpdates === undefined && outcome.undoes === undefined)
    headingEdits = [
      ...new Map([...headingEdits, ...filterShadowingEdits(toolEdits)].map((edit) => [edit.after, edit])).values(),
    ];
  const renamingEdits = [...headingEdits];
  for (let round = 0; round < MAX_REPAIR_ROUND_COUNT && headingEdits.length > 0; round++) {
    await repairs.repair(draft, await retargetHeadingLinks(draft, headingEdits, linkUpdates !== undefined));
    headingEdits = await filterHeadingRenames(draft, draft.takeEdits());
    renamingEdits.push(...headingEdits);
  }
  const mayRename = outcome.renamed !== undefined || outcome.keepsLater === true || renamingEdits.length > 0;
  // Loaded on first use, since it needs the query parsers.
  const names = mayRename
    ? await (await import('../names/repair-names.ts')).repairNames(draft, outcome, renamingEdits)
    : undefined;
  const { queriesUpdated = 0, paths: queryPaths = [], warnings: nameWarnings = [] } = names ?? {};
  const { linksUpdated } = repairs;
  const notes = new Set([...repairs.notes, ...queryPaths]);
  const hasLinkResult = linkUpdates !== undefined || linksUpdated > 0;
  if (!hasLinkResult && queriesUpdated + nameWarnings.length === 0) return outcome;
  const path = result.path as VaultPath;
  const revision = result.revision && notes.has(path) ? (await draft.load(path)).content?.revision : result.revision;
  // If the tool reports `notesUpdated`, the notes that it edited stay in the count.
  const countedPaths = result.notesUpdated === undefined ? [] : toolEdits.map(({ after }) => after.path);
  const notesUpdated = new Set([...countedPaths, ...notes]).size;
  const allWarnings = [...getResultWarnings(result), ...nameWarnings];
  const warnings = result.warnings === undefined ? omitIfEmpty(allWarnings) : allWarnings;
  const counts = {
    linksUpdated: hasLinkResult ? linksUpdated : undefined,
    queriesUpdated: queriesUpdated || undefined,
    notesUpdated,
  };
  return { ...outcome, linkUpdates: undefined, result: { ...result, revision, ...counts, warnings } };
}
