// The `fields` of a note query that describe the file rather than its properties.
import type { NoteFile } from '../index/vault-file.ts';
import type { VaultView } from '../view/vault-view.ts';
import { getPropertyOrField } from './properties.ts';
import { countWords } from './read.ts';

type WordCounts = ReadonlyMap<string, number>;

const FILE_FIELDS = new Map<string, (file: NoteFile, wordCounts: WordCounts) => unknown>([
  ['file.ctime', ({ created }) => new Date(created).toISOString()],
  ['file.size', ({ size }) => size],
  ['file.words', ({ path }, wordCounts) => wordCounts.get(path)],
]);

export function isFileField(name: string): boolean {
  return FILE_FIELDS.has(name);
}

/**
 * Returns a function that picks the fields `names` of one of `files`. A missing field is undefined. The index has no
 * word counts, so `file.words` reads the text of `files`.
 */
export async function createFieldPicker(
  vault: VaultView,
  files: readonly NoteFile[],
  names: readonly string[],
): Promise<(file: NoteFile) => object> {
  const wordCounts = new Map<string, number>();
  if (names.includes('file.words'))
    for await (const notes of vault.scanContents(files))
      for (const note of notes) wordCounts.set(note.path, countWords(note));
  const getField = (file: NoteFile, name: string): unknown =>
    FILE_FIELDS.get(name)?.(file, wordCounts) ?? getPropertyOrField(file.record, name);
  return (file) => Object.fromEntries(names.map((name) => [name, getField(file, name)]));
}
