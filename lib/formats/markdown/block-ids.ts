import type { Range } from '../splice.ts';

/** The range covers `^id`, including the caret. */
export interface BlockId extends Range {
  /** Without the caret. */
  id: string;
}

const MAX_ID_LENGTH = 200;
const TRAILING_ID = /(?:^|[\s\]])\^([A-Za-z0-9-]+)$/;

/** Returns the block id at the end of `span`. */
export function findBlockId(text: string, span: Range): BlockId | undefined {
  const prose = text.slice(span.start, span.end).trimEnd();
  const id = TRAILING_ID.exec(prose.slice(-MAX_ID_LENGTH))?.[1];
  if (id === undefined) return undefined;
  const end = span.start + prose.length;
  return { id, start: end - id.length - 1, end };
}

export function findBlockIds(text: string, spans: readonly Range[]): BlockId[] {
  return spans.flatMap((span) => findBlockId(text, span) ?? []);
}

/** Returns the block id at the end of `line` with the space before it, or an empty string. */
export function getBlockIdSuffix(line: string): string {
  const id = findBlockId(line, { start: 0, end: line.length });
  return id?.end === line.length && line[id.start - 1] !== ']' ? line.slice(Math.max(id.start - 1, 0)) : '';
}

export function withoutBlockId(line: string): string {
  return line.slice(0, line.length - getBlockIdSuffix(line).length);
}
