import { createInvalidArgumentError, quote } from '../core/errors.ts';
import type { VaultPath } from '../core/paths.ts';
import { computeFittingLength, MAX_RESULT_BYTES, measureJsonBytes } from '../core/result-size.ts';
import { INVALID_BYTES_REASON } from '../formats/encoding.ts';
import { countLines, findLineStart, findNextLineStart, alignToCodePoint } from '../formats/lines.ts';
import { parseBlockReference, selectBlockById } from '../formats/markdown/block-selection.ts';
import { requireSection } from '../formats/markdown/sections.ts';
import { Note } from '../formats/note.ts';
import { findSceneStart, isDrawing } from '../formats/plugins/excalidraw.ts';
import type { Range } from '../formats/splice.ts';
import { deduplicateTags } from '../formats/tags.ts';
import { TextFile } from '../formats/text-file.ts';
import type { Properties } from '../formats/yaml/document.ts';
import { truncateToBudget, omitIfEmpty } from '../view/pagination.ts';

export interface ReadWindow {
  offset?: number;
  limit?: number;
  column?: number;
  max_characters?: number;
}

export interface NoteRequest extends ReadWindow {
  section?: string;
  occurrence?: number;
  include_metadata?: boolean;
}

export interface ReadResult {
  path: VaultPath;
  content: string;
  revision: string;
  totalLines: number;
  truncated: boolean;
  nextOffset?: number;
  nextColumn?: number;
  /** The line of the file on which the requested section starts. */
  startLine?: number;
  metadata?: Metadata;
  warnings?: string[];
}

interface Metadata {
  frontmatter: Properties;
  tags: string[];
  headings: { level: number; text: string; line: number }[];
  wordCount: number;
}

/** The bytes reserved for the result's fields other than `content`. */
const ENVELOPE_BYTES = 200;
const DRAWING_WARNING =
  'This is an Excalidraw drawing. Its drawing data starts on a page of its own; pass rendered for only its text.';
