// The full-text fields of several segments as one collection of documents. Notes, other files and Org nodes each have
// their own collection, so that their statistics stay separate.
import type { VaultPath } from '../../core/paths.ts';
import type { Segment } from '../segment/segment.ts';
import { getLastKey, type TermField } from './term-keys.ts';

/** The unit that gets a score: a note, an Org node, a PDF's page, a canvas, or the name of a file that is no note. */
export interface SearchDocument {
  readonly path: VaultPath;
}

export interface IndexPart<Document> {
  segment: Segment;
  /** By ordinal. Undefined for a document of the segment that is not part of the collection. */
  documents: readonly (Document | undefined)[];
}

export type DocumentVisitor = (documentId: number, count: number) => void;

export class InvertedIndex<Document extends SearchDocument = SearchDocument> {
  /** By document id. The ids of each part follow those of the part before. */
  readonly documents: readonly (Document | undefined)[];
  /** By document id, the length of its text. NaN for a document that is only a name. */
  readonly lengths: Float64Array;
  readonly documentCount: number = 0;
  /** The number and the total length of the documents that have a text. */
  readonly textCount: number = 0;
  readonly totalLength: number = 0;
  readonly #parts: { segment: Segment; firstId: number }[] = [];
  readonly #fields: readonly TermField[];

  /** `fields` are all the fields in which these documents can have a term. */
  constructor(parts: readonly IndexPart<Document>[], fields: readonly TermField[]) {
    this.#fields = fields;
    const documents: (Document | undefined)[] = [];
    this.lengths = new Float64Array(parts.reduce((sum, part) => sum + part.documents.length, 0));
    for (const part of parts) {
      this.#parts.push({ segment: part.segment, firstId: documents.length });
      for (let ordinal = 0; ordinal < part.documents.length; ordinal++) {
        const length = part.segment.getAttribute(ordinal, 'textLength');
        this.lengths[documents.length] = length;
        documents.push(part.documents[ordinal]);
        if (part.documents[ordinal] === undefined) continue;
        this.documentCount++;
        if (Number.isNaN(length)) continue;
        this.textCount++;
        this.totalLength += length;
      }
    }
    this.documents = documents;
  }

  /** `documentId` must come from this index. */
  getDocument(documentId: number): Document {
    return this.documents[documentId] as Document;
  }

  listDocumentIds(): number[] {
    return [...this.documents.keys()].filter((documentId) => this.documents[documentId] !== undefined);
  }

  /** Visits the documents that have `term` in `field`, once for each spelling of the term. */
  forEachPosting(field: TermField, term: string, visit: DocumentVisitor): void {
    this.#forEachPostingInRange(field, term, getLastKey(term), visit);
  }

  /** Returns the ids of the documents that have `term` in one of `fields`. */
  findDocuments(term: string, fields: readonly TermField[] = this.#fields): Set<number> {
    const documentIds = new Set<number>();
    for (const field of fields) this.forEachPosting(field, term, (documentId) => documentIds.add(documentId));
    return documentIds;
  }

  /** Returns the ids of the documents that have one spelling of a term. */
  findDocumentsByKey(key: string): Set<number> {
    const documentIds = new Set<number>();
    for (const field of this.#fields)
      this.#forEachPostingInRange(field, key, key, (documentId) => documentIds.add(documentId));
    return documentIds;
  }

  hasTerm(term: string): boolean {
    return this.#hasKeyInRange(term, getLastKey(term));
  }

  hasKey(key: string): boolean {
    return this.#hasKeyInRange(key, key);
  }

  /** Returns the keys that contain one of `patterns`. Some may belong only to documents outside the collection. */
  findKeysContaining(patterns: readonly string[]): Set<string> {
    const keys = new Set<string>();
    for (const { segment } of this.#parts)
      for (const field of this.#fields)
        for (const pattern of patterns)
          for (const key of segment.getField(field).findKeysContaining(pattern)) keys.add(key);
    return keys;
  }

  #hasKeyInRange(firstKey: string, lastKey: string): boolean {
    return this.#fields.some((field) =>
      this.#parts.some(({ segment, firstId }) => {
        let isFound = false;
        segment.getField(field).forEachPosting(firstKey, lastKey, (ordinal) => {
          isFound ||= this.documents[firstId + ordinal] !== undefined;
        });
        return isFound;
      }),
    );
  }

  #forEachPostingInRange(field: TermField, firstKey: string, lastKey: string, visit: DocumentVisitor): void {
    const { documents } = this;
    for (const { segment, firstId } of this.#parts) {
      segment.getField(field).forEachPosting(firstKey, lastKey, (ordinal, count) => {
        if (documents[firstId + ordinal] !== undefined) visit(firstId + ordinal, count);
      });
    }
  }
}
