// Implements `Storage` for one call, on top of the disk thread and the index.
import { setTimeout as sleep } from 'node:timers/promises';
import { createHiddenPathError } from '../changes/draft/write-policy.ts';
import { groupBy, getOrCreate } from '../core/collections.ts';
import { quote, VaultError, type ReadError } from '../core/errors.ts';
import { getFileName, getParentPath, foldName, joinPath, getFileKind, type VaultPath } from '../core/paths.ts';
import type { DecodedText } from '../formats/encoding.ts';
import type { TextFile } from '../formats/text-file.ts';
import { ParsedRecord } from '../index/records/file-record.ts';
import type { Snapshot } from '../index/snapshot.ts';
import type { LoadedFile, RecordedFile, VaultFile } from '../index/vault-file.ts';
import type { VisibilityPolicy } from '../index/visibility.ts';
import type { PathPurpose, SettingsFile, Storage } from '../view/storage.ts';
import { createUnreadableError } from '../view/vault-view.ts';
import type { VaultIndex } from './cache/vault-index.ts';
import { ContentReader } from './content-reader.ts';
import { listNames, locateInVault, readInVault } from './disk/disk.ts';
import type { LocatedEntry } from './disk/jobs.ts';
import { EMPTY_FILE_STAT, type FileStat } from './disk/file-stat.ts';
import { PLACEHOLDER_PROBLEM } from './io-errors.ts';
import type { VaultRoot } from './safe-path.ts';
import { SettingsReader } from './settings-reader.ts';

/** Some programs save by truncating a file and then writing it. A file emptied within this window may be mid-save. */
const SAVE_WINDOW_MS = 2000;
const POLL_INTERVAL_MS = 100;
/** After this time, a file that keeps changing is returned as it is, and the commit's checks reject it. */
const MAX_WAIT_MS = 5000;

function isPossiblySaving({ size, modified, record }: VaultFile): boolean {
  return size === 0 && record !== undefined && Math.abs(Date.now() - modified) < SAVE_WINDOW_MS;
}

/** Caches resolved paths and directory listings, so an instance must serve only one call. */
export class DiskStorage implements Storage {
  readonly #root: VaultRoot;
  readonly #index: VaultIndex;
  readonly #contentReader: ContentReader;
  readonly #isForWriting: boolean;
  readonly #located = new Map<string, Promise<LocatedEntry>>();
  /** Directory entries, by directory and then by case-folded name. */
  readonly #entries = new Map<string, Promise<Map<string, VaultPath[]>>>();
  readonly #settingsReader: SettingsReader;
  #rescan: Promise<unknown> | undefined;

  constructor(root: VaultRoot, index: VaultIndex, isForWriting: boolean) {
    this.#root = root;
    this.#index = index;
    this.#contentReader = new ContentReader(root, index);
    this.#settingsReader = new SettingsReader(root);
    this.#isForWriting = isForWriting;
  }

