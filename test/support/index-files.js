// Inspects and damages the files of a vault's persistent index.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Returns the absolute paths of the files in `index/`. */
export function listIndexFiles({ state }) {
  if (!fs.existsSync(state)) return [];
  return fs
    .readdirSync(state, { recursive: true })
    .map((name) => path.join(state, name))
    .filter((file) => path.basename(path.dirname(file)) === 'index')
    .sort();
}

/** Returns the bytes of all index files as one text. */
export function readIndexText(directories) {
  return listIndexFiles(directories)
    .map((file) => fs.readFileSync(file, 'latin1'))
    .join('\n');
}

/** Waits until the files that were just written are old enough for the index to trust their timestamps. */
export function waitForClockTick() {
  return sleep(30);
}

/** By name, the ways to damage `file`. `fraction`, from 0 to below 1, selects the position. */
export const INDEX_DAMAGES = {
  deletion: (file) => fs.rmSync(file),
  truncation: (file, fraction) => fs.truncateSync(file, Math.floor(fs.statSync(file).size * fraction)),
  corruption(file, fraction) {
    const bytes = fs.readFileSync(file);
    bytes[Math.floor(bytes.length * fraction)] ^= 0xff;
    fs.writeFileSync(file, bytes);
  },
};

/** Returns `noteCount` notes of 200 distinct words each. 150 of them make a segment of over 500 KB. */
export function buildBulkNotes(noteCount) {
  const buildText = (noteIndex) =>
    Array.from({ length: 200 }, (_value, wordIndex) => `w${noteIndex * 200 + wordIndex}`).join(' ');
  return Object.fromEntries(
    Array.from({ length: noteCount }, (_value, index) => [`Bulk/${index}.md`, `${buildText(index)} plum\n`]),
  );
}
