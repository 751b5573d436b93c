import { withoutExtension, type VaultPath } from '../../core/paths.ts';
import type { Range } from '../splice.ts';
import { TextFile } from '../text-file.ts';
import { isHeadingLine, scanElements, type Keyword } from './elements.ts';
import { toDisplayTitle, findOrgIdLinks } from './inline.ts';
import { parseDrawer, parseRoamRefs, splitOrgValues, type Drawer } from './properties.ts';

/** A heading, or the entire file at level 0. The range covers its subtree. */
export interface OrgSection extends Range {
  level: number;
  title: string;
  line: number;
  /** The offset after the heading line and property drawer. */
  bodyStart: number;
  /** The start of the next heading of any level. */
  directContentEnd: number;
  /** The tags on the heading line, with the spaces before them. Empty if there are none. */
  tagsRange: Range;
  /** Includes inherited tags. */
  tags: readonly string[];
  /** The node of this section, or of its nearest ancestor that has one. */
  owner: OrgNode | undefined;
}

export interface OrgNode {
  id: string;
  path: VaultPath;
  section: OrgSection;
  aliases: string[];
  refs: string[];
  /** The ids that the node links to, including duplicates. */
  links: string[];
}

interface Outline {
  sections: OrgSection[];
  nodes: OrgNode[];
  keywords: (Keyword & { start: number })[];
}

type HeadingLine = Pick<OrgSection, 'level' | 'title' | 'tags'> & { tagsStart: number };

export const HEADING_TAG = /^[\p{L}\p{N}\p{M}_@#%]+$/u;
const PLANNING = /^[ \t]*(?:SCHEDULED|DEADLINE|CLOSED):/;

function getTodoKeywords(keywords: readonly Keyword[]): Set<string> {
  const sequences = keywords.filter(({ name }) => /^(?:seq_|typ_)?todo$/.test(name));
  const words = sequences.flatMap(({ value }) => value.split(/\s+/)).map((word) => word.split('(')[0] ?? '');
  return new Set(sequences.length > 0 ? words.filter((word) => word !== '|' && word !== '') : ['TODO', 'DONE']);
}

function parseHeading(line: string, todoKeywords: ReadonlySet<string>): HeadingLine {
  const level = line.indexOf(' ');
  const trimmedLine = line.trimEnd();
  const lastWord = trimmedLine.slice(Math.max(trimmedLine.lastIndexOf(' '), trimmedLine.lastIndexOf('\t')) + 1);
  const tags = /^:.+:$/s.test(lastWord) ? lastWord.split(':').filter((tag) => tag !== '') : [];
  const hasTags = tags.length > 0 && tags.every((tag) => HEADING_TAG.test(tag));
  const tagsStart = (hasTags ? trimmedLine.slice(0, -lastWord.length).trimEnd() : trimmedLine).length;
  let title = line.slice(level, tagsStart).trim();
  const [firstWord = ''] = title.split(' ', 1);
  if (todoKeywords.has(firstWord)) title = title.slice(firstWord.length).trim();
  return { level, title: toDisplayTitle(title.replace(/^\[#.\](?: +|$)/, '')), tags: hasTags ? tags : [], tagsStart };
}

function createNode(path: VaultPath, section: OrgSection, drawer: Drawer | undefined): OrgNode | undefined {
  const properties = drawer?.properties;
  const id = properties?.get('ID');
  if (!properties || !id || id === 'nil') return undefined;
  const isExcluded = (properties.get('ROAM_EXCLUDE') ?? 'nil') !== 'nil';
  if (isExcluded || (section.level > 0 && section.title === '')) return undefined;
  const aliases = splitOrgValues(properties.get('ROAM_ALIASES'));
  return { id, path, section, aliases, refs: parseRoamRefs(properties.get('ROAM_REFS')), links: [] };
}

function parseOutline({ path, text }: TextFile): Outline {
  const lines = text.split('\n');
  let offset = 0;
  const starts = lines.map((line) => (offset += line.length + 1) - line.length - 1);
  const getLineOffset = (index: number): number => starts[index] ?? text.length;
  // The file-level section has no heading line, so its index is -1.
  const headingIndexes = [-1, ...[...lines.keys()].filter((index) => isHeadingLine(lines[index] ?? ''))];
  const segments = headingIndexes.map((headingIndex, index) => {
    const endIndex = headingIndexes[index + 1] ?? lines.length;
    return { head: headingIndex, next: endIndex, ...scanElements(lines, headingIndex + 1, endIndex) };
  });
  const keywords = segments
    .flatMap((segment) => segment.keywords)
    .map((keyword) => ({ ...keyword, start: getLineOffset(keyword.lineIndex) }));
  const todoKeywords = getTodoKeywords(keywords);
  const fileTitle = toDisplayTitle(keywords.find(({ name }) => name === 'title')?.value ?? withoutExtension(path));
  const fileTags = keywords
    .filter(({ name }) => name === 'filetags')
    .flatMap(({ value }) => value.split(/[\s:]+/))
    .filter((tag) => tag !== '');
  const fileHeading: HeadingLine = { level: 0, title: fileTitle, tags: fileTags, tagsStart: 0 };
  const outline: Outline = { sections: [], nodes: [], keywords };
  const openSections: OrgSection[] = [];
  for (const { head: headingIndex, next: endIndex, links } of segments) {
    const headingLine = lines[headingIndex];
    const { level, title, tags, tagsStart } =
      headingLine === undefined ? fileHeading : parseHeading(headingLine, todoKeywords);
    const start = headingIndex < 0 ? 0 : getLineOffset(headingIndex);
    while ((openSections.at(-1)?.level ?? -1) >= level) (openSections.pop() as OrgSection).end = start;
    const parent = openSections.at(-1);
    let drawerLine = headingIndex + 1;
    if (headingIndex < 0) while (/^[ \t]*#(?: |$)/.test(lines[drawerLine] ?? '')) drawerLine++;
    else if (PLANNING.test(lines[drawerLine] ?? '')) drawerLine++;
    const drawer = parseDrawer(lines, drawerLine);
    const section: OrgSection = {
      start,
      end: text.length,
      level,
      title,
      line: Math.max(headingIndex + 1, 1),
      bodyStart: getLineOffset(drawer?.end ?? headingIndex + 1),
      directContentEnd: getLineOffset(endIndex),
      tagsRange: { start: start + tagsStart, end: start + (headingLine?.trimEnd().length ?? 0) },
      tags: parent && tags.length === 0 ? parent.tags : [...new Set([...(parent?.tags ?? []), ...tags])],
      owner: parent?.owner,
    };
    const node = createNode(path, section, drawer);
    if (node) outline.nodes.push((section.owner = node));
    for (const id of [...findOrgIdLinks(headingLine ?? ''), ...links]) section.owner?.links.push(id);
    openSections.push(section);
    outline.sections.push(section);
  }
  return outline;
}

/** An Org file, parsed by Org-roam's rules. */
export class OrgFile extends TextFile {
  get sections(): readonly OrgSection[] {
    return this.derive(parseOutline).sections;
  }

  get nodes(): readonly OrgNode[] {
    return this.derive(parseOutline).nodes;
  }

  get keywords(): Readonly<Outline['keywords']> {
    return this.derive(parseOutline).keywords;
  }
}
