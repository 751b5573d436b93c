// The files that are no notes as documents: one for each name, and one for a canvas's text or each passage.
import { getExtension, getFileName, getFileTitle, type VaultPath } from '../../core/paths.ts';
import { getDocumentType, isLockFile, isPlainText, isUnsupportedDocument } from '../../formats/document-types.ts';
import { CANVAS_TEXT } from '../records/metadata.ts';
import type { VaultFile } from '../vault-file.ts';
import { Bm25Index, type Weighting } from './bm25.ts';
import { STOP_WORDS } from './english.ts';
import type { IndexPart, SearchDocument } from './inverted-index.ts';
import { MemoryPartBuilder } from './memory-part.ts';
import type { Passage } from './passages.ts';

export interface FileEntry {
  readonly file: VaultFile;
  /** The indexed texts of a canvas, a document or a text file. */
  textParts: readonly IndexPart<FileDocument>[];
}

export interface ExtractionWarning {
  /** Completes a sentence that starts with the file's path. */
  reason: string;
  /** True if scanned pages are the only cause. */
  isScan: boolean;
}

export interface FileDocument extends SearchDocument, Readonly<Passage> {
  readonly entry: FileEntry;
  /** Set for a name: the number of its distinct terms, without the extension and function words. */
  nameTermCount?: number;
}

const FILE_WEIGHTING: Weighting<FileDocument> = {
  fields: ['text', 'name', 'extension'],
  // Low, or a title page would beat the page that has the answer.
  lengthEffect: 0.3,
  // With it, more of the query's words beat more occurrences of one word.
  presenceScore: 1,
  maxCount: 15,
  countsNames: true,
  // A term that no file has counts as the rarest that a file can have.
  computeIdf: (frequency, documentCount) => Math.log(1 + documentCount / Math.max(frequency, 1)),
  // More than any number of occurrences in a text. Of two names with the same words, the shorter ranks higher.
  computeNameWeight: (_shareOfName, _shareOfQuery, { nameTermCount = 0 }) => 3.5 + 1 / Math.max(nameTermCount, 1),
};

/** Adds one text of `entry` to `builder`. Its length is its number of terms. */
export function addFileText(builder: MemoryPartBuilder<FileDocument>, entry: FileEntry, passage: Passage): void {
  builder.add({ path: entry.file.path, entry, ...passage }, (indexer, ordinal) =>
    indexer.setLength(ordinal, indexer.addText('text', ordinal, passage.text)),
  );
}

function buildNameParts(entries: Iterable<FileEntry>): IndexPart<FileDocument>[] {
  const builder = new MemoryPartBuilder<FileDocument>();
  for (const entry of entries) {
    const { path } = entry.file;
    const document: FileDocument = { path, entry, text: getFileName(path) };
    builder.add(document, (indexer, ordinal) => {
      const terms = indexer.addNames(ordinal, [getFileTitle(path)]);
      document.nameTermCount = terms.filter((term) => !STOP_WORDS.has(term)).length;
      indexer.addText('extension', ordinal, getExtension(path));
    });
  }
  return builder.finish();
}

/** An immutable view of a `FileCollection` for searches. */
export class FileIndex extends Bm25Index<FileDocument> {
  /** For each file, the ids of its name and of its texts. */
  readonly documentIds = new Map<FileEntry, { nameId: number; textIds: number[] }>();

  constructor(nameParts: readonly IndexPart<FileDocument>[], textParts: readonly IndexPart<FileDocument>[]) {
    super([...nameParts, ...textParts], FILE_WEIGHTING);
    for (const documentId of this.documents.keys()) {
      const { entry } = this.getDocument(documentId);
      const ids = this.documentIds.get(entry);
      if (ids) ids.textIds.push(documentId);
      else this.documentIds.set(entry, { nameId: documentId, textIds: [] });
    }
  }

  /** Returns the id of the name of the file that `documentId` belongs to. */
  getNameId(documentId: number): number {
    return this.documentIds.get(this.getDocument(documentId).entry)?.nameId ?? documentId;
  }

