// Persists the text of documents between runs; record-format.ts has the format. Read and write errors are ignored,
// since the text can be extracted again.
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import nodePath from 'node:path';
import type { DocumentText } from '../../formats/document-text.ts';
import type { FileVersion } from './record-format.ts';

function getRecordName(path: string): string {
  return `${createHash('sha256').update(path).digest('hex').slice(0, 32)}.json`;
}

/** Imports the record format lazily, since loading zod at startup would delay the first read of the vault. */
export class DocumentTextCache {
  readonly #directory: string;
  readonly #isWritable: boolean;

  /** `stateDirectory` is this vault's subdirectory of the state directory. */
  constructor(stateDirectory: string, isWritable: boolean) {
    // Named for the first document type. Another name would leave older records behind, also those of hidden files.
    this.#directory = nodePath.join(stateDirectory, 'pdf-text');
    this.#isWritable = isWritable;
  }

  async read(file: FileVersion): Promise<DocumentText | undefined> {
    try {
      const record = await fs.readFile(nodePath.join(this.#directory, getRecordName(file.path)), 'utf8');
      const { decodeTextRecord } = await import('./record-format.ts');
      return decodeTextRecord(record, file);
    } catch {
      return undefined;
    }
  }

  async write(file: FileVersion, document: DocumentText): Promise<void> {
    if (!this.#isWritable) return;
    const temporaryName = `${randomUUID()}.new`;
    const staged = nodePath.join(this.#directory, temporaryName);
    try {
      await fs.mkdir(this.#directory, { recursive: true, mode: 0o700 });
      const { encodeTextRecord } = await import('./record-format.ts');
      await fs.writeFile(staged, encodeTextRecord(file, document), { mode: 0o600 });
      await fs.rename(staged, nodePath.join(this.#directory, getRecordName(file.path)));
    } catch {
      await this.#remove(temporaryName);
    }
  }

  async prune(retainedPaths: readonly string[]): Promise<void> {
    if (!this.#isWritable) return;
    const retainedNames = new Set(retainedPaths.map(getRecordName));
    for (const name of await fs.readdir(this.#directory).catch(() => []))
      if (!retainedNames.has(name)) await this.#remove(name);
  }

  #remove(name: string): Promise<void> {
    return fs.unlink(nodePath.join(this.#directory, name)).catch(() => undefined);
  }
}
