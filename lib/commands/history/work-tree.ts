// Matches the notes in HEAD with those on disk, through the renames that are not committed yet.
import type { ChangeHeader } from '../../changes/steps.ts';
import { isInTrash, rebasePath, type VaultPath } from '../../core/paths.ts';
import { isNoteFile, type NoteFile, type VaultFile } from '../../index/vault-file.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { scanBlobTexts } from './blobs.ts';
import type { CommitIndex, Lifetime } from './commit-index.ts';
import { pairSimilarFiles } from './similarity.ts';

export interface WorkTree {
  /** By disk path, hidden notes included. */
  lifetimes: Map<VaultPath, Lifetime>;
  /** The inverse of `lifetimes`. A note of HEAD that it lacks has been deleted since. */
  diskPaths: Map<Lifetime, VaultPath>;
}

function toGitPath(path: VaultPath): VaultPath {
  return path.normalize() as VaultPath;
}

function getLastCommitTime(lifetime: Lifetime | undefined): number {
  return lifetime?.entries.at(-1)?.commit.time ?? -Infinity;
}

/** Maps the path, possibly in the trash, that each note of HEAD has after the uncommitted changes in `oldestFirst`. */
function applyRecordedMoves(index: CommitIndex, oldestFirst: readonly ChangeHeader[]): Map<VaultPath, Lifetime> {
  const lifetimes = new Map([...index.lifetimes].filter(([, lifetime]) => index.getHeadBlobId(lifetime)));
  for (const { time, steps } of oldestFirst) {
    // A commit's time has whole seconds.
    const moveTime = Math.floor(Date.parse(time) / 1000) * 1000;
    for (const step of steps.filter((candidate) => candidate.kind === 'rename')) {
      for (const { path } of step.holds) {
        const [from, to] = [toGitPath(path), toGitPath(rebasePath(path, step.path, step.to))];
        const lifetime = lifetimes.get(from);
        const isCommitted = getLastCommitTime(lifetime) > moveTime || getLastCommitTime(lifetimes.get(to)) >= moveTime;
        if (lifetime === undefined || isCommitted) continue;
        lifetimes.delete(from);
        lifetimes.set(to, lifetime);
      }
    }
  }
  return lifetimes;
}

async function* scanNoteTexts(
  vault: VaultView,
  files: readonly NoteFile[],
): AsyncGenerator<[{ path: VaultPath }, string]> {
  for await (const notes of vault.scanContents(files)) for (const { path, text } of notes) yield [{ path }, text];
}

export async function matchWorkTree(
  index: CommitIndex,
  vault: VaultView,
  oldestFirst: readonly ChangeHeader[],
): Promise<WorkTree> {
  const workTree: WorkTree = { lifetimes: new Map(), diskPaths: new Map() };
  function addMatch(path: VaultPath, lifetime: Lifetime): void {
    workTree.lifetimes.set(path, lifetime);
    workTree.diskPaths.set(lifetime, path);
  }
  const unmatchedLifetimes = applyRecordedMoves(index, oldestFirst);
  const untrackedFiles: VaultFile[] = [];
  for (const file of (await vault.snapshot()).withHidden.files.filter(({ kind }) => kind === 'note')) {
    const lifetime = unmatchedLifetimes.get(toGitPath(file.path));
    unmatchedLifetimes.delete(toGitPath(file.path));
    if (lifetime) addMatch(file.path, lifetime);
    else untrackedFiles.push(file);
  }
  const missingLifetimes = [...unmatchedLifetimes].flatMap(([path, lifetime]) => (isInTrash(path) ? [] : lifetime));
  if (missingLifetimes.length > 0 && untrackedFiles.length > 0) {
    const pairs = await pairSimilarFiles(
      scanBlobTexts(index.repository, missingLifetimes, (lifetime) => index.getHeadBlobId(lifetime) as string),
      scanNoteTexts(vault, untrackedFiles.filter(isNoteFile)),
    );
    for (const [{ path }, lifetime] of pairs) addMatch(path, lifetime);
  }
  // A note that was deleted and created again continues its path's history.
  for (const { path } of untrackedFiles) {
    const lifetime = index.lifetimes.get(toGitPath(path));
    if (lifetime && index.getHeadBlobId(lifetime) && !workTree.lifetimes.has(path) && !workTree.diskPaths.has(lifetime))
      addMatch(path, lifetime);
  }
  return workTree;
}
