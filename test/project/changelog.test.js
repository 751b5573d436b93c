// Runs the command that CHANGELOG.md gives for converting a file to UTF-8.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { readFiles, createTempDirectory, writeFiles } from '../support/vault.js';

const CHANGELOG = fs.readFileSync(new URL('../../CHANGELOG.md', import.meta.url), 'utf8');

function runConversion(files, encoding) {
  const [command] = /node -e .*TextDecoder.*/.exec(CHANGELOG);
  const directory = createTempDirectory();
  writeFiles(directory, files);
  const { status } = spawnSync(command.replace(/windows-1252$/, encoding), { shell: true, cwd: directory });
  return { status, files: readFiles(directory, 'hex') };
}

const toHex = (text) => Buffer.from(text).toString('hex');

test.each([
  ['windows-1252', '636166e9208093', 'café €“'],
  ['shift_jis', '93fa967b8cea', '日本語'],
])('the command converts %s and keeps the original', (encoding, hex, expectedText) => {
  expect(runConversion({ 'Note.md': Buffer.from(hex, 'hex') }, encoding)).toEqual({
    status: 0,
    files: { 'Note.md': toHex(expectedText), 'Note.md.bak': hex },
  });
});

test.each([
  ['is UTF-8 already', { 'Note.md': Buffer.from('café') }, 'windows-1252'],
  ['is not in that encoding', { 'Note.md': Buffer.from('636166e9', 'hex') }, 'shift_jis'],
  ['has a backup already', { 'Note.md': Buffer.from('e9', 'hex'), 'Note.md.bak': Buffer.from('old') }, 'windows-1252'],
])('the command fails and changes nothing if the file %s', (_title, files, encoding) => {
  const expectedFiles = Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, toHex(bytes)]));
  expect(runConversion(files, encoding)).toEqual({ status: 1, files: expectedFiles });
});
