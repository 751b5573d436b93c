// Narrows the candidates of a ranked search by its conditions. Only a phrase needs the text of the notes.
import { isWithin, getFileTitle } from '../../core/paths.ts';
import { getLineExcerpt } from '../../formats/lines.ts';
import { getNoteSearchText } from '../../formats/plugins/excalidraw.ts';
import type { NoteIndex } from '../../index/full-text/note-index.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { createMetadataTest, createWordsMatcher } from './conditions.ts';
import type { Compound, Expression } from './expression.ts';

/** All methods take and return document ids of `index`. */
export class NoteFilter {
  readonly #vault: VaultView;
  readonly #index: NoteIndex;

  constructor(vault: VaultView, index: NoteIndex) {
    this.#vault = vault;
    this.#index = index;
  }

  filterByDirectory(documentIds: number[], directory: string): number[] {
    if (directory === '') return documentIds;
    return documentIds.filter((documentId) => isWithin(this.#index.getDocument(documentId).path, directory));
  }

  /** Reads the notes, and keeps those whose searched text and path pass `test`. */
  async filterByText(documentIds: readonly number[], test: (text: string, path: string) => boolean): Promise<number[]> {
    const results: boolean[] = [];
    const files = documentIds.map((documentId) => this.#index.getDocument(documentId));
    for await (const notes of this.#vault.scanContents(files))
      for (const note of notes) results.push(test(getNoteSearchText(note), note.path));
    return documentIds.filter((_documentId, position) => results[position]);
  }

  /** Keeps the notes that meet every condition. If none does, a warning names the condition that removed the last. */
  async filterByConditions(
    documentIds: number[],
    conditions: readonly Expression[],
    directory: string,
  ): Promise<{ documentIds: number[]; warnings: string[] }> {
    let remainingIds = documentIds;
    for (const condition of conditions) {
      const hadCandidates = remainingIds.length > 0;
      remainingIds = await this.#filterByCondition(remainingIds, condition);
      if (remainingIds.length > 0) continue;
      const name = `the condition ${getLineExcerpt(condition.source, 0)}`;
      const allIds = this.filterByDirectory(this.#index.listDocumentIds(), directory);
      if ((await this.#filterByCondition(allIds, condition)).length === 0)
        return {
          documentIds: [],
          warnings: [`No note${directory && ' in the directory'} satisfies ${name}. Change or remove it.`],
        };
      if (hadCandidates)
        return {
          documentIds: [],
          warnings: [`Notes match the rest of the query, but none of them satisfies ${name}.`],
        };
    }
    return { documentIds: remainingIds, warnings: [] };
  }

  async #filterByCondition(documentIds: readonly number[], condition: Expression): Promise<number[]> {
    const matchingIds = new Set(await this.#findMatches(documentIds, condition));
    return documentIds.filter((documentId) => matchingIds.has(documentId) !== condition.negated);
  }

  async #findCompoundMatches(documentIds: readonly number[], { alternatives }: Compound): Promise<number[]> {
    const matchingIds = new Set<number>();
    for (const operands of alternatives) {
      let remainingIds = documentIds.filter((documentId) => !matchingIds.has(documentId));
      for (const operand of operands) remainingIds = await this.#filterByCondition(remainingIds, operand);
      for (const documentId of remainingIds) matchingIds.add(documentId);
    }
    return [...matchingIds];
  }

  /** Ignores `condition.negated`. */
  async #findMatches(documentIds: readonly number[], condition: Expression): Promise<number[]> {
    if (condition.kind === 'compound') return this.#findCompoundMatches(documentIds, condition);
    const testMetadata = createMetadataTest(condition);
    if (testMetadata) return documentIds.filter((documentId) => testMetadata(this.#index.getDocument(documentId)));
    const { hasTerms, hasPhrase } = createWordsMatcher(this.#index, condition);
    const candidateIds = documentIds.filter(hasTerms);
    if (hasPhrase === undefined) return candidateIds;
    return this.filterByText(candidateIds, (text, path) => hasPhrase(text) || hasPhrase(getFileTitle(path)));
  }
}
