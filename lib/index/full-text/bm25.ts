// Scores the documents of an inverted index by BM25, with a separate score for their names.
import { getOrCreate } from '../../core/collections.ts';
import { InvertedIndex, type IndexPart, type SearchDocument } from './inverted-index.ts';
import { WHOLE_NAME_COUNT } from './term-indexer.ts';
import type { TermField } from './term-keys.ts';

/** The variant of BM25 that suits one kind of document. */
export interface Weighting<Document> {
  fields: readonly TermField[];
  /** BM25's b. */
  lengthEffect: number;
  /** BM25+'s delta: the score for having a term at all. */
  presenceScore: number;
  /** Further occurrences in a document add nothing. */
  maxCount: number;
  /** Whether names count towards a term's document frequency, as texts do. */
  countsNames: boolean;
  computeIdf(documentFrequency: number, documentCount: number): number;
  /** Returns the score of a name, as a multiple of the value of the query terms in it. */
  computeNameWeight(shareOfName: number, shareOfQuery: number, document: Document): number;
}

/** One item of a query. */
export interface WeightedTerm {
  /** The terms that count as this one. Empty if no document has any. */
  terms: readonly string[];
  weight: number;
}

export interface ScoredTerm {
  terms: readonly string[];
  /** Its weight times its IDF. */
  value: number;
  /** The ids of the documents that have it in their text, and in their name. */
  textMatches: number[];
  nameMatches: number[];
}

export interface Scores {
  /** The ids of the documents that have a score. */
  matchedIds: number[];
  /** By document id. */
  scores: Float64Array;
}

/** BM25's k1, at its usual value. */
export const SATURATION = 1.2;

export function addScore({ matchedIds, scores }: Scores, documentId: number, score: number): void {
  if (scores[documentId] === 0) matchedIds.push(documentId);
  scores[documentId] = (scores[documentId] as number) + score;
}

export class Bm25Index<Document extends SearchDocument = SearchDocument> extends InvertedIndex<Document> {
  readonly #weighting: Weighting<Document>;

  constructor(parts: readonly IndexPart<Document>[], weighting: Weighting<Document>) {
    super(parts, weighting.fields);
    this.#weighting = weighting;
  }

  getDocumentFrequency(term: string): number {
    const nameCount = this.#weighting.countsNames ? this.findDocuments(term, ['name']).size : 0;
    return this.findDocuments(term, ['text']).size + nameCount;
  }

  computeIdf(documentFrequency: number): number {
    return this.#weighting.computeIdf(documentFrequency, this.documentCount);
  }

  createScores(): Scores {
    return { matchedIds: [], scores: new Float64Array(this.documents.length) };
  }

  score(query: readonly WeightedTerm[]): Scores & { scoredTerms: ScoredTerm[] } {
    const { lengthEffect, presenceScore, maxCount, countsNames } = this.#weighting;
    const result = this.createScores();
    const dampingPerLength = (SATURATION * lengthEffect * this.textCount) / Math.max(this.totalLength, 1);
    const texts = this.#createCounter('text');
    const names = this.#createCounter('name');
    // For each name, the value of the query terms in it, and their share of the name.
    const nameValues = this.createScores();
    const nameShares = new Float64Array(this.documents.length);
    const scoredTerms: ScoredTerm[] = [];
    let queryValue = 0;
    for (const { terms, weight } of query) {
      const textMatches = texts.countTerms(terms);
      const nameMatches = names.countTerms(terms);
      const value = weight * this.computeIdf(textMatches.length + (countsNames ? nameMatches.length : 0));
      for (const documentId of textMatches) {
        const count = Math.min(texts.takeCount(documentId), maxCount);
        const damping = SATURATION * (1 - lengthEffect) + dampingPerLength * (this.lengths[documentId] as number);
        addScore(result, documentId, value * presenceScore + (value * count * (SATURATION + 1)) / (count + damping));
      }
      for (const documentId of nameMatches) {
        addScore(nameValues, documentId, value);
        (nameShares[documentId] as number) += names.takeCount(documentId) / WHOLE_NAME_COUNT;
      }
      if (textMatches.length + nameMatches.length > 0) queryValue += value;
      scoredTerms.push({ terms, value, textMatches, nameMatches });
    }
    for (const documentId of nameValues.matchedIds) {
      const value = nameValues.scores[documentId] as number;
      const share = Math.min(nameShares[documentId] as number, 1);
      const nameWeight = this.#weighting.computeNameWeight(share, value / queryValue, this.getDocument(documentId));
      addScore(result, documentId, value * nameWeight);
    }
    return { ...result, scoredTerms };
  }

  #createCounter(field: TermField): TermCounter {
    return new TermCounter(this, field);
  }
}

/** Adds up the counts of terms in one field, for one query item after another. */
class TermCounter {
  readonly #index: InvertedIndex;
  readonly #field: TermField;
  readonly #counts: Uint32Array;
  /** By term, pairs of a document id and a count. The n-grams of a word stand for many of the same terms. */
  readonly #postings = new Map<string, number[]>();

  constructor(index: InvertedIndex, field: TermField) {
    this.#index = index;
    this.#field = field;
    this.#counts = new Uint32Array(index.documents.length);
  }

  /** Returns the ids of the documents that have one of `terms`. Take the count of each before the next call. */
  countTerms(terms: readonly string[]): number[] {
    const documentIds: number[] = [];
    for (const term of terms) {
      const postings = getOrCreate(this.#postings, term, () => this.#readPostings(term));
      for (let index = 0; index < postings.length; index += 2) {
        const documentId = postings[index] as number;
        if (this.#counts[documentId] === 0) documentIds.push(documentId);
        (this.#counts[documentId] as number) += postings[index + 1] as number;
      }
    }
    return documentIds;
  }

  takeCount(documentId: number): number {
    const count = this.#counts[documentId] as number;
    this.#counts[documentId] = 0;
    return count;
  }

  #readPostings(term: string): number[] {
    const postings: number[] = [];
    this.#index.forEachPosting(this.#field, term, (documentId, count) => {
      if (count > 0) postings.push(documentId, count);
    });
    return postings;
  }
}
