// Saves a copy in the vault of any text that a rollback would otherwise leave in no file.
import { PathMapping } from '../../changes/path-mapping.ts';
import { isSettingsStep, type CreateStep, type ReplaceStep } from '../../changes/steps.ts';
import { isConfigPath } from '../../core/config-paths.ts';
import { getUtf8Prefix } from '../../core/file-name-validation.ts';
import {
  getExtension,
  getParentPath,
  isWithin,
  joinPath,
  getFileKind,
  getFileTitle,
  TRASH_DIRECTORY,
  type VaultPath,
} from '../../core/paths.ts';
import { decodeLossy } from '../../formats/encoding.ts';
import { tryLstat } from '../host-paths.ts';
import { isHidden } from '../safe-path.ts';
import { hasFileContent, resolveStepPath, matchesFileFingerprint, readIfFile } from './checks.ts';
import { removeFile, fsyncDirectory, writeNewFile } from './durable-fs.ts';
import { isSameFile, renameNoReplace, tryLink } from './rename-no-replace.ts';
import type { TransactionContext } from './transaction-context.ts';

const MAX_TITLE_BYTES = 200;

/** The text that `path` had before the change is now at `to`. */
export interface DisplacedText {
  path: VaultPath;
  to: VaultPath;
  /** Set if `to` has the text that the change gave `path`, not the earlier text. */
  isNewText?: boolean;
}