const WORD_PATTERN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}][^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{0,200}/gu;

function getContentBudget(path: string, budget: number): number {
  return Math.max(budget - ENVELOPE_BYTES - measureJsonBytes(path), 100);
}

/** True if one read without arguments returns all of `text`. */
export function isWithinOnePage(path: VaultPath, text: string): boolean {
  return !readNote(new Note(path, { source: text, encoding: 'utf-8' }), {}).truncated;
}

function skipLines(text: string, startOffset: number, count: number): number {
  let offset = startOffset;
  for (let skipped = 0; skipped < count && offset < text.length; skipped++) offset = findNextLineStart(text, offset);
  return offset;
}

/** Returns the warning for a read of `file` if it has invalid bytes. */
export function getEncodingWarnings({ path, encoding }: TextFile): string[] {
  if (encoding !== 'invalid') return [];
  return [
    `${quote(path)} ${INVALID_BYTES_REASON}, shown as U+FFFD. It cannot be edited until it is converted to UTF-8.`,
  ];
}

/**
 * Returns a page of complete lines. A line is split only by `max_characters`, or if it is longer than a page. Line
 * offsets are relative to `range`. A page that starts before the offset `pageBreak` ends there at the latest.
 */
export function readText(
  file: TextFile,
  window: ReadWindow,
  range?: Range,
  budget: number = MAX_RESULT_BYTES,
  pageBreak: number = 0,
): ReadResult {
  const { offset = 0, limit = Infinity, column = 0, max_characters: maxLength = Infinity } = window;
  const text = range ? file.text.slice(range.start, range.end) : file.text;
  const firstLine = skipLines(text, 0, offset);
  const start = alignToCodePoint(text, Math.min(firstLine + column, findNextLineStart(text, firstLine)));
  const limitEnd = limit === Infinity ? text.length : skipLines(text, firstLine, limit);
  const linesEnd = start < pageBreak ? Math.min(pageBreak, limitEnd) : limitEnd;
  const requestedText = text.slice(
    start,
    start + maxLength < linesEnd ? alignToCodePoint(text, start + maxLength) : linesEnd,
  );
  const warnings = getEncodingWarnings(file);
  let end =
    start + computeFittingLength(requestedText, getContentBudget(file.path, budget - measureJsonBytes(warnings)));
  if (end < start + requestedText.length && findLineStart(text, end) > start) end = findLineStart(text, end);
  const truncated = end < text.length;
  const lastLine = findLineStart(text, end);
  return {
    path: file.path,
    content: text.slice(start, end).toWellFormed(),
    revision: file.revision,
    totalLines: countLines(text),
    truncated,
    nextOffset: truncated ? offset + countLines(text.slice(firstLine, lastLine)) : undefined,
    nextColumn: truncated && end > lastLine ? end - lastLine : undefined,
    startLine: range && countLines(file.text.slice(0, range.start)) + 1,
    warnings: omitIfEmpty(warnings),
  };
}

/** Counts the words after the frontmatter. */
export function countWords(note: Note): number {
  let wordCount = 0;
  for (WORD_PATTERN.lastIndex = note.bodyStart; WORD_PATTERN.test(note.text);) wordCount++;
  return wordCount;
}

function buildMetadata(note: Note): Metadata {
  const headings = note.headings.map(({ level, text, line }) => ({ level, text, line }));
  return { frontmatter: note.properties, tags: deduplicateTags(note.tags), headings, wordCount: countWords(note) };
}

export function findSectionRange(note: Note, { section, occurrence }: NoteRequest): Range | undefined {
  const id = parseBlockReference(section ?? '');
  if (id !== undefined) return selectBlockById(note, id);
  if (section !== undefined) return requireSection(note, section, occurrence);
  if ((occurrence ?? 1) === 1) return undefined;
  throw createInvalidArgumentError('occurrence selects one of several headings. Pass section too, or omit occurrence.');
}

function buildExtraFields(note: Note, request: NoteRequest, budget: number): Pick<ReadResult, 'metadata' | 'warnings'> {
  if (!request.include_metadata) return {};
  return {
    metadata: truncateToBudget(buildMetadata(note), budget * 0.8),
    warnings: note.parseError === undefined ? undefined : [`${quote(note.path)} ${note.parseError}.`],
  };
}

export function readNote(note: Note, request: NoteRequest, budget: number = MAX_RESULT_BYTES): ReadResult {
  const range = findSectionRange(note, request);
  const extras = buildExtraFields(note, request, budget);
  const isEntireDrawing = range === undefined && isDrawing(note);
  if (isEntireDrawing) extras.warnings = [...(extras.warnings ?? []), DRAWING_WARNING];
  const pageBreak = isEntireDrawing ? findSceneStart(note) : undefined;
  const page = readText(note, request, range, budget - measureJsonBytes(extras), pageBreak);
  return { ...page, ...extras, warnings: omitIfEmpty([...(page.warnings ?? []), ...(extras.warnings ?? [])]) };
}

/**
 * Returns a page of `source`, which was generated from the file at `path`. It cannot be written back, so it has no
 * revision.
 */
export function readGeneratedText(
  path: VaultPath,
  source: string,
  window: ReadWindow,
  budget?: number,
): Omit<ReadResult, 'revision'> {
  const file = new TextFile(path, { source, encoding: 'utf-8' });
  const { revision: _revision, ...page } = readText(file, window, undefined, budget);
  return page;
}

/** Returns a page of `rendered`, the rendered text of `note`. */
export function readRendered(
  note: Note,
  rendered: { text: string; warnings: string[] },
  request: NoteRequest,
  budget: number,
): Partial<ReadResult> {
  // Several notes may share one result, so warnings get at most half of a note's budget.
  const renderWarnings = truncateToBudget({ warnings: rendered.warnings }, budget / 2).warnings;
  const { metadata, warnings = [] } = buildExtraFields(note, request, budget - measureJsonBytes(renderWarnings));
  const extras = { metadata, warnings: omitIfEmpty([...getEncodingWarnings(note), ...warnings, ...renderWarnings]) };
  return { ...readGeneratedText(note.path, rendered.text, request, budget - measureJsonBytes(extras)), ...extras };
}
