// Reports on files that the owner may want to fix or delete. Users act on them, so they avoid false positives.
import { unescape } from 'node:querystring';
import { escapeRegExp } from '../core/regexp.ts';
import { appendToGroup } from '../core/collections.ts';
import { getExtension, getFileName, foldName, isWithin, withoutExtension, type VaultPath } from '../core/paths.ts';
import { computeRevision } from '../formats/text-file.ts';
import { PROPERTIES } from '../index/records/metadata.ts';
import { OUTLINE } from '../index/records/outline.ts';
import { REFERENCES } from '../index/records/references.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { isSearchableNote, type NoteFile, type RecordedFile } from '../index/vault-file.ts';
import type { VaultView } from '../view/vault-view.ts';

/** Returns groups of notes with identical bodies, largest first. `size` is the body's size in bytes. */
export async function findDuplicateNotes(
  snapshot: Snapshot,
  directory: VaultPath,
  vault: VaultView,
): Promise<{ paths: VaultPath[]; size: number }[]> {
  const pathsByBodyKey = new Map<string, VaultPath[]>();
  for await (const notes of vault.scanContents(snapshot.notes(directory))) {
    for (const { path, text, bodyStart } of notes) {
      const body = Buffer.from(text.slice(bodyStart).trim());
      // The key is a digest, since V8 hashes a long string by its length alone.
      if (body.length > 0) appendToGroup(pathsByBodyKey, `${body.length} ${computeRevision(body)}`, path);
    }
  }
  return [...pathsByBodyKey]
    .flatMap(([key, paths]) => (paths.length > 1 ? { paths, size: Number.parseInt(key, 10) } : []))
    .sort((first, second) => second.size - first.size);
}

/** The size is no criterion, since a note of any size can consist of whitespace. */
function mayBeEmpty({ record }: NoteFile): boolean {
  return record.get(OUTLINE).headings.length === 0 && Object.keys(record.get(PROPERTIES)).length === 0;
}

export async function findEmptyNotes(
  snapshot: Snapshot,
  directory: VaultPath,
  vault: VaultView,
): Promise<{ path: VaultPath }[]> {
  const rows: { path: VaultPath }[] = [];
  for await (const notes of vault.scanContents(snapshot.notes(directory).filter(mayBeEmpty)))
    for (const { path, text } of notes) if (text.trim() === '') rows.push({ path });
  return rows;
}

export async function findInvalidFrontmatter(
  snapshot: Snapshot,
  directory: VaultPath,
  vault: VaultView,
): Promise<{ path: VaultPath; problem: string }[]> {
  const files = snapshot.filesWithParseErrors.filter(isSearchableNote).filter(({ path }) => isWithin(path, directory));
  const rows: { path: VaultPath; problem: string }[] = [];
  for await (const notes of vault.scanContents(files))
    for (const { path, frontmatterError } of notes)
      if (frontmatterError) rows.push({ path, problem: `It ${frontmatterError.message}.` });
  return rows;
}

/** Returns the case-folded text before `end`, both raw and with URL, HTML, JSON and Markdown escapes decoded. */
function getPrecedingTextForms(text: string, end: number): Set<string> {
  const rawText = text.slice(Math.max(end - 2400, 0), end);
  const decoded = unescape(rawText)
    .replaceAll('&amp;', '&')
    .replace(/\\u([0-9a-f]{4})/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\\[nt]/g, ' ')
    .replace(/\\(?=\W|_)/g, '')
    .replaceAll("''", "'");
  return new Set([rawText, decoded].map((form) => foldName(form.slice(-300))));
}

/** Returns a function that removes from the case-folded `names` each name in a text, except the end of a longer word. */
function createNameRemover(names: Set<string>): (text: string) => void {
  const suffixes = new Set([...names].map((name) => escapeRegExp(getExtension(name) || name)));
  const lengths = new Set([...names].map(({ length }) => length));
  // Longest first, so that `.tiff` is not matched as `.tif`.
  const suffixPattern = new RegExp([...suffixes].sort((first, second) => second.length - first.length).join('|'), 'gi');
  return (text) => {
    for (const { 0: suffix, index } of text.matchAll(suffixPattern)) {
      for (const precedingText of getPrecedingTextForms(text, index + suffix.length))
        for (const length of lengths)
          if (!/[a-z0-9]/.test(precedingText.charAt(precedingText.length - length - 1)))
            names.delete(precedingText.slice(-length));
    }
  };
}

/**
 * Returns the attachments whose name occurs in no file, including hidden ones, nor in `bookmarks`, the text of
 * `bookmarks.json`.
 */
export async function findUnusedAttachments(
  snapshot: Snapshot,
  directory: VaultPath,
  vault: VaultView,
  bookmarks: string,
): Promise<{ path: VaultPath; size: number }[]> {
  const files = snapshot.withHidden.files.filter((file): file is RecordedFile => file.record !== undefined);
  const usedPaths = new Set<VaultPath | undefined>();
  for (const { path, record } of files) {
    const { links, mentions } = record.get(REFERENCES);
    for (const link of [...links, ...mentions]) usedPaths.add(snapshot.resolve(link, path));
  }
  const isSidecar = (path: string): boolean =>
    path.endsWith('.json') && snapshot.getFile(`${withoutExtension(path)}.md`) !== undefined;
  const unlinked = snapshot.files.filter(
    ({ path, kind, excluded }) =>
      kind === 'attachment' && !excluded && isWithin(path, directory) && !usedPaths.has(path) && !isSidecar(path),
  );
  if (unlinked.length === 0) return [];
  const names = new Set(unlinked.map(({ path }) => foldName(getFileName(path))));
  const removeReferencedNames = createNameRemover(names);
  removeReferencedNames(bookmarks);
  for await (const contents of vault.scanContents(files)) {
    for (const { text } of contents) removeReferencedNames(text);
    if (names.size === 0) break;
  }
  return unlinked
    .filter(({ path }) => names.has(foldName(getFileName(path))))
    .map(({ path, size }) => ({ path, size }));
}
