// Finds the code in a draft that is not the owner's, or that has entered a template from a note that is not one.
import { isInTrash, getFileKind, type VaultPath } from '../../core/paths.ts';
import type { Code } from '../../formats/plugins/code.ts';
import type { TextFile } from '../../formats/text-file.ts';
import { isCreationTriggerEnabled } from '../../obsidian-config/code-locations.ts';
import type { Draft, FileChange } from '../draft/draft.ts';
import { maskLinks, getCodeKey, TrustedCode } from './code-matching.ts';
import { CodeScanner, type ScannedCode } from './code-scanner.ts';
import { loadInitialTemplates, loadTemplateIndex, type TemplateIndex } from './template-index.ts';

export interface NewCode extends Code {
  path: VaultPath;
  /** Set if the code is a template's, except for this substituted title or answer. */
  unsafeValue?: string;
  /** Set if the code is in the vault already, and is new only because of the kind of note that it enters. */
  destination?: 'template' | 'new note';
}

/** The code that one file gains and loses. */
interface CodeDelta extends Pick<FileChange, 'origin' | 'path'> {
  added: ScannedCode[];
  removed: ScannedCode[];
}

/** A multiset of code. */
class CodeCounter {
  readonly #counts = new Map<string, number>();

  add(code: ScannedCode): void {
    const key = this.#getKey(code);
    this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
  }

  /** Removes one occurrence of `code`. Returns false if there is none. */
  take(code: ScannedCode): boolean {
    const key = this.#getKey(code);
    const count = this.#counts.get(key) ?? 0;
    if (count > 0) this.#counts.set(key, count - 1);
    return count > 0;
  }

  #getKey(code: ScannedCode): string {
    return (code.isAssembled ? '+' : '') + getCodeKey(code);
  }
}

/** The owner's code from one kind of note: templates, or all other notes. */
class CodePool {
  /** Code that has left a file. Each occurrence may enter one other file. */
  readonly removed = new CodeCounter();
  readonly trusted: TrustedCode;
  readonly #trustedAssembledKeys: ReadonlySet<string>;

  constructor(trustedCode: readonly ScannedCode[]) {
    this.trusted = new TrustedCode(trustedCode.filter(({ isAssembled }) => !isAssembled));
    this.#trustedAssembledKeys = new Set(trustedCode.filter(({ isAssembled }) => isAssembled).map(getCodeKey));
  }

  consume(code: ScannedCode): boolean {
    if (this.removed.take(code)) return true;
    return code.isAssembled ? this.#trustedAssembledKeys.has(getCodeKey(code)) : this.trusted.includes(code);
  }
}

type CodePools = Record<'templates' | 'notes', CodePool>;

function subtractCode(minuend: readonly ScannedCode[], subtrahend: readonly ScannedCode[]): ScannedCode[] {
  const counter = new CodeCounter();
  for (const code of subtrahend) counter.add(code);
  return minuend.filter((code) => !counter.take(code));
}

async function loadNoteText(draft: Draft, path: VaultPath): Promise<TextFile | undefined> {
  return getFileKind(path) === 'note' ? (await draft.load(path)).content : undefined;
}

/** Returns all code of the file before `change` as `removed`, and all code after it as `added`. */
async function scanChange(draft: Draft, scanner: CodeScanner, change: FileChange): Promise<CodeDelta> {
  const { origin, path } = change;
  const after = change.after ?? (await loadNoteText(draft, path));
  const added = await scanner.scan(after, draft.getPathBeforeTrash(path) ?? path);
  // A restored file had its destination path before it was trashed.
  const removed = origin ? await scanner.scan(change.before ?? after, isInTrash(origin) ? path : origin) : [];
  return { origin, path, added, removed };
}

/** Returns the delta of each file whose text changes, or that becomes a script. */
async function findCodeDeltas(
  draft: Draft,
  scanner: CodeScanner,
  changes: readonly FileChange[],
): Promise<CodeDelta[]> {
  const deltas: CodeDelta[] = [];
  for (const change of changes) {
    if (change.after === undefined && !scanner.isScript(draft.getPathBeforeTrash(change.path) ?? change.path)) continue;
    const { origin, path, added, removed } = await scanChange(draft, scanner, change);
    deltas.push({ origin, path, added: subtractCode(added, removed), removed: subtractCode(removed, added) });
  }
  return deltas;
}