  /** Returns the ids of the texts of the file that `documentId` belongs to. */
  getTextIds(documentId: number): readonly number[] {
    return this.documentIds.get(this.getDocument(documentId).entry)?.textIds ?? [];
  }
}

/** The searchable files that are no notes. Their texts are added as they are extracted. */
export class FileCollection {
  readonly entries = new Map<VaultPath, FileEntry>();
  /** The files whose texts have not been added. */
  readonly pendingEntries = new Set<FileEntry>();
  /** The text files that were read so soon after a write that the next search must read them again. */
  readonly unsettledEntries = new Set<FileEntry>();
  /** The files whose type has no searchable text, and the documents among them. */
  readonly nameOnlyEntries = new Set<FileEntry>();
  readonly unsupportedDocuments = new Set<FileEntry>();
  /** Why some or all of a file's text is missing. */
  readonly extractionWarnings = new Map<FileEntry, ExtractionWarning>();
  /** Increases whenever a file that has an extractor is added or removed. */
  documentChangeCount = 0;
  /** The total length of all texts, in characters. */
  textLength = 0;
  #sourceFiles: readonly VaultFile[] | undefined;
  #nameParts: IndexPart<FileDocument>[] | undefined;
  #index: FileIndex | undefined;

  /** Makes the collection match `files`, of which it skips the notes, the excluded files and lock files. */
  update(files: readonly VaultFile[]): void {
    if (files === this.#sourceFiles) return;
    const currentFiles = new Set(
      files.filter(({ path, kind, excluded }) => kind !== 'note' && !excluded && !isLockFile(path)),
    );
    for (const entry of this.entries.values()) if (!currentFiles.has(entry.file)) this.#remove(entry);
    for (const file of currentFiles) if (!this.entries.has(file.path)) this.#add(file);
    this.#sourceFiles = files;
  }

  setTexts(entry: FileEntry, textParts: readonly IndexPart<FileDocument>[]): void {
    const sumLengths = (parts: readonly IndexPart<FileDocument>[]): number =>
      parts.flatMap(({ documents }) => documents).reduce((sum, document) => sum + (document?.text.length ?? 0), 0);
    this.textLength += sumLengths(textParts) - sumLengths(entry.textParts);
    entry.textParts = textParts;
    this.#index = undefined;
  }

  getIndex(): FileIndex {
    if (this.#index) return this.#index;
    const textParts = [...this.entries.values()].flatMap((entry) => entry.textParts);
    this.#nameParts ??= buildNameParts(this.entries.values());
    return (this.#index = new FileIndex(this.#nameParts, textParts));
  }

  #add(file: VaultFile): void {
    const entry: FileEntry = { file, textParts: [] };
    this.entries.set(file.path, entry);
    this.#nameParts = this.#index = undefined;
    const hasExtractor = getDocumentType(file.path) !== undefined;
    if (hasExtractor) this.documentChangeCount++;
    if (file.kind === 'canvas') this.#addCanvasText(entry);
    else if (hasExtractor || isPlainText(file.path)) this.pendingEntries.add(entry);
    else this.nameOnlyEntries.add(entry);
    if (isUnsupportedDocument(file.path)) this.unsupportedDocuments.add(entry);
  }

  #remove(entry: FileEntry): void {
    this.setTexts(entry, []);
    this.entries.delete(entry.file.path);
    for (const entries of [this.pendingEntries, this.unsettledEntries, this.nameOnlyEntries, this.unsupportedDocuments])
      entries.delete(entry);
    this.extractionWarnings.delete(entry);
    this.#nameParts = undefined;
    if (getDocumentType(entry.file.path)) this.documentChangeCount++;
  }

  #addCanvasText(entry: FileEntry): void {
    const { record, problem } = entry.file;
    const text = record?.get(CANVAS_TEXT) ?? undefined;
    if (text === undefined) {
      const reason = problem?.reason ?? 'is not valid JSON, so only its name is searched';
      this.extractionWarnings.set(entry, { reason, isScan: false });
    } else if (text !== '') {
      const builder = new MemoryPartBuilder<FileDocument>();
      addFileText(builder, entry, { text });
      this.setTexts(entry, builder.finish());
    }
  }
}
