import type { VaultPath } from '../core/paths.ts';
import { parseWikilink, type Link } from './link.ts';
import { LinkedFile } from './linked-file.ts';
import { mapLinksToSource, type QuotedString } from './quoted-string.ts';
import { parseYaml, YamlError, type ParsedYaml, type Properties, type YamlString } from './yaml/document.ts';

interface ExpressionLiteral extends QuotedString {
  /** The function that receives it, as in the source: `link`, `file.hasLink`. */
  callee: string;
  /** True if the literal is the entire first argument of `callee`. */
  isFirstArgument: boolean;
}

const TOKEN = /"(?:[^"\\]|\\.){0,2000}"|'(?:[^'\\]|\\.){0,2000}'|[\w.]+\s*\(|[\w.]+|[()]/g;
const LINK_CALLEE = /^(?:link|file|image)$|\.hasLink$/;

/** Unlike the expression parser, this accepts invalid syntax, so that an attachment in it does not count as unused. */
function findLiterals(expression: string): ExpressionLiteral[] {
  const literals: ExpressionLiteral[] = [];
  const calls: { callee: string; argumentsStart: number }[] = [];
  for (const { 0: token, index } of expression.matchAll(TOKEN)) {
    const tokenEnd = index + token.length;
    if (token.endsWith('(')) calls.push({ callee: token.slice(0, -1).trim(), argumentsStart: tokenEnd });
    else if (token === ')') calls.pop();
    else if (/^["']/.test(token)) {
      const { callee = '', argumentsStart = 0 } = calls.at(-1) ?? {};
      const isFirstArgument =
        expression.slice(argumentsStart, index).trim() === '' &&
        /^\s*[,)]/.test(expression.slice(tokenEnd, tokenEnd + 20));
      const value = token.slice(1, -1).replace(/\\(.)/g, '$1');
      const quoting = token[0] === '"' ? 'double' : 'backslash';
      literals.push({ value, quoting, start: index + 1, end: tokenEnd - 1, callee, isFirstArgument });
    }
  }
  return literals;
}

function parseLiteralLink({ value, callee, isFirstArgument }: ExpressionLiteral): Link | undefined {
  if (!isFirstArgument || !LINK_CALLEE.test(callee) || /^[a-z][a-z0-9+.-]*:\/\//i.test(value)) return undefined;
  const isBracketed = value.startsWith('[[') && value.endsWith(']]');
  return isBracketed ? parseWikilink(value.slice(2, -2), 2) : parseWikilink(value, 0);
}

/** A `.base` file: YAML whose strings are expressions. */
export class Base extends LinkedFile {
  #parsed: (ParsedYaml & { parseError?: string }) | undefined;
  #mentions: Link[] | undefined;

  /** Creates a base without a file, from a code block or a query argument. */
  static fromSource(source: string): Base {
    return new Base('base block' as VaultPath, { source, encoding: 'utf-8' });
  }

  get definition(): Properties {
    return this.#parse().properties;
  }

  get parseError(): string | undefined {
    return this.#parse().parseError;
  }

  /** Obsidian creates no backlinks from a base. */
  get links(): readonly Link[] {
    return [];
  }

  get mentions(): readonly Link[] {
    return (this.#mentions ??= this.sortAndNumberLinks(
      this.strings.flatMap((string) =>
        findLiterals(string.value).flatMap((literal) => {
          const link = parseLiteralLink(literal);
          return link ? mapLinksToSource(this.text, string, mapLinksToSource(string.value, literal, [link])) : [];
        }),
      ),
    ));
  }

  get strings(): readonly YamlString[] {
    return this.#parse().strings;
  }

  #parse(): ParsedYaml & { parseError?: string } {
    try {
      return (this.#parsed ??= parseYaml(this.text));
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      return (this.#parsed = { properties: {}, strings: [], parseError: error.message });
    }
  }
}
