// Decides how a link in a query follows a move or a renamed heading.
import { foldName, getFileTitle, withoutExtension, type VaultPath } from '../../core/paths.ts';
import { createLink, formatTargetWithSubpath } from '../../formats/link.ts';
import { buildSubpath, findAnchorOrSlug } from '../../formats/markdown/anchors.ts';
import type { LinkReference } from '../../formats/name-reference.ts';
import { getMovedAnchor, getRenamedPath } from '../../formats/renames.ts';
import { REFERENCES } from '../../index/records/references.ts';
import { createHiddenPathError } from '../draft/write-policy.ts';
import { findValidTargets } from '../links/format-link.ts';
import { findNotesWithKey, getKeyValues } from './note-keys.ts';
import type { Decision, QueryScope, RenameContext } from './rename-context.ts';

function mapSubpath(
  { headingEdits }: RenameContext,
  path: VaultPath,
  oldSubpath: string | undefined,
): string | undefined {
  return headingEdits.reduce((subpath, { before, after }) => {
    if (!subpath || after.path !== path) return subpath;
    const anchor = after.getOffsetMap(before).mapForward(findAnchorOrSlug(before, subpath) ?? -1);
    return (anchor !== undefined && buildSubpath(after, anchor, { note: before, subpath })) || subpath;
  }, oldSubpath);
}

/** For text that is compared with `property`: whether a note links to `target` in it, and whether one has that text. */
function findPropertyUsage(
  { before }: RenameContext,
  property: string,
  text: string,
  target: VaultPath,
): { hasLink: boolean; hasText: boolean } {
  const usages = findNotesWithKey(before, property).map(({ path, record }) => {
    const values = getKeyValues(record, property).properties.filter((value) => typeof value === 'string');
    const hasLink = record
      .get(REFERENCES)
      .links.some(
        (link) => values.some((value) => value.startsWith(`[[${link.target}`)) && before.resolve(link, path) === target,
      );
    return { hasLink, hasText: values.includes(text) };
  });
  return { hasLink: usages.some(({ hasLink }) => hasLink), hasText: usages.some(({ hasText }) => hasText) };
}

/** Throws if a visible query would gain a segment of a hidden file's path. */
function checkNotDisclosed(
  context: RenameContext,
  source: VaultPath,
  path: VaultPath,
  [oldTarget, target]: [string, string],
): void {
  const { visibility } = context.after;
  if (!visibility.isHidden(path) || visibility.isHidden(source)) return;
  const getSegments = (text: string): string[] => foldName(withoutExtension(text)).split('/');
  if (!getSegments(target).every((segment) => getSegments(oldTarget).includes(segment))) throw createHiddenPathError();
}

export function decideLink(
  context: RenameContext,
  reference: LinkReference,
  queryScope: QueryScope,
): Decision | undefined {
  const { name, link: address, property } = reference;
  if (reference.isIndexed && queryScope.isEmbeddable) return undefined;
  const source = queryScope.path ?? ('' as VaultPath);
  const oldSource = context.getOldPath(source);
  const [before, after] = context.memoize(
    'snapshots',
    () => [context.before.withHidden, context.after.withHidden] as const,
  );
  const oldPath = before.resolve(address, oldSource);
  if (oldPath === undefined) return undefined;
  const movedAnchor = getMovedAnchor(context.renames, oldPath, address.subpath);
  const path = movedAnchor?.path ?? getRenamedPath(context.pathRenames, oldPath) ?? oldPath;
  const subpath = mapSubpath(context, path, (movedAnchor ?? address).subpath);
  const link = createLink(address.syntax, { start: 0, end: 0, text: address.target });
  const update = { link, destination: { path, subpath }, previous: { source: oldSource, target: oldPath } };
  const isResolved = after.resolve(address, source) === path;
  const [target] = isResolved ? [address.target] : findValidTargets(after, update, source, address.target);
  if (target === address.target && subpath === address.subpath) return undefined;
  const usage = property === undefined ? undefined : findPropertyUsage(context, property, name, oldPath);
  if (usage?.hasLink === false) return undefined;
  checkNotDisclosed(context, source, path, [address.target, target ?? getFileTitle(path)]);
  if (target === undefined) return { action: 'refuse', cause: 'whose link cannot express the new name' };
  return { action: usage?.hasText ? 'widen' : 'replace', newName: formatTargetWithSubpath({ target, subpath }) };
}
