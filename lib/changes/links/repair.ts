// Rewrites links. All link edits go through this module; callers specify each link's destination.
import { createInvalidArgumentError, quote, VaultError, type ErrorCode } from '../../core/errors.ts';
import { foldName, withoutExtension, type VaultPath } from '../../core/paths.ts';
import { Base } from '../../formats/base.ts';
import { INVALID_BYTES_REASON } from '../../formats/encoding.ts';
import type { Link } from '../../formats/link.ts';
import type { LinkedFile } from '../../formats/linked-file.ts';
import { findAnchorOrSlug, getSlug } from '../../formats/markdown/anchors.ts';
import { DendronNote } from '../../formats/plugins/dendron.ts';
import type { Edit } from '../../formats/splice.ts';
import { OUTLINE } from '../../index/records/outline.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import type { Draft } from '../draft/draft.ts';
import { createHiddenPathError } from '../draft/write-policy.ts';
import {
  buildLabelEdit,
  buildSubpathEdit,
  buildTargetEdit,
  findValidTargets,
  isTargetValid,
  type LinkUpdate,
  type FileLinkUpdates,
} from './format-link.ts';

/** A repair preserves a link's meaning and is allowed in any file. An edit is subject to the write policy. */
type RepairKind = 'repair' | 'edit';

/** Limits the link edits per file that are tested individually, since each test parses the file. */
const MAX_TRIAL_EDIT_COUNT = 100;

/** The text edits that retarget one link. */
interface LinkEdit {
  link: Link;
  edits: Edit[];
  expectedTarget: Pick<Link, 'target' | 'subpath'>;
  /** True if the link's destination is a hidden file. */
  isTargetHidden: boolean;
}

/** Creates the replacement for an error about a hidden file, whose original message would name or quote that file. */
export function createHiddenRepairError(code: ErrorCode): VaultError {
  if (code === 'UNSUPPORTED_ENCODING')
    return new VaultError(
      code,
      `A hidden file needs its links repaired, but ${INVALID_BYTES_REASON}. Ask the owner to convert it to UTF-8, then retry.`,
    );
  return new VaultError(
    code,
    'A hidden file has links that cannot be updated to the new name. Choose another, with plain letters and little punctuation, or ask the owner.',
  );
}

/**
 * Returns the subpath to write for `update`. A slug of one word also matches its heading by name, so the planner may
 * have given the heading's new name. Outside Obsidian only a slug works.
 */
