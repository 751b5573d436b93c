// Generates the benchmark vault, and computes queries and their expected results independently of the server.
import fs from 'node:fs';
import path from 'node:path';
import fastGlob from 'fast-glob';
import { createRange } from './measure.ts';

export interface CountedWord {
  word: string;
  noteCount: number;
}

export interface Workload {
  notes: string[];
  orgFileCount: number;
  /** Alternating common and rare words, each with the number of notes that contain it as a complete word. */
  words: CountedWord[];
  /** Note paths, sorted by descending link count. */
  linked: string[];
  /** Counts the notes that contain `text`, which must be in lower case. Ignores the notes' letter case. */
  countNotesContaining: (text: string) => number;
  /** Counts the notes whose lower-case text matches `pattern`. */
  countNotesMatching: (pattern: RegExp) => number;
  /** Reads the current text of `note`, in lower case. */
  readText: (note: string) => string;
  /** True if any note's frontmatter lists a tag. */
  hasTags: boolean;
}

export interface Page {
  total: number;
  items: { path: string }[];
  nextOffset?: number;
}

const WORD_COUNT = 80;

function createSeededRandom(): () => number {
  let state = 20_310_302;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/** Writes a synthetic vault to `directory`. Words and links follow a long-tailed distribution, as in real notes. */
export function generateVault(directory: string): void {
  const random = createSeededRandom();
  const sampleSkewed = (size: number): number => Math.floor(size ** random()) - 1;
  const syllables = ['ka', 'lo', 'mi', 'ren', 'tu', 'sha', 'vor', 'pel', 'dun', 'zi', 'bra', 'fo'];
  const buildWord = (rank: number): string =>
    Array.from((rank + 200).toString(12), (digit) => syllables[Number.parseInt(digit, 12)]).join('');
  const buildSentence = (): string =>
    `${createRange(24)
      .map(() => buildWord(sampleSkewed(40_000)))
      .join(' ')} [[Note ${sampleSkewed(6000)}]].`;
  for (const index of createRange(6000)) {
    const file = path.join(directory, `Area ${index % 40}`, `Note ${index}.md`);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(
      file,
      `---\ntags: [${buildWord(sampleSkewed(200))}]\n---\n${createRange(4)
        .map(() => `## ${buildWord(sampleSkewed(900))}\n\n${buildSentence()}\n${buildSentence()}\n`)
        .join('\n')}`,
    );
  }
  const formatNodeId = (index: number): string => `node-${index}`;
  fs.mkdirSync(path.join(directory, 'Roam'));
  for (const index of createRange(500)) {
    const text = `:PROPERTIES:\n:ID: ${formatNodeId(index)}\n:END:\n#+title: ${buildWord(index)}\n${buildSentence()} [[id:${formatNodeId(sampleSkewed(500))}][more]]\n`;
    fs.writeFileSync(path.join(directory, 'Roam', `${index}.org`), text);
  }
}

export function getWord({ words }: Workload, index: number): CountedWord {
  return words[index % words.length] as CountedWord;
}

function countDocumentFrequencies(noteCountsByText: ReadonlyMap<string, number>, pattern: RegExp): [string, number][] {
  const counts = new Map<string, number>();
  for (const [text, noteCount] of noteCountsByText)
    for (const match of new Set(text.match(pattern))) counts.set(match, (counts.get(match) ?? 0) + noteCount);
  return [...counts].sort((first, second) => second[1] - first[1]);
}

export function buildWorkload(vault: string): Workload {
  const findFiles = (extension: string): string[] =>
    fastGlob
      .sync(`**/*.${extension}`, { cwd: vault, followSymbolicLinks: false, ignore: ['**/node_modules/**'] })
      .sort();
  const notes = findFiles('md');
  const readText = (note: string): string => fs.readFileSync(path.join(vault, note), 'utf8').toLowerCase();
  // A vault of copies repeats each text, which is then scanned only once.
  const noteCountsByText = new Map<string, number>();
  for (const note of notes) {
    const text = readText(note);
    noteCountsByText.set(text, (noteCountsByText.get(text) ?? 0) + 1);
  }
  const countNotes = (predicate: (text: string) => boolean): number =>
    [...noteCountsByText].reduce((sum, [text, noteCount]) => sum + (predicate(text) ? noteCount : 0), 0);
  const rankedWords = countDocumentFrequencies(
    noteCountsByText,
    /(?<![\p{L}\p{N}\p{M}])[a-z]{5,20}(?![\p{L}\p{N}\p{M}])/gu,
  );
  const words = createRange(Math.min(WORD_COUNT, rankedWords.length)).map((index) => {
    const [word = '', noteCount = 0] =
      rankedWords[index % 2 === 0 ? index / 2 : Math.floor(rankedWords.length * (0.1 + (0.6 * index) / WORD_COUNT))] ??
      [];
    return { word, noteCount };
  });
  const pathsByName = new Map(notes.toReversed().map((note) => [path.basename(note, '.md').toLowerCase(), note]));
  const linked = countDocumentFrequencies(noteCountsByText, /(?<=\[\[)[^[\]|#\n]+/g).flatMap(
    ([name]) => pathsByName.get(name) ?? [],
  );
  return {
    notes,
    orgFileCount: findFiles('org').length,
    words,
    linked,
    readText,
    hasTags: countNotes((text) => /^---\n(?:(?!---).*\n)*?tags:(?: \[|\n *- )[a-z]/.test(text)) > 0,
    countNotesContaining: (text) => countNotes((noteText) => noteText.includes(text)),
    countNotesMatching: (pattern) => countNotes((noteText) => pattern.test(noteText)),
  };
}
