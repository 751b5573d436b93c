// The ranked search of the files that are no notes.
import { isWithin } from '../../core/paths.ts';
import type { WeightedTerm } from '../../index/full-text/bm25.ts';
import { STOP_WORDS } from '../../index/full-text/english.ts';
import type { FileIndex } from '../../index/full-text/file-index.ts';
import { correctWord, type Typo } from '../../index/full-text/spelling-correction.ts';
import { tokenizeTerms } from '../../index/full-text/tokenizer.ts';
import { createMetadataTest, createWordsMatcher } from '../search/conditions.ts';
import { compileExpression, listConditions } from '../search/expression.ts';
import { Highlighter } from '../search/highlighter.ts';
import { parseSearchQuery, parseVariantWords } from '../search/parse-query.ts';
import type { RankedRequest } from '../search/ranked.ts';
import { selectBest } from '../search/scores.ts';
import type { Condition } from '../search/tokens.ts';
import { buildFileHit, EXCERPT_WIDTH, type FileHits } from './file-hits.ts';
import { scoreFiles } from './file-scores.ts';

export interface RankedFilesRequest extends RankedRequest {
  /** The words that no note has. */
  typos: readonly Typo[];
  /** Set if the caller searched for notes, so that only a good match among the files is worth returning. */
  isStrict: boolean;
}

export interface RankedFiles extends FileHits {
  /** The words that no file has either, with their corrections among the files. */
  typos: Typo[];
}

type DocumentTest = (documentId: number) => boolean;

/** How far apart two words may start, and both be in an excerpt. */
const WINDOW_LENGTH = EXCERPT_WIDTH * 0.6 - 1;

function buildQuery(index: FileIndex, words: readonly string[], typos: readonly Typo[]): WeightedTerm[] {
  const getTerms = (term: string): string[] =>
    typos.findLast((typo) => typo.term === term)?.terms ?? (index.hasTerm(term) ? [term] : []);
  return [...new Set(tokenizeTerms(words.join(' ')))]
    .filter((term) => !STOP_WORDS.has(term))
    .map((term) => ({ terms: getTerms(term), weight: 1 }));
}

function createWordsTest(index: FileIndex, condition: Condition): DocumentTest {
  // A page may break a line anywhere in a script without spaces.
  const { hasTerms, hasPhrase } = createWordsMatcher(index, condition, '\n?');
  return (documentId) => hasTerms(documentId) && (hasPhrase?.(index.getDocument(documentId).text) ?? true);
}

/**
 * The test takes the id of a file's name, and ignores `condition.negated`. A condition is about the entire file,
 * whichever document has the words.
 */
function createConditionTest(index: FileIndex, condition: Condition): DocumentTest {
  const testMetadata = createMetadataTest(condition);
  if (testMetadata) return (nameId) => testMetadata(index.getDocument(nameId).entry.file);
  const hasWords = createWordsTest(index, condition);
  return (nameId) => [nameId, ...index.getTextIds(nameId)].some(hasWords);
}

function createHighlighter(index: FileIndex, terms: readonly string[]): Highlighter {
  const computeValue = (term: string): number => index.computeIdf(index.getDocumentFrequency(term));
  return new Highlighter(Array.from(new Set(terms), (term) => ({ terms: [term], value: computeValue(term) })));
}

export function rankFiles(index: FileIndex, request: RankedFilesRequest): RankedFiles {
  const { query, also = [], folder: directory, caseSensitive, count, isStrict } = request;
  const { words, alternativeWords, conditions } = parseSearchQuery(query, request);
  const needsNote = conditions.some(({ kind, negated }) => !negated && (kind === 'tag' || kind === 'property'));
  if (index.documentCount === 0 || needsNote) return { hits: [], total: 0, typos: [] };
  // Where the alternatives have all the words of the query, the conditions alone select the files.
  const hasOnlyAlternatives = words.length === 0 && alternativeWords.length > 0;
  const variants = [hasOnlyAlternatives ? alternativeWords : words, ...also.map(parseVariantWords)];
  // The files have few words, so a typo stands for its nearest spelling only.
  const typos = request.typos.filter(({ term }) => !index.hasTerm(term)).map((typo) => correctWord(index, typo, 1));
  const queries = variants.map((variant) => buildQuery(index, variant, typos)).filter((terms) => terms.length > 0);
  const phraseTests = conditions.flatMap((condition) =>
    condition.kind === 'phrase' && !condition.negated ? createWordsTest(index, condition) : [],
  );
  const hasQuotedPhrase: DocumentTest = (documentId) => phraseTests.some((test) => test(documentId));
  const hasTerms = tokenizeTerms(words.join(' ')).length > 0;
  const options = {
    isStrict: isStrict && phraseTests.length === 0 && !hasOnlyAlternatives,
    isPreferred: hasQuotedPhrase,
  };
  const { matchedIds, scores, bestTextIds } = scoreFiles(index, queries, options);

  const hasPositiveQuery =
    !isStrict || words.length > 0 || conditions.flatMap(listConditions).some(({ negated }) => !negated);
  const considersAllFiles = queries.length === 0 && (phraseTests.length > 0 || (!hasTerms && hasPositiveQuery));
  const conditionTests = conditions.map((expression) =>
    compileExpression(expression, (condition) => createConditionTest(index, condition)),
  );
  let nameIds = (
    considersAllFiles || hasOnlyAlternatives
      ? Array.from(index.documentIds.values(), ({ nameId }) => nameId)
      : matchedIds
  ).filter(
    (nameId) => isWithin(index.getDocument(nameId).path, directory) && conditionTests.every((test) => test(nameId)),
  );

  // Symbols and emoji are no terms, so a query of nothing else is matched literally.
  const literals = (caseSensitive || !hasTerms) && !hasOnlyAlternatives ? variants.flat() : [];
  const hasLiteral = (text: string): boolean => literals.some((word) => text.includes(word));
  const selectTextId = (nameId: number): number | undefined => {
    const bestId = considersAllFiles ? index.getTextIds(nameId).find(hasQuotedPhrase) : bestTextIds.get(nameId);
    if (literals.length === 0) return bestId;
    return [bestId ?? [], index.getTextIds(nameId)].flat().find((textId) => hasLiteral(index.getDocument(textId).text));
  };
  if (literals.length > 0)
    nameIds = nameIds.filter(
      (nameId) => selectTextId(nameId) !== undefined || hasLiteral(index.getDocument(nameId).path),
    );

  const highlightedTerms = considersAllFiles ? tokenizeTerms(query) : queries.flat().flatMap(({ terms }) => terms);
  const highlighter = createHighlighter(index, highlightedTerms);
  const hits = selectBest(index, { matchedIds: nameIds, scores }, count).map((nameId) => {
    const textId = selectTextId(nameId);
    if (textId === undefined) return { path: index.getDocument(nameId).path };
    const document = index.getDocument(textId);
    const literalOffset = literals.map((word) => document.text.indexOf(word)).find((offset) => offset >= 0);
    return buildFileHit(document, literalOffset ?? highlighter.findBestWindow(document.text, WINDOW_LENGTH).start);
  });
  return { hits, total: nameIds.length, typos: nameIds.length > 0 ? typos : [] };
}
