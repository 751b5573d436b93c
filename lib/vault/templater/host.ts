// Serves the requests of one template run. A template can forge any request, so each is validated here.
import { quote } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { isReservedName, getFileTitle, type VaultPath } from '../../core/paths.ts';
import { parseWikilink } from '../../formats/link.ts';
import type { Note } from '../../formats/note.ts';
import { isNoteFile } from '../../index/vault-file.ts';
import type { VaultView } from '../../view/vault-view.ts';
import type { Prompts } from './prompts.ts';
import { TemplateFailure, createSizeLimitFailure, type SandboxRequest } from './sandbox.ts';

function isNotePath(path: string): boolean {
  const hasValidSegments = path.split('/').every((segment) => segment !== '' && !isReservedName(segment));
  return path.endsWith('.md') && path.length <= LIMITS.nameCharacters && !path.includes('\\') && hasValidSegments;
}

export class TemplateHost {
  /** The note path of the last rename or move. */
  movedTo: string | undefined;
  readonly #vault: VaultView;
  readonly #prompts: Prompts;
  readonly #checkInclude: ((note: Note) => Promise<void>) | undefined;

  /** `checkInclude` throws if the text of `note` must not enter the new note. */
  constructor(vault: VaultView, prompts: Prompts, checkInclude?: (note: Note) => Promise<void>) {
    this.#vault = vault;
    this.#prompts = prompts;
    this.#checkInclude = checkInclude;
  }

  async handleRequest([kind, text = '', defaultValue = '', ...labels]: SandboxRequest): Promise<unknown> {
    if (kind === 'text' || kind === 'one' || kind === 'several')
      return this.#prompts.getAnswer({ kind, text, defaultValue, labels });
    if (kind === 'name') return this.#prompts.checkName(text);
    if (kind === 'move') return this.#recordMove(text);
    if (kind === 'exists') return this.#hasPath(text);
    if (kind === 'find') return this.#resolveLink(text);
    if (kind === 'include') return this.#readInclude(text);
    return undefined;
  }

  #recordMove(path: string): void {
    if (!isNotePath(path)) throw new TemplateFailure(`moves the note to ${quote(path)}, which is not a note path`);
    this.#prompts.checkName(getFileTitle(path));
    this.movedTo = path;
  }

  async #hasPath(path: string): Promise<boolean> {
    const snapshot = await this.#vault.snapshot();
    return !!snapshot.getFile(path) || snapshot.directories.some((directory) => directory.path === path);
  }

  async #resolveLink(linkText: string): Promise<VaultPath | undefined> {
    const link = parseWikilink(linkText, 0);
    return link?.target ? (await this.#vault.snapshot()).resolve(link, '' as VaultPath) : undefined;
  }

  async #readInclude(linkText: string): Promise<[source: string, subpath: string] | undefined> {
    const path = await this.#resolveLink(linkText);
    const file = path && (await this.#vault.snapshot()).getFile(path);
    const [note] = isNoteFile(file) ? await this.#vault.readContents([file]) : [];
    if (note === undefined) return undefined;
    if (note.text.length > LIMITS.templateBytes) throw createSizeLimitFailure();
    note.requireValidEncoding();
    await this.#checkInclude?.(note);
    return [note.source, parseWikilink(linkText, 0)?.subpath ?? ''];
  }
}
