// The public interface that extensions program against, as docs/extensions.md describes it. extension-adapter.ts
// implements it, so internal names can change without breaking an extension.
import type * as z from 'zod';

/** Replaces the range from `start` to `end` of a note's `text`. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** `start` and `end` are the offsets of the entire heading in the note's `text`. */
export interface Heading {
  readonly start: number;
  readonly end: number;
  readonly level: number;
  readonly text: string;
}

export interface Note {
  readonly path: string;
  /** Its line endings are normalized to `\n`. */
  readonly text: string;
  readonly headings: readonly Heading[];
  /** Returns a copy with `edits` applied. Nothing is written until it is passed to `Draft.write` or `saveOne`. */
  edited(edits: readonly Edit[]): Note;
}

export interface NoteFile {
  readonly path: string;
  /** In bytes. */
  readonly size: number;
  readonly content: Note;
}

export interface Snapshot {
  /** Returns every note that is neither hidden nor excluded. */
  notes(): NoteFile[];
}

export interface Vault {
  /** Reads the note with the path or name `path`. */
  note(path: string): Promise<Note>;
  snapshot(): Promise<Snapshot>;
}

/** A vault whose reads reflect the edits made so far. The edits are committed as one change. */
export interface Draft extends Vault {
  write(before: Note, after: Note): void;
  createNote(path: string, text: string): Promise<Note>;
  /** Validates `path` as the path of a new file or directory, and returns it normalized. */
  newPath(path: string): Promise<string>;
  /** Moves a file or directory, without repairing links. `to` must come from `newPath`. */
  move(from: string, to: string): Promise<void>;
  /** Returns the file's path in the trash. */
  trash(path: string): Promise<string>;
}

export interface Context {
  vault: Vault;
  /** `inbox` is the directory for new notes, or `''` if they may go anywhere. */
  settings: { inbox: string; locale: string };
  now: Date;
  /** `client` is the name of a signed-in OAuth client. */
  caller: { via: 'http' | 'stdio' | 'shell'; client?: string };
  /** Aborted when the caller cancels the call. */
  signal: AbortSignal;
}

export interface EditContext extends Context {
  vault: Draft;
}

export interface Outcome {
  /** One line for the history. */
  summary: string;
  /** The paths that the call named. */
  subjects: string[];
  result: Record<string, unknown>;
}

export type InputShape = Record<string, z.ZodType>;

interface CommandDeclaration<Input extends InputShape> {
  name: string;
  title: string;
  description: string;
  input: Input;
}

export interface ReadingCommand<Input extends InputShape = InputShape> extends CommandDeclaration<Input> {
  run: (input: z.output<z.ZodObject<Input>>, context: Context) => object | Promise<object>;
}

export interface WritingCommand<Input extends InputShape = InputShape> extends CommandDeclaration<Input> {
  /** True if it can replace or remove existing content. */
  destructive: boolean;
  /** True if it modifies one named note, and so accepts `if_revision`. */
  revisable?: boolean;
  edit: (input: z.output<z.ZodObject<Input>>, context: EditContext) => Outcome | Promise<Outcome>;
}

export type Command = ReadingCommand | WritingCommand;

/**
 * The key of the draft's implementation of `saveOne`. An extension imports a separate bundle of the API, so the
 * symbol comes from the global registry.
 */
export const SAVE_ONE: unique symbol = Symbol.for('vaultwright.saveOne');

/** The draft that `edit` receives at run time. */
export interface HostDraft extends Draft {
  [SAVE_ONE](verb: string, before: Note | undefined, after: Note): Promise<Outcome>;
}
