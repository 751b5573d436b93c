// Uses the vault's text as a dictionary: "Ireland" is no typo of "Iceland" if a note uses that word.
import { getOrCreate } from '../../core/collections.ts';
import { formatTargetWithSubpath } from '../../formats/link.ts';
import { getNoteIndex } from '../../index/full-text/note-index.ts';
import { formatTermKey } from '../../index/full-text/term-keys.ts';
import { foldText, tokenizeTerms } from '../../index/full-text/tokenizer.ts';
import { REFERENCES } from '../../index/records/references.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { COMMON_WORD_NOTE_COUNT, type WordCounter } from './name-matcher.ts';

/** A note with a link that contains `word` does not count, since the text of a broken link is indexed too. */
function countNotesUsing(snapshot: Snapshot, word: string): number {
  const index = getNoteIndex(snapshot);
  const spelling = foldText(word);
  const [term = ''] = tokenizeTerms(word);
  let noteCount = 0;
  for (const documentId of index.findDocumentsByKey(formatTermKey(term, spelling))) {
    const { links } = index.getDocument(documentId).record.get(REFERENCES);
    if (!links.some((link) => foldText(formatTargetWithSubpath(link)).includes(spelling))) noteCount++;
    if (noteCount === COMMON_WORD_NOTE_COUNT) break;
  }
  return noteCount;
}

export function createWordCounter(snapshot: Snapshot): WordCounter {
  const countsByWord = new Map<string, number>();
  return (word) => getOrCreate(countsByWord, word, () => countNotesUsing(snapshot, word));
}
