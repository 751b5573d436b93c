// A `Storage` that overlays a draft's writes and moves on the disk.
import { quote, VaultError } from '../../core/errors.ts';
import {
  compareText,
  getFileName,
  getParentPath,
  isInTrash,
  joinPath,
  getFileKind,
  rebasePath,
  type VaultPath,
} from '../../core/paths.ts';
import type { TextFile } from '../../formats/text-file.ts';
import type { VisibilityFlags, Snapshot } from '../../index/snapshot.ts';
import { ParsedRecord } from '../../index/records/file-record.ts';
import type { LoadedFile, RecordedFile, VaultFile, VaultDirectory } from '../../index/vault-file.ts';
import type { VisibilityPolicy } from '../../index/visibility.ts';
import type { PathLocation, PathPurpose, SettingsFile, Storage } from '../../view/storage.ts';
import { PathMapping, type DraftEntry } from '../path-mapping.ts';
import { locateInDraft } from './locate.ts';
import { SettingsOverlay } from './settings-overlay.ts';

/** The new data of a file. `content` is undefined for a binary file. */
export interface FileData {
  content: TextFile | undefined;
  bytes: Buffer;
}

/** The replacement of the text of a file that exists on disk. */
export interface Rewrite extends FileData {
  before: TextFile;
  content: TextFile;
  /** True if every write to the file was a link repair. */
  repair: boolean;
  /** True if every write to the file changed a link to a hidden file. */
  undisclosed: boolean;
}

type UnflaggedFile = Omit<VaultFile, keyof VisibilityFlags>;

function toLoadedFile(path: VaultPath, fileData: FileData): LoadedFile {
  const now = Date.now();
  const fileStat = { size: fileData.bytes.length, modified: now, created: now };
  const kind = getFileKind(path);
  const content = fileData.content?.withPath(path);
  const record = content && kind !== 'attachment' ? new ParsedRecord(content) : undefined;
  return { path, kind, ...fileStat, hidden: false, excluded: false, record, problem: undefined, content };
}

function withFilePath(file: LoadedFile, path: VaultPath): LoadedFile {
  return file.path === path ? file : { ...file, path, content: file.content?.withPath(path) };
}

export class Overlay implements Storage {
  readonly pathMapping = new PathMapping();
  /** Keyed by disk path. */
  readonly rewrites = new Map<VaultPath, Rewrite>();
  readonly creations = new Map<DraftEntry, FileData>();
  readonly settingsFiles: SettingsOverlay;
  readonly #disk: Storage;
  /** The vault before the draft. Taken once, so that all steps see the same state. */
  #baseSnapshot: Snapshot | undefined;
  #currentSnapshot: Snapshot | undefined;
  #applyUpdates: ReturnType<Snapshot['fork']> | undefined;
  /** Updates not yet applied to `#currentSnapshot`. Undefined marks a removed path. */
  #pendingUpdates = new Map<VaultPath, UnflaggedFile | undefined>();
  #hasDirectoryChanges = false;
  readonly #createdDirectories: DraftEntry[] = [];
  /** Keyed by disk path. The next `load` consumes the entry. */
  readonly #prefetchedFiles = new Map<VaultPath, LoadedFile>();

  constructor(disk: Storage) {
    this.#disk = disk;
    this.settingsFiles = new SettingsOverlay(disk);
  }

