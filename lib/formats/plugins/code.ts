// Finds the JavaScript in a file that an Obsidian plugin would execute. Where Obsidian might parse a text differently
// from the scanner, it prefers false positives.
import { escapeRegExp } from '../../core/regexp.ts';
import { Canvas } from '../canvas.ts';
import type { Block } from '../markdown/block-types.ts';
import { Tree } from '../markdown/tree.ts';
import { Note } from '../note.ts';
import { sortRanges, findRangeAt, type Range } from '../splice.ts';
import type { TextFile } from '../text-file.ts';
import { parseFrontmatter } from '../yaml/frontmatter.ts';
import { expandAdmonitions } from './admonition.ts';
import { getQueryLanguage, type DataviewMarkers } from './queries.ts';
import { findTemplaterTags } from './templater.ts';

export const CODE_KINDS = {
  templater: { plugin: 'templater-obsidian', description: 'a Templater tag' },
  dataview: { plugin: 'dataview', description: 'DataviewJS' },
  tasks: { plugin: 'obsidian-tasks-plugin', description: 'a Tasks function' },
  excalidraw: { plugin: 'obsidian-excalidraw-plugin', description: 'an Excalidraw script' },
  jsEngine: { plugin: 'js-engine', description: 'a JS Engine script' },
  datacore: { plugin: 'datacore', description: 'a Datacore script' },
  metaBind: { plugin: 'obsidian-meta-bind-plugin', description: 'a Meta Bind script' },
};

export interface Code {
  kind: keyof typeof CODE_KINDS;
  /** Without line indentation, which a move may change. */
  source: string;
}

/** A fenced block that a plugin runs. `language` is a regex source. With `filter`, only a matching block is code. */
interface ScriptBlock {
  kind: Code['kind'];
  language: string;
  filter?: RegExp;
}

const SCRIPT_BLOCKS: readonly ScriptBlock[] = [
  { kind: 'jsEngine', language: 'js-engine' },
  { kind: 'datacore', language: 'datacore[jt]sx?' },
  { kind: 'metaBind', language: 'meta-bind-js-view' },
  {
    kind: 'metaBind',
    language: 'meta-bind-button',
    // The actions that run JavaScript or a Templater file, and the YAML escapes that could spell one.
    filter: /\bjs\b|inlineJS|runTemplaterFile|templaterCreateNote|\b(?:evaluate|templater)\b(?!: false$)|\\[xuU\n]/m,
  },
];
const ONLOAD_SCRIPT_PROPERTY = 'excalidraw-onload-script';
/** A character reference can spell any block language. */
const ENCODED_LANGUAGE = String.raw`[\w-]*&#`;

const ENTITIES: Record<string, string> = {
  lt: '<',
  gt: '>',
  percnt: '%',
  dollar: '$',
  equals: '=',
  plus: '+',
  grave: '`',
};
const TASKS_FUNCTION = /\bby\s+function\b/i;
/**
 * Tasks evaluates placeholders as JavaScript. These placeholders, and template variables such as `{{date:YYYY}}`, are
 * harmless.
 */
