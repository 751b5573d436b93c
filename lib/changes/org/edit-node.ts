import { isDeepStrictEqual } from 'node:util';
import { createInvalidArgumentError, quote } from '../../core/errors.ts';
import { foldName } from '../../core/paths.ts';
import { findEndOfNonBlankLines, findLineEnd, findNextLineStart, normalizeLineEndings } from '../../formats/lines.ts';
import { pickOccurrence } from '../../formats/markdown/sections.ts';
import { isHeadingLine, scanElements } from '../../formats/org/elements.ts';
import { formatOrgIdLink } from '../../formats/org/inline.ts';
import { HEADING_TAG, type OrgFile, type OrgNode, type OrgSection } from '../../formats/org/org-file.ts';
import { buildSeparateLinesEdit, type Edit } from '../../formats/splice.ts';
import { toNodeRow } from '../../query/org-roam.ts';
import type { Draft } from '../draft/draft.ts';
import { saveOne, type Outcome, type WriteAction } from '../outcome.ts';

export interface NodeInFile {
  file: OrgFile;
  node: OrgNode;
}

/**
 * Escapes lines that would parse as headings: with a comma in a verbatim block, and elsewhere with a space, unless
 * `onlyInBlocks` is true.
 */
export function escapeHeadings(content: string, onlyInBlocks: boolean = false): string {
  const lines = normalizeLineEndings(content).split('\n');
  for (const [first, last] of scanElements(lines, 0, lines.length).verbatimLines) {
    for (let index = first; index <= last; index++)
      if (isHeadingLine(lines[index] ?? '')) lines[index] = `,${lines[index]}`;
  }
  return lines.map((line) => (!onlyInBlocks && isHeadingLine(line) ? ` ${line}` : line)).join('\n');
}

/**
 * Reparses the edited file and saves it. Throws unless all nodes are unchanged, except that `node` may gain links, and
 * tags may change if `retags` is true.
 */
function validateAndSave(
  draft: Draft,
  action: WriteAction,
  { file, node }: NodeInFile,
  edits: Edit[],
  { retags, warnings }: { retags?: boolean; warnings?: string[] } = {},
): Promise<Outcome> {
  const after = file.edited(edits);
  const getNodeIdentity = (candidate: OrgNode): unknown => ({
    ...toNodeRow(candidate),
    tags: retags ? [] : candidate.section.tags,
    links: candidate.id === node.id ? [] : candidate.links,
  });
  const editedNode = after.nodes.find(({ id }) => id === node.id);
  const links = new Set(editedNode?.links);
  const keepsLinks = node.links.every((id) => links.has(id));
  if (
    !editedNode ||
    !keepsLinks ||
    !isDeepStrictEqual(file.nodes.map(getNodeIdentity), after.nodes.map(getNodeIdentity))
  )
    throw createInvalidArgumentError(
      `This text would change the nodes of ${quote(file.path)}: their ids, titles, tags or links. Omit property drawers, #+title, #+filetags, #+todo and stray #+end lines.`,
    );
  return saveOne(draft, action, file, after, {
    id: node.id,
    tags: retags ? editedNode.section.tags : undefined,
    warnings,
  });
}

function buildSectionEndEdit({ text }: OrgFile, section: OrgSection, content: string): Edit {
  return buildSeparateLinesEdit(
    text,
    findEndOfNonBlankLines(text, section.bodyStart, section.directContentEnd),
    content,
  );
}

function escapeContent(draft: Draft, content: string): { text: string; warnings: string[] | undefined } {
  const text = escapeHeadings(content);
  if (text === normalizeLineEndings(content)) return { text, warnings: undefined };
  draft.hints.add('To add a heading, use org_roam_append_to_heading.');
  return { text, warnings: ['Lines that start with asterisks were escaped, so they do not parse as headings.'] };
}

export function planAppendToNode(draft: Draft, target: NodeInFile, content: string): Promise<Outcome> {
  const { text, warnings } = escapeContent(draft, content);
  const edit = buildSectionEndEdit(target.file, target.node.section, text);
  return validateAndSave(draft, { verb: 'append', objectPrefix: 'to a node in' }, target, [edit], { warnings });
}

/** Removes statistics cookies (`[1/2]`, `[50%]`), which change over time and do not identify a heading. */
function withoutCookies(title: string): string {
  return title.replace(/ ?\[\d*(?:%|\/\d*)\]/g, '').trim() || title;
}

