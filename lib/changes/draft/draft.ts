// The in-memory transaction that every write tool edits. Reads reflect the edits so far; nothing is written to disk.
import type { Settings } from '../../config.ts';
import { appendToGroup } from '../../core/collections.ts';
import { getUtf8Prefix } from '../../core/file-name-validation.ts';
import type { CooperativeScheduler } from '../../core/cooperative-scheduler.ts';
import {
  getExtension,
  getFileName,
  getParentPath,
  foldName,
  isInTrash,
  isWithin,
  joinPath,
  getFileKind,
  rebasePath,
  getFileTitle,
  TRASH_DIRECTORY,
  withNoteExtension,
  type VaultPath,
} from '../../core/paths.ts';
import { hasSameBytes } from '../../formats/encoding.ts';
import { Note } from '../../formats/note.ts';
import type { RecordedRename } from '../../formats/renames.ts';
import type { TextFile } from '../../formats/text-file.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { REVISION } from '../../index/records/metadata.ts';
import type { VaultFile } from '../../index/vault-file.ts';
import type { Storage } from '../../view/storage.ts';
import { VaultView } from '../../view/vault-view.ts';
import { formatStatFingerprint, type ReplaceStep, type Step } from '../steps.ts';
import { Overlay, type FileData } from './overlay.ts';
import { createRulesNoteError, findRulesPaths, type RulesPaths } from './rules-note.ts';
import type { SettingsOverlay } from './settings-overlay.ts';
import { checkMove, checkWrite, isExplicitlyWritable, type WritePolicy } from './write-policy.ts';
import { StepLog, type MovedFile } from './step-log.ts';

/** The net effect of a draft on one file. */
export interface FileChange {
  /** The file's path on disk. Undefined if the file is new. */
  origin: VaultPath | undefined;
  /** The file's final path, which may be in the trash. */
  path: VaultPath;
  /** `before` and `after` are both set if the text changes. A new text file has only `after`. */
  before?: TextFile;
  after?: TextFile;
}

export type WriteFlags = Pick<ReplaceStep, 'repair' | 'undisclosed'>;

/** The old name of a renamed tag or property. `notes` contains the disk paths of the notes that had the property. */
export type RenamedName =
  | { kind: 'tag'; name: string }
  | { kind: 'property'; name: string; directory: VaultPath; notes: ReadonlySet<VaultPath> };

const MAX_TRASHED_TITLE_BYTES = 230;
/** Low, because on an unresponsive filesystem each pending read blocks a thread. */
const PREFETCH_CONCURRENCY = 8;

/** Returns the revision of a text file, or the size and modification time of an attachment. */
export function getFingerprint(file: VaultFile): string {
  return file.record?.get(REVISION) || formatStatFingerprint(file.size, file.modified);
}

export class Draft extends VaultView {
  readonly scheduler: CooperativeScheduler;
  /** The vault without the draft's edits. */
  readonly base: VaultView;
  /** Only `changes/settings/` writes these. Like link repairs, its writes are exempt from the write policy. */
  readonly settingsFiles: SettingsOverlay;
  /** The files and directories passed to a move or deletion, by disk path. Excludes the contents of a directory. */
  readonly moved: { origin: VaultPath; isDirectory: boolean }[] = [];
  readonly renamed: RenamedName[] = [];
  readonly recordedRenames: RecordedRename[] = [];
  /** Texts by the owner (templates and earlier versions), whose code does not count as new wherever it is written. */
  readonly trusted: TextFile[] = [];
  /** Instructions for the model that accompany a warning. They follow the result's warnings, and are not on the card. */
  readonly hints = new Set<string>();
  /** The writes that only repaired links, in order. */
  readonly repairs: { before: TextFile; after: TextFile }[] = [];
  readonly #overlay: Overlay;
  readonly #stepLog: StepLog;
  readonly #writable: WritePolicy['writable'];
  #rulesPaths: RulesPaths = { notePath: undefined, candidatePaths: new Set() };
  /** The fingerprint that each moved file had when it was read, by disk path. */
  readonly #movedFingerprints = new Map<VaultPath, string>();
  readonly #modifiedPaths: VaultPath[] = [];
  /** The texts written since the last `takeEdits` call, by path. */
  readonly #edits = new Map<VaultPath, { before: TextFile; after: TextFile }>();
  /** By disk path, the notes that received text from that note. Each is given by its disk path, unless it is new. */
  readonly #mergeTargets = new Map<VaultPath, VaultPath[]>();
  /** By trash path, the path from which this draft trashed the file. */
  readonly #pathsBeforeTrash = new Map<VaultPath, VaultPath>();
  /** By file name, the lowest numeric suffix that may be unused in the trash. */
  readonly #trashCounters = new Map<string, number>();

