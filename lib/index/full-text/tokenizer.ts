// Tokenizes text into term ids. This is the hot loop of indexing, so it hashes each word in place and allocates a
// string only for a new spelling.
import { stemmer } from 'stemmer';
import { getOrCreate } from '../../core/collections.ts';
import { loadEntities } from '../../core/lazy-imports.ts';

const UNKNOWN = 0;
const SEPARATOR = 1;
const LETTER = 2;
const MARK = 3;
const UNSPACED = 4;

export const UNSPACED_SCRIPT =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ーｰﾞﾟ]|\u3099|\u309a/u;
const LETTER_FOLDINGS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ð: 'd',
  þ: 'th',
  ı: 'i',
  ς: 'σ',
  // Arabic writers use each pair alike at the end of a word.
  ة: 'ه',
  ى: 'ي',
};
/** Arabic prefixes the article "the" to its word, optionally preceded by "and", "with", "like" or "for". */
const ARABIC_ARTICLE_PATTERN = /^[وف]?(?:[بك]?ال|لل)(?=..)/;
const INITIAL_SLOT_COUNT = 256;
const MAX_WORD_LENGTH = 64;
const IS_BIG_ENDIAN = new Uint8Array(Uint16Array.of(1).buffer)[0] === 0;
const PLUS_SIGN = 0x2b;
const NUMBER_SIGN = 0x23;
const AMPERSAND = 0x26;
/** The soft hyphen and the word joiner, which are invisible inside a word. */
const INVISIBLE_CHARACTER_PATTERN = /[\u00ad\u2060]/;
/** An HTML entity without its semicolon. Common non-letter entities are excluded to avoid loading the decoder. */
const ENTITY_SYNTAX = '&(?!(?:amp|nbsp|lt|gt|quot|#39);)#?[a-zA-Z0-9]{1,30}(?=;)';
const STICKY_ENTITY_PATTERN = new RegExp(`${ENTITY_SYNTAX};`, 'y');
const CAMEL_CASE_PATTERN = /[\p{Ll}\d]\p{Lu}|\p{Lu}{2}\p{Ll}{2}/u;
/** Segments need three letters, since shorter ones mostly come from random ids. */
const CAMEL_CASE_SEGMENT_PATTERN = /^\p{Ll}{3,}|\p{Lu}\p{Ll}{2,}|\p{Lu}{3,}(?!\p{Ll})/gu;

/** The character class of each UTF-16 code unit, computed on first use. */
const characterClasses = new Uint8Array(0x10000);

function classifyCodeUnit(code: number): number {
  const character = String.fromCharCode(code);
  if (INVISIBLE_CHARACTER_PATTERN.test(character)) return (characterClasses[code] = MARK);
  if (/\p{M}/u.test(character) && !UNSPACED_SCRIPT.test(character))
    return (characterClasses[code] = code >= 0xfe00 && code <= 0xfe0f ? SEPARATOR : MARK);
  // The first range of high surrogates starts rare Han characters; the second starts letters of other scripts.
  if (code >= 0xd840 && code <= 0xd888) return (characterClasses[code] = UNSPACED);
  if (code >= 0xd800 && code <= 0xd83a) return (characterClasses[code] = LETTER);
  if (code >= 0xdc00 && code <= 0xdfff) return (characterClasses[code] = MARK);
  if (!/[\p{L}\p{N}\p{M}]/u.test(character)) return (characterClasses[code] = SEPARATOR);
  return (characterClasses[code] = UNSPACED_SCRIPT.test(character) ? UNSPACED : LETTER);
}

function getCharacterClass(text: string, offset: number): number {
  const code = text.charCodeAt(offset);
  return characterClasses[code] || classifyCodeUnit(code);
}

export function decodeEntities(text: string): string {
  return loadEntities().decodeHTMLStrict(text);
}

/** Returns the length of the HTML entity at `offset` if it decodes to a word character, otherwise 0. */
function measureLetterEntity(text: string, offset: number): number {
  STICKY_ENTITY_PATTERN.lastIndex = offset;
  const [entity] = STICKY_ENTITY_PATTERN.exec(text) ?? [];
  return entity && getCharacterClass(decodeEntities(entity), 0) !== SEPARATOR ? entity.length : 0;
}

const sharedUnits = new Uint16Array(1 << 16);
const sharedBytes = Buffer.from(sharedUnits.buffer);

/**
 * Returns the UTF-16 code units of `text`, valid until the next call. V8 reads a typed array much faster than its
 * several string representations.
 */
function toCodeUnits(text: string): Uint16Array {
  const units = text.length <= sharedUnits.length ? sharedUnits : new Uint16Array(text.length);
  const bytes = units === sharedUnits ? sharedBytes : Buffer.from(units.buffer);
  const byteCount = bytes.write(text, 'utf16le');
  if (IS_BIG_ENDIAN) bytes.subarray(0, byteCount).swap16();
  return units;
}

/** Returns `text` in lower case and without diacritics. */
export function foldText(text: string): string {
  if (!/[\u0080-\uffff]/.test(text)) return text.toLowerCase();
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0640\u00ad\u2060]/g, '')
    .replace(/[ßæœøłđðþıςةى]/g, (letter) => LETTER_FOLDINGS[letter] ?? letter)
    .normalize('NFC');
}

