// Decides whether code equals the owner's code, apart from values that cannot change what it does.
import type { Code } from '../../formats/plugins/code.ts';
import { TEMPLATER_TAG } from '../../formats/plugins/templater.ts';

/** Text without quotes, brackets or `=` can neither terminate a string nor call a function. */
const INERT_CHARACTER = String.raw`[\p{L}\p{N}\p{M} _.,:/#|^%-]`;
const INERT_LINK = new RegExp(String.raw`\[\[${INERT_CHARACTER}+\]\]|\]\(${INERT_CHARACTER}+\)`, 'gu');
const VARIABLE = String.raw`\{\{[^{}\n]{1,200}\}\}`;
const INERT_VALUE = new RegExp(`^${INERT_CHARACTER}{0,200}$`, 'u');
/** Outside a string or comment, a value may be one identifier, number or ISO date, but no expression. */
const SINGLE_OPERAND = /^(?:[\p{L}\p{N}\p{M}_]{0,200}|-?\d+\.?\d*|\d{4}-\d\d-\d\d)$/u;
/**
 * Matches plain code, a complete string or comment, or a slash with no quote after it on its line, which is safe
 * whether or not it starts a regex.
 */
const TOKEN =
  /[^'"`/]+|(['"])(?:\\.|(?!\1)[^\\\n])*\1|`(?:\\.|\$\{[^'"`{}/]*\}|(?!\$\{)[^\\`])*`|\/\/.*\n|\/\*[^]*?\*\/|\/(?![/*])(?=[^'"`\n]*\n)/gy;

/**
 * Returns the text so far of the string or comment that is open at `offset`: empty in plain code, and `?` if `source`
 * is too long or ambiguous.
 */
function getOpenLiteral(source: string, offset: number): string {
  return offset > 10_000 || /^(?:[`~]|<code)/i.test(source) ? '?' : source.slice(0, offset).replace(TOKEN, '');
}

/**
 * True if substituting `value` at `start` cannot change what `source` does. A string may be rendered as Markdown or
 * HTML, or contain a nested string, so `value` must not escape those either.
 */
function isSafeValue(value: string, source: string, start: number): boolean {
  const openLiteral = getOpenLiteral(source, start);
  if (openLiteral === '') return SINGLE_OPERAND.test(value);
  if (INERT_VALUE.test(value)) return true;
  const endsString = value.includes("'") && /(?<!\p{L})'/u.test(openLiteral);
  return (
    /^(?:(?:['"]|\/\/).*|`[^{]*)(?<![\\$])$/.test(openLiteral) && !endsString && /^(?:(?![\\"`<>{]|\$$).)*$/.test(value)
  );
}

/** Returns the literal segments between the variables and tags in a template's code. */
function splitAtVariables({ kind, source }: Code): string[] {
  return source.split(new RegExp(`(?:${VARIABLE}${kind === 'templater' ? '' : `|${TEMPLATER_TAG}`})+`));
}

/**
 * If `source` consists of the given segments with values between them, returns the unsafe values; otherwise undefined.
 * Scans linearly, since a single regex could backtrack catastrophically.
 */
function findUnsafeValues([firstSegment = '', ...segments]: readonly string[], source: string): string[] | undefined {
  if (!source.startsWith(firstSegment)) return undefined;
  const unsafeValues: string[] = [];
  let position = firstSegment.length;
  for (const [index, segment] of segments.entries()) {
    const start = index === segments.length - 1 ? source.length - segment.length : source.indexOf(segment, position);
    if (start < position || !source.startsWith(segment, start)) return undefined;
    if (!isSafeValue(source.slice(position, start), source, position)) unsafeValues.push(source.slice(position, start));
    position = start + segment.length;
  }
  return unsafeValues;
}

/** Returns the source of `code` with the links in its strings masked. Outside a string, `[[a]]` is an array literal. */
export function maskLinks({ kind, source }: Code): string {
  return kind + source.replace(INERT_LINK, (link, start: number) => (getOpenLiteral(source, start) ? '[[]]' : link));
}

export function getCodeKey({ kind, source }: Code): string {
  return kind + source;
}

/** The owner's code, which may be copied any number of times with its template variables substituted. */
export class TrustedCode {
  readonly #keys = new Set<string>();
  readonly #patterns: { kind: Code['kind']; segments: string[] }[] = [];

  constructor(codeList: readonly Code[]) {
    for (const code of codeList) {
      if (this.#keys.has(getCodeKey(code))) continue;
      this.#keys.add(getCodeKey(code));
      const segments = splitAtVariables(code);
      if (segments.length > 1) this.#patterns.push({ kind: code.kind, segments });
    }
  }

  includes(code: Code): boolean {
    return this.#keys.has(getCodeKey(code)) || this.#matchPatterns(code).some((values) => values.length === 0);
  }

  /** Returns the substituted value that makes `code` untrusted, if `code` otherwise matches trusted code. */
  findUnsafeValue(code: Code): string | undefined {
    return this.#matchPatterns(code)[0]?.[0];
  }

  /** Returns the unsafe values of `code` for each pattern that it matches. */
  #matchPatterns(code: Code): string[][] {
    return this.#patterns
      .filter(({ kind }) => kind === code.kind)
      .map(({ segments }) => findUnsafeValues(segments, code.source))
      .filter((values) => values !== undefined);
  }
}