/** Returns a delta with all code of each file that becomes a template, whether or not the file itself changes. */
async function scanAddedTemplates(
  draft: Draft,
  scanner: CodeScanner,
  changes: readonly FileChange[],
  index: TemplateIndex,
): Promise<CodeDelta[]> {
  const candidates = new Map<VaultPath, FileChange>();
  for (const path of index.addedPaths) candidates.set(path, { origin: draft.getOrigin(path), path });
  for (const change of changes) candidates.set(change.path, change);
  const deltas: CodeDelta[] = [];
  for (const change of candidates.values()) {
    if (change.origin !== undefined && index.isTemplate(change.path) && !index.wasTemplate(change.origin))
      deltas.push(await scanChange(draft, scanner, change));
  }
  return deltas;
}

async function createPools(draft: Draft, scanner: CodeScanner, index: TemplateIndex): Promise<CodePools> {
  const { paths: initialPaths } = await loadInitialTemplates(draft);
  const templateCode: ScannedCode[][] = [];
  const noteCode: ScannedCode[][] = [];
  for (const file of new Set(draft.trusted)) {
    const isTemplate = initialPaths.has(file.path) || index.isTemplate(file.path);
    (isTemplate ? templateCode : noteCode).push(await scanner.scan(file, file.path));
  }
  return { templates: new CodePool(templateCode.flat()), notes: new CodePool(noteCode.flat()) };
}

/** Keeps code in its pool if a link repair changed only the links in its strings. */
async function applyLinkRepairs(draft: Draft, scanner: CodeScanner, { templates, notes }: CodePools): Promise<void> {
  for (const { before, after } of draft.repairs) {
    const repairedCode = await scanner.scan(after, after.path);
    if (repairedCode.length === 0) continue;
    for (const [index, code] of (await scanner.scan(before, before.path)).entries()) {
      const repaired = repairedCode[index];
      if (repaired === undefined || repaired.source === code.source) continue;
      if (maskLinks(code) === maskLinks(repaired))
        [templates, notes].find((pool) => pool.consume(code))?.removed.add(repaired);
    }
  }
}

export async function findNewCode(draft: Draft, changes: readonly FileChange[]): Promise<NewCode[]> {
  const scanner = await CodeScanner.create(draft);
  const editDeltas = await findCodeDeltas(draft, scanner, changes);
  const hasMove = changes.some(({ origin, path }) => origin !== undefined && origin !== path);
  if (!hasMove && editDeltas.every(({ added }) => added.length === 0)) return [];

  const index = await loadTemplateIndex(draft);
  const templateDeltas = await scanAddedTemplates(draft, scanner, changes, index);
  const deltas = new Map([...editDeltas, ...templateDeltas].map((delta) => [delta.path, delta]));
  if ([...deltas.values()].every(({ added }) => added.length === 0)) return [];

  // The code of a merged note goes to the trash with it, and may enter another file.
  for (const change of changes) {
    if (isInTrash(change.path) && !deltas.has(change.path))
      deltas.set(change.path, { ...(await scanChange(draft, scanner, change)), added: [] });
  }
  const pools = await createPools(draft, scanner, index);
  for (const { origin, removed } of deltas.values()) {
    const pool = origin !== undefined && index.wasTemplate(origin) ? pools.templates : pools.notes;
    for (const code of removed) pool.removed.add(code);
  }
  await applyLinkRepairs(draft, scanner, pools);

  const runsNewNotes = await isCreationTriggerEnabled(draft);
  const newCode: NewCode[] = [];
  for (const { origin, path, added } of deltas.values()) {
    const isTemplate = index.isTemplate(path);
    for (const code of added.filter(({ isAssembled }) => isTemplate || !isAssembled)) {
      await draft.scheduler.yieldIfDue();
      const isRunOnCreation = runsNewNotes && origin === undefined && code.kind === 'templater';
      if (!isTemplate && !isRunOnCreation && pools.notes.consume(code)) continue;
      if (pools.templates.consume(code)) continue;
      if (pools.notes.consume(code)) newCode.push({ ...code, path, destination: isTemplate ? 'template' : 'new note' });
      else newCode.push({ ...code, path, unsafeValue: pools.templates.trusted.findUnsafeValue(code) });
    }
  }
  return newCode;
}
