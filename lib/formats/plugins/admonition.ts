// The Admonition plugin renders a fenced block with the language `ad-…` as a callout, and its content as Markdown.
import { findLineEnd } from '../lines.ts';
import type { Block } from '../markdown/block-types.ts';
import { Tree, type CodeLine } from '../markdown/tree.ts';
import { findRangeAt, type Edit, type Range } from '../splice.ts';

const OPTION = /^(title|collapse|icon|color|metadata):(.*)$/;
/** Matches the option lines, except the text of the title. */
export const ADMONITION_OPTION_SYNTAX = /^(?:title:|(?:collapse|icon|color|metadata):.*)/gm;

export function isAdmonition({ fence }: Block): boolean {
  return fence !== undefined && /^ad-[\p{L}\p{M}\p{N}_-]+$/u.test(fence.language);
}

/** A Markdown text nested in a note. `toNote` maps its ranges to ranges in the note. */
export interface NestedText {
  tree: Tree;
  toNote: (range: Range) => Range;
}

export const MAX_ADMONITION_DEPTH = 8;

export function mayContainAdmonition(text: string): boolean {
  return (text.includes('```') || text.includes('~~~')) && /(?:```|~~~) *ad-/.test(text);
}

function parseAdmonitionBody({ tree, toNote }: NestedText, block: Block): NestedText {
  let length = 0;
  const lines = tree.getCodeLines(block).map(({ start, end, pad }) => {
    const line = { start: length, end: (length += pad + end - start + 1), shift: 0 };
    return { ...line, shift: start - pad - line.start };
  });
  const toOuterOffset = (offset: number): number => offset + (findRangeAt(lines, offset)?.shift ?? 0);
  return {
    tree: new Tree(tree.getCode(block)),
    toNote: ({ start, end }) => toNote({ start: toOuterOffset(start), end: toOuterOffset(end) }),
  };
}

/** Returns `tree` itself, followed by the content of each admonition nested in it. */
export function expandAdmonitions(tree: Tree): NestedText[] {
  let level: NestedText[] = [{ tree, toNote: (range) => range }];
  let texts = level;
  for (let depth = 0; depth < MAX_ADMONITION_DEPTH; depth++) {
    level = level.flatMap((text) =>
      text.tree.blocks.filter(isAdmonition).map((block) => parseAdmonitionBody(text, block)),
    );
    texts = texts.concat(level);
  }
  return texts;
}

/** Splits `block` into its leading options and its content lines. */
function parseAdmonition(
  tree: Tree,
  block: Block,
): { options: Map<string, string>; optionsEnd: number; lines: CodeLine[] } {
  const lines = tree.getCodeLines(block);
  const options = new Map<string, string>();
  let optionsEnd = findLineEnd(tree.text, block.start);
  for (const { start, end } of lines) {
    const [, name, value = ''] = OPTION.exec(tree.text.slice(start, end)) ?? [];
    if (name === undefined || options.has(name)) break;
    options.set(name, value.trim());
    optionsEnd = end;
  }
  return { options, optionsEnd, lines: lines.slice(options.size) };
}

/** Returns the edits that convert the outermost admonitions to callouts. */
export function buildCalloutEdits(tree: Tree): Edit[] {
  const visibleBlocks = tree.blocks.filter((block) => isAdmonition(block) && !findRangeAt(tree.comments, block.start));
  return visibleBlocks.flatMap((block) => {
    const { options, optionsEnd, lines } = parseAdmonition(tree, block);
    const title = `> [!${block.fence?.language.slice('ad-'.length)}] ${options.get('title') ?? ''}`.trimEnd();
    const getQuotePrefix = ({ start, end, pad }: CodeLine): string => (start === end ? '>' : `> ${' '.repeat(pad)}`);
    const prefixEdits = lines.map((line) => ({ start: line.start, end: line.start, text: getQuotePrefix(line) }));
    // Replace the closing fence with a blank line, so that the next line is not a lazy continuation of the callout.
    const isFollowed = /^\n[ \t>]*[^\s>]/.test(tree.text.slice(block.end, block.end + 400));
    const closer = isFollowed ? `\n${tree.getContinuationPrefix(block).trimEnd()}` : '';
    return [
      { start: block.start, end: optionsEnd, text: title },
      ...prefixEdits,
      { start: lines.at(-1)?.end ?? optionsEnd, end: block.end, text: closer },
    ];
  });
}
