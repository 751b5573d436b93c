// Reads the files of Obsidian's configuration directory.
import { getOrCreate } from '../core/collections.ts';
import { isWritableConfigPath } from '../core/config-paths.ts';
import { quote, VaultError } from '../core/errors.ts';
import { parseJson } from '../core/json.ts';
import { getFileName, joinPath, type VaultPath } from '../core/paths.ts';
import { INVALID_BYTES_REASON } from '../formats/encoding.ts';
import { TextFile } from '../formats/text-file.ts';
import type { SettingsSource } from '../obsidian-config/obsidian.ts';
import type { SettingsFile } from '../view/storage.ts';
import { findConfigDirectory, locateInVault, readInVault } from './disk/disk.ts';
import type { VaultRoot } from './safe-path.ts';

/** Caches what it reads, so an instance must serve only one call or scan. */
export class SettingsReader implements SettingsSource {
  readonly #root: VaultRoot;
  readonly #texts = new Map<string, Promise<TextFile | undefined>>();
  readonly #settings = new Map<string, Promise<unknown>>();
  readonly #files = new Map<string, Promise<SettingsFile | undefined>>();
  #configDirectory: Promise<VaultPath | undefined> | undefined;

  constructor(root: VaultRoot) {
    this.#root = root;
  }

  findConfigDirectory(): Promise<VaultPath | undefined> {
    return (this.#configDirectory ??= findConfigDirectory(this.#root));
  }

  /** Throws if the file `name` is unreadable, since defaults could put notes in the wrong directory. */
  readSettings(name: string): Promise<unknown> {
    return getOrCreate(this.#settings, name, async () => {
      const content = await this.#readText(name);
      const settings = content && parseJson(content.text.trim() || '{}');
      if (content === undefined || settings !== undefined) return settings;
      throw new VaultError(
        'IO',
        `${quote(content.path)} is not valid JSON. Repair it, or save that setting again in Obsidian.`,
      );
    });
  }

  loadSettingsFile(name: string): Promise<SettingsFile | undefined> {
    return getOrCreate(this.#files, name, async () => {
      const content = await this.#readText(name);
      if (content === undefined) return undefined;
      if (content.encoding === 'invalid') return { content, unwritableReason: INVALID_BYTES_REASON };
      const { path: realPath } = await locateInVault(this.#root, content.path, 'settings');
      if (isWritableConfigPath(realPath) && getFileName(realPath) === getFileName(name))
        return { content: content.withPath(realPath) };
      return { content, unwritableReason: 'is reached through a symlink, so other vaults may share it' };
    });
  }

  #readText(name: string): Promise<TextFile | undefined> {
    return getOrCreate(this.#texts, name, async () => {
      const directory = await this.findConfigDirectory();
      if (directory === undefined) return undefined;
      const path = joinPath(directory, name);
      const read = await readInVault(this.#root, path, 'settings');
      if (!read || read.result instanceof Uint8Array) return undefined;
      if ('reason' in read.result) throw new VaultError(read.result.code, `${quote(path)} ${read.result.reason}.`);
      return new TextFile(path, read.result);
    });
  }
}
