// The read interface that commands use, for the vault on disk or for the state that a draft would produce.
import { splitIntoChunks } from '../core/collections.ts';
import { createInvalidArgumentError, quote, VaultError } from '../core/errors.ts';
import { validateNewName } from '../core/file-name-validation.ts';
import {
  getFileName,
  getParentPath,
  foldName,
  isWithin,
  joinPath,
  getFileKind,
  withNoteExtension,
  type VaultPath,
} from '../core/paths.ts';
import { getNotANoteReason } from '../formats/document-types.ts';
import { parseWikilink } from '../formats/link.ts';
import { Note } from '../formats/note.ts';
import type { TextFile } from '../formats/text-file.ts';
import type { Snapshot } from '../index/snapshot.ts';
import type { LoadedFile, NoteFile, RecordedFile, VaultFile } from '../index/vault-file.ts';
import type { VisibilityPolicy } from '../index/visibility.ts';
import { createFileNotFoundError, findByName, createDirectoryNotFoundError } from './lookup.ts';
import type { PathLocation, Storage } from './storage.ts';

export interface ResolvedPath {
  path: VaultPath;
  isDirectory: boolean;
  /** The heading or block that the name included, as in `[[Note#Pack]]`. */
  subpath?: string;
  /** True if the requested name is a symlink to `path`. */
  isSymlink: boolean;
}

export interface LookupOptions {
  /** Disables lookup by link name, so that a retried call cannot match another file with the same name. */
  exact?: boolean;
}

export interface NewPathOptions {
  /** The path that is being moved. It may keep its name or change only its letter case. */
  sourcePath?: VaultPath;
  /** True if a file returns to a former name, which skips name validation. */
  isRestoredName?: boolean;
}

type ContentOf<File> = File extends NoteFile ? Note : TextFile;

const MAX_SCAN_CHUNK_FILES = 256;
const MAX_SCAN_CHUNK_BYTES = 500_000;

export function createUnreadableError({ path, problem }: Pick<VaultFile, 'path' | 'problem'>): VaultError {
  return new VaultError(problem?.code ?? 'IO', `${quote(path)} ${problem?.reason ?? 'cannot be read'}.`);
}

export class VaultView {
  readonly #storage: Storage;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  /** Returns every file with its record. It reads only the files that have changed since they were indexed. */
  snapshot(): Promise<Snapshot> {
    return this.#storage.getSnapshot();
  }

  /** Reads the texts of a snapshot's `files`, in the same order. They stay in memory until the call ends. */
  readContents<File extends RecordedFile>(files: readonly File[]): Promise<ContentOf<File>[]> {
    return this.#storage.readContents(files, true) as Promise<ContentOf<File>[]>;
  }

  /** Like `readContents`, for any number of files: it yields the texts in chunks, and retains none. */
  async *scanContents<File extends RecordedFile>(files: readonly File[]): AsyncGenerator<ContentOf<File>[]> {
    const chunks = splitIntoChunks(files, MAX_SCAN_CHUNK_FILES, MAX_SCAN_CHUNK_BYTES);
    const startReading = (chunk: readonly File[] = []): Promise<TextFile[]> => {
      const reading = this.#storage.readContents(chunk, false);
      // The consumer may stop before it awaits this chunk.
      reading.catch(() => undefined);
      return reading;
    };
    let reading = startReading(chunks[0]);
    for (const index of chunks.keys()) {
      const contents = await reading;
      reading = startReading(chunks[index + 1]);
      yield contents as ContentOf<File>[];
    }
  }

  /**
   * Resolves `rawPath` to a file or directory, or returns undefined. An exact path takes precedence over a link name.
   */
  async tryFind(rawPath: string, { exact = false }: LookupOptions = {}): Promise<ResolvedPath | undefined> {
    const literalMatch = await this.findAtPath(rawPath);
    if (literalMatch && !literalMatch.isDirectory) return literalMatch;
    const { target = rawPath, subpath } = this.parseLinkArgument(rawPath) ?? {};
    const match = target === rawPath ? literalMatch : await this.findAtPath(target);
    if (match) return { ...match, subpath };
    const snapshot = await this.snapshot();
    // A file name on disk may contain a backslash, which is then not a separator.
    if (snapshot.getFile(rawPath)) return { path: rawPath as VaultPath, isDirectory: false, isSymlink: false };
    if (exact) return undefined;
    const resolveName = (name: string): VaultPath | undefined =>
      findByName(snapshot, name.replaceAll('\\', '/').replace(/^(?:\.\/)+/, ''));
    const fullNameMatch = resolveName(rawPath);
    const path = fullNameMatch ?? (target === rawPath ? undefined : resolveName(target));
    return path && { path, isDirectory: false, isSymlink: false, subpath: fullNameMatch ? undefined : subpath };
  }

