// Formats a draft's steps as a diff: one unified diff for the model, and per-file diffs for the change card.
import { getParentPath, type VaultPath } from '../core/paths.ts';
import { measureJsonBytes } from '../core/result-size.ts';
import { hasBinaryExtension } from '../formats/attachment-types.ts';
import { takeWithinBudget } from '../view/pagination.ts';
import type { HighlightRange } from './word-diff.ts';
import type { Draft } from './draft/draft.ts';
import { isSettingsStep, type CreateStep, type RenameStep, type ReplaceStep, type Step } from './steps.ts';
import { diffText, FULL_LAYOUT, type DiffFormatter, type DiffLayout, type TextDiff } from './text-diff.ts';

/** Maps a disk path to the file's final path. */
type FinalPathResolver = (path: VaultPath) => VaultPath;

export interface FileDiff {
  path: VaultPath;
  /** The previous path, if the file was moved. */
  from?: VaultPath;
  kind: 'edited' | 'created' | 'moved' | 'folder moved' | 'folder removed' | 'settings repaired';
  lines: string[];
  marks?: HighlightRange[][];
  added?: number;
  removed?: number;
  /** The size in bytes of a new binary file. */
  size?: number;
}

const MAX_DIFF_BYTES = 16_000;
/** Remains for the diff, however long the list of omitted files is. */
const MIN_DIFF_BYTES = 3000;
/** Reserved for the truncation notices, excluding their file names. */
const MAX_NOTICE_BYTES = 250;
const MAX_CARD_DIFF_BYTES = 100_000;
const COMPACT_LAYOUT: DiffLayout = { hasContextLines: false, maxLineLength: 0 };
/** The card uses the first layout in which every changed line fits. */
const CARD_LAYOUTS = [FULL_LAYOUT, { ...FULL_LAYOUT, hasContextLines: false }, COMPACT_LAYOUT];
const MAX_LISTED_FILE_COUNT = 200;
/** Bounds the list of omitted files, so that the result has space for its other fields. */
const MAX_PATH_LIST_BYTES = 24_000;
const DIFF_TIMEOUT_MS = 2000;
/** A settings file has no diff, since even a changed line can contain a secret or the name of a hidden note. */
const SETTINGS_NOTICE = 'is repaired; its text is not shown';

function formatDiffPath(prefix: string, path: string): string {
  return /[\p{Cc}"]/u.test(path) ? JSON.stringify(prefix + path) : prefix + path;
}

function measureLineBytes(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + measureJsonBytes(line), 0);
}

function isContentStep(step: Step): step is CreateStep | ReplaceStep {
  return step.kind === 'create' || step.kind === 'replace';
}

/** Returns the size in bytes if `step` creates a binary file. */
function getBinarySize(step: Step): number | undefined {
  return step.kind === 'create' && hasBinaryExtension(step.path) ? step.bytes.length : undefined;
}

/**
 * Returns each visible changed file once, under its final path. Files that move only with their directory come last.
 */
function listChangedFiles(draft: Draft, steps: readonly Step[]): { file: FileDiff; step?: CreateStep | ReplaceStep }[] {
  const files = new Map<VaultPath, { file: FileDiff; step?: CreateStep | ReplaceStep }>();
  const addFile = (from: VaultPath, path: VaultPath, kind: FileDiff['kind'], step?: CreateStep | ReplaceStep): void => {
    if (!draft.isHidden(from) && !draft.isHidden(path))
      files.set(path, { file: { path, from: from === path ? undefined : from, kind, lines: [] }, step });
  };
  for (const { origin, isDirectory } of draft.moved) {
    const path = draft.getCurrentPath(origin);
    if (path === undefined) addFile(origin, origin, 'folder removed');
    else if (path !== origin) addFile(origin, path, isDirectory ? 'folder moved' : 'moved');
  }
  for (const step of steps.filter(isContentStep)) {
    if (step.kind === 'create') addFile(step.path, step.path, 'created', step);
    else addFile(step.path, draft.getCurrentPath(step.path) ?? step.path, 'edited', step);
  }
  for (const { origin, path } of draft.getChanges())
    if (origin !== undefined && origin !== path && !files.has(path)) addFile(origin, path, 'moved');
  // A moved directory gets its own row only if none of its files is listed.
  const parentDirectories = new Set([...files.keys()].map(getParentPath));
  return [...files.values()].filter(({ file }) => file.kind !== 'folder moved' || !parentDirectories.has(file.path));
}

/** Sets the lines of `file` to those of `diff`, and returns their size in bytes as JSON. */
function assignDiff(file: FileDiff, { lines, added, removed }: TextDiff): number {
  // An entirely changed line needs no word highlights.
  const marks = lines.map((line) => line.marks.filter(([from, to]) => to > from && to - from < line.text.length));
  Object.assign(file, { lines: lines.map(({ sign, text }) => sign + text), marks, added, removed });
  return measureJsonBytes([file.lines, marks]);
}

/** Assigns each file its complete diff in `layout`. Returns false, and stops, once they exceed the budget. */
async function tryLayout(draft: Draft, formatters: Map<FileDiff, DiffFormatter>, layout: DiffLayout): Promise<boolean> {
  let remainingBytes = MAX_CARD_DIFF_BYTES;
  for (const [file, formatDiff] of formatters) {
    const diff = formatDiff(remainingBytes, layout);
    if (diff.isTruncated) return false;
    remainingBytes -= assignDiff(file, diff);
    await draft.scheduler.yieldIfDue();
  }
  return true;
}

