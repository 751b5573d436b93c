import type { ReadError } from '../core/errors.ts';
import { getFileKind, type FileKind, type VaultPath } from '../core/paths.ts';
import { Base } from '../formats/base.ts';
import { Canvas } from '../formats/canvas.ts';
import type { DecodedText } from '../formats/encoding.ts';
import { Note } from '../formats/note.ts';
import { OrgFile } from '../formats/org/org-file.ts';
import { DendronNote } from '../formats/plugins/dendron.ts';
import { TextFile } from '../formats/text-file.ts';
import type { FileRecord } from './records/file-record.ts';

/** The state of a file when it was last checked. A change gives a new object. It has no text: see `LoadedFile`. */
export interface VaultFile {
  readonly path: VaultPath;
  readonly kind: FileKind;
  readonly size: number;
  readonly modified: number;
  readonly created: number;
  /** True if the `VisibilityPolicy` hides it. A snapshot leaves such files out. */
  readonly hidden: boolean;
  /** True if Obsidian's excluded-files setting matches it. */
  readonly excluded: boolean;
  /** What was parsed from its text. Undefined for an attachment, a Logseq backup, and a file with a `problem`. */
  readonly record: FileRecord | undefined;
  readonly problem: ReadError | undefined;
}

/** A readable note, canvas, base or Org file. */
export interface RecordedFile extends VaultFile {
  readonly record: FileRecord;
}

export interface NoteFile extends RecordedFile {
  readonly kind: 'note';
}

/** A file that a call has just read. `content` is undefined if it has a `problem`, or was not read as text. */
export interface LoadedFile extends VaultFile {
  readonly content: TextFile | undefined;
}

export interface VaultDirectory {
  readonly path: VaultPath;
  readonly hidden: boolean;
  readonly problem: ReadError | undefined;
}

const CONTENT_CLASSES = { note: Note, canvas: Canvas, base: Base, org: OrgFile, attachment: TextFile };

/** Wraps `decoded` in the class for the kind of file that `path` names. */
export function createFileContent(path: VaultPath, decoded: DecodedText, isDendron: boolean = false): TextFile {
  const kind = getFileKind(path);
  return isDendron && kind === 'note' ? new DendronNote(path, decoded) : new CONTENT_CLASSES[kind](path, decoded);
}

export function isNoteFile(file: VaultFile | undefined): file is NoteFile {
  return file?.kind === 'note' && file.record !== undefined;
}

export function isSearchableNote(file: VaultFile): file is NoteFile {
  return isNoteFile(file) && !file.hidden && !file.excluded;
}

/** True for a readable note, canvas or base. */
export function isLinkingFile(file: VaultFile): file is RecordedFile {
  return file.record !== undefined && file.kind !== 'org';
}
