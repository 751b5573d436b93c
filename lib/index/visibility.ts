import { getExtension, getFileName, foldName, isPathListed, withoutExtension, type VaultPath } from '../core/paths.ts';

/** The attachments that are hidden because of the content of hidden notes, although no hide entry matches them. */
export interface HiddenAttachments {
  /** The attachments that only hidden notes refer to, and the sidecars of hidden captures. */
  paths: readonly VaultPath[];
  /** The case-folded file names that only hidden notes refer to, and that resolve to no file. */
  unresolvedNames: ReadonlySet<string>;
}

export const NO_HIDDEN_ATTACHMENTS: HiddenAttachments = { paths: [], unresolvedNames: new Set() };

/** Decides which paths are hidden from callers. Views, snapshots, drafts, the history and the trash all use it. */
export class VisibilityPolicy {
  /** The case-folded hide entries. */
  readonly entries: readonly string[];
  readonly attachments: HiddenAttachments;
  readonly #foldedAttachmentPaths: ReadonlySet<string>;

  constructor(entries: readonly string[], attachments: HiddenAttachments = NO_HIDDEN_ATTACHMENTS) {
    this.entries = entries;
    this.attachments = attachments;
    this.#foldedAttachmentPaths = new Set(attachments.paths.map(foldName));
  }

  /** False if nothing is hidden, so that callers can skip their visibility checks. */
  get isActive(): boolean {
    return this.entries.length > 0;
  }

  isHidden(path: string): boolean {
    return this.isActive && (isPathListed(this.entries, path) || this.#foldedAttachmentPaths.has(foldName(path)));
  }

  /** Like `isHidden`, for a `path` from the history or a trash origin, whose file may have been deleted since. */
  isFormerPathHidden(path: string): boolean {
    if (!this.isActive) return false;
    if (this.isHidden(path) || this.attachments.unresolvedNames.has(foldName(getFileName(path)))) return true;
    return getExtension(path) === '.json' && this.isHidden(`${withoutExtension(path)}.md`);
  }
}