  async find(rawPath: string, options?: LookupOptions): Promise<ResolvedPath> {
    const match = await this.tryFind(rawPath, options);
    if (match) return match;
    throw createFileNotFoundError(await this.snapshot(), this.parseLinkArgument(rawPath)?.target ?? rawPath);
  }

  /** Like `find`, but a note takes precedence over a directory with the same name. */
  async findFileOrDirectory(rawPath: string, options?: LookupOptions): Promise<ResolvedPath> {
    const match = await this.find(rawPath, options);
    if (!match.isDirectory || options?.exact || /[/\\]$/.test(rawPath)) return match;
    const path = findByName(await this.snapshot(), match.path);
    return path ? { ...match, path, isDirectory: false } : match;
  }

  async findFile(rawPath: string, options?: LookupOptions): Promise<ResolvedPath> {
    const match = await this.findFileOrDirectory(rawPath, options);
    if (!match.isDirectory) return match;
    throw new VaultError('NOT_A_NOTE', `${quote(rawPath)} is a directory. List it, and pass the path of a file in it.`);
  }

  /** Returns the file at exactly `rawPath`, if any, without using the index. */
  async findFileAtPath(rawPath: string): Promise<PathLocation | undefined> {
    const location = await this.#storage.locate(rawPath, 'read');
    return location.type === 'file' || location.type === 'placeholder' ? location : undefined;
  }

  /** Parses `rawPath` if it is a wikilink (`[[Oak#Bark|label]]`) or has a subpath (`Oak#Bark`). */
  parseLinkArgument(rawPath: string): { target: string; subpath?: string } | undefined {
    const linkText = /^!?\[\[(.+)\]\]$/s.exec(rawPath.trim())?.[1];
    const link = linkText !== undefined || rawPath.includes('#') ? parseWikilink(linkText ?? rawPath, 0) : undefined;
    return link?.target ? { target: link.target, subpath: link.subpath || undefined } : undefined;
  }

  /**
   * Reads a file, bypassing the cache. The result has `content` if `asText` is true, the default for non-attachments.
   */
  load(path: VaultPath, asText: boolean = getFileKind(path) !== 'attachment'): Promise<LoadedFile> {
    return this.#storage.load(path, asText);
  }

  async loadNote(path: VaultPath): Promise<Note> {
    if (getFileKind(path) !== 'note') throw new VaultError('NOT_A_NOTE', `${quote(path)} ${getNotANoteReason(path)}.`);
    const file = await this.load(path);
    if (file.content instanceof Note) return file.content;
    throw createUnreadableError(file);
  }

  /** Finds and reads the note at `rawPath`. Throws if `rawPath` has a subpath. */
  async note(rawPath: string, options?: LookupOptions): Promise<Note> {
    return this.loadNote(this.requireEntireFile(await this.findFile(rawPath, options)).path);
  }

  /** Returns `match`. Throws INVALID_ARGUMENT if it has a subpath. */
  requireEntireFile(match: ResolvedPath): ResolvedPath {
    if (match.subpath === undefined) return match;
    throw createInvalidArgumentError(
      `path names a heading or block of ${quote(match.path)}, but this call applies to the entire file. Pass the path alone, and any heading as heading.`,
    );
  }

  readBytes(path: VaultPath, limitBytes: number): Promise<Uint8Array> {
    return this.#storage.readBytes(path, limitBytes);
  }

  /** Returns Obsidian's configuration directory, or undefined if the vault has none. */
  findConfigDirectory(): Promise<VaultPath | undefined> {
    return this.#storage.findConfigDirectory();
  }

  readSettings(name: string): Promise<unknown> {
    return this.#storage.readSettings(name);
  }

  /** Resolves `rawPath` to an existing directory, or to the vault root if it is undefined. */
  async resolveDirectory(rawPath: string | undefined): Promise<VaultPath> {
    if (rawPath === undefined || rawPath === '/') return '' as VaultPath;
    const { path, type } = await this.#storage.locate(rawPath, 'read');
    if (type === 'folder') return path;
    if (type !== 'missing')
      throw createInvalidArgumentError(
        `${quote(rawPath)} is a file, and this argument takes a directory. Pass its parent directory.`,
      );
    const snapshot = await this.snapshot();
    const [match, ...otherMatches] = snapshot.directories.filter(
      (directory) => foldName(directory.path) === foldName(path),
    );
    if (match && otherMatches.length === 0) return match.path;
    throw createDirectoryNotFoundError(snapshot, rawPath);
  }

