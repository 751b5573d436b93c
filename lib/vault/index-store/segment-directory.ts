// The `index/` directory of a vault's state. It is a cache, so a failure to use it is never an error of a call.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { ByteSource } from '../../index/segment/checksummed-bytes.ts';
import { ignoreSystemError } from '../host-paths.ts';

const SEGMENT_EXTENSION = '.segment';
const OWNER_ONLY_DIRECTORY_MODE = 0o700;
const OWNER_ONLY_FILE_MODE = 0o600;

/** An open segment file. It stays readable after another process has deleted it. */
export class SegmentFile implements ByteSource {
  readonly name: string;
  readonly byteLength: number;
  #descriptor: number | undefined;

  constructor(filePath: string) {
    this.name = path.basename(filePath);
    this.#descriptor = fs.openSync(filePath, 'r');
    this.byteLength = fs.fstatSync(this.#descriptor).size;
  }

  read(start: number, end: number): Buffer {
    const descriptor = this.#descriptor;
    const buffer = Buffer.allocUnsafe(end - start);
    if (descriptor === undefined) return buffer.subarray(0, 0);
    return buffer.subarray(0, ignoreSystemError(() => fs.readSync(descriptor, buffer, 0, buffer.length, start)) ?? 0);
  }

  close(): void {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}

export class SegmentDirectory {
  readonly #directory: string;
  readonly #namePrefix: string;

  /** `version` identifies the code that builds segments. Files of another version are never opened. */
  constructor(directory: string, version: string) {
    this.#directory = directory;
    this.#namePrefix = `${version}-`;
  }

  /** Returns the names of all entries, including other versions' segments and abandoned temporary files. */
  listNames(): string[] {
    return ignoreSystemError(() => fs.readdirSync(this.#directory))?.sort() ?? [];
  }

  /** Returns undefined if `name` is not a readable segment file of this version. */
  open(name: string): SegmentFile | undefined {
    if (!name.startsWith(this.#namePrefix) || !name.endsWith(SEGMENT_EXTENSION)) return undefined;
    return ignoreSystemError(() => new SegmentFile(path.join(this.#directory, name)));
  }

  /**
   * Writes `bytes` to a new segment file and opens it. Returns undefined if the directory is not writable. There is no
   * fsync: after a power failure, the checksums reject an incomplete file.
   */
  async save(bytes: Uint8Array): Promise<SegmentFile | undefined> {
    const baseName = this.#namePrefix + randomUUID();
    const temporaryName = `${baseName}.tmp`;
    const temporaryPath = path.join(this.#directory, temporaryName);
    try {
      await fs.promises.mkdir(this.#directory, { recursive: true, mode: OWNER_ONLY_DIRECTORY_MODE });
      await fs.promises.writeFile(temporaryPath, bytes, { flag: 'wx', mode: OWNER_ONLY_FILE_MODE });
      await fs.promises.rename(temporaryPath, path.join(this.#directory, baseName + SEGMENT_EXTENSION));
    } catch {
      this.remove(temporaryName);
      return undefined;
    }
    return this.open(baseName + SEGMENT_EXTENSION);
  }

  /** On Windows this can fail while another process has the file open. A later publication then removes it. */
  remove(name: string): void {
    ignoreSystemError(() => fs.unlinkSync(path.join(this.#directory, name)));
  }
}
