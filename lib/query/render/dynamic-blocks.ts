// Finds the elements of a note that Obsidian renders dynamically (queries and embeds), and collects warnings about
// them.
import { appendToGroup } from '../../core/collections.ts';
import { quote, VaultError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { countLines, findLineEnd, findLineStart } from '../../formats/lines.ts';
import type { Link } from '../../formats/link.ts';
import type { Block } from '../../formats/markdown/block-types.ts';
import type { Tree } from '../../formats/markdown/tree.ts';
import { sortRanges, findRangeAt, type Range } from '../../formats/splice.ts';
import { truncateWithEllipsis } from '../values/cells.ts';
import { escapeTableCell } from './results.ts';

export type DynamicBlock = Range &
  (
    | { kind: 'block'; language: string; source: string }
    | { kind: 'code'; source: string }
    | { kind: 'embed'; link: Link }
  );

/** Bounds the scan for container prefixes around an element, since a line can be very long. */
const MAX_PREFIX_LENGTH = 400;
const MAX_WARNING_COUNT = 10;
const MAX_LISTED_LINE_COUNT = 8;
const MAX_WARNING_LENGTH = 400;

/** Returns the fenced blocks, code spans and embeds of `tree` in text order, except those inside comments. */
export function findDynamicBlocks(tree: Tree): DynamicBlock[] {
  const fenced = tree.blocks.flatMap((block): DynamicBlock[] => {
    const { start, end, fence } = block;
    return fence ? [{ kind: 'block', start, end, language: fence.language, source: tree.getCode(block) }] : [];
  });
  const inline = tree.inline.elements.flatMap(({ kind, start, end, label, link }): DynamicBlock[] => {
    if (link?.embed) return [{ kind: 'embed', start, end, link }];
    if (kind !== 'code') return [];
    const rawSource = tree.text.slice(label?.start, label?.end).trim();
    return [
      { kind, start, end, source: findRangeAt(tree.cells, start) ? rawSource.replaceAll('\\|', '|') : rawSource },
    ];
  });
  return sortRanges([...fenced, ...inline]).filter(({ start }) => !findRangeAt(tree.comments, start));
}

/** Formats `renderedText` to replace `dynamicBlock` without breaking the enclosing table, list or quote. */
export function formatReplacement(tree: Tree, dynamicBlock: DynamicBlock, renderedText: string): string {
  const { text } = tree;
  if (findRangeAt(tree.cells, dynamicBlock.start)) return escapeTableCell(renderedText);
  if (!renderedText.includes('\n') && dynamicBlock.kind !== 'block') return renderedText;
  const block = tree.findBlockAt(dynamicBlock.start) as Block;
  const prefix = tree.getContinuationPrefix(block);
  if (countLines(renderedText) * prefix.length > LIMITS.requestBytes)
    throw new VaultError('TOO_LARGE', 'Its result is too long to indent at this nesting depth.');
  const before = text.slice(Math.max(dynamicBlock.start - MAX_PREFIX_LENGTH, 0), dynamicBlock.start);
  const startsLine =
    dynamicBlock.start === block.start || /^[ \t>]*$/.test(before.slice(findLineStart(before, before.length)));
  const after = text.slice(dynamicBlock.end, dynamicBlock.end + MAX_PREFIX_LENGTH);
  const endsLine = after.slice(0, findLineEnd(after, 0)).trim() === '';
  const opening = !startsLine && dynamicBlock.kind !== 'code' ? '\n' : '';
  // Without a blank line, the text that follows would join the last row.
  const closing = endsLine ? (/^.*\n[ \t>]*[^\s>]/.test(after) ? '\n' : '') : '\n\n';
  return `${opening}${renderedText}${dynamicBlock.kind === 'code' ? '' : closing}`.replaceAll('\n', `\n${prefix}`);
}

function describeDynamicBlock(dynamicBlock: DynamicBlock): string {
  if (dynamicBlock.kind === 'block') return `${dynamicBlock.language} block`;
  return dynamicBlock.kind === 'code' ? 'inline query' : 'embed';
}

/** The warnings of one rendered note. Elements that are not rendered for the same reason share one warning. */
export class RenderWarnings {
  readonly #path: string;
  /** Maps each warning to the line numbers that it applies to. */
  readonly #linesByWarning = new Map<string, number[]>();

  constructor(path: string) {
    this.#path = path;
  }

  add(warnings: readonly string[] = []): void {
    for (const warning of warnings) this.#linesByWarning.set(warning, []);
  }

  addUnrendered(dynamicBlock: DynamicBlock, path: string, line: number, reason: string): void {
    const locationText = path === this.#path ? '' : ` in ${quote(path)}`;
    appendToGroup(
      this.#linesByWarning,
      `this ${describeDynamicBlock(dynamicBlock)}${locationText} stays as written. ${reason}`,
      line,
    );
  }

  get warnings(): string[] {
    const messages = [...this.#linesByWarning].map(([warning, lines]) => {
      const distinctLines = [...new Set(lines)];
      const lineList = `${distinctLines.slice(0, MAX_LISTED_LINE_COUNT).join(', ')}${distinctLines.length > MAX_LISTED_LINE_COUNT ? ' and more' : ''}`;
      return truncateWithEllipsis(lines.length > 0 ? `Line ${lineList}: ${warning}` : warning, MAX_WARNING_LENGTH);
    });
    const omittedCount = messages.length - MAX_WARNING_COUNT;
    return omittedCount > 0
      ? [...messages.slice(0, MAX_WARNING_COUNT), `There are ${omittedCount} more warnings.`]
      : messages;
  }
}
