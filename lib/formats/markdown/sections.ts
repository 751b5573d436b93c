import { createInvalidArgumentError, quote, quoteAll, VaultError } from '../../core/errors.ts';
import { findSimilar } from '../../core/suggestions.ts';
import { findNextLineStart } from '../lines.ts';
import type { Note } from '../note.ts';
import { isKanbanBoard } from '../plugins/kanban.ts';
import { findPluginDataOffsets } from '../plugins/plugin-data.ts';
import type { Range } from '../splice.ts';
import type { Block, Heading } from './block-types.ts';
import { findMatchingHeadings, parseHeadingName, splitHeadingPath } from './heading-names.ts';
import { scanRegion } from './scan-region.ts';

/** The range extends from the heading to the next heading of the same or a higher level, or to plugin data. */
export interface Section extends Range {
  heading: Heading;
  /** The offset after the heading line. */
  bodyStart: number;
  /** The start of the next heading of any level. */
  directContentEnd: number;
}

/** A heading that text is added under, and the headings to create below it first, outermost first. */
export interface HeadingTarget {
  /** Undefined if the outermost heading is missing too. */
  heading: Heading | undefined;
  missingNames: string[];
}

export const MAX_HEADING_LEVEL = 6;

/** Returns the Markdown line for a new heading `name`. The default level is 2. */
export function formatHeadingLine(name: string): string {
  const { level = 2, text } = parseHeadingName(name);
  if (text === '' || /[\r\n]/.test(text))
    throw createInvalidArgumentError('heading must be one line of text. Put the rest in content.');
  return `${'#'.repeat(level)} ${text}\n`;
}

/** Formats the line numbers of the first 20 `matches` for a message. */
export function formatLineNumbers(matches: readonly { line: number }[]): string {
  const lines = matches.slice(0, 20).map(({ line }) => line);
  return lines.join(', ');
}

/**
 * Returns the match at the 1-based `occurrence`. Throws AMBIGUOUS if there are several and `occurrence` is undefined.
 */
export function pickOccurrence<Item extends { line: number }>(
  matches: readonly Item[],
  name: string,
  occurrence: number | undefined,
): Item | undefined {
  if (matches.length === 0) return undefined;
  const summary = `The heading ${quote(name)} occurs ${matches.length} time(s), on line ${formatLineNumbers(matches)}.`;
  if (occurrence === undefined && matches.length > 1)
    throw new VaultError('AMBIGUOUS', `${summary} Pass occurrence, from 1, to pick one.`);
  if ((occurrence ?? 1) > matches.length) throw new VaultError('NO_MATCH', `${summary} Pass a lower occurrence.`);
  return matches[(occurrence ?? 1) - 1];
}

/** Formats the texts and line numbers of the first 20 `headings` for a message. */
function formatCandidates(headings: readonly Heading[]): string {
  const candidates = headings.slice(0, 20).map(({ text, line }) => `${quote(text)} on line ${line}`);
  return candidates.join(', ');
}

/** Returns the heading `name`. `hint` tells the caller how to choose if several match and `occurrence` is undefined. */
function findHeading(note: Note, name: string, occurrence: number | undefined, hint?: string): Heading | undefined {
  const matches = findMatchingHeadings(note.headings, name, { areLanes: isKanbanBoard(note) });
  const hasDistinctTexts = matches.some(({ text }) => text !== matches[0]?.text);
  if (occurrence === undefined && hasDistinctTexts)
    throw new VaultError(
      'AMBIGUOUS',
      `The heading ${quote(name)} matches ${formatCandidates(matches)} of ${quote(note.path)}. Pass one of those texts exactly.`,
    );
  if (hint !== undefined && matches.length > 1)
    throw new VaultError(
      'AMBIGUOUS',
      `${quote(note.path)} has the heading ${quote(name)} on lines ${formatLineNumbers(matches)}. ${hint}`,
    );
  return pickOccurrence(matches, name, occurrence);
}

/**
 * Finds the heading or Kanban lane `name`, or the headings that must be created for it. For `Parent#Child`, those go
 * under the deepest existing parent. `ambiguityHint` replaces the advice to pass `occurrence`.
 */
export function findHeadingTarget(
  note: Note,
  name: string,
  { occurrence, ambiguityHint }: { occurrence?: number; ambiguityHint?: string },
): HeadingTarget {
  const heading = findHeading(note, name, occurrence, ambiguityHint);
  if (heading) return { heading, missingNames: [] };
  const similar = findMatchingHeadings(note.headings, name, { areLanes: isKanbanBoard(note), ignoresOtherEmoji: true });
  if (similar.length > 0)
    throw new VaultError(
      'AMBIGUOUS',
      `The heading ${quote(name)} differs only in its emoji from ${formatCandidates(similar)} of ${quote(note.path)}. Pass that text, or first append the new heading's line with obsidian_update_note.`,
    );
  const path = splitHeadingPath(name);
  const parent = path && findHeadingTarget(note, path.parent, { ambiguityHint });
  return path && parent?.heading
    ? { ...parent, missingNames: [...parent.missingNames, path.child] }
    : { heading: undefined, missingNames: [name] };
}

/** Returns the list item or footnote that contains `heading`, or undefined for a top-level heading. */
export function findHeadingContainer(note: Note, heading: Heading): Block | undefined {
  const isOutermost = note.text[heading.start] === '#';
  return isOutermost ? undefined : scanRegion(note, heading).findBlockAt(heading.end - 1)?.parent;
}

export function getSection(note: Note, heading: Heading): Section {
  const laterHeadings = note.headings.filter(({ start }) => start > heading.start);
  const dataStart = findPluginDataOffsets(note).find((start) => start > heading.start) ?? Infinity;
  const container = findHeadingContainer(note, heading);
  const limit = Math.min(dataStart, container ? findNextLineStart(note.text, container.end) : note.text.length);
  const bodyStart = findNextLineStart(note.text, heading.end);
  const getEndBefore = (next: Heading | undefined): number =>
    Math.max(Math.min(next?.start ?? limit, limit), bodyStart);
  const end = getEndBefore(laterHeadings.find(({ level }) => level <= heading.level));
  return { heading, start: heading.start, end, bodyStart, directContentEnd: getEndBefore(laterHeadings[0]) };
}

export function requireSection(note: Note, name: string, occurrence?: number): Section {
  const heading = findHeading(note, name, occurrence);
  if (heading) return getSection(note, heading);
  const names = [...new Set(note.headings.map(({ text }) => text))];
  const similar = findSimilar(parseHeadingName(name).text, names, (text) => text);
  const hint =
    names.length === 0 ? 'It has no headings.' : `Use one of: ${quoteAll([...new Set([...similar, ...names])], 15)}.`;
  throw new VaultError('NO_MATCH', `${quote(note.path)} has no heading ${quote(name)}. ${hint}`);
}