function chooseSubpath(snapshot: Snapshot, content: LinkedFile, { link, destination }: LinkUpdate): string | undefined {
  const { path, subpath } = destination;
  const usesSlugs =
    link.syntax === 'wiki'
      ? content instanceof DendronNote
      : link.syntax !== 'path' && snapshot.resolver.prefersRelativeUrls;
  if (!usesSlugs || subpath === link.subpath || /[\s#\p{Lu}]/u.test(link.subpath ?? '')) return subpath;
  const outline = snapshot.getFile(path)?.record?.get(OUTLINE);
  return (outline && getSlug(outline, findAnchorOrSlug(outline, subpath))) || subpath;
}

function createUnrepairableLinkError(path: VaultPath, { line }: Link, reason: string): VaultError {
  return createInvalidArgumentError(
    `The link on line ${line} of ${quote(path)} would break: ${reason}. Give its target a name with less punctuation, or change that link first.`,
  );
}

function getPathSegments(target: string): string[] {
  return foldName(withoutExtension(target))
    .split('/')
    .filter((name) => !/^\.{0,2}$/.test(name));
}

/**
 * Returns the best target text for `update`. A link in a visible note to a hidden file may not gain path segments,
 * which would disclose them; that throws NOT_ALLOWED.
 */
function chooseTarget(draft: Draft, snapshot: Snapshot, file: LinkedFile, update: LinkUpdate): string | undefined {
  const { link, destination } = update;
  const wouldDisclose = draft.isHidden(destination.path) && !draft.isHidden(file.path);
  const existingSegments = getPathSegments(link.target);
  for (const target of findValidTargets(snapshot, update, file.path, file.text.slice(link.start, link.end)))
    if (!wouldDisclose || getPathSegments(target).every((name) => existingSegments.includes(name))) return target;
  if (wouldDisclose) throw createHiddenPathError();
  return undefined;
}

/**
 * True if the links of `after` are those of `before` with `linkEdits` applied. A new name can change how the
 * surrounding text parses.
 */
function parsesAsExpected(before: LinkedFile, after: LinkedFile, linkEdits: readonly LinkEdit[]): boolean {
  // Keyed by offset, since reparsing a moved file creates new link objects.
  const expectedTargets = new Map(linkEdits.map(({ link, expectedTarget }) => [link.start, expectedTarget]));
  const oldLinks = before.references;
  const newLinks = after.references;
  const hasExpectedTarget = (link: Link, index: number): boolean => {
    const { target, subpath } = expectedTargets.get(link.start) ?? link;
    return newLinks[index]?.target === target && (newLinks[index].subpath || undefined) === (subpath || undefined);
  };
  return (
    oldLinks.length === newLinks.length && oldLinks.every(hasExpectedTarget) && before.parseError === after.parseError
  );
}

/**
 * Returns the edit for `update`, an empty array if none is needed, or 'unrepresentable' if the link's syntax cannot
 * express it.
 */
function buildLinkEdit(
  draft: Draft,
  snapshot: Snapshot,
  content: LinkedFile,
  update: LinkUpdate,
): LinkEdit[] | 'unrepresentable' {
  const { link, destination } = update;
  const isPathUnchanged = isTargetValid(snapshot, update, content.path, destination.path);
  const subpath = chooseSubpath(snapshot, content, update);
  if (isPathUnchanged && subpath === link.subpath) return [];
  // Disambiguating a heading adds its parent's name, which must not leak from a hidden note into a visible one.
  const addsParent = (subpath ?? '').split('#').length > (link.subpath ?? '').split('#').length;
  if (addsParent && draft.isHidden(destination.path) && !draft.isHidden(content.path)) throw createHiddenPathError();
  const target = isPathUnchanged ? link.target : chooseTarget(draft, snapshot, content, update);
  if (target === undefined) return 'unrepresentable';
  const edits = [
    ...(isPathUnchanged ? [] : [buildTargetEdit(content.text, link, target)]),
    ...(subpath === link.subpath ? [] : [buildSubpathEdit(content.text, link, subpath)]),
    ...(update.label === undefined ? [] : [buildLabelEdit(content, link, update.label)]),
  ];
  if (!edits.every((edit) => edit !== undefined)) return 'unrepresentable';
  return [
    {
      link,
      edits,
      expectedTarget: { target, subpath },
      isTargetHidden: draft.isHidden(destination.path),
    },
  ];
}

/** Creates the error for `linkEdits` that change how `content` parses. It names an unquoted property if that is the cause. */
function createMisparseError(content: LinkedFile, linkEdits: readonly LinkEdit[]): VaultError {
  const unquotedEdit = linkEdits
    .filter(({ link }) => !(content instanceof Base) && link.quoting.at(-1) === 'plain')
    .slice(0, MAX_TRIAL_EDIT_COUNT)
    .find((linkEdit) => !parsesAsExpected(content, content.edited(linkEdit.edits), [linkEdit]));
  if (unquotedEdit)
    return createUnrepairableLinkError(
      content.path,
      unquotedEdit.link,
      'its property value has no quotes, which the new target needs',
    );
  return createInvalidArgumentError(
    `${quote(content.path)} has links that would parse differently with the new name. Give their target a name with less punctuation.`,
  );
}

/** Rewrites links in a draft, and counts the updated links and files. */
export class LinkRepairer {
  linksUpdated = 0;
  /** The files that contain the updated links. */
  readonly notes = new Set<VaultPath>();

  /**
   * Rewrites each link in `files` to resolve to its destination in `draft`. Skips links that already do. Throws if a
   * repair is impossible.
   */
  async repair(draft: Draft, files: readonly FileLinkUpdates[], kind: RepairKind = 'repair'): Promise<void> {
    const snapshot = (await draft.snapshot()).withHidden;
    for (const file of files) {
      try {
        this.#repairFile(draft, snapshot, file, kind);
      } catch (error) {
        throw error instanceof VaultError && draft.isHidden(file.content.path)
          ? createHiddenRepairError(error.code)
          : error;
      }
      await draft.scheduler.yieldIfDue();
    }
  }

  #repairFile(draft: Draft, snapshot: Snapshot, file: FileLinkUpdates, kind: RepairKind): void {
    const { content, updates } = file;
    const linkEdits = updates.flatMap((update) => {
      const linkEdit = buildLinkEdit(draft, snapshot, content, update);
      if (linkEdit !== 'unrepresentable') return linkEdit;
      throw createUnrepairableLinkError(content.path, update.link, 'its syntax cannot express the new target');
    });
    if (linkEdits.length === 0) return;
    const after = content.edited(linkEdits.flatMap(({ edits }) => edits));
    if (!parsesAsExpected(content, after, linkEdits)) throw createMisparseError(content, linkEdits);
    draft.write(content, after, {
      repair: kind === 'repair',
      undisclosed: linkEdits.some(({ isTargetHidden }) => isTargetHidden),
    });
    this.linksUpdated += linkEdits.length;
    this.notes.add(content.path);
  }
}
