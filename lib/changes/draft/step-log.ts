// Converts a draft to steps. Texts are replaced first, at their disk paths, and new files are created last, at their
// final paths, so that each file is written once. Moves keep their request order. Settings files come last of all, so
// that the history can omit them without changing the index of another step.
import { getParentPath, type VaultPath } from '../../core/paths.ts';
import { encodeText, hasSameBytes } from '../../formats/encoding.ts';
import { computeRevision } from '../../formats/text-file.ts';
import type { DraftEntry } from '../path-mapping.ts';
import type { FilePrecondition, MakeDirectoryStep, RemoveDirectoryStep, RenameStep, Step } from '../steps.ts';
import type { Overlay } from './overlay.ts';

/** A disk file included in a move. `path` is its path just before that move; `fingerprint` is from when it was read. */
export interface MovedFile {
  path: VaultPath;
  origin: VaultPath;
  fingerprint: string;
}

type LoggedStep = MakeDirectoryStep | RemoveDirectoryStep | (Omit<RenameStep, 'holds'> & { holds: MovedFile[] });

export class StepLog {
  readonly #overlay: Overlay;
  readonly #loggedSteps: LoggedStep[] = [];
  /** The draft's new directories that have no step yet. One that stays empty never gets a step. */
  readonly #pendingDirectories = new Set<DraftEntry>();

  constructor(overlay: Overlay) {
    this.#overlay = overlay;
  }

  addDirectory(directory: DraftEntry): void {
    this.#pendingDirectories.add(directory);
  }

  /** Logs the steps that create `directory` and its pending ancestors. */
  ensureDirectory(directory: VaultPath): void {
    this.#loggedSteps.push(...this.#takeDirectorySteps(directory, this.#pendingDirectories));
  }

  /** Call this and `removeDirectory` before changing the overlay. */
  move(path: VaultPath, to: VaultPath, isDirectory: boolean, movedFiles: MovedFile[]): void {
    if (this.#isDraftOnly(path)) return;
    this.ensureDirectory(getParentPath(to));
    this.#loggedSteps.push({ kind: 'rename', path, to, folder: isDirectory, holds: movedFiles });
  }

  removeDirectory(path: VaultPath): void {
    if (!this.#isDraftOnly(path)) this.#loggedSteps.push({ kind: 'removeFolder', path });
  }

  getSteps(): Step[] {
    const { rewrites, creations } = this.#overlay;
    const steps: Step[] = [];
    for (const [path, { before, content, bytes, repair, undisclosed }] of rewrites) {
      if (hasSameBytes(before, content)) continue;
      const flags = { repair: repair || undefined, undisclosed: undisclosed || undefined };
      steps.push({ kind: 'replace', path, before: encodeText(before), bytes, ...flags });
    }
    for (const step of this.#loggedSteps) {
      if (step.kind === 'rename') steps.push({ ...step, holds: step.holds.map((file) => this.#toPrecondition(file)) });
      else steps.push(step);
    }
    const pendingDirectories = new Set(this.#pendingDirectories);
    for (const [{ path }, { bytes }] of creations)
      steps.push(...this.#takeDirectorySteps(getParentPath(path), pendingDirectories), { kind: 'create', path, bytes });
    return [...steps, ...this.#overlay.settingsFiles.getSteps()];
  }

  #toPrecondition({ path, origin, fingerprint }: MovedFile): FilePrecondition {
    const rewrite = this.#overlay.rewrites.get(origin);
    return { path, fingerprint: rewrite ? computeRevision(rewrite.bytes) : fingerprint };
  }

  /** True if `path` exists only in the draft, with no step logged for it. */
  #isDraftOnly(path: VaultPath): boolean {
    const entry = this.#overlay.pathMapping.getEntry(path);
    return entry !== undefined && (this.#pendingDirectories.has(entry) || this.#overlay.creations.has(entry));
  }

  #takeDirectorySteps(directory: VaultPath, pendingDirectories: Set<DraftEntry>): MakeDirectoryStep[] {
    const steps: MakeDirectoryStep[] = [];
    for (let path = directory; path !== ''; path = getParentPath(path)) {
      const entry = this.#overlay.pathMapping.getEntry(path);
      if (entry && pendingDirectories.delete(entry)) steps.unshift({ kind: 'makeFolder', path });
    }
    return steps;
  }
}
