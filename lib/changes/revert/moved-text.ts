// Finds the files between which one change moved text. A change record stores texts only, so moves are inferred.
import { subtractItems } from '../../core/collections.ts';
import type { CooperativeScheduler } from '../../core/cooperative-scheduler.ts';
import type { VaultPath } from '../../core/paths.ts';
import { alignLines, HEADING_LINE, splitLines } from '../../formats/line-identity.ts';
import { splitWords } from '../../formats/merge-tokens.ts';
import { computeEdits } from '../../formats/three-way-merge.ts';

/** A file's text on both sides of a change. It is empty where the file does not exist or is in the trash. */
export interface TextChange {
  /** Undefined if the text is no longer available. */
  before: string | undefined;
  after: string;
}

/** The content that one text has and another lacks. */
interface Difference {
  /** See `getSignature`. */
  signatures: Set<string>;
  /** The words of each line or phrase. */
  phrases: string[][];
}

/** The union of one or more differences, for look-up. */
interface Additions {
  signatures: Set<string>;
  words: Set<string>;
}

/** Identifies a line regardless of its indentation, list marker and heading level, which a move may change. */
function getSignature(line: string): string {
  const words = splitWords(line).join(' ') || line.trim();
  return HEADING_LINE.test(line) ? `# ${words}` : words;
}

function getSignatures(text: string): string[] {
  return splitLines(text).map(getSignature).filter(Boolean);
}

function computeDifference(text: string, otherText: string): Difference {
  const missingWords = new Set(subtractItems(splitWords(text), splitWords(otherText)));
  const edits = computeEdits(otherText, text, alignLines(otherText, { text })[0]);
  const phrases = edits.flatMap((edit) => edit.text.split('\n').map(splitWords));
  return {
    signatures: new Set(subtractItems(getSignatures(text), getSignatures(otherText))),
    phrases: phrases.filter((words) => words.some((word) => missingWords.has(word))),
  };
}

function mergeDifferences(differences: readonly Difference[]): Additions {
  return {
    signatures: new Set(differences.flatMap(({ signatures }) => [...signatures])),
    words: new Set(differences.flatMap(({ phrases }) => phrases.flat())),
  };
}

/**
 * True if `removed` reappears in the additions. A move rewrites links and footnote labels, and a batch may edit moved
 * text, so half of a phrase's words suffice.
 */
function intersects(removed: Difference, { signatures, words }: Additions): boolean {
  for (const signature of removed.signatures) if (signatures.has(signature)) return true;
  return removed.phrases.some((phrase) => phrase.filter((word) => words.has(word)).length * 2 >= phrase.length);
}

export class MovedText {
  /** The files that lost text which some file gained. Undefined stands for unknown text. */
  readonly #sources = new Map<VaultPath, Difference | undefined>();
  readonly #destinations = new Map<VaultPath, Additions>();
  #addedSignatures = new Set<string>();

  static async analyze(
    changes: ReadonlyMap<VaultPath, TextChange>,
    scheduler: CooperativeScheduler,
  ): Promise<MovedText> {
    const movedText = new MovedText();
    if (changes.size < 2) return movedText;
    const additions: Difference[] = [];
    for (const [path, { before = '', after }] of changes) {
      const added = computeDifference(after, before);
      additions.push(added);
      if (added.signatures.size > 0) movedText.#destinations.set(path, mergeDifferences([added]));
      await scheduler.yieldIfDue();
    }
    const allAdditions = mergeDifferences(additions);
    movedText.#addedSignatures = allAdditions.signatures;
    for (const [path, { before, after }] of changes) {
      const removed = before === undefined ? undefined : computeDifference(before, after);
      if (removed === undefined || intersects(removed, allAdditions)) movedText.#sources.set(path, removed);
      await scheduler.yieldIfDue();
    }
    return movedText;
  }

  /** Returns the files that gained text of `source`. If that text is unknown, these are all that gained any. */
  findDestinations(source: VaultPath): VaultPath[] {
    if (!this.#sources.has(source)) return [];
    return [...this.#destinations.keys()].filter((destination) => this.#isMove(source, destination));
  }

  isTextUnknown(source: VaultPath): boolean {
    return this.#sources.has(source) && this.#sources.get(source) === undefined;
  }

  findSources(destination: VaultPath): VaultPath[] {
    return [...this.#sources.keys()].filter((source) => this.#isMove(source, destination));
  }

  /** Returns the lines of `before` that the change moved from `source` to another file. */
  findMovedLines(source: VaultPath, before: string, after: string): string[] {
    const removed = this.#sources.get(source)?.signatures;
    if (removed === undefined) return [];
    return subtractItems(splitLines(before), splitLines(after)).filter((line) => {
      const signature = getSignature(line);
      return removed.has(signature) && this.#addedSignatures.has(signature);
    });
  }

  #isMove(source: VaultPath, destination: VaultPath): boolean {
    const [removed, added] = [this.#sources.get(source), this.#destinations.get(destination)];
    if (source === destination || added === undefined) return false;
    return removed === undefined ? added.words.size > 0 : intersects(removed, added);
  }
}
