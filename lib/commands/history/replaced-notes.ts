// To Git, a note that its owner moved to a hidden path and replaced with another looks like one edited note. This
// module finds the commit of that replacement, so that the hidden note's versions are not disclosed.
import { getFileHistory } from '../../changes/file-history.ts';
import type { VaultPath } from '../../core/paths.ts';
import { isNoteFile } from '../../index/vault-file.ts';
import type { Commit } from '../../vault/git/commit-log.ts';
import type { GitRepository } from '../../vault/git/repository.ts';
import { scanBlobTexts, toText } from './blobs.ts';
import type { HistoryScope } from './history-scope.ts';
import { computeRetainedShare, SimilarityIndex } from './similarity.ts';

export class ReplacementDetector {
  readonly #scope: HistoryScope;
  readonly #repository: GitRepository;
  #hiddenTexts: Promise<SimilarityIndex<VaultPath>> | undefined;

  constructor(scope: HistoryScope, repository: GitRepository) {
    this.#scope = scope;
    this.#repository = repository;
  }

  /** Returns how many of the newest `revisions` belong to the note that is at `diskPath` now. */
  async countOwnRevisions(
    diskPath: VaultPath,
    revisions: readonly { commit: Commit; blobId: string | undefined }[],
  ): Promise<number> {
    const oldestRecord = getFileHistory(this.#scope.changes, diskPath).at(-1);
    const creationTime = oldestRecord && oldestRecord.pathBefore === undefined ? oldestRecord.change.time : undefined;
    // A commit's time has whole seconds.
    const minTime = creationTime === undefined ? -Infinity : Date.parse(creationTime) - 1000;
    const versions = [...revisions.entries()].filter(([, { blobId }]) => blobId !== undefined);
    let laterText = (await this.#scope.vault.load(diskPath)).content?.text ?? '';
    const texts = scanBlobTexts(this.#repository, versions, ([, { blobId }]) => blobId as string);
    for await (const [[index, { commit }], text] of texts) {
      if (commit.time < minTime) return index;
      if (computeRetainedShare(text, laterText) <= 0.5 && (await this.#isInHiddenNote(text))) return index;
      laterText = text;
    }
    return revisions.length;
  }

  async #isInHiddenNote(text: string): Promise<boolean> {
    const hiddenTexts = await (this.#hiddenTexts ??= this.#indexHiddenTexts());
    if (!hiddenTexts.findSimilar(text).some(({ containedShare }) => containedShare > 0.5)) return false;
    // A text that a change made here replaced never counts, or a caller could test guesses at hidden content.
    const { visibleHistory, now } = this.#scope.context;
    for (const { before } of visibleHistory.readVisibleReplacements(now)) if (toText(before) === text) return false;
    return true;
  }

  async #indexHiddenTexts(): Promise<SimilarityIndex<VaultPath>> {
    const { vault } = this.#scope;
    const { files } = (await vault.snapshot()).withHidden;
    const index = new SimilarityIndex<VaultPath>();
    for await (const notes of vault.scanContents(files.filter(isNoteFile).filter(({ path }) => vault.isHidden(path))))
      for (const { path, text } of notes) index.add(path, text);
    return index;
  }
}
