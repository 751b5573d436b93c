import type { VaultError } from '../core/errors.ts';
import type { VaultPath } from '../core/paths.ts';
import type { Rename } from '../formats/renames.ts';
import type { TextFile } from '../formats/text-file.ts';
import type { Snapshot } from '../index/snapshot.ts';
import type { ActionSummary, ChangeSummary } from './summary.ts';
import { createFile } from './create-file.ts';
import type { Draft } from './draft/draft.ts';
import type { FileLinkUpdates } from './links/format-link.ts';
import type { NewChange } from './steps.ts';

export type ToolResult = Record<string, unknown>;

/** A planner's description of the edits that it made to a draft. */
export interface Outcome extends Pick<NewChange, 'subjects' | 'undoes' | 'undoPart'> {
  summary: ChangeSummary;
  /** The tool-specific result fields. */
  result: ToolResult;
  /**
   * What `if_revision` is checked against: the named file's current path, and the revision that the planner read, or
   * null if it created the file.
   */
  revisionTarget?: { path: VaultPath; revision: string | null };
  /**
   * The new link targets. Set by a tool whose purpose is to keep links working: its result counts the repairs, and it
   * is rejected if no link could distinguish two headings.
   */
  linkUpdates?: FileLinkUpdates[];
  /** True if `linkUpdates` are the caller's own edits, which are not made in hidden or non-writable files. */
  isRelink?: boolean;
  /** What the step renamed, other than headings, and the draft's snapshot from before it did. */
  renamed?: { renames: Rename[]; before: Snapshot };
  /** True for an undo that preserves later edits, whose queries may use the names that it reverts. */
  keepsLater?: boolean;
  /** Truncates the complete result to its size limit, after warnings and broken links were added. */
  truncateResult?: (result: ToolResult) => ToolResult;
  /** Returns `error` labelled with the batch step that modified `path`, whose write the file system rejected. */
  labelStepError?: (path: VaultPath, error: VaultError) => unknown;
}

/** The summary of a write to one file, without its path: `{ verb: 'append', objectPrefix: 'to' }`. */
export interface WriteAction extends Pick<ActionSummary, 'verb' | 'mode'> {
  /** The words between the verb and the path. */
  objectPrefix?: string;
}

function buildWriteSummary(action: WriteAction | string, path: VaultPath): ChangeSummary {
  if (typeof action === 'string') return `${action} ${path}`;
  const { verb, mode, objectPrefix } = action;
  return { kind: 'action', verb, mode, object: objectPrefix === undefined ? path : `${objectPrefix} ${path}` };
}

/** Builds the `Outcome` of writing `after`. `before` is undefined if the file is new. */
export function buildWriteOutcome(
  action: WriteAction | string,
  before: TextFile | undefined,
  after: TextFile,
  extraFields: ToolResult,
): Outcome {
  const { path, revision } = after;
  const unchanged = before?.source === after.source || undefined;
  return {
    summary: buildWriteSummary(action, path),
    subjects: [path],
    result: { path, revision, created: before ? undefined : true, unchanged, ...extraFields },
    revisionTarget: { path, revision: before?.revision ?? null },
  };
}

/** Writes `after` to `draft` and returns the outcome. `before` is undefined if the file is new. */
export async function saveOne(
  draft: Draft,
  action: WriteAction | string,
  before: TextFile | undefined,
  after: TextFile,
  extraFields: ToolResult = {},
): Promise<Outcome> {
  if (before) draft.write(before, after);
  const repairCounts = before ? {} : await createFile(draft, after.path, { content: after, bytes: after.encode() });
  return buildWriteOutcome(action, before, after, { ...extraFields, ...repairCounts });
}

export function getResultWarnings(result: object): string[] {
  return 'warnings' in result && Array.isArray(result.warnings) ? (result.warnings as string[]) : [];
}
