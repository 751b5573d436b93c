import { createHash } from 'node:crypto';
import { quote, VaultError } from '../core/errors.ts';
import { formatByteLimit, LIMITS } from '../core/limits.ts';
import type { VaultPath } from '../core/paths.ts';
import { encodeText, INVALID_BYTES_REASON, isEncodable, type DecodedText, type Encoding } from './encoding.ts';
import { OffsetMap, traceOffset, type EditHistory } from './offset-map.ts';
import { normalizeLineEndings } from './lines.ts';
import { sortRanges, splice, type Edit } from './splice.ts';

export function computeRevision(bytes: Uint8Array | Uint8Array[]): string {
  const hash = createHash('sha256');
  for (const chunk of [bytes].flat()) hash.update(chunk);
  return hash.digest('hex').slice(0, 20);
}

/**
 * An immutable text file. Parsers and edits use `text`, whose lines end in `\n`. Edits are mapped to `source`, so that
 * bytes outside them never change.
 */
export class TextFile implements DecodedText {
  readonly path: VaultPath;
  readonly source: string;
  readonly encoding: Encoding;
  readonly originalBytes: Uint8Array | undefined;
  readonly text: string;
  #revision: string | undefined;
  #editHistory: EditHistory | undefined;
  /** The line ending to restore if edits removed every line break and a later edit adds one. */
  #previousLineEnding: string | undefined;
  #derived: Map<unknown, unknown> | undefined;

  constructor(path: VaultPath, { source, encoding, originalBytes }: DecodedText) {
    this.path = path;
    this.source = source;
    this.encoding = encoding;
    this.originalBytes = originalBytes;
    this.text = normalizeLineEndings(source);
  }

  get revision(): string {
    return (this.#revision ??= computeRevision(encodeText(this)));
  }

  /** Memoizes `compute` for this file. The function is the cache key, so pass the same one each time. */
  derive<Value>(compute: (file: this) => Value): Value {
    const derived = (this.#derived ??= new Map());
    if (!derived.has(compute)) derived.set(compute, compute(this));
    return derived.get(compute) as Value;
  }

  /** Returns a file of the same class with `edits` applied. Their offsets are in `text`. */
  edited(edits: readonly Edit[]): this {
    const ending = this.#detectLineEnding();
    const toSource = this.#createSourceOffsetMapper();
    const sortedEdits = sortRanges(edits).map(({ start, end, text }) => ({
      start,
      end,
      text: normalizeLineEndings(text),
    }));
    const splices = sortedEdits.map(({ start, end, text }) => ({ start, end, length: text.length }));
    // Check the length before building the text, which could need a thousand times the memory of the request.
    const length = splices.reduce((sum, edit) => sum + edit.length - (edit.end - edit.start), this.text.length);
    if (length > LIMITS.noteBytes) throw this.#createTooLargeError();
    const sourceEdits = sortedEdits.map(({ start, end, text }) => ({
      start: toSource(start),
      end: toSource(end),
      text: text.replaceAll('\n', ending),
    }));
    let source = splice(this.source, sourceEdits);
    // A leading U+FEFF would be read back as a byte order mark.
    if (this.encoding === 'utf-8') source = source.replace(/^\uFEFF+/, '');
    const decoded = source === this.source ? this : { source, encoding: this.encoding };
    const editedFile = this.#copy(this.path, decoded, { previous: this.#getEditHistory(), splices });
    if (ending !== '\n' && !editedFile.text.includes('\n')) editedFile.#previousLineEnding = ending;
    return editedFile;
  }

  withPath(path: VaultPath): this {
    return path === this.path ? this : this.#copy(path, this, this.#getEditHistory());
  }

  /** Returns this file as it would be read from disk after saving. */
  toSavedState(): this {
    // The saved bytes do not record `#previousLineEnding`.
    return this.#previousLineEnding === undefined ? this : this.#copy(this.path, this, this.#getEditHistory());
  }

  /** Returns the offset mapping from `earlier` to this file, which must derive from it through `edited`. */
  getOffsetMap(earlier: TextFile): OffsetMap {
    return new OffsetMap(earlier.#getEditHistory(), earlier.text.length, this.#getEditHistory(), this.text.length);
  }

  /** Maps one `offset` of `earlier` to this file. Returns undefined if that character was replaced. */
  traceOffset(earlier: TextFile, offset: number): number | undefined {
    return traceOffset(earlier.#getEditHistory(), this.#getEditHistory(), offset);
  }

  /** Throws if the file has invalid bytes, since saving any part of its text would replace them with U+FFFD. */
  requireValidEncoding(): void {
    if (this.encoding !== 'invalid') return;
    throw new VaultError(
      'UNSUPPORTED_ENCODING',
      `${quote(this.path)} ${INVALID_BYTES_REASON}, and writing its text would lose them. Ask the owner to convert the file to UTF-8, then retry.`,
    );
  }

  /** Returns the bytes to save. Throws if they are too large or would not decode to the same text. */
  encode(): Buffer {
    if (this.originalBytes === undefined) this.requireValidEncoding();
    const bytes = encodeText(this);
    if (bytes.length > LIMITS.noteBytes) throw this.#createTooLargeError();
    // Computed here, since it would otherwise encode the text again.
    this.#revision ??= computeRevision(bytes);
    if (isEncodable(this)) return bytes;
    throw new VaultError(
      'UNSUPPORTED_ENCODING',
      `The new text of ${quote(this.path)} cannot be saved: it contains NUL characters or an unpaired surrogate. Remove them, then retry.`,
    );
  }

  #createTooLargeError(): VaultError {
    return new VaultError(
      'TOO_LARGE',
      `${quote(this.path)} would exceed ${formatByteLimit(LIMITS.noteBytes)}. Put the text in another note.`,
    );
  }

  #getEditHistory(): EditHistory {
    return (this.#editHistory ??= { previous: undefined, splices: [] });
  }

  #copy(path: VaultPath, decoded: DecodedText, editHistory: EditHistory): this {
    const FileClass = this.constructor as new (path: VaultPath, decoded: DecodedText) => this;
    const copy = new FileClass(path, decoded);
    copy.#editHistory = editHistory;
    return copy;
  }

  /** Returns the most frequent line ending in `source`. */
  #detectLineEnding(): string {
    if (this.source === this.text) return this.#previousLineEnding ?? '\n';
    // Most such files have only CRLF, which is cheaper to check than to count.
    if (!/\r(?!\n)|(?<!\r)\n/.test(this.source)) return '\r\n';
    const counts = new Map<string, number>();
    for (const [ending] of this.source.matchAll(/\r\n?|\n/g)) counts.set(ending, (counts.get(ending) ?? 0) + 1);
    return [...counts].reduce((best, next) => (next[1] > best[1] ? next : best))[0];
  }

  /** Returns a function that maps offsets in `text` to offsets in `source`. Call it with ascending offsets. */
  #createSourceOffsetMapper(): (offset: number) => number {
    let carriageReturnCount = 0;
    let crlfOffset = this.source.indexOf('\r\n');
    return (offset) => {
      while (crlfOffset >= 0 && crlfOffset < offset + carriageReturnCount) {
        carriageReturnCount++;
        crlfOffset = this.source.indexOf('\r\n', crlfOffset + 2);
      }
      return offset + carriageReturnCount;
    };
  }
}

/** The content of a file that does not exist yet. */
export const EMPTY_TEXT: DecodedText = { source: '', encoding: 'utf-8' };