  locate(rawPath: string, purpose: PathPurpose): Promise<PathLocation> {
    return locateInDraft(this.#disk, this.pathMapping, rawPath, purpose);
  }

  async listEntries(directory: VaultPath): Promise<VaultPath[]> {
    const origin = this.pathMapping.getOrigin(directory);
    const diskPaths = origin === undefined ? [] : await this.#disk.listEntries(origin);
    return [
      ...this.#mapRemainingEntries(diskPaths, directory),
      ...this.pathMapping.listEntries(directory).map(({ path }) => path),
    ];
  }

  async findNameCollisions(path: VaultPath): Promise<VaultPath[]> {
    const origin = this.pathMapping.getOrigin(getParentPath(path));
    const diskPaths =
      origin === undefined ? [] : await this.#disk.findNameCollisions(joinPath(origin, getFileName(path)));
    return [
      ...this.#mapRemainingEntries(diskPaths, getParentPath(path)),
      ...this.pathMapping.findCaseVariants(path).map((entry) => entry.path),
    ];
  }

  async load(path: VaultPath, asText: boolean): Promise<LoadedFile> {
    const fileData = this.#getFileData(path);
    if (fileData) return toLoadedFile(path, fileData);
    const origin = this.#requireOrigin(path);
    const prefetchedFile = asText ? this.#prefetchedFiles.get(origin) : undefined;
    this.#prefetchedFiles.delete(origin);
    return withFilePath(prefetchedFile ?? (await this.#disk.load(origin, asText)), path);
  }

  /** Reads a file for a later `load`. The commit still detects a change on disk after this read. */
  async prefetch(path: VaultPath): Promise<LoadedFile> {
    const origin = this.#requireOrigin(path);
    const file = await this.#disk.load(origin, true);
    this.#prefetchedFiles.set(origin, file);
    return file;
  }

  async readBytes(path: VaultPath, limitBytes: number): Promise<Uint8Array> {
    return this.#getFileData(path)?.bytes ?? this.#disk.readBytes(this.#requireOrigin(path), limitBytes);
  }

  readContents(files: readonly RecordedFile[], shouldRetain: boolean): Promise<TextFile[]> {
    return this.#disk.readContents(files, shouldRetain);
  }

  /** Returns the snapshot of the vault before the draft. */
  async getBaseSnapshot(): Promise<Snapshot> {
    return (this.#baseSnapshot ??= await this.#disk.getSnapshot());
  }

  async getSnapshot(): Promise<Snapshot> {
    const base = await this.getBaseSnapshot();
    if (this.#pendingUpdates.size > 0 || this.#hasDirectoryChanges) {
      const directories = this.#hasDirectoryChanges ? this.#listDirectories(base) : undefined;
      this.#applyUpdates ??= base.fork();
      this.#currentSnapshot = this.#applyUpdates(this.#pendingUpdates, directories);
      this.#pendingUpdates = new Map();
      this.#hasDirectoryChanges = false;
    }
    return this.#currentSnapshot ?? base;
  }

  async getCachedSnapshot(): Promise<Snapshot> {
    return this.#baseSnapshot ?? this.#disk.getCachedSnapshot();
  }

  findConfigDirectory(): Promise<VaultPath | undefined> {
    return this.#disk.findConfigDirectory();
  }

  readSettings(name: string): Promise<unknown> {
    return this.settingsFiles.readSettings(name);
  }

  loadSettingsFile(name: string): Promise<SettingsFile | undefined> {
    return this.settingsFiles.loadSettingsFile(name);
  }

  get visibility(): VisibilityPolicy {
    return this.#disk.visibility;
  }

  rescan(): Promise<void> {
    return this.#disk.rescan();
  }

  /** Records a write to `path`. `rewrite.before` is used only for the first write to a file on disk. */
  rewrite(path: VaultPath, rewrite: Rewrite): void {
    const entry = this.pathMapping.getEntry(path);
    if (entry && this.creations.has(entry)) this.creations.set(entry, rewrite);
    else {
      const origin = this.#requireOrigin(path);
      const previousRewrite = this.rewrites.get(origin) ?? rewrite;
      const repair = previousRewrite.repair && rewrite.repair;
      const undisclosed = previousRewrite.undisclosed && rewrite.undisclosed;
      this.rewrites.set(origin, { ...rewrite, before: previousRewrite.before, repair, undisclosed });
    }
    this.#queueUpdate(toLoadedFile(path, rewrite));
  }

  create(path: VaultPath, fileData: FileData): void {
    this.creations.set(this.pathMapping.create(path, false), fileData);
    this.#queueUpdate(toLoadedFile(path, fileData));
  }

  makeDirectory(path: VaultPath): DraftEntry {
    const entry = this.pathMapping.create(path, true);
    this.#createdDirectories.push(entry);
    this.#hasDirectoryChanges = true;
    return entry;
  }

  removeDirectory(path: VaultPath): void {
    this.pathMapping.removeDirectory(path);
    this.#hasDirectoryChanges = true;
  }

  /** `files` contains the moved file, or the files under the moved directory. */
  move(from: VaultPath, to: VaultPath, isDirectory: boolean, files: readonly VaultFile[]): void {
    this.pathMapping.move(from, to, isDirectory);
    this.#hasDirectoryChanges ||= isDirectory;
    for (const file of files) this.#pendingUpdates.set(file.path, undefined);
    for (const file of files) this.#queueUpdate({ ...file, path: rebasePath(file.path, from, to) });
  }

  #queueUpdate(file: VaultFile): void {
    if (!isInTrash(file.path)) this.#pendingUpdates.set(file.path, file);
  }

  #getFileData(path: VaultPath): FileData | undefined {
    const entry = this.pathMapping.getEntry(path);
    const origin = this.pathMapping.getOrigin(path);
    return origin === undefined ? entry && this.creations.get(entry) : this.rewrites.get(origin);
  }

  #requireOrigin(path: VaultPath): VaultPath {
    const origin = this.pathMapping.getOrigin(path);
    if (origin !== undefined) return origin;
    throw new VaultError('FILE_NOT_FOUND', `An earlier step has moved or deleted ${quote(path)}. Use its new path.`);
  }

  /** Returns the disk `entries` that are still in `directory`, with their paths in the draft. */
  #mapRemainingEntries(entries: readonly VaultPath[], directory: VaultPath): VaultPath[] {
    return entries
      .filter((entry) => !this.pathMapping.isMovedOrRemoved(entry))
      .map((entry) => joinPath(directory, getFileName(entry)));
  }

  #listDirectories(base: Snapshot): VaultDirectory[] {
    const existingDirectories = base.withHidden.directories.flatMap((directory) => {
      const path = this.pathMapping.getCurrentPath(directory.path);
      return path === undefined ? [] : [{ ...directory, path }];
    });
    const createdDirectories = this.#createdDirectories
      .filter((entry) => this.pathMapping.getEntry(entry.path) === entry && !isInTrash(entry.path))
      .map(({ path }) => ({ path, hidden: false, problem: undefined }));
    return [...existingDirectories, ...createdDirectories].sort((first, second) =>
      compareText(first.path, second.path),
    );
  }
}
