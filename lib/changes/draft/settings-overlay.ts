// The settings files of a draft. They are separate from its other files, so that no lookup or read can reach them.
import { parseJson } from '../../core/json.ts';
import { encodeText, hasSameBytes } from '../../formats/encoding.ts';
import type { TextFile } from '../../formats/text-file.ts';
import type { SettingsFile, Storage } from '../../view/storage.ts';
import type { ReplaceStep } from '../steps.ts';

interface SettingsRewrite {
  before: TextFile;
  content: TextFile;
  undisclosed: boolean;
}

export class SettingsOverlay {
  readonly #disk: Storage;
  /** By name in the configuration directory. */
  readonly #rewrites = new Map<string, SettingsRewrite>();

  constructor(disk: Storage) {
    this.#disk = disk;
  }

  get isUnchanged(): boolean {
    return this.#rewrites.size === 0;
  }

  async loadSettingsFile(name: string): Promise<SettingsFile | undefined> {
    const content = this.#rewrites.get(name)?.content;
    return content ? { content } : this.#disk.loadSettingsFile(name);
  }

  async readSettings(name: string): Promise<unknown> {
    const content = this.#rewrites.get(name)?.content;
    return content ? parseJson(content.text) : this.#disk.readSettings(name);
  }

  /** Replaces the file `name`, which has no `unwritableReason`. With `undisclosed`, the write concerns a hidden note. */
  write(name: string, before: TextFile, content: TextFile, undisclosed: boolean = false): void {
    const previous = this.#rewrites.get(name) ?? { before, undisclosed };
    this.#rewrites.set(name, { before: previous.before, content, undisclosed: previous.undisclosed && undisclosed });
  }

  getSteps(): ReplaceStep[] {
    return [...this.#rewrites.values()]
      .filter(({ before, content }) => !hasSameBytes(before, content))
      .map(({ before, content, undisclosed }) => ({
        kind: 'replace',
        path: before.path,
        before: encodeText(before),
        bytes: content.encode(),
        repair: true,
        undisclosed: undisclosed || undefined,
      }));
  }
}
