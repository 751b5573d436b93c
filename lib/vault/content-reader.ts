// Reads the texts that one call needs. Within the call, equal bytes of a file give the same object.
import { getFileKind, type VaultPath } from '../core/paths.ts';
import { hasSameBytes, type DecodedText } from '../formats/encoding.ts';
import type { TextFile } from '../formats/text-file.ts';
import { ParsedRecord, type StoredRecord } from '../index/records/file-record.ts';
import { createFileContent, type RecordedFile } from '../index/vault-file.ts';
import { hasSameStat } from './cache/cached-file.ts';
import { OutdatedSnapshotError } from '../index/outdated-snapshot-error.ts';
import type { VaultIndex } from './cache/vault-index.ts';
import { readTexts } from './disk/disk.ts';
import type { FileStat } from './disk/file-stat.ts';
import type { VaultRoot } from './safe-path.ts';

export class ContentReader {
  readonly #root: VaultRoot;
  readonly #index: VaultIndex;
  readonly #retained = new Map<VaultPath, TextFile>();

  constructor(root: VaultRoot, index: VaultIndex) {
    this.#root = root;
    this.#index = index;
  }

  /** See `Storage.readContents`. */
  async readContents(files: readonly RecordedFile[], shouldRetain: boolean): Promise<TextFile[]> {
    const diskPaths = files.map(({ record }) =>
      record instanceof ParsedRecord ? undefined : (record as StoredRecord).path,
    );
    const unreadPaths = new Set(
      diskPaths.filter((path): path is VaultPath => path !== undefined && !this.#retained.has(path)),
    );
    const contents = new Map<VaultPath, TextFile>();
    const failedPaths: VaultPath[] = [];
    await readTexts(this.#root, [...unreadPaths], (read, path) => {
      if (read === null || !('source' in read.result)) failedPaths.push(path);
      else contents.set(path, this.createContent(path, read.fileStat, read.result, shouldRetain));
    });
    if (failedPaths.length > 0) {
      await this.#index.invalidate(failedPaths);
      throw new OutdatedSnapshotError();
    }
    return files.map(({ path, record }, position) => {
      const diskPath = diskPaths[position];
      if (diskPath === undefined) return (record as ParsedRecord).content.withPath(path);
      return ((contents.get(diskPath) ?? this.#retained.get(diskPath)) as TextFile).withPath(path);
    });
  }

  /** Wraps the `text` that was just read from `path`, and tells the index if it has an older state of that file. */
  createContent(path: VaultPath, stat: FileStat, text: DecodedText, shouldRetain: boolean): TextFile {
    const cachedFile = this.#index.cache.files.get(path);
    const isIndexed = cachedFile !== undefined && cachedFile.expiresAt === undefined && hasSameStat(cachedFile, stat);
    // What a caller has just read must not be older in the next search.
    if (!isIndexed && getFileKind(path) !== 'attachment' && this.#index.cache.parts) this.#index.markStale([path]);
    const retained = this.#retained.get(path);
    if (retained && hasSameBytes(retained, text)) return retained;
    const content = createFileContent(path, text, this.#root.isDendron);
    if (shouldRetain) this.#retained.set(path, content);
    return content;
  }
}
