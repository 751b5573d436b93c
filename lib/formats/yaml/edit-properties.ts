import { isDeepStrictEqual } from 'node:util';
import { escapeRegExp } from '../../core/regexp.ts';
import { createInvalidArgumentError, quote, quoteAll, VaultError } from '../../core/errors.ts';
import { formatByteLimit, LIMITS } from '../../core/limits.ts';
import type { Note } from '../note.ts';
import { shiftRanges, splice, type Edit } from '../splice.ts';
import { getOwnProperty, type Properties } from './document.ts';
import { findFrontmatter } from './frontmatter.ts';
import { removeKeys, setKeys } from './splice-keys.ts';
import { findTomlFrontmatterEnd } from './toml-frontmatter.ts';
import { formatInlineYaml } from './write.ts';

/** Throws if `note` starts with TOML frontmatter, which YAML above it would turn into text. */
export function rejectTomlFrontmatter(note: Note): void {
  if (findTomlFrontmatterEnd(note.text) === undefined) return;
  throw new VaultError(
    'INVALID_FRONTMATTER',
    `${quote(note.path)} has TOML frontmatter, between lines of +++, and only YAML properties can be edited. Write the values in the TOML itself, with obsidian_update_note and mode replace_text.`,
  ).withReasons([`${quote(note.path)} has TOML frontmatter, and only YAML properties can be edited.`]);
}

export function requireProperties(note: Note): Properties {
  if (note.parseError === undefined) return note.properties;
  throw new VaultError(
    'INVALID_FRONTMATTER',
    `${quote(note.path)} ${note.parseError}. Fix the frontmatter with a text edit first.`,
  ).withReasons([`${quote(note.path)} ${note.parseError}.`]);
}

/**
 * Applies `buildEdits` to the frontmatter. Throws unless the result parses to exactly `expected`, with the same body.
 */
function editYaml(note: Note, keys: string[], expected: Properties, buildEdits: (source: string) => Edit[]): Note {
  if (keys.length === 0) return note;
  rejectTomlFrontmatter(note);
  const block = note.frontmatterBlock;
  const edits = buildEdits(block ? note.text.slice(block.start, block.end) : '');
  const noteEdits = block
    ? shiftRanges(edits, block.start)
    : [{ start: 0, end: 0, text: `---\n${splice('', edits)}---\n` }];
  const edited = note.edited(noteEdits);
  if (edited.hasSameBody(note) && edited.parseError === undefined && isDeepStrictEqual(edited.properties, expected))
    return edited;
  const cause =
    edited.frontmatterError?.kind === 'too-large'
      ? `making the frontmatter larger than ${formatByteLimit(LIMITS.frontmatterBytes)}`
      : 'changing other properties, which may share a value through a YAML anchor';
  const reason = `${quoteAll(keys)} cannot be edited in ${quote(note.path)} without ${cause}.`;
  throw new VaultError('INVALID_FRONTMATTER', `${reason} Use a text edit instead.`).withReasons([reason]);
}

export function setProperties(note: Note, values: Properties): Note {
  const entries = Object.entries(values);
  if (entries.length === 0) return note;
  const properties = requireProperties(note);
  if (entries.some(([key]) => key.trim() === ''))
    throw createInvalidArgumentError('A property name is blank. Give each key at least one character.');
  const changedEntries = entries.filter(([key, value]) => !isDeepStrictEqual(getOwnProperty(properties, key), value));
  const keys = changedEntries.map(([key]) => key);
  return editYaml(note, keys, { ...properties, ...values }, (source) => setKeys(source, changedEntries));
}

export function removeProperties(note: Note, keys: readonly string[]): Note {
  const properties = requireProperties(note);
  const removed = new Set(keys.filter((key) => Object.hasOwn(properties, key)));
  const remainingProperties = Object.fromEntries(Object.entries(properties).filter(([key]) => !removed.has(key)));
  const edited = editYaml(note, [...removed], remainingProperties, (source) => removeKeys(source, keys));
  const block = edited.frontmatterBlock;
  if (edited === note || block === undefined || block.start !== block.end) return edited;
  // Remove the empty block too, unless the body would then parse as frontmatter.
  const { text } = edited;
  const canRemoveBlock =
    !findFrontmatter(text.slice(block.bodyStart)) && /^---\s*$/.test(text.slice(block.end, block.bodyStart));
  return canRemoveBlock ? edited.edited([{ start: 0, end: block.bodyStart, text: '' }]) : edited;
}

/** A nested key or a line of a multiline string can match the key pattern, but rarely this many times. */
const MAX_CANDIDATE_COUNT = 20;

/** Renames the top-level `key` to `newKey`, changing no other byte. Returns undefined if the key cannot be located. */
export function renameKey(note: Note, key: string, newKey: string): Note | undefined {
  const block = note.frontmatterBlock;
  if (block === undefined) return undefined;
  const expected = Object.fromEntries(
    Object.entries(note.properties).map(([existingKey, value]) => [existingKey === key ? newKey : existingKey, value]),
  );
  const keyForms = [key, JSON.stringify(key), `'${key.replaceAll("'", "''")}'`].map(escapeRegExp).join('|');
  const keyPattern = new RegExp(`(^ *|[{,] *)(${keyForms})(?= *:)`, 'gm');
  const candidates = note.text.slice(block.start, block.end).matchAll(keyPattern);
  for (const { 1: prefix = '', 2: rawKey = '', index } of [...candidates].slice(0, MAX_CANDIDATE_COUNT)) {
    const start = block.start + index + prefix.length;
    const quoting = rawKey === key ? 'plain' : rawKey.startsWith('"') ? 'double' : 'single';
    const text = formatInlineYaml(newKey, prefix.trim() !== '', quoting);
    const after = note.edited([{ start, end: start + rawKey.length, text }]);
    if (after.parseError === undefined && isDeepStrictEqual(after.properties, expected)) return after;
  }
  return undefined;
}