  /** Returns the real path of `rawPath`, which need not exist. Throws if reading it is not allowed. */
  async checkPath(rawPath: string): Promise<VaultPath> {
    return (await this.#storage.locate(rawPath, 'read')).path;
  }

  get visibility(): VisibilityPolicy {
    return this.#storage.visibility;
  }

  isHidden(path: string): boolean {
    return this.visibility.isHidden(path);
  }

  /** Makes later snapshots include every external change so far. */
  rescan(): Promise<void> {
    return this.#storage.rescan();
  }

  /** Returns the quoted `path` for the start of a sentence, or "A hidden file" if it is hidden. */
  describePath(path: string): string {
    return this.isHidden(path) ? 'A hidden file' : quote(path);
  }

  /** Returns the type of the entry at the stored `path`. */
  async getPathType(path: VaultPath): Promise<PathLocation['type']> {
    return (await this.#storage.locate(path, 'stored')).type;
  }

  /** Returns the visible directory that matches `rawPath`, ignoring the case and normalization of its last segment. */
  async findExistingDirectory(rawPath: string): Promise<VaultPath | undefined> {
    const collisions = await this.#storage.findNameCollisions(await this.checkPath(rawPath));
    for (const collision of collisions)
      if (!this.isHidden(collision) && (await this.getPathType(collision)) === 'folder') return collision;
    return undefined;
  }

  /** Resolves `rawPath` for writing, and reports whether an entry exists there. */
  async resolveDestination(rawPath: string): Promise<{ path: VaultPath; exists: boolean }> {
    const { path, type } = await this.#storage.locate(rawPath, 'create');
    return { path, exists: type !== 'missing' };
  }

  /**
   * Returns the entry at the stored `path`, or one that differs only in case or normalization, except `ignoredPath`.
   */
  async findNameCollision(path: VaultPath, ignoredPath?: VaultPath): Promise<VaultPath | undefined> {
    return (await this.#storage.findNameCollisions(path)).find((collision) => collision !== ignoredPath);
  }

  /**
   * Resolves `rawPath` for a new file or directory. Throws if a new name is not portable or the path already exists.
   */
  async newPath(rawPath: string, { sourcePath, isRestoredName }: NewPathOptions = {}): Promise<VaultPath> {
    const location = await this.#storage.locate(rawPath, 'create');
    const requestedName = rawPath.split(/[/\\]/).findLast((segment) => segment !== '') ?? '';
    // On a case-insensitive filesystem, a case-only rename resolves to the old name.
    const path =
      location.path === sourcePath && !location.isSymlink
        ? joinPath(getParentPath(sourcePath), requestedName)
        : location.path;
    for (const name of location.missingSegments)
      if (!isRestoredName && name !== getFileName(sourcePath ?? '')) validateNewName(name);
    const nearestParent = path.split('/').slice(0, -Math.max(location.missingSegments.length, 1));
    const parent = await this.#storage.locate(nearestParent.join('/'), 'stored');
    if (parent.type !== 'folder')
      throw new VaultError(
        'ALREADY_EXISTS',
        `${quote(parent.path)} is a file, so it cannot contain other files. Choose another directory.`,
      );
    const collidingPath = location.isSymlink
      ? rawPath
      : await this.findNameCollision(path, path === sourcePath ? undefined : sourcePath);
    if (collidingPath !== undefined)
      throw new VaultError(
        'ALREADY_EXISTS',
        `${quote(collidingPath)} already exists. Choose another name, or edit that file.`,
      );
    if (sourcePath !== undefined && isWithin(path, sourcePath))
      throw createInvalidArgumentError(`${quote(sourcePath)} cannot be moved into itself. Choose another destination.`);
    return path;
  }

  protected async findAtPath(rawPath: string): Promise<ResolvedPath | undefined> {
    let directoryMatch: ResolvedPath | undefined;
    const isDirectoryName = /[/\\]$/.test(rawPath) || rawPath === '.';
    for (const candidate of new Set(isDirectoryName ? [rawPath] : [rawPath, withNoteExtension(rawPath)])) {
      const { path, type, isSymlink } = await this.#storage.locate(candidate, 'read');
      if (type === 'folder') directoryMatch ??= { path, isDirectory: true, isSymlink };
      else if (type === 'other')
        throw new VaultError(
          'NOT_A_NOTE',
          `${quote(candidate)} is not a regular file, so it is never opened. Pass the path of a note.`,
        );
      else if (type !== 'missing') return { path, isDirectory: false, isSymlink };
    }
    return directoryMatch;
  }
}
