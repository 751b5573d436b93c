// Applies an existing step, such as an inverted step of an undo, to a draft.
import { LIMITS } from '../core/limits.ts';
import type { VaultPath } from '../core/paths.ts';
import { decodeText } from '../formats/encoding.ts';
import { computeRevision, type TextFile } from '../formats/text-file.ts';
import { createFileContent } from '../index/vault-file.ts';
import { createUnreadableError, type VaultView } from '../view/vault-view.ts';
import type { Draft } from './draft/draft.ts';
import {
  getFingerprintKind,
  formatStatFingerprint,
  type CreateStep,
  type FilePrecondition,
  type RenameStep,
  type ReplaceStep,
  type Step,
} from './steps.ts';

/** Returns undefined if `bytes` cannot be decoded as text. */
export function decodeTextFile(path: VaultPath, bytes: Buffer): TextFile | undefined {
  const decoded = decodeText(bytes);
  return 'source' in decoded ? createFileContent(path, decoded) : undefined;
}

export async function matchesFingerprint(vault: VaultView, { path, fingerprint }: FilePrecondition): Promise<boolean> {
  const type = await vault.getPathType(path);
  if (type !== 'file') return type === 'placeholder' && fingerprint === formatStatFingerprint(0, 0);
  const file = await vault.load(path);
  if (fingerprint === formatStatFingerprint(file.size, file.modified)) return true;
  if (file.content || getFingerprintKind(fingerprint) === 'stamp') return file.content?.revision === fingerprint;
  return (
    file.size <= LIMITS.noteBytes && computeRevision(await vault.readBytes(path, LIMITS.noteBytes)) === fingerprint
  );
}

async function replayReplace(
  draft: Draft,
  { path, before, bytes, ...flags }: ReplaceStep,
): Promise<VaultPath | undefined> {
  if ((await draft.getPathType(path)) === 'missing') return path;
  const file = await draft.load(path, true);
  if (file.content === undefined) {
    if (draft.isHidden(path)) return path;
    throw createUnreadableError(file);
  }
  if (file.content.revision !== computeRevision(before)) return path;
  const decoded = decodeText(bytes);
  if (!('source' in decoded)) throw createUnreadableError({ path, problem: decoded });
  draft.write(file.content, createFileContent(path, decoded), flags);
  return undefined;
}

async function replayCreate(draft: Draft, { path, bytes }: CreateStep): Promise<VaultPath | undefined> {
  const occupant = await draft.findNameCollision(path);
  if (occupant !== undefined) return occupant;
  await draft.createFile(path, { bytes, content: decodeTextFile(path, bytes) });
  return undefined;
}

async function replayRename(draft: Draft, { path, to, folder, holds }: RenameStep): Promise<VaultPath | undefined> {
  const type = await draft.getPathType(path);
  if (type === 'missing' || folder !== (type === 'folder')) return path;
  for (const precondition of holds) if (!(await matchesFingerprint(draft, precondition))) return precondition.path;
  const expectedPaths = new Set(holds.map((precondition) => precondition.path));
  const unexpectedFile = folder
    ? (await draft.listFilesUnder(path)).find((file) => !expectedPaths.has(file.path))
    : undefined;
  const conflictingPath = unexpectedFile?.path ?? (await draft.findNameCollision(to, path));
  if (conflictingPath === undefined) await draft.move(path, to);
  return conflictingPath;
}

/**
 * Applies `step` to `draft`. If a file violates the step's preconditions, does nothing and returns that file's path.
 */
export async function replayStep(draft: Draft, step: Step): Promise<VaultPath | undefined> {
  if (step.kind === 'replace') return replayReplace(draft, step);
  if (step.kind === 'create') return replayCreate(draft, step);
  if (step.kind === 'rename') return replayRename(draft, step);
  if (step.kind === 'removeFolder') await draft.removeEmptyDirectory(step.path);
  else if (['folder', 'missing'].includes(await draft.getPathType(step.path))) await draft.makeDirectory(step.path);
  else return step.path;
  return undefined;
}
