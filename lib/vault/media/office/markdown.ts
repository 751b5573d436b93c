// Writes the content of a document as Markdown.
import type { Block, ListItem, TableCell } from './content.ts';
import { formatInline } from './markdown-inline.ts';

const MAX_HEADING_LEVEL = 6;
const MAX_LIST_DEPTH = 10;
const MARKDOWN_NUMBER = /^\d{1,9}[.)]$/;
/** A line that starts a heading, quote, bullet or fence, or that is a rule, a heading's underline or a table's rule. */
const BLOCK_START = /^(?:#{1,6}(?: |$)|>|[-+*](?: |$)|```|~~~|\$\$|=+$|[-:|][-:| ]*$|\*[* ]{2,}$|_[_ ]{2,}$)/;

function escapeLineStart(line: string): string {
  if (BLOCK_START.test(line)) return line.replace(/^(?:`+|~+|.)/, (marker) => marker.replace(/./g, '\\$&'));
  return line.replace(/^(\d{1,9})([.)](?: |$))/, '$1\\$2');
}

function formatParagraph(markdown: string): string {
  const lines = markdown.split('\n').map((line) => escapeLineStart(line.trim()));
  // `[label]: text` would be a definition of a link or footnote.
  return lines
    .filter(Boolean)
    .join('\n')
    .replace(/^(\[(?:\\.|[^\]\\]){0,999}\]):/, '$1\\:')
    .replace(/^(\[\^[^\]\s]{1,99}\]):/gm, '$1\\:');
}

function formatHeading(level: number, markdown: string): string {
  if (!markdown) return '';
  const title = markdown.replaceAll('\n', ' ').replace(/(?<=^| )#+$/, '\\$&');
  return `${'#'.repeat(Math.min(Math.max(level, 1), MAX_HEADING_LEVEL))} ${title}`;
}

function formatCode(text: string): string {
  if (!text.trim()) return '';
  const longestRunLength = (text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = '`'.repeat(longestRunLength + 1);
  return `${fence}\n${text.replace(/^\n+/, '').trimEnd()}\n${fence}`;
}

/** Returns `markdown` after `prefix`, with its other lines indented by `indentWidth`. */
function indentAfter(prefix: string, markdown: string, indentWidth: number): string {
  return prefix + markdown.replace(/\n(?!\n)/g, `\n${' '.repeat(indentWidth)}`);
}

/** Returns the lines of `block` inside a table cell, which can hold only inline Markdown. */
function formatCellLines(block: Block): string[] {
  switch (block.kind) {
    case 'paragraph':
    case 'heading':
      return [formatInline(block.content)];
    case 'code':
      return [formatInline([block.text])];
    case 'table':
      return block.rows.map((row) => row.map(formatCellContent).filter(Boolean).join('; '));
    case 'listItem': {
      const content = formatCellContent(block.blocks);
      return content ? [`${formatInline([block.marker ?? '-'])} ${content}`] : [];
    }
    default:
      return block.blocks.flatMap(formatCellLines);
  }
}

function formatCellContent(cell: TableCell): string {
  if (cell.length === 0) return '';
  return typeof cell === 'string' ? formatInline([cell]) : cell.flatMap(formatCellLines).filter(Boolean).join('\n');
}

function formatTable(rows: TableCell[][]): string {
  const textRows = rows
    .map((row) =>
      Array.from(row, (cell: TableCell | undefined) =>
        formatCellContent(cell ?? '')
          .replaceAll('|', '\\|')
          .replaceAll('\n', '<br>'),
      ),
    )
    .filter((row) => row.some(Boolean));
  const [header, ...body] = textRows;
  if (!header) return '';
  // Only the header must have every column. Padding the other rows would make the output quadratic.
  const columnCount = textRows.reduce((count, row) => Math.max(count, row.length), 0);
  const paddedHeader = Array.from({ length: columnCount }, (_, index) => header[index] ?? '');
  return [paddedHeader, paddedHeader.map(() => '---'), ...body].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

/** A marker that Markdown lacks, such as `(b)`, is written as the first word of a bullet. */
function formatListItem({ marker, blocks }: ListItem): { bullet: string; content: string } {
  if (marker && MARKDOWN_NUMBER.test(marker)) return { bullet: `${marker} `, content: formatBlocks(blocks, true) };
  const [first, ...otherBlocks] = blocks;
  if (!marker) return { bullet: '- ', content: formatBlocks(blocks, true) };
  const markedBlocks: Block[] =
    first?.kind === 'paragraph' || first?.kind === 'heading'
      ? [{ ...first, content: [`${marker} `, ...first.content] }, ...otherBlocks]
      : [{ kind: 'paragraph', content: [marker] }, ...blocks];
  return { bullet: '- ', content: formatBlocks(markedBlocks, true) };
}

/** Returns the separator before a nested list. Only a list that starts with a bullet or 1 can interrupt a paragraph. */
function getNestedListSeparator(markdown: string): string {
  return /^(?:-|1[.)]) /.test(markdown) ? '\n' : '\n\n';
}

function formatList(items: ListItem[]): string {
  const openItems: { level: number; indentWidth: number }[] = [];
  let markdown = '';
  for (const item of items) {
    const { bullet, content } = formatListItem(item);
    if (!content) continue;
    const previousDepth = openItems.length;
    while ((openItems.at(-1)?.level ?? -Infinity) >= item.level || openItems.length >= MAX_LIST_DEPTH) openItems.pop();
    if (markdown) markdown += openItems.length === previousDepth ? getNestedListSeparator(bullet) : '\n';
    const prefix = ' '.repeat(openItems.at(-1)?.indentWidth ?? 0) + bullet;
    markdown += indentAfter(prefix, content, prefix.length);
    openItems.push({ level: item.level, indentWidth: prefix.length });
  }
  return markdown;
}

function formatBlock(block: Exclude<Block, ListItem>): string {
  switch (block.kind) {
    case 'paragraph':
      return formatParagraph(formatInline(block.content));
    case 'heading':
      return formatHeading(block.level, formatInline(block.content));
    case 'table':
      return formatTable(block.rows);
    case 'code':
      return formatCode(block.text);
    case 'quote': {
      const content = formatMarkdown(block.blocks);
      return content && content.replace(/^.*/gm, (line) => (line ? `> ${line}` : '>'));
    }
    case 'footnote':
      return indentAfter(`[^${block.label}]: `, formatMarkdown(block.blocks), 4).trimEnd();
  }
}

function formatBlocks(blocks: readonly Block[], isInListItem: boolean): string {
  let markdown = '';
  let items: ListItem[] = [];
  const append = (text: string, separator: string): void => {
    if (text) markdown += markdown ? separator + text : text;
  };
  const endList = (): void => {
    const list = formatList(items);
    append(list, isInListItem ? getNestedListSeparator(list) : '\n\n');
    items = [];
  };
  for (const block of blocks) {
    if (block.kind === 'listItem') {
      items.push(block);
      continue;
    }
    const text = formatBlock(block);
    if (!text) continue;
    endList();
    append(text, '\n\n');
  }
  endList();
  return markdown;
}

/** Returns `blocks` as Markdown without a final newline. Blocks and table rows that have no text are omitted. */
export function formatMarkdown(blocks: readonly Block[]): string {
  return formatBlocks(blocks, false);
}