/** Returns a copy of `text`, since a substring would keep its entire source in memory. V8 copies short ones itself. */
function detachString(text: string): string {
  return text.length < 13 ? text : Buffer.from(text, 'utf16le').toString('utf16le');
}

function stemWord(spelling: string): string {
  return /^[a-z]{3,30}$/.test(spelling) ? stemmer(spelling) : spelling.replace(ARABIC_ARTICLE_PATTERN, '');
}

/** Returns the `++` or `#` that belongs to the word from `start` to `end`, as in "C++" and "F#", or "". */
function getSymbolSuffix(text: string, start: number, end: number): string {
  const symbolSuffix = text.startsWith('++', end) ? '++' : end - start === 1 && text[end] === '#' ? '#' : '';
  return symbolSuffix === '#' && end + 1 < text.length && getCharacterClass(text, end + 1) === LETTER
    ? ''
    : symbolSuffix;
}

/** True if `term` consists only of letters of a script that separates words with spaces. */
export function isAlphabeticTerm(term: string): boolean {
  return /^[\p{L}\p{M}]+$/u.test(term) && !UNSPACED_SCRIPT.test(term);
}

/** Splits `run`, which is in a script without spaces, into normalized visible characters. */
function splitCharacters(run: string): string[] {
  return Array.from(run.normalize('NFKC')).filter((character) => !INVISIBLE_CHARACTER_PATTERN.test(character));
}

export interface Word {
  term: string;
  /** The word as it appears in the query. */
  text: string;
}

/** Tokenizes the query `text`. A run in a script without spaces yields its bigrams, or its only character. */
export function tokenizeWords(text: string): Word[] {
  const lexicon = new Lexicon();
  const words: Word[] = [];
  const addTerm = (id: number, offset: number): void => {
    const rawMatch = /^[\p{L}\p{N}\p{M}]*/u.exec(text.slice(offset, offset + MAX_WORD_LENGTH));
    words.push({ term: lexicon.terms[id] ?? '', text: rawMatch?.[0] ?? '' });
  };
  lexicon.scan(text, addTerm, false);
  return words;
}

export function tokenizeTerms(text: string): string[] {
  const lexicon = new Lexicon();
  const terms: string[] = [];
  lexicon.scan(text, (id) => terms.push(lexicon.terms[id] ?? ''), false);
  return terms;
}

/** `isInner` is true for a segment of a camel-case word. The entire word is reported separately. */
export type TermSink = (id: number, offset: number, isInner?: boolean) => void;

export class Lexicon {
  /** By id, the term. An id stands for one spelling of one term, so several ids can have the same term. 0 is no id. */
  readonly terms: string[] = [''];
  /** By id, the case-folded word with its ending. Empty for a term that is no word, such as a pair of Han characters. */
  readonly spellings: string[] = [''];
  readonly #idsBySpelling = new Map<string, number>();
  readonly #idsByNonWordTerm = new Map<string, number>();
  /** The segments of each camel-case word, as pairs of a term id and an offset. Each list ends with 0. */
  readonly #innerWords: number[] = [0];
  /**
   * An open-addressing hash table of words. A slot has two independent hashes, a term id, and an index into
   * `#innerWords`.
   */
  #slots = new Int32Array(INITIAL_SLOT_COUNT * 4);
  #usedSlotCount = 0;

  /**
   * Reports each term of `text` to `sink`. `includeSubwords` adds the terms that a shorter query could contain: single
   * characters of unspaced scripts, the C of C++, and camel-case segments.
   */
  scan(text: string, sink: TermSink, includeSubwords: boolean = true): void {
    this.#scanRange(text, toCodeUnits(text), 0, text.length, sink, includeSubwords);
  }