  constructor(disk: Storage, { writable }: Pick<WritePolicy, 'writable'>, scheduler: CooperativeScheduler) {
    const overlay = new Overlay(disk);
    super(overlay);
    this.scheduler = scheduler;
    this.base = new VaultView(disk);
    this.settingsFiles = overlay.settingsFiles;
    this.#overlay = overlay;
    this.#stepLog = new StepLog(overlay);
    this.#writable = writable;
  }

  /** Built on each access, since a rescan replaces the visibility policy. */
  get #writePolicy(): WritePolicy {
    return { visibility: this.visibility, writable: this.#writable };
  }

  /**
   * Reads the notes at `rawPaths` concurrently, to avoid the latency of sequential reads. Stops silently at the first
   * error, which recurs when that path is used.
   */
  async prefetchNotes(rawPaths: readonly string[]): Promise<void> {
    const tryPrefetch = async (rawPath: string): Promise<boolean> => {
      const entry = await this.findAtPath(rawPath);
      if (entry === undefined || entry.isDirectory || getFileKind(entry.path) !== 'note') return true;
      return (await this.#overlay.prefetch(entry.path)).problem === undefined;
    };
    for (let start = 0; start < rawPaths.length; start += PREFETCH_CONCURRENCY) {
      const batch = rawPaths.slice(start, start + PREFETCH_CONCURRENCY);
      const results = await Promise.all(batch.map((rawPath) => tryPrefetch(rawPath).catch(() => false)));
      if (results.includes(false)) return;
      await this.scheduler.yieldIfDue();
    }
  }

  /** Locates the rules note, so that writes to it are rejected. Call it before the first edit. */
  async protectRulesNote(settings: Settings): Promise<void> {
    this.#rulesPaths = await findRulesPaths(this, settings);
  }

  /** True if `path` is the rules note and the owner has not made it writable. A vault-wide tool skips that note. */
  isProtectedRulesNote(path: VaultPath): boolean {
    return path === this.#rulesPaths.notePath && !isExplicitlyWritable(this.#writePolicy, path);
  }

  /** Returns the path of the rules note if `change` edits, moves or supersedes it. */
  getChangedRulesPath({ origin, path }: FileChange): VaultPath | undefined {
    const { notePath, candidatePaths } = this.#rulesPaths;
    if (origin !== undefined && origin === notePath) return notePath;
    return origin !== path && candidatePaths.has(foldName(path)) ? path : undefined;
  }

  /** Replaces the text `before` with `after`. A link repair (`repair`) is exempt from the write policy. */
  write(before: TextFile, after: TextFile, { repair = false, undisclosed = false }: WriteFlags = {}): void {
    if (!repair) checkWrite(this.#writePolicy, before.path);
    if (hasSameBytes(before, after)) return;
    if (!repair) this.#checkNotRulesNote(before.path);
    const bytes = after.encode();
    if (repair) this.repairs.push({ before, after });
    this.#modifiedPaths.push(this.#overlay.pathMapping.getOrigin(before.path) ?? before.path);
    const content = after.toSavedState();
    this.#edits.set(before.path, { before: this.#edits.get(before.path)?.before ?? before, after: content });
    this.#overlay.rewrite(before.path, { before, content, bytes, repair, undisclosed });
  }

  /** Creates `file`, whose path must be unused. Obtain such a path from `newPath`. */
  create(file: TextFile): Promise<void> {
    return this.createFile(file.path, { content: file, bytes: file.encode() });
  }

  /** Creates a note from `text`. For extensions, whose own copy of the `Note` class would fail `instanceof` checks. */
  async createNote(rawPath: string, text: string): Promise<Note> {
    const note = new Note(await this.newPath(withNoteExtension(rawPath)), { source: text, encoding: 'utf-8' });
    await this.create(note);
    return note;
  }

  async createFile(path: VaultPath, fileData: FileData): Promise<void> {
    checkWrite(this.#writePolicy, path);
    this.#checkNotRulesCandidate(path);
    await this.#addMissingDirectories(getParentPath(path));
    this.#overlay.create(path, fileData);
    this.#modifiedPaths.push(path);
  }

  /** Moves a file or directory to the unused path `to`. Does not repair links. */
  async move(from: VaultPath, to: VaultPath): Promise<void> {
    const isDirectory = (await this.#overlay.locate(from, 'stored')).type === 'folder';
    const files = isDirectory ? await this.listFilesUnder(from) : [await this.load(from)];
    const filePaths = files.map(({ path }) => path);
    checkMove(this.#writePolicy, from, to, filePaths);
    for (const path of filePaths) {
      this.#checkNotRulesNote(path);
      this.#checkNotRulesCandidate(rebasePath(path, from, to));
    }
    await this.#addMissingDirectories(getParentPath(to));
    const { pathMapping } = this.#overlay;
    const movedFiles = files.flatMap((file): MovedFile[] => {
      const origin = pathMapping.getOrigin(file.path);
      return origin === undefined ? [] : [{ path: file.path, origin, fingerprint: getFingerprint(file) }];
    });
    for (const { origin, fingerprint } of movedFiles)
      if (!this.#movedFingerprints.has(origin)) this.#movedFingerprints.set(origin, fingerprint);
    const origin = pathMapping.getOrigin(from);
    if (origin !== undefined && pathMapping.getEntry(from) === undefined) this.moved.push({ origin, isDirectory });
    if (isInTrash(from)) this.#trashCounters.clear();
    this.#pathsBeforeTrash.delete(from);
    if (isInTrash(to)) this.#pathsBeforeTrash.set(to, from);
    this.#modifiedPaths.push(from, to);
    this.#stepLog.move(from, to, isDirectory, movedFiles);
    this.#overlay.move(from, to, isDirectory, files);
  }

  /**
   * Moves `path` to the trash and returns its path there. A name collision adds a space and a counter, as in Obsidian.
   */
  async trash(path: VaultPath): Promise<VaultPath> {
    const title = getFileTitle(path);
    for (let counter = this.#trashCounters.get(getFileName(path)) ?? 0; ; counter++) {
      const name = counter === 0 ? title : `${getUtf8Prefix(title, MAX_TRASHED_TITLE_BYTES)} ${counter}`;
      const to = joinPath(TRASH_DIRECTORY, name + getExtension(path));
      if ((await this.findNameCollision(to)) !== undefined) continue;
      await this.move(path, to);
      this.#trashCounters.set(getFileName(path), counter + 1);
      return to;
    }
  }

  /** Returns the former path of the file at the trash path `path`, if this draft trashed it. */
  getPathBeforeTrash(path: VaultPath): VaultPath | undefined {
    return this.#pathsBeforeTrash.get(path);
  }

  /** Creates a directory, even if it stays empty. */
  async makeDirectory(path: VaultPath): Promise<void> {
    await this.#addMissingDirectories(path);
    this.#stepLog.ensureDirectory(path);
  }

  /** Removes the directory `path` if it is empty. Otherwise does nothing and returns false. */
  async removeEmptyDirectory(path: VaultPath): Promise<boolean> {
    const { type, isSymlink } = await this.#overlay.locate(path, 'stored');
    if (type !== 'folder' || isSymlink || (await this.#overlay.listEntries(path)).length > 0) return false;
    this.#stepLog.removeDirectory(path);
    this.#overlay.removeDirectory(path);
    return true;
  }

  /** Like `removeEmptyDirectory`, but checks the write policy and records the deletion in `moved`. */
  async deleteEmptyDirectory(path: VaultPath): Promise<boolean> {
    checkWrite(this.#writePolicy, path);
    const origin = this.getOrigin(path);
    const isRemoved = await this.removeEmptyDirectory(path);
    if (isRemoved && origin !== undefined) this.moved.push({ origin, isDirectory: true });
    return isRemoved;
  }

  /**
   * Records that text moved from the note `from` to the note `to`, so that a link retargeted to `to` is not reported as
   * broken.
   */
  recordTextMove(from: VaultPath, to: VaultPath): void {
    appendToGroup(this.#mergeTargets, this.getOrigin(from) ?? from, this.getOrigin(to) ?? to);
  }

  /**
   * Returns the current paths of the file at `origin` on disk and, transitively, of the notes that received its text.
   */
  getSuccessors(origin: VaultPath): VaultPath[] {
    const origins = new Set([origin]);
    for (const successor of origins)
      for (const mergeTarget of this.#mergeTargets.get(successor) ?? []) origins.add(mergeTarget);
    return [...origins].map((successor) => this.getCurrentPath(successor) ?? successor);
  }

  /** Returns every file under `directory`, including hidden files. */
  async listFilesUnder(directory: VaultPath): Promise<VaultFile[]> {
    return (await this.snapshot()).withHidden.files.filter(({ path }) => isWithin(path, directory));
  }

  /** Returns the draft's path for the disk path `origin`. Undefined if that directory was removed. */
  getCurrentPath(origin: VaultPath): VaultPath | undefined {
    return this.#overlay.pathMapping.getCurrentPath(origin);
  }

  /** Returns the disk path of the file at `path` in the draft. Undefined if the file is new. */
  getOrigin(path: VaultPath): VaultPath | undefined {
    return this.#overlay.pathMapping.getOrigin(path);
  }

  /**
   * Returns the revision that the file at `path` had before the draft: null if it is new, undefined if it is
   * unmodified.
   */
  getInitialRevision(path: VaultPath): string | null | undefined {
    const origin = this.#overlay.pathMapping.getOrigin(path);
    if (origin === undefined) return null;
    return this.#overlay.rewrites.get(origin)?.before.revision ?? this.#movedFingerprints.get(origin);
  }

  /** Returns the text that the file at `path` had before the draft, or undefined if the draft has not rewritten it. */
  getInitialText(path: VaultPath): TextFile | undefined {
    return this.#overlay.rewrites.get(this.getOrigin(path) as VaultPath)?.before;
  }

  /** Returns a snapshot of the vault without the draft's edits, validated against the disk. */
  getBaseSnapshot(): Promise<Snapshot> {
    return this.#overlay.getBaseSnapshot();
  }

  /** Like `getBaseSnapshot`, but may return the cached snapshot, which avoids a rescan. */
  getCachedBaseSnapshot(): Promise<Snapshot> {
    return this.#overlay.getCachedSnapshot();
  }

  /** Returns the paths written or moved since the last call, as they appear in the steps. */
  takeModifiedPaths(): VaultPath[] {
    return this.#modifiedPaths.splice(0);
  }

  /** Returns the texts written since the last call. */
  takeEdits(): { before: TextFile; after: TextFile }[] {
    const edits = [...this.#edits.values()];
    this.#edits.clear();
    return edits;
  }

  getChanges(): FileChange[] {
    const { rewrites, creations } = this.#overlay;
    const changes: FileChange[] = [];
    for (const origin of new Set([...rewrites.keys(), ...this.#movedFingerprints.keys()])) {
      const path = this.getCurrentPath(origin) ?? origin;
      const rewrite = rewrites.get(origin);
      if (rewrite && !hasSameBytes(rewrite.before, rewrite.content))
        changes.push({ origin, path, before: rewrite.before, after: rewrite.content });
      else if (path !== origin) changes.push({ origin, path });
    }
    for (const [{ path }, { content }] of creations) changes.push({ origin: undefined, path, after: content });
    return changes;
  }

  getSteps(): Step[] {
    return this.#stepLog.getSteps();
  }

  #checkNotRulesNote(path: VaultPath): void {
    if (this.isProtectedRulesNote(path)) throw createRulesNoteError(path, this.#rulesPaths);
  }

  #checkNotRulesCandidate(path: VaultPath): void {
    if (this.#rulesPaths.candidatePaths.has(foldName(path)) && !isExplicitlyWritable(this.#writePolicy, path))
      throw createRulesNoteError(path, this.#rulesPaths);
  }

  async #addMissingDirectories(directory: VaultPath): Promise<void> {
    const { missingSegments } = await this.#overlay.locate(directory, 'stored');
    const segments = directory.split('/');
    for (
      let depth = segments.length - missingSegments.length + 1;
      depth <= segments.length && missingSegments.length > 0;
      depth++
    )
      this.#stepLog.addDirectory(this.#overlay.makeDirectory(segments.slice(0, depth).join('/') as VaultPath));
  }
}