export function planAppendToHeading(
  draft: Draft,
  target: NodeInFile,
  input: { heading: string; occurrence?: number; content: string },
): Promise<Outcome> {
  const { file, node } = target;
  const heading = input.heading.trim().replace(/^\*+ +/, '');
  if (heading === '' || /[\r\n]/.test(heading))
    throw createInvalidArgumentError('heading must be one line of text. Put the rest in content.');
  const { text, warnings } = escapeContent(draft, input.content);
  const { start, end, level } = node.section;
  const subsections = file.sections.filter(
    (section) => section.level > level && section.start >= start && section.start < end,
  );
  const getSectionNames = (section: OrgSection): string[] => [
    section.title,
    file.text.slice(section.start + section.level, findLineEnd(file.text, section.start)).trim(),
    withoutCookies(section.title),
  ];
  const exactMatches = subsections.filter((section) => getSectionNames(section).includes(heading));
  const foldedHeading = foldName(withoutCookies(heading));
  const matches =
    exactMatches.length > 0
      ? exactMatches
      : subsections.filter((section) => getSectionNames(section).map(foldName).includes(foldedHeading));
  const matchesInNode = matches.filter(({ owner }) => owner === node);
  const section = pickOccurrence(matchesInNode, heading, input.occurrence);
  const otherNode = matches.find((candidate) => candidate.owner?.section === candidate)?.owner;
  if (!section && otherNode)
    throw createInvalidArgumentError(
      `That heading is a node of its own. Append to it by its id, ${quote(otherNode.id)}.`,
    );
  const edit = section
    ? buildSectionEndEdit(file, section, text)
    : buildSeparateLinesEdit(
        file.text,
        findEndOfNonBlankLines(file.text, start, end),
        `${'*'.repeat(level + 1)} ${heading}\n${text}`,
      );
  return validateAndSave(draft, { verb: 'append', objectPrefix: 'under a heading in' }, target, [edit], { warnings });
}

export function planAddLink(
  draft: Draft,
  source: NodeInFile,
  target: OrgNode,
  description: string = target.section.title,
): Promise<Outcome> {
  const { file, node } = source;
  const edits = node.links.includes(target.id)
    ? []
    : [buildSectionEndEdit(file, node.section, formatOrgIdLink(target.id, description))];
  if (!file.edited(edits).nodes.some(({ id, links }) => id === node.id && links.includes(target.id))) {
    throw createInvalidArgumentError(
      "A link at the end of that node's body would not parse as a link. Close the open markup there, or pass another description.",
    );
  }
  return validateAndSave(draft, { verb: 'link', objectPrefix: 'a node in' }, source, edits);
}

/** Returns the edits that set the node's own (not inherited) tags to `inputTags`. */
export function buildTagEdits({ file, node }: NodeInFile, inputTags: readonly string[]): Edit[] {
  const { level, tagsRange, bodyStart, directContentEnd } = node.section;
  const tags = [...new Set(inputTags)];
  const invalidTag = tags.find((tag) => !(level > 0 ? HEADING_TAG : /^[^\s:\p{Cc}]+$/u).test(tag));
  if (invalidTag !== undefined) {
    throw createInvalidArgumentError(
      `${quote(invalidTag)} cannot be an Org tag here. ${level > 0 ? "A heading's tags allow only letters, digits and _ @ # %." : 'Remove spaces and colons.'}`,
    );
  }
  const { text } = file;
  const serializedTags = tags.length > 0 ? `:${tags.join(':')}:` : '';
  if (level > 0) {
    const separator = /^\s*/.exec(text.slice(tagsRange.start, tagsRange.end))?.[0] || ' ';
    return [{ ...tagsRange, text: serializedTags && separator + serializedTags }];
  }
  const lines = file.keywords.filter(({ name }) => name === 'filetags');
  const retainedLine = tags.length > 0 ? lines.shift() : undefined;
  const removals = lines.map(({ start }) => ({ start, end: findNextLineStart(text, start), text: '' }));
  if (retainedLine) {
    const start = text.indexOf(':', retainedLine.start) + 1;
    return [{ start, end: findLineEnd(text, retainedLine.start), text: ` ${serializedTags}` }, ...removals];
  }
  const title = file.keywords.find(({ name, start }) => name === 'title' && start < directContentEnd);
  return tags.length > 0
    ? [
        buildSeparateLinesEdit(
          text,
          title ? findNextLineStart(text, title.start) : bodyStart,
          `#+filetags: ${serializedTags}`,
        ),
      ]
    : removals;
}

export function planSetTags(draft: Draft, target: NodeInFile, tags: readonly string[]): Promise<Outcome> {
  return validateAndSave(
    draft,
    { verb: 'set', objectPrefix: 'the tags of a node in' },
    target,
    buildTagEdits(target, tags),
    { retags: true },
  );
}
