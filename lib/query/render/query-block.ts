// Runs Obsidian's `query` code block, which lists the files that a search matches.
import { createInvalidArgumentError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { VaultFile } from '../../index/vault-file.ts';
import { createMetadataTest } from '../search/conditions.ts';
import { compileExpression, listConditions, parseExpression } from '../search/expression.ts';
import { searchRanked } from '../search/ranked.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { MAX_RENDERED_ROW_COUNT } from './results.ts';

/** Only `file:` and `path:` can match files other than notes, whose text is not searched here. */
function findOtherFiles(files: readonly VaultFile[], source: string): VaultFile[] {
  const expression = parseExpression(source);
  if (!listConditions(expression).some(({ kind, negated }) => (kind === 'file' || kind === 'path') && !negated))
    return [];
  const matchesQuery = compileExpression(expression, (condition) => createMetadataTest(condition) ?? (() => false));
  return files.filter((file) => file.kind !== 'note' && !file.excluded && matchesQuery(file));
}

export async function runQueryBlock(vault: VaultView, source: string): Promise<{ best: VaultFile[]; total: number }> {
  if (source.trim() === '' || source.length > LIMITS.nameCharacters)
    throw createInvalidArgumentError(
      `The search query must have 1 to ${LIMITS.nameCharacters.toLocaleString('en')} characters.`,
    );
  const notes = await searchRanked(vault, {
    query: source,
    folder: '',
    caseSensitive: false,
    requiresAllWords: true,
    count: MAX_RENDERED_ROW_COUNT,
  });
  const otherFiles = findOtherFiles(notes.snapshot.files, source);
  return {
    best: [...notes.best, ...otherFiles].slice(0, MAX_RENDERED_ROW_COUNT),
    total: notes.total + otherFiles.length,
  };
}
