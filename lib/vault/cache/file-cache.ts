// The current entry of every file in a vault, and how it is brought up to date. Only a changed file is read again.
import { isDeepStrictEqual } from 'node:util';
import { VaultError } from '../../core/errors.ts';
import { compareText, getParentPath, type VaultPath } from '../../core/paths.ts';
import { computeVisibility } from '../../index/hidden-attachments.ts';
import { IndexedFiles } from '../../index/indexed-files.ts';
import { Snapshot, type AppSettings, type SnapshotData } from '../../index/snapshot.ts';
import type { VaultFile, VaultDirectory } from '../../index/vault-file.ts';
import { VisibilityPolicy } from '../../index/visibility.ts';
import { findExcludedPaths } from '../../obsidian-config/exclusions.ts';
import { isInLogseqDirectory, LOGSEQ_CONFIG } from '../../index/logseq-paths.ts';
import { readAppSettings } from '../../obsidian-config/obsidian.ts';
import { checkRoot, locateAll } from '../disk/disk.ts';
import { listFiles, type FileVisitor } from '../disk/listing.ts';
import type { VaultRoot } from '../safe-path.ts';
import { SettingsReader } from '../settings-reader.ts';
import { HUNG_READ_RETRY_MS, type CachedFile } from './cached-file.ts';
import { DiskCaptureReader } from './capture-reader.ts';
import type { FileIndexer } from './file-indexer.ts';
import { FileScan, type CachedFileUpdates } from './file-scan.ts';

type Directories = readonly VaultDirectory[];

export class FileCache {
  files = new IndexedFiles<CachedFile>([]);
  /** A new object whenever anything differs. Undefined before the first scan. */
  parts: SnapshotData | undefined;
  /** Before the first scan it has only the hide entries, and no hidden attachment. */
  visibility: VisibilityPolicy;
  readonly #root: VaultRoot;
  readonly #indexer: FileIndexer;
  readonly #captureReader: DiskCaptureReader;
  #emptiedPaths = new Set<VaultPath>();
  #retryDirectoriesAt = 0;

  constructor(root: VaultRoot, indexer: FileIndexer) {
    this.#root = root;
    this.#indexer = indexer;
    this.#captureReader = new DiskCaptureReader(root);
    this.visibility = new VisibilityPolicy(root.hide);
  }