  #scanRange(
    text: string,
    units: Uint16Array,
    startOffset: number,
    endOffset: number,
    sink: TermSink,
    includeSubwords: boolean,
  ): void {
    for (let offset = startOffset; offset < endOffset;) {
      let code = units[offset] as number;
      let characterClass = characterClasses[code] as number;
      if (characterClass === UNKNOWN) characterClass = classifyCodeUnit(code);
      if (characterClass !== LETTER) {
        if (characterClass === UNSPACED) offset = this.#scanUnspaced(text, offset, sink, includeSubwords);
        else if (code === AMPERSAND && measureLetterEntity(text, offset) > 0)
          offset = this.#scanEncoded(text, offset, sink, includeSubwords);
        else offset++;
        continue;
      }
      const start = offset;
      let firstHash = 0x811c9dc5 | 0;
      let secondHash = 0;
      do {
        firstHash = Math.imul(firstHash ^ code, 0x01000193);
        secondHash = Math.imul((secondHash << 5) ^ (secondHash >>> 27) ^ code, 0x5bd1e995);
        if (++offset === endOffset) break;
        code = units[offset] as number;
        characterClass = characterClasses[code] as number;
        if (characterClass === UNKNOWN) characterClass = classifyCodeUnit(code);
      } while (characterClass === LETTER || characterClass === MARK);
      if (code === AMPERSAND && measureLetterEntity(text, offset) > 0) {
        offset = this.#scanEncoded(text, start, sink, includeSubwords);
        continue;
      }
      let slot = this.#findSlot(firstHash, secondHash);
      if (this.#slots[slot + 2] === 0)
        slot = this.#insertWord(firstHash, secondHash, text.slice(start, Math.min(offset, start + MAX_WORD_LENGTH)));
      const id = this.#slots[slot + 2] as number;
      const innerWordsIndex = this.#slots[slot + 3] as number;
      const symbolSuffix = code === PLUS_SIGN || code === NUMBER_SIGN ? getSymbolSuffix(text, start, offset) : '';
      if (symbolSuffix !== '') sink(this.#getOrAddTerm(`${this.terms[id]}${symbolSuffix}`), start);
      if (symbolSuffix === '' || includeSubwords) sink(id, start);
      if (innerWordsIndex !== 0 && includeSubwords) this.#emitInnerWords(innerWordsIndex, start, sink);
    }
  }

  #emitInnerWords(startIndex: number, start: number, sink: TermSink): void {
    const words = this.#innerWords;
    for (let index = startIndex; words[index] !== 0; index += 2)
      sink(words[index] as number, start + (words[index + 1] as number), true);
  }

  /** Scans the word at `start`, which contains HTML entities, and returns its end offset. */
  #scanEncoded(text: string, start: number, sink: TermSink, includeSubwords: boolean): number {
    let end = start;
    for (let step = 1; step > 0 && end < text.length; end += step)
      step = getCharacterClass(text, end) === SEPARATOR ? measureLetterEntity(text, end) : 1;
    const word = decodeEntities(text.slice(start, end));
    const units = Uint16Array.from(word.split(''), (unit) => unit.charCodeAt(0));
    this.#scanRange(word, units, 0, word.length, (id, _, isInner) => sink(id, start, isInner), includeSubwords);
    return end;
  }

  #scanUnspaced(text: string, start: number, sink: TermSink, includeSubwords: boolean): number {
    let end = start + 1;
    for (; end < text.length; end++) {
      const characterClass = getCharacterClass(text, end);
      if (characterClass !== UNSPACED && characterClass !== MARK) break;
    }
    const characters = splitCharacters(text.slice(start, end));
    let previous = '';
    for (const [index, character] of characters.entries()) {
      const offset = Math.min(start + index, end - 1);
      if (includeSubwords || characters.length === 1) sink(this.#getOrAddTerm(character), offset);
      if (previous !== '') sink(this.#getOrAddTerm(previous + character), offset - 1);
      previous = character;
    }
    return end;
  }

  #findSlot(firstHash: number, secondHash: number): number {
    const slots = this.#slots;
    const mask = slots.length - 1;
    let slot = ((firstHash ^ (firstHash >>> 15)) << 2) & mask;
    while (slots[slot + 2] !== 0 && (slots[slot] !== firstHash || slots[slot + 1] !== secondHash))
      slot = (slot + 4) & mask;
    return slot;
  }

  #getOrAddTerm(term: string): number {
    return getOrCreate(this.#idsByNonWordTerm, term, () => this.#addEntry(term, ''));
  }

  #getOrAddWord(word: string): number {
    const spelling = detachString(foldText(word));
    return getOrCreate(this.#idsBySpelling, spelling, () => this.#addEntry(stemWord(spelling), spelling));
  }

  #addEntry(term: string, spelling: string): number {
    this.spellings.push(spelling);
    return this.terms.push(term) - 1;
  }

  /** Adds the new spelling `word` to the hash table, and returns its slot. */
  #insertWord(firstHash: number, secondHash: number, word: string): number {
    if (++this.#usedSlotCount * 8 > this.#slots.length) this.#resizeSlots();
    const id = this.#getOrAddWord(word);
    const innerWordsIndex = CAMEL_CASE_PATTERN.test(word) ? this.#innerWords.length : 0;
    if (innerWordsIndex !== 0) {
      for (const { 0: segment, index } of word.matchAll(CAMEL_CASE_SEGMENT_PATTERN))
        this.#innerWords.push(this.#getOrAddWord(segment), index);
      this.#innerWords.push(0);
    }
    return this.#fillSlot(firstHash, secondHash, id, innerWordsIndex);
  }

  #fillSlot(firstHash: number, secondHash: number, id: number, innerWordsIndex: number): number {
    const slot = this.#findSlot(firstHash, secondHash);
    this.#slots[slot] = firstHash;
    this.#slots[slot + 1] = secondHash;
    this.#slots[slot + 2] = id;
    this.#slots[slot + 3] = innerWordsIndex;
    return slot;
  }

  #resizeSlots(): void {
    const oldSlots = this.#slots;
    this.#slots = new Int32Array(oldSlots.length * 2);
    for (let slot = 0; slot < oldSlots.length; slot += 4) {
      const id = oldSlots[slot + 2] as number;
      if (id !== 0)
        this.#fillSlot(oldSlots[slot] as number, oldSlots[slot + 1] as number, id, oldSlots[slot + 3] as number);
    }
  }
}
