// Marks texts as the owner's. A template is checked before it runs, since running it leaves no code to find.
import { getOrCreate } from '../../core/collections.ts';
import { quote, VaultError } from '../../core/errors.ts';
import { rebasePath, type VaultPath } from '../../core/paths.ts';
import type { Note } from '../../formats/note.ts';
import { CODE_KINDS, type Code } from '../../formats/plugins/code.ts';
import { findTemplaterTags } from '../../formats/plugins/templater.ts';
import { isPluginEnabled } from '../../obsidian-config/obsidian.ts';
import type { Draft } from '../draft/draft.ts';
import type { Step } from '../steps.ts';
import { TrustedCode } from './code-matching.ts';
import { CodeScanner } from './code-scanner.ts';
import { findNewCode } from './find-new-code.ts';
import { rejectNewCode } from './reject-new-code.ts';
import { loadInitialTemplates, loadTemplateIndex } from './template-index.ts';

/** The templates already verified, so that a batch verifies each revision once. */
const trustedRevisionsByDraft = new WeakMap<Draft, Map<VaultPath, string>>();

/** Throws if `note`, which a template includes by a computed name, has code of an enabled plugin. */
async function rejectIncludedCode(draft: Draft, note: Note, codeList: readonly Code[]): Promise<void> {
  for (const kind of new Set(codeList.map((code) => code.kind))) {
    const { plugin, description } = CODE_KINDS[kind];
    if (!(await isPluginEnabled(draft, plugin))) continue;
    throw new VaultError(
      'NOT_ALLOWED',
      `The template includes ${quote(note.path)}, which has ${description} but is not a template, and VAULT_ALLOW_CODE is false. Pass another title or answer, or ask the owner to move that note to the template directory.`,
    );
  }
}

/** Trusts the code of a template or included `note` if it is the owner's. Otherwise throws, unless `allowCode` is set. */
export async function trustTemplate(draft: Draft, note: Note, allowCode: boolean): Promise<void> {
  const trustedRevisions = getOrCreate(trustedRevisionsByDraft, draft, () => new Map<VaultPath, string>());
  if (trustedRevisions.get(note.path) === note.revision || !(await verifyTemplate(draft, note, allowCode))) return;
  trustedRevisions.set(note.path, note.revision);
  draft.trusted.push(note);
}

/** Returns whether `note` is a template with only the owner's code. Throws for other code, unless `allowCode` is set. */
async function verifyTemplate(draft: Draft, note: Note, allowCode: boolean): Promise<boolean> {
  const codeList = await (await CodeScanner.create(draft)).scan(note, note.path);
  if (codeList.length === 0) return false;
  const { paths: initialPaths } = await loadInitialTemplates(draft);
  const isUnchanged = draft.getOrigin(note.path) === note.path && draft.getInitialText(note.path) === undefined;
  if (isUnchanged && initialPaths.has(note.path)) return true;
  if (!(await loadTemplateIndex(draft)).isTemplate(note.path)) {
    const literalCode = codeList.filter(({ isAssembled }) => !isAssembled);
    if (!allowCode) await rejectIncludedCode(draft, note, literalCode);
    return false;
  }
  // An earlier step of the batch changed the template, and a later step could hide that from the final check.
  const newCode = await findNewCode(draft, draft.getChanges());
  if (!allowCode) await rejectNewCode(draft, newCode);
  return !newCode.some(({ path }) => path === note.path);
}

/** Throws if substituting the variables of `source` has added or changed a Templater tag in `renderedText`. */
export function rejectAssembledTags(
  draft: Draft,
  source: string,
  renderedText: string,
  path: VaultPath,
): Promise<void> {
  const findTags = (text: string): Code[] => findTemplaterTags(text).map((tag) => ({ kind: 'templater', source: tag }));
  const trustedTags = new TrustedCode(findTags(source));
  const newTag = findTags(renderedText).find((tag) => !trustedTags.includes(tag));
  return rejectNewCode(draft, newTag ? [{ ...newTag, path, unsafeValue: trustedTags.findUnsafeValue(newTag) }] : []);
}

/** Trusts each file that undoing `steps` has moved back, if it has the revision that it had at that path. */
export async function trustRevertedMoves(draft: Draft, steps: readonly Step[]): Promise<void> {
  const fingerprints = new Map<VaultPath, string>();
  // A path that a file had only between two steps was never visible in the vault.
  const intermediatePaths = new Set<VaultPath>();
  for (const step of steps) {
    if (step.kind === 'create') intermediatePaths.add(step.path);
    if (step.kind !== 'rename') continue;
    for (const { path, fingerprint } of step.holds) {
      if (!intermediatePaths.has(path)) fingerprints.set(path, fingerprint);
      intermediatePaths.add(rebasePath(path, step.path, step.to));
    }
  }
  if (fingerprints.size === 0) return;
  const index = await loadTemplateIndex(draft);
  const scanner = await CodeScanner.create(draft);
  for (const { path } of draft.getChanges()) {
    if (!fingerprints.has(path) || !(index.isTemplate(path) || scanner.isScript(path))) continue;
    const { content } = await draft.load(path);
    if (content && content.revision === fingerprints.get(path)) draft.trusted.push(content.withPath(path));
  }
}

/**
 * Trusts the notes that become templates again because the draft brings back a template that includes them. Call it
 * only to undo the newest change: any later change could have put code into those notes.
 */
export async function trustRevertedIncludes(draft: Draft): Promise<void> {
  if (!draft.getChanges().some(({ origin, path, after }) => origin !== path || after?.text.includes('include'))) return;
  for (const path of (await loadTemplateIndex(draft)).addedPaths) {
    const { content } = await draft.load(path);
    if (content) draft.trusted.push(content.withPath(path));
  }
}
