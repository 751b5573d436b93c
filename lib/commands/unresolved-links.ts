// Builds the `unresolvedLinks` of a write's result.
import { findUnresolvedAddedLinks } from '../changes/validation/added-links.ts';
import { truncateToBytes } from '../core/result-size.ts';
import { takeWithinBudget } from '../view/pagination.ts';
import type { EditContext } from './command.ts';

export interface UnresolvedLinkFields {
  unresolvedLinks?: { target: string; suggestion: string | undefined }[];
  unresolvedLinksOmitted?: number;
}

const MAX_ROW_COUNT = 20;
const MAX_ROWS_BYTES = 1500;
const MAX_TARGET_BYTES = 300;
/** Suggestions are computed for at most this many targets. */
const MAX_EXAMINED_COUNT = 200;

/** Rows with a suggestion come first, since the others are often deliberate links to future notes. */
export async function reportUnresolvedLinks(context: EditContext): Promise<UnresolvedLinkFields> {
  const { vault: draft } = context;
  const links = await findUnresolvedAddedLinks(draft);
  if (links.length === 0) return {};
  const { createLinkSuggester } = await import('./link-suggestions.ts');
  const pendingChange = { steps: draft.getSteps(), renames: draft.recordedRenames };
  const suggester = await createLinkSuggester(context, [pendingChange], await draft.getBaseSnapshot());
  const rows = links
    .slice(0, MAX_EXAMINED_COUNT)
    .map(({ target, sources, anchor }) => ({
      target: truncateToBytes(target, MAX_TARGET_BYTES),
      suggestion: anchor
        ? suggester.suggestAnchor(anchor.path, anchor.subpath)
        : suggester.suggestFile(target, sources),
    }))
    .sort((first, second) => Number(first.suggestion === undefined) - Number(second.suggestion === undefined));
  const unresolvedLinks = takeWithinBudget(rows.slice(0, MAX_ROW_COUNT), MAX_ROWS_BYTES);
  return { unresolvedLinks, unresolvedLinksOmitted: links.length - unresolvedLinks.length || undefined };
}
