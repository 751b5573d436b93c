// Finds queries and other plugin blocks in a text. Obsidian evaluates them, so the names in them are live references.
import type { Block } from '../markdown/block-types.ts';
import type { Tree } from '../markdown/tree.ts';
import type { Range } from '../splice.ts';
import { isAdmonition, expandAdmonitions } from './admonition.ts';

/** The range covers the source, including any container prefixes between its lines. */
export interface Query extends Range {
  /** `query` is Obsidian's search, `script` is DataviewJS, and `plugin` is any other plugin's block. */
  language: 'dataview' | 'script' | 'tasks' | 'query' | 'base' | 'plugin';
  source: string;
  /** True for a code span. Its Dataview source is an expression, not a complete query. */
  isInline?: boolean;
  /** The fenced block, unless it is a code span. */
  block?: Block;
}

export type QueryText = Pick<Query, 'language' | 'source' | 'isInline'>;

/** The configurable prefixes and block language that identify Dataview code. */
export interface DataviewMarkers {
  /** Undefined if inline queries are disabled. */
  inline: string | undefined;
  inlineScript: string;
  scriptLanguage: string;
}

/** Code such as `==`, `=>` or `=x`, which has the inline query prefix but is not intended as a query. */
const NON_QUERY_CODE = /^(?:[=>]|\w*$)/;
const QUERY_LANGUAGES = ['dataview', 'tasks', 'query', 'base'] as const;
/** There are too many plugins to list, so any language that is not in this set is assumed to belong to a plugin. */
const CODE_LANGUAGES = new Set(
  (
    'ahk applescript asm autohotkey awk bash bat batch bibtex c c# c++ clj clojure cmake cmd conf console cpp cs csharp css ' +
    'csv dart diff docker dockerfile dot elisp elixir elm erlang fish fortran fsharp git glsl go golang graphql groovy ' +
    'handlebars haskell hcl hs html http ini java javascript jinja js json json5 jsonc jsx julia kotlin kt latex less liquid ' +
    'lisp log lua make makefile markdown math matlab md mermaid nginx nim nix nunjucks objc objectivec ocaml org perl php ' +
    'plain plaintext plantuml powershell properties proto ps1 pwsh py python r racket rb regex rs ruby rust sass scala scheme ' +
    'scss sh shell solidity sql svelte svg swift terraform tex text toml ts tsx twig txt typescript typst vb vba vim vue ' +
    'wolfram xml yaml yml zig zsh'
  ).split(' '),
);

/** Returns the query in `code`, the content of a code span, or undefined if it is not a query. */
export function parseInlineQuery(code: string, { inline, inlineScript }: DataviewMarkers): QueryText | undefined {
  if (code.startsWith(inlineScript)) return { language: 'script', source: code.slice(inlineScript.length) };
  const source = inline !== undefined && code.startsWith(inline) ? code.slice(inline.length) : '';
  return NON_QUERY_CODE.test(source) ? undefined : { language: 'dataview', source };
}

/** Returns the query language for `fenceLanguage`, or undefined if it is empty or a programming language. */
export function getQueryLanguage(
  fenceLanguage: string,
  { scriptLanguage }: DataviewMarkers,
): Query['language'] | undefined {
  if (fenceLanguage === scriptLanguage) return 'script';
  const name = /^[\w#+-]*/.exec(fenceLanguage.toLowerCase())?.[0] ?? '';
  if (name === '' || CODE_LANGUAGES.has(name)) return undefined;
  return QUERY_LANGUAGES.find((language) => language === name) ?? 'plugin';
}

/** A prefilter that accepts every text with a query or plugin block. False positives are possible. */
export function mayContainQuery(text: string, { inline, inlineScript }: DataviewMarkers): boolean {
  if (/```|~~~/.test(text)) return true;
  const prefixes = [inlineScript, inline ?? inlineScript];
  const [, ...afterBackticks] = text.split('`');
  return afterBackticks.some((rest) => prefixes.some((prefix) => rest.trimStart().startsWith(prefix)));
}

export function findQueries(tree: Tree, markers: DataviewMarkers): Query[] {
  const blocks = tree.blocks.flatMap((block): Query[] => {
    const language = block.fence && !isAdmonition(block) && getQueryLanguage(block.fence.language, markers);
    if (!language) return [];
    const lines = tree.getCodeLines(block);
    const [first, last] = [lines[0], lines.at(-1)];
    return first && last ? [{ language, block, source: tree.getCode(block), start: first.start, end: last.end }] : [];
  });
  const spans = tree.inline.elements.flatMap(({ kind, label }): Query[] => {
    const query = kind === 'code' && label && parseInlineQuery(tree.text.slice(label.start, label.end).trim(), markers);
    return query ? [{ ...query, ...label, isInline: true }] : [];
  });
  return [...blocks, ...spans];
}

/** Like `findQueries`, but includes the queries in admonitions. */
export function findAllQueries(root: Tree, markers: DataviewMarkers): Query[] {
  return expandAdmonitions(root).flatMap(({ tree, toNote }) =>
    findQueries(tree, markers).map((query) => ({ ...query, ...toNote(query) })),
  );
}

/** True if the result of the query depends on the note that contains it. */
export function dependsOnContainingNote({ language, source }: QueryText): boolean {
  if (language === 'tasks') return /query\.file\.|preset[ .]this_/.test(source);
  if (language === 'plugin' || language === 'query') return false;
  // In DataviewJS, `this` is the plugin's API and not the note.
  if (language === 'script') return /\bcurrent(?:\(|FilePath)|\[\[#?\]\]/.test(source);
  // A base's YAML may quote a whole expression, and its view names are prose.
  if (language === 'base')
    return /(?<![\w.#/-])this(?:\.[\p{L}_]|\[| *[=!]=)|(?:[(,]|[=!]=) *this *(?:[),&|"']|$)/mu.test(source);
  const code = source.replace(/"(?:[^"\\\n]|\\.){0,2000}"|\[\[[^[\]#\n][^[\]\n]{0,2000}\]\]|\/\/.*/g, '""');
  return /(?<![\w.#/]|\p{L}-)this(?![\w-])|\[\[(?:#|\]\])/u.test(code);
}