  locate(rawPath: string, purpose: PathPurpose): Promise<LocatedEntry> {
    return getOrCreate(this.#located, `${purpose}:${rawPath}`, () => this.#locateVisible(rawPath, purpose));
  }

  async listEntries(directory: VaultPath): Promise<VaultPath[]> {
    return [...(await this.#getEntries(directory)).values()].flat();
  }

  async findNameCollisions(path: VaultPath): Promise<VaultPath[]> {
    return (await this.#getEntries(getParentPath(path))).get(foldName(getFileName(path))) ?? [];
  }

  async load(path: VaultPath, asText: boolean): Promise<LoadedFile> {
    const file = await this.#loadOnce(path, asText);
    return this.#isForWriting && isPossiblySaving(file) ? this.#waitUntilStable(file) : file;
  }

  readContents(files: readonly RecordedFile[], shouldRetain: boolean): Promise<TextFile[]> {
    return this.#contentReader.readContents(files, shouldRetain);
  }

  async readBytes(path: VaultPath, limitBytes: number): Promise<Uint8Array> {
    const file = await this.load(path, false);
    const read = file.problem ? null : await readInVault(this.#root, path, 'stored', limitBytes);
    if (read?.result instanceof Uint8Array) return read.result;
    throw createUnreadableError({ path, problem: read && 'reason' in read.result ? read.result : file.problem });
  }

  async getSnapshot(): Promise<Snapshot> {
    if (!this.#isForWriting) return this.#index.getSnapshot();
    const snapshot = await this.#index.getRescannedSnapshot();
    // A note that is mid-save is temporarily missing its links.
    const savingFiles = this.#index.cache.takeEmptied().filter(isPossiblySaving);
    if (savingFiles.length === 0) return snapshot;
    await Promise.allSettled(savingFiles.map((file) => this.#waitUntilStable(file)));
    return this.#index.getRescannedSnapshot();
  }

  getCachedSnapshot(): Promise<Snapshot> {
    return this.#index.getCachedSnapshot();
  }

  findConfigDirectory(): Promise<VaultPath | undefined> {
    return this.#settingsReader.findConfigDirectory();
  }

  readSettings(name: string): Promise<unknown> {
    return this.#settingsReader.readSettings(name);
  }

  loadSettingsFile(name: string): Promise<SettingsFile | undefined> {
    return this.#settingsReader.loadSettingsFile(name);
  }

  get visibility(): VisibilityPolicy {
    return this.#index.cache.visibility;
  }

  async rescan(): Promise<void> {
    await (this.#rescan ??= this.#index.getRescannedSnapshot());
  }

  /** The disk thread applies the hide entries. This adds the hidden attachments, which only the index knows. */
  async #locateVisible(rawPath: string, purpose: PathPurpose): Promise<LocatedEntry> {
    const located = await locateInVault(this.#root, rawPath, purpose);
    if (!this.visibility.isActive || (purpose !== 'read' && purpose !== 'create')) return located;
    const isFile = located.type === 'file' || located.type === 'placeholder';
    // The hidden note that refers to it may be newer than the last full scan.
    if (isFile && getFileKind(located.path) === 'attachment') await this.rescan();
    if (!this.visibility.isHidden(located.path)) return located;
    if (purpose === 'create') throw createHiddenPathError();
    const missing = rawPath.split(/[/\\]/).filter((segment) => segment !== '' && segment !== '.');
    return {
      path: missing.join('/') as VaultPath,
      type: 'missing',
      missingSegments: missing,
      isSymlink: false,
      fileStat: undefined,
    };
  }

  #getEntries(directory: VaultPath): Promise<Map<string, VaultPath[]>> {
    return getOrCreate(this.#entries, directory, async () => {
      const paths = (await listNames(this.#root, directory)).map((name) => joinPath(directory, name));
      return groupBy(paths, (path) => foldName(getFileName(path)));
    });
  }

  #createLoadedFile(path: VaultPath, fileStat: FileStat, result: DecodedText | ReadError | undefined): LoadedFile {
    const { size, modified, created } = fileStat;
    const kind = getFileKind(path);
    const problem = result && 'reason' in result ? result : undefined;
    const text = result && 'source' in result ? result : undefined;
    const content = text && this.#contentReader.createContent(path, fileStat, text, true);
    const record = content && kind !== 'attachment' ? new ParsedRecord(content) : undefined;
    const hidden = this.visibility.isHidden(path);
    const excluded = this.#index.cache.files.get(path)?.excluded ?? false;
    return { path, kind, size, modified, created, hidden, excluded, record, problem, content };
  }

  async #loadOnce(path: VaultPath, asText: boolean): Promise<LoadedFile> {
    const read = asText ? await readInVault(this.#root, path, 'stored') : null;
    if (read && !(read.result instanceof Uint8Array)) return this.#createLoadedFile(path, read.fileStat, read.result);
    const { type, fileStat } = await locateInVault(this.#root, path, 'stored');
    if (type === 'placeholder') return this.#createLoadedFile(path, EMPTY_FILE_STAT, PLACEHOLDER_PROBLEM);
    if (fileStat && !asText) return this.#createLoadedFile(path, fileStat, undefined);
    this.#index.markStale([path]);
    throw new VaultError(
      'FILE_NOT_FOUND',
      `${quote(path)} has just been moved or deleted. Search or list the vault to find it.`,
    );
  }

  /** Polls until the file has been empty for `SAVE_WINDOW_MS`, or its content has stopped changing. */
  async #waitUntilStable(initialFile: VaultFile): Promise<LoadedFile> {
    const deadline = performance.now() + MAX_WAIT_MS;
    for (let file = initialFile; ;) {
      await sleep(POLL_INTERVAL_MS);
      const next = await this.#loadOnce(file.path, true);
      const isUnchanged = next.size === file.size && next.modified === file.modified;
      if ((isUnchanged && !isPossiblySaving(next)) || performance.now() > deadline) return next;
      file = next;
    }
  }
}