/** Counts the occurrences of each non-blank line. */
function countLines(bytes: Buffer): Map<string, number> {
  const counts = new Map<string, number>();
  const text = decodeLossy(bytes);
  for (const line of text.split(/[\r\n]+/)) if (line.trim() !== '') counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/** Returns the lines of `bytes` that remain after removing one for each identical line of `otherBytes`. */
function subtractLines(bytes: Buffer, otherBytes: Buffer = Buffer.alloc(0)): string[] {
  const otherCounts = countLines(otherBytes);
  return [...countLines(bytes)].flatMap(([line, count]) =>
    Array.from({ length: count - (otherCounts.get(line) ?? 0) }, () => line),
  );
}

/**
 * Saves `bytes` beside `path`, so that its links work, or in the trash if that directory is gone or `path` is hidden.
 * If the hidden file `source` contains them, the copy is a hard link to it, so a program that has it open loses nothing.
 */
export async function saveRecoveryCopy(
  context: TransactionContext,
  index: number,
  path: VaultPath,
  bytes: Buffer,
  source?: string,
): Promise<VaultPath> {
  const { root } = context;
  // A settings file may contain secrets, and a caller can restore a file from the trash.
  const usesSameDirectory =
    isConfigPath(path) || (!isHidden(root, path) && resolveStepPath(root, getParentPath(path)).stats?.isDirectory());
  const directory = usesSameDirectory ? getParentPath(path) : TRASH_DIRECTORY;
  context.makeDirectory(directory);
  const staged = context.getTemporaryPath(index, 'copy', directory);
  const title = getUtf8Prefix(getFileTitle(path), MAX_TITLE_BYTES);
  await removeFile(staged);
  for (let counter = 0; ; counter++) {
    const to = joinPath(directory, `${title} (recovered${counter === 0 ? '' : ` ${counter}`})${getExtension(path)}`);
    const { absolute, stats } = resolveStepPath(root, to);
    // An interrupted rollback may already have created this copy.
    if (stats && !hasFileContent(absolute, bytes)) continue;
    if (stats === undefined) {
      if (source === undefined || !tryLink(source, staged))
        await writeNewFile(
          staged,
          bytes,
          tryLstat(context.getTemporaryPath(index, 'old')) ?? resolveStepPath(root, path).stats,
        );
      await renameNoReplace(root, staged, to);
    }
    await fsyncDirectory(resolveStepPath(root, directory).absolute);
    return to;
  }
}

export interface RollbackExtent {
  /** The number of steps, from the first, that may have run. */
  attemptedCount: number;
  /** The steps that could not be rolled back. */
  skippedIndexes: ReadonlySet<number>;
}

/** A step that was rolled back, and the lines that this removed from its file. */
interface RolledBackWrite {
  index: number;
  step: CreateStep | ReplaceStep;
  lines: string[];
}

/** After a crash, a rolled-back `create` cannot be told from one that never ran, so both count. */
function listRolledBackWrites(
  context: TransactionContext,
  { attemptedCount, skippedIndexes }: RollbackExtent,
): RolledBackWrite[] {
  return context.change.steps.slice(0, attemptedCount).flatMap((step, index): RolledBackWrite[] => {
    if (skippedIndexes.has(index) || (step.kind !== 'create' && step.kind !== 'replace')) return [];
    if (step.kind === 'create')
      return getFileKind(step.path) === 'attachment' ? [] : [{ index, step, lines: subtractLines(step.bytes) }];
    if (step.repair || tryLstat(context.getTemporaryPath(index, 'new'))) return [];
    return [{ index, step, lines: subtractLines(step.bytes, step.before) }];
  });
}

/**
 * Yields the current content of each note that the change moves to the trash and another program has since changed or
 * deleted. A note with a `replace` step is skipped, since the journal has its earlier content.
 */
function* readChangedTrashSources(context: TransactionContext): Generator<Buffer> {
  const { steps } = context.change;
  const replacedPaths = new Set(steps.filter(({ kind }) => kind === 'replace').map(({ path }) => path));
  const pathMapping = new PathMapping();
  for (const step of steps) {
    if (step.kind !== 'rename') continue;
    for (const precondition of isWithin(step.to, TRASH_DIRECTORY) ? step.holds : []) {
      context.tick();
      const path = pathMapping.getOrigin(precondition.path) ?? precondition.path;
      if (replacedPaths.has(path) || getFileKind(path) === 'attachment') continue;
      const { absolute } = resolveStepPath(context.root, path);
      if (!matchesFileFingerprint(absolute, precondition)) yield readIfFile(absolute) ?? Buffer.alloc(0);
    }
    pathMapping.move(step.path, step.to, step.folder);
  }
}

/** True if a note that the change may have merged into another now lacks one of `withdrawnLines`. */
function isMergedTextMissing(context: TransactionContext, rolledBackLines: readonly string[]): boolean {
  if (rolledBackLines.length === 0) return false;
  const rolledBackText = Buffer.from(rolledBackLines.join('\n'));
  for (const content of readChangedTrashSources(context))
    if (subtractLines(rolledBackText, content).length > 0) return true;
  return false;
}

/** Copies the hidden files of `step` that another program wrote to, through a descriptor or a hard link. */
async function* copyConcurrentSaves(
  context: TransactionContext,
  index: number,
  step: ReplaceStep,
): AsyncGenerator<DisplacedText> {
  for (const [role, expected] of [
    ['old', step.before],
    ['interim', step.bytes],
  ] as const) {
    const source = context.getTemporaryPath(index, role);
    const content = readIfFile(source);
    if (content === undefined || content.equals(expected)) continue;
    if (isSameFile(source, resolveStepPath(context.root, step.path).absolute)) continue;
    const to = await saveRecoveryCopy(context, index, step.path, content, source);
    yield { path: step.path, to, isNewText: role === 'interim' };
  }
}

/**
 * Saves a copy of each text that the rollback would otherwise leave in no file, counting identical lines separately.
 * Call it after the steps are rolled back, and before their hidden files are deleted.
 */
export async function* saveRecoveryCopies(
  context: TransactionContext,
  extent: RollbackExtent,
): AsyncGenerator<DisplacedText> {
  const rolledBackWrites = listRolledBackWrites(context, extent);
  const rolledBackLines = rolledBackWrites.flatMap(({ lines }) => lines);
  const rolledBackLineSet = new Set(rolledBackLines);
  for (const [index, step] of context.change.steps.entries()) {
    if (step.kind !== 'replace') continue;
    context.tick();
    yield* copyConcurrentSaves(context, index, step);
    if (isSettingsStep(step)) continue;
    const isSkipped = extent.skippedIndexes.has(index);
    const current = readIfFile(resolveStepPath(context.root, step.path).absolute);
    if (current?.equals(step.before)) continue;
    // A repair removes no text. An identical line that the file has now may be one that the owner added.
    const hasRemovedLines = isSkipped && !step.repair && subtractLines(step.before, step.bytes).length > 0;
    // The owner may have seen a line in two files, and deleted it from this one.
    if (hasRemovedLines || subtractLines(step.before, current).some((line) => rolledBackLineSet.has(line)))
      yield { path: step.path, to: await saveRecoveryCopy(context, index, step.path, step.before) };
  }

  // The earlier text of a merged note may now exist only in the new text of the note that it was merged into.
  if (!isMergedTextMissing(context, rolledBackLines)) return;
  for (const { index, step, lines } of rolledBackWrites) {
    if (lines.length > 0)
      yield { path: step.path, to: await saveRecoveryCopy(context, index, step.path, step.bytes), isNewText: true };
  }
}
