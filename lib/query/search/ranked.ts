// The ranked search of notes. The index gives the scores, and only the best notes are read.
import { escapeRegExp } from '../../core/regexp.ts';
import type { Note } from '../../formats/note.ts';
import { getNoteSearchText } from '../../formats/plugins/excalidraw.ts';
import type { Scores } from '../../index/full-text/bm25.ts';
import { getNoteIndex, type NoteIndex } from '../../index/full-text/note-index.ts';
import type { Typo } from '../../index/full-text/spelling-correction.ts';
import { tokenizeTerms } from '../../index/full-text/tokenizer.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import type { NoteFile } from '../../index/vault-file.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { Highlighter } from './highlighter.ts';
import { selectFirstLines, type TextBudget, type MatchingLines } from './hits.ts';
import { findLiteralOffsets } from './line-search.ts';
import { NoteFilter } from './note-filter.ts';
import { parseSearchQuery, parseVariantWords, type ParseOptions } from './parse-query.ts';
import { scoreVariants } from './query-variants.ts';
import { getHighestScore, selectBest } from './scores.ts';

export interface RankedRequest extends ParseOptions {
  query: string;
  /** Variants of the query. Only their words count: the conditions are those of `query`. */
  also?: readonly string[];
  folder: string;
  caseSensitive: boolean;
  /** How many of the best notes to return. */
  count: number;
}

export interface RankedNotes {
  /** The snapshot that was searched. */
  snapshot: Snapshot;
  best: NoteFile[];
  total: number;
  /** Selects the lines to display from the text of one of `best`. */
  selectLines: (note: Note, textBudget: TextBudget) => MatchingLines;
  typos: Typo[];
  /** About the query. */
  warnings: string[];
}

type NoteReader = (documentIds: readonly number[]) => Promise<Note[]>;

/** This many of the best notes are scored again, by how close together they have the query's words. */
const RESCORED_NOTE_COUNT = 30;
const PROXIMITY_WEIGHT = 0.4;

/** Only adds to the scores of the best notes, which keeps them above the rest on every page. */
async function addProximity(
  index: NoteIndex,
  matches: Scores,
  highlighter: Highlighter,
  readNotes: NoteReader,
): Promise<void> {
  const bestIds = selectBest(index, matches, RESCORED_NOTE_COUNT);
  const values = (await readNotes(bestIds)).map((note) => highlighter.findBestWindow(getNoteSearchText(note)).value);
  const factor = (PROXIMITY_WEIGHT * getHighestScore(matches)) / (Math.max(...values) || 1);
  for (const [rankNotes, documentId] of bestIds.entries())
    (matches.scores[documentId] as number) += (values[rankNotes] as number) * factor;
}

export async function searchRanked(vault: VaultView, request: RankedRequest): Promise<RankedNotes> {
  const { query, also = [], folder: directory, caseSensitive, count } = request;
  const snapshot = (await vault.snapshot()).includeDirectory(directory);
  const index = getNoteIndex(snapshot);
  const readNotes: NoteReader = (documentIds) => vault.readContents(documentIds.map((id) => index.getDocument(id)));
  const parsed = parseSearchQuery(query, request);
  const otherVariants = also.map((variant) => parseVariantWords(variant).join(' '));
  const variants = [parsed.words.join(' '), ...otherVariants];
  const conditionTerms = new Set(
    parsed.conditions.flatMap((condition) =>
      condition.kind === 'phrase' || condition.kind === 'word' ? tokenizeTerms(condition.value) : [],
    ),
  );
  const scored = await scoreVariants(index, variants, {
    mayCorrect: ({ term }) => !caseSensitive && !conditionTerms.has(term),
    alternativeWords: parsed.alternativeWords.join(' '),
    readNotes,
  });

  const filter = new NoteFilter(vault, index);
  // Where the alternatives have all the words of the query, they alone select the notes, and `also` only ranks them.
  const selectingVariants = parsed.words.length === 0 && parsed.alternativeWords.length > 0 ? [] : otherVariants;
  const words = [...parsed.words, ...selectingVariants.flatMap((variant) => variant.match(/\S+/g) ?? [])];
  const hasTerms = tokenizeTerms(words.join(' ')).length > 0;
  let candidateIds = filter.filterByDirectory(hasTerms ? scored.matchedIds : index.listDocumentIds(), directory);
  // Symbols and emoji are no terms, so a query of nothing else is matched literally.
  if ((!hasTerms || caseSensitive) && words.length > 0)
    candidateIds = await filter.filterByText(candidateIds, (text, path) =>
      words.some((word) => text.includes(word) || path.includes(word)),
    );
  const { documentIds, warnings } = await filter.filterByConditions(candidateIds, parsed.conditions, directory);

  const matches = { matchedIds: documentIds, scores: scored.scores };
  const highlighter = new Highlighter(scored.highlightTerms);
  if (scored.highlightTerms.length > 1 && count > 0) await addProximity(index, matches, highlighter, readNotes);
  const shownWords = [...words, ...parsed.alternativeWords];
  const hasOnlySymbols = shownWords.length > 0 && tokenizeTerms(shownWords.join(' ')).length === 0;
  const literal = hasOnlySymbols ? new RegExp(shownWords.map(escapeRegExp).join('|'), 'g') : undefined;
  return {
    snapshot,
    best: count > 0 ? selectBest(index, matches, count).map((documentId) => index.getDocument(documentId)) : [],
    total: documentIds.length,
    selectLines: (note, textBudget) =>
      literal
        ? selectFirstLines(note.text, findLiteralOffsets(getNoteSearchText(note), literal), textBudget)
        : highlighter.selectBestLines(note, textBudget),
    typos: scored.typos,
    warnings,
  };
}
