// Decides how a name that a query compares with paths, tags or headings follows a rename. The comparison must accept
// the same values as before.
import { quote } from '../../core/errors.ts';
import { foldName } from '../../core/paths.ts';
import type { HeadingReference, PathReference, TagReference } from '../../formats/name-reference.ts';
import type { Decision, FileVersions, QueryScope, RenameContext } from './rename-context.ts';

type ComparedReference = PathReference | TagReference | HeadingReference;

/** A value that a query compares, before and after the step. */
export interface ValueChange {
  file: FileVersions;
  before: string;
  after: string;
  /** True if the step merges the renamed thing with this one, so that a query for either selects both. */
  isMerged?: boolean;
}

interface ComparisonChange {
  /** The names that could replace the old one, best first. */
  newNames: readonly string[];
  /** True if the old name is only a part of the renamed name, or a parent of the renamed tag. */
  isPartial?: boolean;
  /** Identifies the result of `listValues` within the step. */
  valueKind: string;
  listValues: () => ValueChange[];
}

export function normalizeName({ ignoresCase }: Pick<ComparedReference, 'ignoresCase'>, text: string): string {
  return ignoresCase ? foldName(text) : text.normalize();
}

export function matchesName(reference: ComparedReference, name: string, value: string): boolean {
  const [text, searchText] = [normalizeName(reference, value), normalizeName(reference, name)];
  if (reference.match === 'substring') return text.includes(searchText);
  if (reference.match === 'prefix') return text.startsWith(searchText);
  return reference.match === 'suffix' ? text.endsWith(searchText) : text === searchText;
}

/** Picks the first of `newNames` that accepts what the old name no longer does, and nothing else. */
export function decideComparison(
  context: RenameContext,
  reference: ComparedReference,
  queryScope: QueryScope,
  { newNames, isPartial, valueKind, listValues }: ComparisonChange,
): Decision | undefined {
  const { name, match, ignoresCase } = reference;
  const [preferredName] = newNames;
  if (preferredName === undefined) return undefined;
  const isMatch = (searchName: string, value: string): boolean => matchesName(reference, searchName, value);
  const relevantValues = context.memoize(JSON.stringify([valueKind, name, newNames, match, ignoresCase]), () =>
    context
      .memoize(valueKind, listValues)
      .filter(({ before, after }) => isMatch(name, before) || newNames.some((newName) => isMatch(newName, after))),
  );
  const isInScope = context.createScopeTest(reference, queryScope);
  const values = relevantValues.filter(({ file }) => isInScope(file));
  const oldMatches = values.filter(({ before }) => isMatch(name, before));
  const lostValues = oldMatches.filter(({ after }) => !isMatch(name, after));
  const findExtraMatch = (newName: string): ValueChange | undefined =>
    values.find(
      ({ before, after, isMerged }) =>
        isMatch(newName, after) && !isMatch(name, before) && !(isMerged && lostValues.length > 0),
    );
  if (lostValues.length === 0) {
    // The query selects nothing by this name, as in a template. It follows the rename if the old name is gone.
    const isRetired = !isPartial && !relevantValues.some(({ after }) => isMatch(name, after));
    return isRetired && !findExtraMatch(preferredName) ? { action: 'replace', newName: preferredName } : undefined;
  }
  const sufficientNames = newNames.filter((newName) => lostValues.every(({ after }) => isMatch(newName, after)));
  const newName = sufficientNames.find((candidate) => findExtraMatch(candidate) === undefined);
  if (newName !== undefined)
    return { action: oldMatches.every(({ after }) => isMatch(newName, after)) ? 'replace' : 'widen', newName };
  const extraMatch = findExtraMatch(sufficientNames[0] ?? preferredName);
  const cause = extraMatch ? `would also match ${quote(extraMatch.after)}` : 'would not match the same notes';
  return { action: 'refuse', cause: `in which ${quote(preferredName)} ${cause}` };
}

/** Refuses the step if `reference`, which names nothing that it renames, would newly match one of `values`. */
export function decideNewMatch(
  context: RenameContext,
  reference: ComparedReference,
  queryScope: QueryScope,
  values: readonly ValueChange[],
): Decision | undefined {
  const { name } = reference;
  const isInScope = context.createScopeTest(reference, queryScope);
  const newMatch = values.find(
    ({ file, before, after }) =>
      matchesName(reference, name, after) && !matchesName(reference, name, before) && isInScope(file),
  );
  return newMatch && { action: 'refuse', cause: `in which ${quote(name)} would also match ${quote(newMatch.after)}` };
}
