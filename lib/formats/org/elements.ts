// Classifies the lines between two Org headings as prose, keywords or code.
import { findOrgIdLinks } from './inline.ts';

export interface Keyword {
  /** In lower case. */
  name: string;
  value: string;
  /** Zero-based. */
  lineIndex: number;
}

export interface Elements {
  keywords: Keyword[];
  links: string[];
  /** The line index ranges of the contents of code blocks. */
  verbatimLines: [first: number, last: number][];
}

const BLOCK_DELIMITER = /^(?:#\+(begin|end)_(src|example|export|comment)(?:\s|$)|\\(begin|end)\{([\w*]+)\})/i;
const KEYWORD = /^#\+([^\s:]+):(.*)$/;
const COMMENT_OR_FIXED_WIDTH = /^[#:](?: |$)/;
const SINGLE_LINE_ELEMENT = /^(?:\||#\+|:\S+:(?:\s|$))/;
const STARTS_PARAGRAPH = /^(?:[-+*]|\d+[.)])(?:\s|$)|^\[fn:/;

export function isHeadingLine(line: string): boolean {
  return /^\*+ /.test(line);
}

/** Maps the index of each line that opens a code block or LaTeX environment to that of its closing line, or -1. */
function findClosingLines(lines: readonly string[], start: number, end: number): Map<number, number> {
  const closings = new Map<number, number>();
  const nextEnd = new Map<string, number>();
  for (let index = end - 1; index >= start; index--) {
    const line = lines[index]?.trim() ?? '';
    const environmentEnd = line.endsWith('}') ? /\\end\{([\w*]+)\}$/.exec(line.slice(-100))?.[1] : undefined;
    if (environmentEnd !== undefined) nextEnd.set(`{${environmentEnd}`, index);
    const [delimiter, blockSide, block, environmentSide, environment] = BLOCK_DELIMITER.exec(line) ?? [];
    if (delimiter === undefined) continue;
    const name = block?.toLowerCase() ?? `{${environment}`;
    if ((blockSide ?? environmentSide)?.toLowerCase() === 'begin') closings.set(index, nextEnd.get(name) ?? -1);
    else if (delimiter === line) nextEnd.set(name, index);
  }
  return closings;
}

export function scanElements(lines: readonly string[], start: number, end: number): Elements {
  const elements: Elements = { keywords: [], links: [], verbatimLines: [] };
  const closings = findClosingLines(lines, start, end);
  let paragraph: string[] = [];
  function endParagraph(): void {
    for (const id of findOrgIdLinks(paragraph.join('\n'))) elements.links.push(id);
    paragraph = [];
  }
  for (let index = start; index < end; index++) {
    const line = lines[index]?.trim() ?? '';
    const closing = closings.get(index) ?? -1;
    const [, keyword, value = ''] = KEYWORD.exec(line) ?? [];
    const ignoresLinks =
      line === '' ||
      closing >= 0 ||
      COMMENT_OR_FIXED_WIDTH.test(line) ||
      /^(?::ROAM_REFS\+?|#\+transclude|#\+name):/i.test(line);
    const isSingleLine = SINGLE_LINE_ELEMENT.test(line);
    if (ignoresLinks || isSingleLine || STARTS_PARAGRAPH.test(line)) endParagraph();
    if (keyword !== undefined && closing < 0)
      elements.keywords.push({ name: keyword.toLowerCase(), value: value.trim(), lineIndex: index });
    if (!ignoresLinks) paragraph.push(line);
    if (isSingleLine) endParagraph();
    if (closing < 0) continue;
    if (line.startsWith('#')) elements.verbatimLines.push([index + 1, closing - 1]);
    index = closing;
  }
  endParagraph();
  return elements;
}
