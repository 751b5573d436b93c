// The ordered file operations that a commit executes and the history stores.
import { isConfigPath } from '../core/config-paths.ts';
import { VaultError } from '../core/errors.ts';
import { getFileKind, type VaultPath } from '../core/paths.ts';
import type { RecordedRename } from '../formats/renames.ts';
import { computeRevision } from '../formats/text-file.ts';
import type { StoredReport } from './report.ts';

/** The state that a step requires of a file: the revision of a text file, or the size and mtime of an attachment. */
export interface FilePrecondition {
  path: VaultPath;
  fingerprint: string;
}

/** Requires that `path` does not exist. */
export interface CreateStep {
  kind: 'create';
  path: VaultPath;
  bytes: Buffer;
  /** Set if the stored record omits the content, in which case `bytes` is empty. */
  revision?: string;
}

/** Requires that the content of `path` equals `before`. */
export interface ReplaceStep {
  kind: 'replace';
  path: VaultPath;
  before: Buffer;
  bytes: Buffer;
  /** True if the step only repairs links or settings, which is the only write allowed in a hidden file. */
  repair?: boolean;
  /** True if the new text names a hidden file, so previews must omit it. */
  undisclosed?: boolean;
}

/** Requires that `to` does not exist. */
export interface RenameStep {
  kind: 'rename';
  path: VaultPath;
  to: VaultPath;
  folder: boolean;
  /** The preconditions for the file, or for each file in the directory, after the preceding steps. */
  holds: FilePrecondition[];
}

/** Does nothing if the directory exists. */
export interface MakeDirectoryStep {
  kind: 'makeFolder';
  path: VaultPath;
}

/** Does nothing unless the directory is empty. */
export interface RemoveDirectoryStep {
  kind: 'removeFolder';
  path: VaultPath;
}

/** Every directory that a step needs exists on disk, or is created by an earlier step. */
export type Step = CreateStep | ReplaceStep | RenameStep | MakeDirectoryStep | RemoveDirectoryStep;

/** The part of a change that one undo reverted, if that was not all of it. */
export interface UndoPart {
  /** The indexes of the reverted steps in the record of that change. */
  steps: number[];
  /** The number of that change's steps that write or move a file. */
  stepCount: number;
  /** True if the undo skipped files. */
  partial: boolean;
}

export interface NewChange {
  tool: string;
  /** The authenticated client that requested the change. */
  client?: string;
  /** One line for the history. It names only `subjects`, and quotes no note. */
  summary: string;
  /** The paths that the caller specified. */
  subjects: VaultPath[];
  /** For an undo, the id of the change that it reverts. */
  undoes?: string;
  undoPart?: UndoPart;
  renames?: RecordedRename[];
  report?: StoredReport;
  steps: Step[];
}

/** A started or committed change, as stored in the journal and the history. */
export interface ChangeRecord extends NewChange {
  id: string;
  time: string;
  /** Only in version 1 records: the directories created before the first step, outermost first. */
  madeFolders?: VaultPath[];
  /** Not stored. `VisibleHistory` moves the writes of settings files here from `steps`, for an undo. */
  settingsSteps?: ReplaceStep[];
}

/** A `ChangeRecord` without file contents. */
export interface ChangeHeader extends Omit<ChangeRecord, 'steps' | 'settingsSteps'> {
  steps: (
    Exclude<Step, CreateStep | ReplaceStep> | Omit<CreateStep, 'bytes'> | Omit<ReplaceStep, 'before' | 'bytes'>
  )[];
}

const MAX_STORED_ATTACHMENT_BYTES = 64 * 1024;

/**
 * Drops the bytes of a large new attachment. Undo needs only its revision, and the bytes would evict note texts from
 * the history.
 */
export function toStoredStep(step: Step): Step {
  if (
    step.kind !== 'create' ||
    step.bytes.length <= MAX_STORED_ATTACHMENT_BYTES ||
    getFileKind(step.path) !== 'attachment'
  )
    return step;
  return { kind: 'create', path: step.path, bytes: Buffer.alloc(0), revision: computeRevision(step.bytes) };
}

/** True if `step` replaces a file in Obsidian's configuration directory. Its contents must never reach a caller. */
export function isSettingsStep(step: Pick<Step, 'kind' | 'path'>): boolean {
  return step.kind === 'replace' && isConfigPath(step.path);
}

export function getWrittenRevision(step: CreateStep | ReplaceStep): string {
  return (step.kind === 'create' && step.revision) || computeRevision(step.bytes);
}

export function formatStatFingerprint(size: number, modified: number): string {
  return `${size}@${Math.round(modified)}`;
}

/** A fingerprint stays a string because records store it as one. */
export function getFingerprintKind(fingerprint: string): 'revision' | 'stamp' {
  return fingerprint.includes('@') ? 'stamp' : 'revision';
}

/** Returns the path that `step` creates, which must not exist before it. */
export function getStepDestination(step: Step): VaultPath | undefined {
  if (step.kind === 'rename') return step.to;
  return step.kind === 'create' || step.kind === 'makeFolder' ? step.path : undefined;
}

/** Returns the file contents in `step`: the old content, if any, then the new. */
export function getStepContents(step: Step): Buffer[] {
  if (step.kind === 'replace') return [step.before, step.bytes];
  return step.kind === 'create' ? [step.bytes] : [];
}

/** `displayName` is the quoted path, or a placeholder if the file is hidden. */
export function createExternalChangeError(displayName: string): VaultError {
  return new VaultError(
    'CONFLICT',
    `${displayName} has been changed, moved or created by something else, and was left as it is. Read it again before you retry.`,
  );
}
