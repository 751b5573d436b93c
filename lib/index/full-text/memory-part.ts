// Indexes documents that the persistent index does not store: file names, canvases, PDF pages and Org nodes.
import { createMemorySource } from '../segment/checksummed-bytes.ts';
import { SegmentBuilder } from '../segment/segment-builder.ts';
import { Segment } from '../segment/segment.ts';
import type { IndexPart, SearchDocument } from './inverted-index.ts';
import { TermIndexer } from './term-indexer.ts';

/** Fewer than a segment can address, and few enough that encoding them does not block other calls for long. */
const MAX_PART_DOCUMENTS = 4096;

export class MemoryPartBuilder<Document extends SearchDocument> {
  readonly #parts: IndexPart<Document>[] = [];
  #current: { builder: SegmentBuilder; indexer: TermIndexer; documents: Document[] } | undefined;

  /** `addTerms` adds the terms of `document` under `ordinal`. */
  add(document: Document, addTerms: (indexer: TermIndexer, ordinal: number) => void): void {
    if (this.#current === undefined) {
      const builder = new SegmentBuilder();
      this.#current = { builder, indexer: new TermIndexer(builder), documents: [] };
    }
    const { builder, indexer, documents } = this.#current;
    addTerms(indexer, builder.addDocument(document.path));
    if (documents.push(document) === MAX_PART_DOCUMENTS) this.finish();
  }

  /** Returns the parts, with the documents in the order in which they were added. */
  finish(): IndexPart<Document>[] {
    if (this.#current) {
      const { builder, documents } = this.#current;
      this.#parts.push({ segment: new Segment(createMemorySource(builder.encode())), documents });
      this.#current = undefined;
    }
    return this.#parts;
  }
}
