import { loadGrayMatter } from '../../core/lazy-imports.ts';
import { formatByteLimit, LIMITS } from '../../core/limits.ts';
import { findNextLineStart } from '../lines.ts';
import type { Range } from '../splice.ts';
import { isTag, withoutHash } from '../tags.ts';
import { parseYaml, YamlError, type ParsedYaml, type Properties } from './document.ts';
import { parseFlatYaml } from './flat.ts';

/** The range covers the YAML between the delimiters. */
export interface FrontmatterBlock extends Range {
  bodyStart: number;
}

export interface Frontmatter extends ParsedYaml {
  /** Set if the block could not be parsed, in which case it has no properties. */
  parseError?: Pick<YamlError, 'kind' | 'message'>;
}

const OPENER = '---\n';
/** gray-matter's comment search takes quadratic time in the length of a run of blank lines. */
const LONG_WHITESPACE_RUN = /\s{100}/;

export function findFrontmatter(text: string): FrontmatterBlock | undefined {
  if (!text.startsWith(OPENER)) return undefined;
  const end = text.indexOf('\n---', OPENER.length - 1) + 1;
  return end === 0 ? undefined : { start: OPENER.length, end, bodyStart: findNextLineStart(text, end) };
}

function rejectJavaScript(): never {
  throw new YamlError('invalid', 'is code');
}

/** gray-matter passes `matter` with a leading line break and without the trailing one. */
function parseMatterYaml(matter: string): ParsedYaml {
  return parseYaml(`${matter.slice(1)}\n`);
}

/**
 * Parses `block`, which includes its delimiters. Offsets are relative to the YAML. gray-matter's default engines are
 * replaced: one would execute a `---js` block, and the other parses `12:30` as 750.
 */
export function parseDelimitedBlock(block: string): ParsedYaml {
  const { data } = loadGrayMatter()(block, { engines: { yaml: parseMatterYaml, javascript: rejectJavaScript } });
  // gray-matter calls no engine for a block that has only comments.
  return { properties: {}, strings: [], ...data };
}

function parseSource(source: string): ParsedYaml {
  const flat = parseFlatYaml(source);
  if (flat) return flat;
  return LONG_WHITESPACE_RUN.test(source) ? parseYaml(source) : parseDelimitedBlock(`${OPENER}${source}---\n`);
}

/** Parses `block`. Invalid YAML gives a `parseError` and no properties instead of throwing. Offsets are in `text`. */
export function parseFrontmatter(text: string, block: FrontmatterBlock | undefined): Frontmatter {
  if (block === undefined) return { properties: {}, strings: [] };
  const source = text.slice(block.start, block.end);
  try {
    if (Buffer.byteLength(source) > LIMITS.frontmatterBytes)
      throw new YamlError('too-large', `is larger than ${formatByteLimit(LIMITS.frontmatterBytes)}`);
    const parsed = parseSource(source);
    for (const string of parsed.strings) {
      string.start += block.start;
      string.end += block.start;
    }
    return parsed;
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    return { properties: {}, strings: [], parseError: { kind: error.kind, message: error.message } };
  }
}

/** Returns the key that matches the lowercase `name`, ignoring case as Obsidian does. */
export function findPropertyKey(properties: Properties, name: string): string | undefined {
  return Object.hasOwn(properties, name) ? name : Object.keys(properties).find((key) => key.toLowerCase() === name);
}

/** Returns the property `name` as a list. A single value becomes a list of one item. */
export function getListProperty(properties: Properties, name: string): unknown[] {
  const key = findPropertyKey(properties, name);
  const value = key === undefined ? null : properties[key];
  return Array.isArray(value) ? value : value === null ? [] : [value];
}

export function getPropertyTags(properties: Properties): string[] {
  return getListProperty(properties, 'tags')
    .filter((tag) => typeof tag === 'string')
    .map(withoutHash)
    .filter(isTag);
}

export function getPropertyAliases(properties: Properties): string[] {
  return getListProperty(properties, 'aliases')
    .filter((alias) => typeof alias === 'string' || typeof alias === 'number')
    .map(String);
}