const PLAIN_PLACEHOLDER =
  /\{\{\s*(?:![^{}]*|[\w.]+|\w+(?:[+-]\d+\w)?:[\w /-]+|query\.file\.(?:property|hasProperty)\((['"])[^'"\\]*\1\))\s*\}\}/g;

/**
 * Decodes backslash escapes and character references. Templater's dynamic tags and Dataview's HTML code match rendered
 * text.
 */
function decodeEscapes(text: string): string {
  return text.replace(
    /\\([<>%+])|&(?:#x([0-9a-f]{1,5})|#(\d{1,6})|([a-z]{2,6}));?/gi,
    (match, escapedCharacter?: string, hex?: string, decimal?: string, name?: string) => {
      if (name !== undefined) return ENTITIES[name.toLowerCase()] ?? match;
      return escapedCharacter ?? String.fromCodePoint(Number(decimal ?? `0x${hex}`));
    },
  );
}

function toCodeEntries(kind: Code['kind'], sources: readonly string[]): Code[] {
  return sources.map((source) => ({ kind, source: source.replace(/^[ \t>]+/gm, '').trim() }));
}

function findTasksCode(query: string): Code[] {
  const lines = query.replace(/[ \t]*\\\n[ \t>]*/g, ' ').split('\n');
  const isCode = (line: string): boolean =>
    !line.trimStart().startsWith('#') &&
    (TASKS_FUNCTION.test(line) || line.replace(PLAIN_PLACEHOLDER, '').includes('{{'));
  return toCodeEntries('tasks', lines.filter(isCode));
}

/** True for a fenced block that no plugin executes and that every Markdown parser treats as a code block. */
function isInertCodeBlock(
  { text, comments }: Tree,
  { fence, parent, start, end }: Block,
  markers: DataviewMarkers,
): boolean {
  if (!fence?.isClosed || parent || getQueryLanguage(fence.language, markers) || findRangeAt(comments, start))
    return false;
  // Parsers disagree about a fence after an HTML or list line, but not after plain text.
  const precedingText = `\n\n${text.slice(Math.max(start - 1000, 0), start)}`.slice(-1000);
  const isUnambiguous = /\n(?:#.*|---)?\n(?:(?:\p{L}|\*\*)[^\n<]*\n)*$/u.test(precedingText);
  return isUnambiguous && !/\$\$|%%|-->|<\/(?:script|pre|style|textarea)|\?>|\]\]>/i.test(text.slice(start, end));
}

/** Returns the code that the scanner recognizes, and the ranges that need no further search. */
function findScannedCode(root: Tree, markers: DataviewMarkers): { scripts: Code[]; scannedRanges: Range[] } {
  const scripts: Code[] = [];
  const scannedRanges: Range[] = [];
  for (const { tree, toNote } of expandAdmonitions(root)) {
    for (const block of tree.blocks.filter(({ kind }) => kind === 'fence' || kind === 'indented')) {
      const language = block.fence && getQueryLanguage(block.fence.language, markers);
      const source = block.fence ? tree.getCode(block) : tree.text.slice(block.start, block.end);
      // Dataview treats a block that starts with the inline prefix as an inline query.
      const isScript = language === 'script' || source.trimStart().startsWith(markers.inlineScript);
      if (isScript) scripts.push(...toCodeEntries('dataview', [source]));
      else if (language === 'tasks') scripts.push(...findTasksCode(source));
      if (isScript || (language === 'tasks' && !source.includes('`')) || isInertCodeBlock(tree, block, markers))
        scannedRanges.push(toNote(block));
    }
    for (const { kind, label, ...range } of tree.text.includes(markers.inlineScript) ? tree.inline.elements : []) {
      const source = kind === 'code' ? tree.text.slice(label?.start, label?.end).trim() : '';
      if (!source.startsWith(markers.inlineScript)) continue;
      scripts.push(...toCodeEntries('dataview', [source]));
      scannedRanges.push(toNote(range));
    }
  }
  return { scripts, scannedRanges: scannedRanges.sort((first, second) => first.start - second.start) };
}

/** Matches from an opening fence or a single backtick to a delimiter that closes it in every parser. */
const UNAMBIGUOUS_CODE = /(?<=([ \t>]*)([`~]*))([`~])\3\3[^]*?\n\1?\2\3{3,} *(?=\n|$)|(?<!`)`(?!`)[^]*?(?<!`)`(?!`)/y;

/** Returns the offsets at which the regex source `pattern` matches `text` outside `skippedRanges`. */
function findMatchOffsets(text: string, pattern: string, skippedRanges: readonly Range[]): number[] {
  const offsets = [...text.matchAll(new RegExp(pattern, 'gi'))].map(({ index }) => index);
  return offsets.filter((offset) => !findRangeAt(skippedRanges, offset));
}

/** Returns the block or span that each match of `pattern` opens. If its end is uncertain, it extends to the end of `text`. */
function findUnscannedSources(text: string, pattern: string, skippedRanges: readonly Range[]): string[] {
  const sources: string[] = [];
  let end = 0;
  for (const start of findMatchOffsets(text, pattern, skippedRanges)) {
    UNAMBIGUOUS_CODE.lastIndex = start;
    if (start < end || !UNAMBIGUOUS_CODE.test(text)) return [...sources, text.slice(start)];
    sources.push(text.slice(start, (end = UNAMBIGUOUS_CODE.lastIndex)));
  }
  return sources;
}

/** Returns the decoded text from the first `<code>` element outside `skippedRanges`, or an empty string. */
function getHtmlCode(text: string, skippedRanges: readonly Range[]): string {
  const [offset] = findMatchOffsets(text, String.raw`<code\b`, skippedRanges);
  return offset === undefined ? '' : decodeEscapes(text.slice(offset));
}

/** Returns possible Dataview and Tasks code outside `scannedRanges`, which another parser might recognize. */
function findUnscannedCode(
  text: string,
  scannedRanges: readonly Range[],
  { inlineScript, scriptLanguage }: DataviewMarkers,
): Code[] {
  const [prefix, language] = [escapeRegExp(inlineScript), escapeRegExp(scriptLanguage)];
  const block = String.raw`(?:\x60{3}|~~~)(?:[ \t]*(?:${language}\b|${ENCODED_LANGUAGE})|[^\n\x60~]{0,200}\n[\s>]{0,200}${prefix})`;
  const span = String.raw`\x60[\s>]{0,200}${prefix}`;
  const scripts = [block, span].flatMap((pattern) => findUnscannedSources(text, pattern, scannedRanges));
  const html = getHtmlCode(text, scannedRanges);
  const onlyCodeTags = html.replace(/<(?!code)[^<>]*>/gi, '');
  if (new RegExp(`language-${language}|>\\s*${prefix}`, 'i').test(onlyCodeTags)) scripts.push(html);
  const queries = findUnscannedSources(text, String.raw`(?:\x60{3}|~~~)[ \t]*tasks\b`, scannedRanges);
  if (/language-tasks/i.test(html)) queries.push(html);
  return [...toCodeEntries('dataview', scripts), ...queries.flatMap(findTasksCode)];
}

/** Returns the blocks of one script language, including those that only another Markdown parser might recognize. */
function findScriptBlocks(root: Tree, { kind, language, filter }: ScriptBlock, markers: DataviewMarkers): Code[] {
  if (!new RegExp(`${language}|&#`, 'i').test(root.text)) return [];
  const languagePattern = new RegExp(`^${language}\\b`, 'i');
  const sources: string[] = [];
  const scannedRanges: Range[] = [];
  for (const { tree, toNote } of expandAdmonitions(root)) {
    for (const block of tree.blocks) {
      const isScript = block.fence !== undefined && languagePattern.test(block.fence.language);
      if (isScript) sources.push(tree.getCode(block));
      if (isScript || isInertCodeBlock(tree, block, markers)) scannedRanges.push(toNote(block));
    }
  }
  const skippedRanges = sortRanges(scannedRanges);
  const opener = String.raw`(?:\x60{3}|~~~)[ \t]*(?:${language}\b|${ENCODED_LANGUAGE})`;
  const unscannedSources = findUnscannedSources(root.text, opener, skippedRanges);
  const html = getHtmlCode(root.text, skippedRanges);
  if (new RegExp(`language-${language}`, 'i').test(html)) unscannedSources.push(html);
  const scripts = [...sources, ...unscannedSources].filter((source) => filter?.test(decodeEscapes(source)) ?? true);
  return toCodeEntries(kind, scripts);
}

function findMarkdownCode(text: string, markers: DataviewMarkers): Code[] {
  const dynamicTags = findTemplaterTags(decodeEscapes(text)).filter((tag) => /^<%[-_]?\s*[*~]?\+/.test(tag));
  const prefilters = [
    escapeRegExp(markers.inlineScript),
    escapeRegExp(markers.scriptLanguage),
    ...SCRIPT_BLOCKS.map(({ language }) => language),
    String.raw`function|\{\{|<code|&#`,
  ];
  if (!new RegExp(prefilters.join('|'), 'i').test(text)) return toCodeEntries('templater', dynamicTags);
  const tree = new Tree(text);
  const { scripts, scannedRanges } = findScannedCode(tree, markers);
  return [
    ...toCodeEntries('templater', dynamicTags),
    ...scripts,
    ...findUnscannedCode(text, scannedRanges, markers),
    ...SCRIPT_BLOCKS.flatMap((scriptBlock) => findScriptBlocks(tree, scriptBlock, markers)),
  ];
}

/** Returns the script that Excalidraw runs when it opens `note`. Unparsable frontmatter that names it counts entirely. */
function findOnloadScript(note: Note): Code[] {
  if (note.frontmatterError) {
    const frontmatter = note.text.slice(0, note.bodyStart);
    return toCodeEntries('excalidraw', frontmatter.includes(ONLOAD_SCRIPT_PROPERTY) ? [frontmatter] : []);
  }
  const value = note.properties[ONLOAD_SCRIPT_PROPERTY];
  return toCodeEntries('excalidraw', value ? [typeof value === 'string' ? value : JSON.stringify(value)] : []);
}

/** A prefilter that is independent of plugin settings. False positives are possible. */
export function mayContainCode({ text }: TextFile): boolean {
  return /[`~]|<%|<code|\$=|\\[<%xuU\n]|%\\|&(?:#|lt|percnt)|function|onload-script/i.test(text);
}

export function findExecutableCode(file: TextFile, markers: DataviewMarkers): Code[] {
  if (file instanceof Canvas) return file.cardTexts.flatMap(({ value }) => findMarkdownCode(value, markers));
  if (!(file instanceof Note)) return [];
  // Dataview renders property values as Markdown, and Tasks can read instructions from them.
  const values = parseFrontmatter(file.text, file.frontmatterBlock).strings.map(({ value }) => value);
  const body = file.frontmatterError ? file.text : file.text.slice(file.bodyStart);
  return [
    ...toCodeEntries('templater', findTemplaterTags(file.text)),
    ...findOnloadScript(file),
    ...[body, ...values].flatMap((text) => findMarkdownCode(text, markers)),
    ...values
      .filter((value) => TASKS_FUNCTION.test(value.replace(/\\\n/g, ' ')))
      .flatMap(findTasksCode)
      .filter(({ source }) => /^(?:\W|NOT)*(?:filter|sort|group) by/i.test(source)),
  ];
}
