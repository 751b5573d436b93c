// Decides how a reference to a heading follows its rename.
import type { HeadingReference } from '../../formats/name-reference.ts';
import { readListItems } from '../../index/records/list-items.ts';
import { OUTLINE } from '../../index/records/outline.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { decideComparison, matchesName, type ValueChange } from './decide-comparison.ts';
import type { Decision, QueryScope, RenameContext } from './rename-context.ts';

export function decideHeading(
  context: RenameContext,
  reference: HeadingReference,
  queryScope: QueryScope,
): Decision | undefined {
  const { name, normalizeHeading = String } = reference;
  const renames = context.renames.filter((rename) => rename.kind === 'heading');
  const matchingRenames = renames.filter(({ from }) => matchesName(reference, name, normalizeHeading(from)));
  const newNames = matchingRenames.map(({ to }) => normalizeHeading(to));
  const isPartial = !matchingRenames.some(({ from }) =>
    matchesName({ ...reference, match: 'equals' }, name, normalizeHeading(from)),
  );
  const isRelevant = (heading: string): boolean =>
    [name, ...newNames].some((text) => matchesName(reference, text, normalizeHeading(heading)));
  // Queries select list items by their heading, so a heading without items is no value.
  const listValues = (): ValueChange[] =>
    context.files.flatMap((file) => {
      if (!file.record?.get(OUTLINE).headings.some(([, text]) => isRelevant(text))) return [];
      const headings = new Set(readListItems(file.record).flatMap(({ heading }) => heading ?? []));
      return [...headings].map((heading) => {
        const oldHeading = renames.find(({ path, to }) => path === file.path && to === heading)?.from ?? heading;
        return { file, before: normalizeHeading(oldHeading), after: normalizeHeading(heading) };
      });
    });
  const valueKind = JSON.stringify([name, reference.match, reference.ignoresCase, normalizeHeading.name]);
  return decideComparison(context, reference, queryScope, {
    newNames: [...new Set(newNames)],
    isPartial,
    valueKind,
    listValues,
  });
}

/** True if `reference` matches a heading of `snapshot`. */
export function matchesAnyHeading(snapshot: Snapshot, reference: HeadingReference): boolean {
  const { name, normalizeHeading = String } = reference;
  return snapshot.files.some(({ record }) =>
    record?.get(OUTLINE).headings.some(([, text]) => matchesName(reference, name, normalizeHeading(text))),
  );
}
