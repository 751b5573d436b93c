// Finds the code fence, HTML block or `%%` comment that would contain any text added after a given text.
import { Tree } from './tree.ts';

export interface UnclosedBlock {
  /** The offset of the opening delimiter. */
  start: number;
  closingDelimiter: string;
}

/** The HTML blocks that a blank line does not end. `<!` comes last because it is a prefix of two others. */
const HTML_DELIMITERS = [
  ['<!--', '-->'],
  ['<![CDATA[', ']]>'],
  ['<?', '?>'],
  ['<!', '>'],
] as const;

function getHtmlClosingDelimiter(html: string): string {
  return HTML_DELIMITERS.find(([opening]) => html.startsWith(opening))?.[1] ?? `</${/\w+/.exec(html)?.[0]}>`;
}

/** Returns the top-level block that is still open at the end of `text`, which has no frontmatter. */
export function findUnclosedBlock(text: string): UnclosedBlock | undefined {
  if (!/```|~~~|%%|<(?:[!?]|script|pre|style|textarea)/i.test(text)) return undefined;
  // The added paragraph starts a block of its own unless an earlier block is still open.
  const { topLevel, scanResult } = new Tree(`${text}\n\nx`);
  const start = topLevel.at(-1)?.start ?? text.length;
  if (start < text.length)
    return { start, closingDelimiter: scanResult.openFence ?? getHtmlClosingDelimiter(text.slice(start)) };
  const comment = scanResult.comments.at(-1);
  return comment?.end === Infinity ? { start: comment.start, closingDelimiter: '%%' } : undefined;
}