  /** Compares the stat of every file with the disk. */
  async rescan(): Promise<void> {
    const startedAt = Date.now();
    const hungDirectories = (this.parts?.directories ?? [])
      .filter(({ problem }) => problem?.code === 'TIMEOUT' && startedAt < this.#retryDirectoriesAt)
      .map(({ path }) => path);
    if (hungDirectories.length === 0) this.#retryDirectoriesAt = startedAt + HUNG_READ_RETRY_MS;
    await checkRoot(this.#root);
    const scan = new FileScan(this.files, this.#indexer, this.visibility);
    const logseqFiles: Parameters<FileVisitor>[] = [];
    const visitFile: FileVisitor = (path, stat, problem) => {
      if (isInLogseqDirectory(path)) logseqFiles.push([path, stat, problem]);
      else scan.checkFile(path, stat, problem);
    };
    const [listing, settings] = await Promise.all([
      listFiles(this.#root, visitFile, { skippedDirectories: hungDirectories, findsDirectoriesFirst: !this.parts }),
      readAppSettings(new SettingsReader(this.#root)),
    ]);
    const rootProblem = listing.problems.get('' as VaultPath);
    if (rootProblem) throw new VaultError(rootProblem.code, `The vault's directory ${rootProblem.reason}.`);
    const isLogseq = logseqFiles.some(([path]) => path === LOGSEQ_CONFIG);
    if (isLogseq) settings.ignoreFilters.push('logseq/');
    // Without a record, Logseq's backups are skipped by every search, repair and replacement.
    for (const [path, stat, problem] of logseqFiles) scan.checkFile(path, stat, problem, !isLogseq);
    scan.removeUncheckedFiles();
    const { visibility } = this;
    const directories = listing.directories
      .sort(compareText)
      .map((path) => ({ path, hidden: visibility.isHidden(path), problem: listing.problems.get(path) }));
    const links = listing.links.map(({ path }) => ({ path, hidden: visibility.isHidden(path), problem: undefined }));
    await this.#finishScan(scan, directories, links, settings);
  }

  /** Checks only `paths`. Returns false, having done nothing, if only a full scan can tell what happened. */
  async refresh(paths: readonly VaultPath[]): Promise<boolean> {
    if (this.parts === undefined) return false;
    const { directories, externalSymlinks, settings } = this.parts;
    const directoryPaths = new Set(['', ...directories.map(({ path }) => path)]);
    const needsRescan = (path: VaultPath): boolean =>
      isInLogseqDirectory(path) || directoryPaths.has(path) || !directoryPaths.has(getParentPath(path));
    if (paths.some(needsRescan)) return false;
    const scan = new FileScan(this.files, this.#indexer, this.visibility);
    const locations = await locateAll(this.#root, paths);
    for (const [index, path] of paths.entries()) {
      const location = locations[index];
      if (location?.path !== path || location.type === 'folder' || location.type === 'placeholder') return false;
      const { fileStat: stat } = location;
      // On a case-insensitive filesystem, a file that changed only the case of its name still has its old path.
      if (stat && !this.files.get(path) && process.platform !== 'linux') return false;
      if (stat) scan.checkFile(path, stat, undefined);
      else scan.removeFile(path);
    }
    await this.#finishScan(scan, directories, externalSymlinks, settings);
    return true;
  }

  /** Makes the next check of each file that passes `test` read it again, whatever its stat. */
  expireFiles(test: (file: CachedFile) => boolean): void {
    const expiredFiles = this.files.all.filter(test);
    this.files = this.files.with(new Map(expiredFiles.map((file) => [file.path, { ...file, expiresAt: 0 }])));
  }

  /** Drops what was derived from the records' segments. Call it after records have moved to other segments. */
  renewParts(): void {
    this.files = this.files.with(new Map());
    this.parts &&= { ...this.parts, files: this.files };
  }

  /** Returns the files that have become empty since the last call, as they are now. */
  takeEmptied(): VaultFile[] {
    const files = [...this.#emptiedPaths].flatMap((path) => this.files.get(path) ?? []);
    this.#emptiedPaths = new Set();
    return files;
  }

  /** Returns `updates` applied to the cached files, with every `excluded` flag matching `ignoreFilters`. */
  #applyExclusions(updates: CachedFileUpdates, ignoreFilters: readonly string[]): IndexedFiles<CachedFile> {
    const files = this.files.with(updates);
    const hasSameFilters = isDeepStrictEqual(ignoreFilters, this.parts?.settings.ignoreFilters ?? []);
    if (hasSameFilters && ignoreFilters.length === 0) return files;
    const uncheckedFiles = hasSameFilters ? [...updates.values()].filter((file) => file !== undefined) : files.all;
    const excludedPaths = findExcludedPaths(
      ignoreFilters,
      uncheckedFiles.map(({ path }) => path),
    );
    const outdatedFiles = uncheckedFiles.filter(({ path, excluded }) => excluded !== excludedPaths.has(path));
    return files.with(new Map(outdatedFiles.map((file) => [file.path, { ...file, excluded: !file.excluded }])));
  }

  /** Finishes `scan` and replaces `parts`. If it throws, the cache is unchanged. */
  async #finishScan(
    scan: FileScan,
    directories: Directories,
    externalSymlinks: Directories,
    settings: AppSettings,
  ): Promise<void> {
    const updates = await scan.finish();
    updates.forEach((file, path) => {
      const oldFile = this.files.get(path);
      if (file?.size === 0 && oldFile && oldFile.size > 0) this.#emptiedPaths.add(path);
    });
    const oldContext = [this.parts?.directories, this.parts?.externalSymlinks, this.parts?.settings];
    if (updates.size === 0 && isDeepStrictEqual([directories, externalSymlinks, settings], oldContext)) return;
    let files = this.#applyExclusions(updates, settings.ignoreFilters);
    const parts: SnapshotData = {
      files,
      directories,
      externalSymlinks,
      settings,
      visibility: this.visibility,
      findExcludedPaths: findExcludedPaths.bind(undefined, settings.ignoreFilters),
    };
    if (this.visibility.isActive) {
      const visibility = await computeVisibility(new Snapshot(parts), this.#root.hide, this.#captureReader);
      const outdatedFiles = files.all.filter(
        ({ path, kind, hidden }) => kind === 'attachment' && hidden !== visibility.isHidden(path),
      );
      files = files.with(new Map(outdatedFiles.map((file) => [file.path, { ...file, hidden: !file.hidden }])));
      this.visibility = visibility;
    }
    this.files = files;
    this.parts = { ...parts, files, visibility: this.visibility };
  }
}
