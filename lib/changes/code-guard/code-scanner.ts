// Extracts the code of a draft's files, using the vault's plugin settings.
import { isPathListed, getFileKind, type VaultPath } from '../../core/paths.ts';
import { Note } from '../../formats/note.ts';
import { findExecutableCode, mayContainCode, type Code } from '../../formats/plugins/code.ts';
import type { DataviewMarkers } from '../../formats/plugins/queries.ts';
import { renderSamples } from '../../formats/template.ts';
import type { TextFile } from '../../formats/text-file.ts';
import { readScriptLocations } from '../../obsidian-config/code-locations.ts';
import { readDataviewMarkers } from '../../obsidian-config/dataview.ts';
import type { Draft } from '../draft/draft.ts';
import { getCodeKey } from './code-matching.ts';

export interface ScannedCode extends Code {
  /** True if the code exists only after template variables are substituted, so that it counts only in a template. */
  isAssembled?: boolean;
}

export class CodeScanner {
  readonly #draft: Draft;
  readonly #scriptLocations: readonly string[];
  #dataviewMarks: DataviewMarkers | undefined;

  private constructor(draft: Draft, scriptLocations: readonly string[]) {
    this.#draft = draft;
    this.#scriptLocations = scriptLocations;
  }

  static async create(draft: Draft): Promise<CodeScanner> {
    return new CodeScanner(draft, await readScriptLocations(draft));
  }

  /** Whether a plugin runs the entire note at `path` as a script. */
  isScript(path: VaultPath): boolean {
    return getFileKind(path) === 'note' && isPathListed(this.#scriptLocations, path);
  }

  /** Returns the code that `file` would contain at `path`. */
  async scan(file: TextFile | undefined, path: VaultPath): Promise<ScannedCode[]> {
    if (file === undefined) return [];
    const literalCode = await this.#scanText(file);
    const script: Code[] = this.isScript(path) ? [{ kind: 'excalidraw', source: file.text }] : [];
    if (!(file instanceof Note) || !file.text.includes('{{')) return [...script, ...literalCode];

    const codeList: ScannedCode[] = [...script, ...literalCode];
    const keys = new Set(literalCode.map(getCodeKey));
    for (const source of renderSamples(file.text)) {
      for (const code of await this.#scanText(new Note(path, { source, encoding: 'utf-8' }))) {
        if (!keys.has(getCodeKey(code))) codeList.push({ ...code, isAssembled: true });
        keys.add(getCodeKey(code));
      }
    }
    return codeList;
  }

  async #scanText(file: TextFile): Promise<Code[]> {
    if (!mayContainCode(file)) return [];
    await this.#draft.scheduler.yieldIfDue();
    return findExecutableCode(file, (this.#dataviewMarks ??= await readDataviewMarkers(this.#draft)));
  }
}
