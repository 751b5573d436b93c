// Validates a finished draft by comparing the vault before and after it. Runs once per call, for every write tool.
import type { Settings } from '../../config.ts';
import { isInTrash, TRASH_DIRECTORY } from '../../core/paths.ts';
import { describeWarnings, type FileWarning } from '../../query/warnings.ts';
import { takeWithinBudget } from '../../view/pagination.ts';
import type { Draft, FileChange } from '../draft/draft.ts';
import type { Outcome } from '../outcome.ts';
import { checkBoardText } from './board-text.ts';
import { findBrokenLinks, type BrokenLink } from './broken-links.ts';
import { checkCanvasCards } from './canvas-cards.ts';
import { checkConfiguredPaths } from './configured-paths.ts';
import { checkHeadings, describeSideEffects } from './structure-warnings.ts';
import { findShadowedHeadingLinks } from './shadowed-headings.ts';
import { checkFrontmatter } from './frontmatter.ts';
import { findStaleReferences } from './stale-references.ts';
import { checkNewCode } from './new-code.ts';

export interface DraftValidation {
  brokenLinks?: { total: number; items: BrokenLink[] };
  warnings: string[];
}

const MAX_BROKEN_LINK_COUNT = 20;
const MAX_BROKEN_LINK_BYTES = 8000;
const MAX_TARGET_LENGTH = 200;

function findChangedRules(draft: Draft, changes: readonly FileChange[]): FileWarning[] {
  const [path] = changes.flatMap((change) => draft.getChangedRulesPath(change) ?? []);
  if (path === undefined) return [];
  draft.hints.add("Tell the owner that the owner's rules were changed.");
  return [{ path, reason: 'contains the rules for assistants, and this changes them' }];
}

/** True if `change` restores an earlier version of a note. That text is the owner's, even if it is malformed. */
function isRestoredVersion(draft: Draft, { after }: FileChange): boolean {
  return draft.trusted.some(({ text }) => text === after?.text);
}

/** Throws if one of `changes` breaks a part of a file that the caller did not ask to change. */
async function checkStructure(draft: Draft, changes: readonly FileChange[]): Promise<void> {
  for (const change of changes) {
    if (isInTrash(change.path) || draft.isHidden(change.path) || isRestoredVersion(draft, change)) continue;
    await checkFrontmatter(draft, change);
    checkHeadings(change);
    checkBoardText(change);
    await checkCanvasCards(draft, change);
    await draft.scheduler.yieldIfDue();
  }
}

/** Throws if `draft` may not be committed. Otherwise returns its warnings and the links that it breaks. */
export async function validateDraft(draft: Draft, settings: Settings, outcome: Outcome): Promise<DraftValidation> {
  const changes = draft.getChanges();
  const codeWarnings = await checkNewCode(draft, changes, settings.allowCode);
  const isUndo = outcome.undoes !== undefined;
  if (!isUndo) await checkStructure(draft, changes);
  const brokenLinks = await findBrokenLinks(draft, changes);
  const structureWarnings: FileWarning[] = [];
  for (const change of changes) {
    const { path } = change;
    if (!isInTrash(path)) structureWarnings.push(...describeSideEffects(change).map((reason) => ({ path, reason })));
    await draft.scheduler.yieldIfDue();
  }
  const moves = draft.moved
    .map(({ origin, isDirectory }) => ({
      from: origin,
      to: draft.getCurrentPath(origin) ?? TRASH_DIRECTORY,
      isDirectory,
    }))
    .filter(({ from, to }) => from !== to && !isInTrash(from));
  const fileWarnings = [
    ...findChangedRules(draft, changes),
    ...codeWarnings,
    ...structureWarnings,
    ...(await findShadowedHeadingLinks(draft, changes, isUndo)),
  ];
  const warnings = [
    // `changes` includes link repairs in hidden files. The link checks need no filter: their snapshots omit those files.
    ...describeWarnings(fileWarnings.filter(({ path }) => !draft.isHidden(path))),
    ...(await checkConfiguredPaths(draft, settings, moves, isUndo)),
    ...(await findStaleReferences(draft, changes, moves)),
  ];
  if (brokenLinks.length === 0) return { warnings };
  const items = brokenLinks
    .slice(0, MAX_BROKEN_LINK_COUNT)
    .map((link) => ({ ...link, target: link.target.slice(0, MAX_TARGET_LENGTH).toWellFormed() }));
  draft.hints.add(
    `${brokenLinks.length} link(s) no longer resolve to their targets: see brokenLinks. Fix them, or undo.`,
  );
  return {
    brokenLinks: { total: brokenLinks.length, items: takeWithinBudget(items, MAX_BROKEN_LINK_BYTES) },
    warnings,
  };
}
