// Reads the sidecars and hidden captures that the visibility policy needs, and caches what it found by file.
import { getOrCreate } from '../../core/collections.ts';
import { Note } from '../../formats/note.ts';
import { parseSidecar, type Sidecar } from '../../formats/sidecar.ts';
import type { CaptureReader } from '../../index/hidden-attachments.ts';
import type { VaultFile } from '../../index/vault-file.ts';
import { readInVault } from '../disk/disk.ts';
import type { VaultRoot } from '../safe-path.ts';

export class DiskCaptureReader implements CaptureReader {
  readonly #root: VaultRoot;
  readonly #sidecars = new WeakMap<VaultFile, Sidecar | undefined>();
  readonly #titles = new WeakMap<VaultFile, Promise<unknown>>();

  constructor(root: VaultRoot) {
    this.#root = root;
  }

  async readSidecar(file: VaultFile): Promise<Sidecar | undefined> {
    if (this.#sidecars.has(file)) return this.#sidecars.get(file);
    const read = await readInVault(this.#root, file.path, 'stored');
    if (!read || read.result instanceof Uint8Array) return undefined;
    const { result: outcome } = read;
    // A file that cannot be read now may be a sidecar, so it is hidden like one.
    if ('reason' in outcome) return ['IO', 'TIMEOUT'].includes(outcome.code) ? { title: '' } : undefined;
    const sidecar = parseSidecar(outcome.source);
    this.#sidecars.set(file, sidecar);
    return sidecar;
  }

  async readTitles(notes: readonly VaultFile[]): Promise<Set<unknown>> {
    const readableNotes = notes.filter(({ record }) => record !== undefined);
    const titles = readableNotes.map((file) => getOrCreate(this.#titles, file, () => this.#readTitle(file)));
    return new Set(await Promise.all(titles));
  }

  async #readTitle({ path }: VaultFile): Promise<unknown> {
    const outcome = (await readInVault(this.#root, path, 'stored'))?.result;
    // A copy, since a substring would keep the whole note in memory.
    return outcome && 'source' in outcome ? structuredClone(new Note(path, outcome).properties.title) : undefined;
  }
}
