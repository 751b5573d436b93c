// The sign-in store: one file that servers and shell commands share. Writers replace it atomically under a lock, so
// readers need no lock.
import fs from 'node:fs';
import path from 'node:path';
import { SettingError } from '../../config.ts';
import { getSystemErrorCode, VaultError } from '../../core/errors.ts';
import { isMapping, parseJson } from '../../core/json.ts';
import { replaceFile } from '../../vault/commit/durable-fs.ts';
import { acquireLock } from '../../vault/commit/lock.ts';
import { SerialQueue } from '../../vault/serial-queue.ts';
import { STORE_SCHEMA, STORE_VERSION, type StoreData } from './store-format.ts';

/** `message` contains a host path, so it must not be sent to clients. */
export class StoreError extends SettingError {}
class CorruptStoreError extends StoreError {}

function createEmptyStore(): StoreData {
  return { version: STORE_VERSION, clients: [], connections: [] };
}

export class SignInStore {
  readonly file: string;
  readonly #directory: string;
  readonly #updateQueue = new SerialQueue();
  #cached: { statKey: string; content: StoreData | StoreError } | undefined;

  constructor(directory: string) {
    this.#directory = directory;
    this.file = path.join(directory, 'store.json');
  }

  /** Returns the current content of the file. The result is cached, and must not be mutated. */
  read(): StoreData {
    try {
      const stat = fs.statSync(this.file, { bigint: true, throwIfNoEntry: false });
      const statKey = [stat?.ino, stat?.size, stat?.mtimeNs, stat?.ctimeNs].join();
      if (this.#cached?.statKey !== statKey) this.#cached = { statKey, content: this.#load() };
    } catch (error) {
      throw this.#toStoreError('read', error);
    }
    if (this.#cached.content instanceof StoreError) throw this.#cached.content;
    return this.#cached.content;
  }

  requirePassword(): string {
    const { passwordHash } = this.read();
    if (passwordHash !== undefined) return passwordHash;
    throw new StoreError(
      `MCP_AUTH=password is set, but ${this.#directory} contains no password. Run: vaultwright password`,
    );
  }

  /**
   * Calls `edit`, which mutates the latest content, and saves the result. Writes nothing if `edit` throws or changes
   * nothing.
   */
  update<Result>(edit: (data: StoreData) => Result, { replacesCorrupt = false } = {}): Promise<Result> {
    return this.#updateQueue.run(async () => {
      try {
        fs.mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
        const lock = await acquireLock(path.join(this.#directory, 'lock'));
        try {
          return await this.#rewrite(edit, replacesCorrupt);
        } finally {
          lock.release();
        }
      } catch (error) {
        throw this.#toStoreError('written', error);
      }
    });
  }

  async #rewrite<Result>(edit: (data: StoreData) => Result, replacesCorrupt: boolean): Promise<Result> {
    let data = this.#load();
    if (data instanceof CorruptStoreError && replacesCorrupt) {
      fs.renameSync(this.file, path.join(this.#directory, 'store.damaged.json'));
      data = createEmptyStore();
    }
    if (data instanceof StoreError) throw data;
    const oldJson = JSON.stringify(data);
    const result = edit(data);
    // Validates before writing, since an unreadable store would block every sign-in.
    const newJson = JSON.stringify(STORE_SCHEMA.parse(data));
    if (newJson !== oldJson) await replaceFile(this.file, Buffer.from(`${newJson}\n`), { mode: 0o600 });
    this.#cached = undefined;
    return result;
  }

  #load(): StoreData | StoreError {
    let content: unknown;
    try {
      content = parseJson(fs.readFileSync(this.file, 'utf8'));
    } catch (error) {
      if (getSystemErrorCode(error) === 'ENOENT') return createEmptyStore();
      throw error;
    }
    if (isMapping(content) && typeof content.version === 'number' && content.version > STORE_VERSION)
      return new StoreError(
        `${this.file} was written by a newer Vaultwright, so nobody can sign in. Upgrade, or delete it and run: vaultwright password`,
      );
    return (
      STORE_SCHEMA.safeParse(content).data ??
      new CorruptStoreError(
        `${this.file} is corrupt, so nobody can sign in. To start again, with everyone signed out, run: vaultwright password`,
      )
    );
  }

  #toStoreError(action: 'read' | 'written', error: unknown): unknown {
    if (error instanceof VaultError)
      return new StoreError(`${this.file} is locked by another Vaultwright process, which may be paused. Try again.`);
    const code = getSystemErrorCode(error);
    if (code === undefined) return error;
    return new StoreError(
      `${this.file} cannot be ${action} (${code}). Check its permissions, and the free space on its filesystem.`,
    );
  }
}
