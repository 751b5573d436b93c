// Preprocesses a Tasks query into instructions: line continuations, comments, placeholders and presets.
import { isMapping } from '../../core/json.ts';
import { createInvalidArgumentError, quote, quoteAll, VaultError } from '../../core/errors.ts';
import type { VaultFile } from '../../index/vault-file.ts';
import { getFileProperty } from '../properties.ts';
import { PATH_COMPONENT_GETTERS } from './plugin-task.ts';

export interface PlaceholderContext {
  presets: ReadonlyMap<string, string>;
  thisNote: VaultFile | undefined;
}

const MAX_EXPANSION_DEPTH = 10;
const MAX_QUERY_LENGTH = 100_000;
export const PLACEHOLDER_PATTERN = /\{\{(?!\{)(.*?)\}\}/g;
const FILE_PLACEHOLDERS = new Map(
  Object.entries(PATH_COMPONENT_GETTERS).map(([name, getComponent]) => [`query.file.${name}`, getComponent]),
);

/** Creates the INVALID_ARGUMENT error for `line`. `reason` completes the sentence "The Tasks instruction `line` …". */
export function createInstructionError(line: string, reason: string): VaultError {
  return createInvalidArgumentError(`The Tasks instruction ${quote(line)} ${reason}`);
}

export interface ParseContext {
  now: Date;
  warnings: Set<string>;
}

/**
 * Warns if `ignoredText` is not empty. The plugin ignores such text silently, which is rarely what the author meant.
 */
export function warnAboutIgnoredText(
  { warnings }: ParseContext,
  line: string,
  ignoredText: string,
  hint: string,
): void {
  if (ignoredText !== '')
    warnings.add(`In ${quote(line)}, ${quote(ignoredText)} is ignored, as in the Tasks plugin. ${hint}`);
}

export interface LogicalLine {
  text: string;
  /** The physical lines that `text` joins: the offset of each in `text`, and in the source. */
  parts: { offset: number; sourceOffset: number }[];
}

/**
 * Splits `source` into lines, without blank lines and comments. A trailing backslash continues a line; two trailing
 * backslashes are one literal backslash.
 */
export function splitLogicalLines(source: string): LogicalLine[] {
  const lines: LogicalLine[] = [];
  let current: LogicalLine = { text: '', parts: [] };
  for (const { 1: line = '', index } of source.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const content = (line.endsWith('\\') ? line.slice(0, -1) : line).trim();
    if (current.text !== '') current.text += ' ';
    current.parts.push({ offset: current.text.length, sourceOffset: index + line.indexOf(content) });
    current.text += content;
    if (line.endsWith('\\') && !line.endsWith('\\\\')) continue;
    lines.push({ ...current, text: current.text.trimEnd() });
    current = { text: '', parts: [] };
  }
  return lines.filter(({ text }) => text !== '' && !text.startsWith('#'));
}

/** Parses a placeholder's `expression` such as `query.file.property('name')`. `start` is the offset of the name. */
export function parsePropertyPlaceholder(
  expression: string,
): { method: string; property: string; start: number } | undefined {
  const [, prefix, method = '', , property = ''] =
    /^(query\.file\.(property|hasProperty)\(\s*(['"]))((?:(?!\3).)*)\3\s*\)$/.exec(expression) ?? [];
  return prefix === undefined ? undefined : { method, property, start: prefix.length };
}

function getPresetText(line: string, name: string, { presets }: PlaceholderContext): string {
  const text = presets.get(name);
  if (text !== undefined) return text;
  const names = quoteAll([...presets.keys()], 20) || 'none';
  throw createInstructionError(line, `references an unknown preset. The vault's presets are: ${names}.`);
}

function resolvePlaceholder(line: string, name: string, placeholders: PlaceholderContext): string {
  if (name.startsWith('!')) return '';
  if (name.startsWith('preset.')) return getPresetText(line, name.slice('preset.'.length), placeholders);
  const getComponent = FILE_PLACEHOLDERS.get(name);
  const { method, property = '' } = parsePropertyPlaceholder(name) ?? {};
  if (getComponent === undefined && method === undefined)
    throw createInstructionError(
      line,
      `has the placeholder ${quote(name)}, which is not supported: JavaScript is never executed. Use preset.NAME, query.file.property('name'), or query.file with one of ${Object.keys(PATH_COMPONENT_GETTERS).join(', ')}.`,
    );
  const { thisNote } = placeholders;
  if (thisNote === undefined)
    throw createInstructionError(line, 'references the note that contains the query. Pass it as this_note.');
  if (getComponent) return getComponent(thisNote.path);
  const value = getFileProperty(thisNote, property) ?? null;
  if (method === 'hasProperty') return String(value !== null);
  if (value === null || [value].flat().some(isMapping))
    throw createInstructionError(
      line,
      `requires the property ${quote(property)} of ${quote(thisNote.path)}, which is missing or is not text. Set it first.`,
    );
  return [value].flat().map(String).join(',');
}

/** Returns the instructions of `source`, one per element, with all placeholders and presets expanded. */
export function expandInstructions(source: string, placeholders: PlaceholderContext): string[] {
  let characterCount = 0;
  function trackLength(text: string): string {
    characterCount += text.length + 1;
    if (characterCount <= MAX_QUERY_LENGTH) return text;
    throw new VaultError(
      'TOO_LARGE',
      `A Tasks query may have at most ${MAX_QUERY_LENGTH} characters, including its presets and placeholders. Shorten it.`,
    );
  }
  function expandText(text: string, depth: number): string[] {
    return splitLogicalLines(text).flatMap(({ text: line }) => {
      let expandedLine = line.replace(PLACEHOLDER_PATTERN, (_, name: string) =>
        trackLength(resolvePlaceholder(line, name.trim(), placeholders)),
      );
      if (expandedLine === line) {
        const preset = /^preset +(.*)$/i.exec(line)?.[1];
        if (preset === undefined) return [line];
        expandedLine = trackLength(getPresetText(line, preset, placeholders));
      }
      if (depth === MAX_EXPANSION_DEPTH)
        throw createInstructionError(
          line,
          `is nested in ${MAX_EXPANSION_DEPTH} presets or placeholders. Check that none references itself.`,
        );
      return expandText(expandedLine, depth + 1);
    });
  }
  return expandText(trackLength(source), 0);
}