/** Assigns each file an equal share of the budget. Small diffs come first, so that large ones get what they leave. */
async function shareBudget(draft: Draft, formatters: Map<FileDiff, DiffFormatter>): Promise<void> {
  const entries = [...formatters].map(([file, formatDiff]) => {
    const { added, removed } = formatDiff(0);
    return { file, formatDiff, lineCount: added + removed };
  });
  let remainingBytes = MAX_CARD_DIFF_BYTES;
  for (const [index, { file, formatDiff }] of entries.sort((a, b) => a.lineCount - b.lineCount).entries()) {
    remainingBytes -= assignDiff(file, formatDiff(remainingBytes / (entries.length - index), COMPACT_LAYOUT));
    await draft.scheduler.yieldIfDue();
  }
}

/** Returns per-file diffs for the change card. Unchanged text is dropped before any changed line is. */
export async function diffByFile(
  draft: Draft,
  steps: readonly Step[],
): Promise<{ files: FileDiff[]; filesOmitted: number }> {
  const changedFiles = listChangedFiles(draft, steps);
  const listedFiles = changedFiles.slice(0, MAX_LISTED_FILE_COUNT);
  const deadline = Date.now() + DIFF_TIMEOUT_MS;
  const formatters = new Map<FileDiff, DiffFormatter>();
  for (const { file, step } of listedFiles) {
    file.size = step && getBinarySize(step);
    if (step === undefined || file.size !== undefined) continue;
    if (isSettingsStep(step)) file.kind = 'settings repaired';
    else formatters.set(file, await diffText(step, deadline));
    await draft.scheduler.yieldIfDue();
  }
  let isComplete = false;
  for (const layout of CARD_LAYOUTS) isComplete ||= await tryLayout(draft, formatters, layout);
  if (!isComplete) await shareBudget(draft, formatters);
  return { files: listedFiles.map(({ file }) => file), filesOmitted: changedFiles.length - listedFiles.length };
}

function formatDiffHeader(step: CreateStep | ReplaceStep | RenameStep, to: VaultPath): string[] {
  if (isSettingsStep(step)) return [`Settings file ${formatDiffPath('b/', to)} ${SETTINGS_NOTICE}`];
  const size = getBinarySize(step);
  if (size === 0) return [`Binary file ${formatDiffPath('b/', to)} is new, and is yet to be uploaded`];
  if (size) return [`Binary file ${formatDiffPath('b/', to)} is new, and has ${size} bytes`];
  if (step.kind !== 'rename')
    return [
      `--- ${step.kind === 'create' ? '/dev/null' : formatDiffPath('a/', step.path)}`,
      `+++ ${formatDiffPath('b/', to)}`,
    ];
  return [
    `diff --git ${formatDiffPath('a/', step.path)} ${formatDiffPath('b/', to)}`,
    `rename from ${formatDiffPath('', step.path)}`,
    `rename to ${formatDiffPath('', to)}`,
  ];
}

/**
 * Returns a unified diff of `steps`, truncated to `MAX_DIFF_BYTES`. Renames come first; omitted files are listed by
 * path.
 */
export async function previewSteps(
  steps: readonly Step[],
  getFinalPath: FinalPathResolver = (path) => path,
): Promise<{ diff: string; truncated: boolean }> {
  const orderedSteps = [...steps.filter((step) => step.kind === 'rename'), ...steps.filter(isContentStep)].map(
    (step) => ({
      step,
      to: step.kind === 'rename' ? step.to : step.kind === 'create' ? step.path : getFinalPath(step.path),
    }),
  );
  const pathLines = takeWithinBudget(
    orderedSteps.slice(0, MAX_LISTED_FILE_COUNT).map(({ to }) => formatDiffPath('  ', to)),
    MAX_PATH_LIST_BYTES,
  );
  const deadline = Date.now() + DIFF_TIMEOUT_MS;
  const lines: string[] = [];
  let displayedCount = 0;
  let isTextTruncated = false;
  for (const { step, to } of orderedSteps) {
    const header = formatDiffHeader(step, to);
    const remainingBytes =
      MAX_DIFF_BYTES -
      MAX_NOTICE_BYTES -
      measureLineBytes([...lines, ...header]) -
      Math.min(measureLineBytes(pathLines.slice(displayedCount + 1)), MAX_DIFF_BYTES - MIN_DIFF_BYTES);
    if (isTextTruncated || remainingBytes < 0) break;
    const textDiff =
      step.kind === 'rename' || isSettingsStep(step) || getBinarySize(step) !== undefined
        ? undefined
        : (await diffText(step, deadline))(remainingBytes);
    lines.push(...header, ...(textDiff?.lines ?? []).map((line) => line.sign + line.text));
    isTextTruncated = textDiff?.isTruncated ?? false;
    displayedCount++;
  }
  const truncated = isTextTruncated || displayedCount < orderedSteps.length;
  const unlistedCount = orderedSteps.length - Math.max(displayedCount, pathLines.length);
  if (truncated)
    lines.push(
      `… the diff is cut here; ${orderedSteps.length - displayedCount} more file(s) would change`,
      ...pathLines.slice(displayedCount),
    );
  if (truncated && unlistedCount > 0 && displayedCount < pathLines.length) lines.push(`  and ${unlistedCount} more`);
  return { diff: lines.map((line) => `${line}\n`).join(''), truncated };
}
