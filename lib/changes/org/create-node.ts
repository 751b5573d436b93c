import { isDeepStrictEqual } from 'node:util';
import { createMoment } from '../../core/dates.ts';
import { createInvalidArgumentError, quote } from '../../core/errors.ts';
import { sanitizeTitle } from '../../core/file-name-validation.ts';
import type { VaultPath } from '../../core/paths.ts';
import { OrgFile } from '../../formats/org/org-file.ts';
import { joinOrgValues } from '../../formats/org/properties.ts';
import { buildSeparateLinesEdit } from '../../formats/splice.ts';
import { EMPTY_TEXT } from '../../formats/text-file.ts';
import type { Draft } from '../draft/draft.ts';
import { saveOne, type Outcome } from '../outcome.ts';
import { escapeHeadings, buildTagEdits } from './edit-node.ts';

export interface NewNode {
  id: string;
  title: string;
  content: string;
  tags: readonly string[];
  aliases: readonly string[];
  now: Date;
}

const DEFAULT_FILE_NAME = '%<%Y%m%d%H%M%S>-${slug}.org';
const DEFAULT_TEMPLATE = '#+title: ${title}';
/** The combining marks that Org-roam removes from a slug. It keeps the others, such as the ogonek. */
const SLUG_ACCENTS = /[\u0300-\u0304\u0306-\u030c\u031b\u0323-\u0325\u0327\u032d\u032e\u0330\u0331]/g;
const TIME_TOKENS: Record<string, string> = {
  Y: 'YYYY',
  y: 'YY',
  m: 'MM',
  d: 'DD',
  H: 'HH',
  M: 'mm',
  S: 'ss',
  a: 'ddd',
  A: 'dddd',
  b: 'MMM',
  B: 'MMMM',
  F: 'YYYY-MM-DD',
  T: 'HH:mm:ss',
  R: 'HH:mm',
  j: 'DDDD',
  V: 'WW',
  G: 'GGGG',
  s: 'X',
  z: 'ZZ',
};
const TIMESTAMP_FORMATS: Record<string, string> = { U: '[%F %a %R]', u: '[%F %a]', T: '<%F %a %R>', t: '<%F %a>' };

function slugifyTitle(title: string): string {
  return title
    .normalize('NFD')
    .replace(SLUG_ACCENTS, '')
    .normalize('NFC')
    .replace(/[^\p{L}\p{N}\p{M}]+/gu, '_')
    .replace(/^_|_$/g, '')
    .toLowerCase();
}

/**
 * Expands the subset of Org-roam's capture syntax that needs no Emacs, in one pass so that a title is never expanded.
 */
function expandTemplate(
  settingName: string,
  template: string,
  values: Record<'id' | 'title' | 'slug', string>,
  now: Date,
): string {
  const rejectToken = (token: string): never => {
    throw createInvalidArgumentError(
      `${settingName} contains ${quote(token)}, which is not supported. Use \${title}, \${slug}, \${id}, %U or %<%Y%m%d%H%M%S>.`,
    );
  };
  const formatTime = (format: string): string =>
    format.replace(/%(.)/g, (token, letter: string) =>
      createMoment(now, 'en').format(TIME_TOKENS[letter] ?? rejectToken(token)),
    );
  return template.replace(
    /\$\{(\w*)\}|%<([^>]*)>|%([UuTt?])/g,
    (token, name?: string, format?: string, timestampCode?: string) => {
      if (name === undefined) return formatTime(format ?? TIMESTAMP_FORMATS[timestampCode ?? ''] ?? '');
      return name === 'id' || name === 'title' || name === 'slug' ? values[name] : rejectToken(token);
    },
  );
}

function toSingleLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ').trim();
}

/** Returns the node's path relative to the inbox directory, without the extension. */
export function formatNodeFileName({ id, title, now }: NewNode, format: string = DEFAULT_FILE_NAME): string {
  const values = { id, title: sanitizeTitle(title), slug: sanitizeTitle(slugifyTitle(title)) };
  return expandTemplate('ORG_FILENAME_FORMAT', format, values, now).replace(/\.org$/, '') || id;
}

function buildNodeHeader({ id, title, aliases, now }: NewNode, template: string): string {
  const expanded = expandTemplate(
    'ORG_NODE_TEMPLATE',
    template,
    { id, title: toSingleLine(title), slug: slugifyTitle(title) },
    now,
  );
  const [drawer = '', templateProperties = ''] = /^:PROPERTIES:\n((?:.*\n)*?):END:(?:\n|$)/i.exec(expanded) ?? [];
  const aliasLine = aliases.length > 0 ? `:ROAM_ALIASES: ${joinOrgValues(aliases)}\n` : '';
  const rest = expanded.slice(drawer.length);
  const titleLine = /^#\+title:/im.test(rest) ? '' : `#+title: ${toSingleLine(title)}\n`;
  return `:PROPERTIES:\n:ID:       ${id}\n${aliasLine}${templateProperties.replace(/^:ID:.*\n/im, '')}:END:\n${titleLine}${rest}${/\n$|^$/.test(rest) ? '' : '\n'}`;
}

export function planCreateNode(
  draft: Draft,
  path: VaultPath,
  input: NewNode,
  template: string = DEFAULT_TEMPLATE,
): Promise<Outcome> {
  if (toSingleLine(input.title) === '') throw createInvalidArgumentError('title is empty. Pass a title for the node.');
  const source = buildNodeHeader({ ...input, aliases: input.aliases.map(toSingleLine).filter(Boolean) }, template);
  const headerOnlyFile = new OrgFile(path, { ...EMPTY_TEXT, source });
  const [node] = headerOnlyFile.nodes;
  if (node?.id !== input.id)
    throw createInvalidArgumentError('ORG_NODE_TEMPLATE produces no node. Check its property drawer.');
  const taggedFile = headerOnlyFile.edited(
    buildTagEdits({ file: headerOnlyFile, node }, [...node.section.tags, ...input.tags]),
  );
  // Links under a heading without an id belong to the file's node, so headings in a new file need no escaping.
  const file = taggedFile.edited([
    buildSeparateLinesEdit(taggedFile.text, taggedFile.text.length, escapeHeadings(input.content, true)),
  ]);
  const getNodeIdentities = ({ nodes }: OrgFile): unknown =>
    nodes.map(({ id, section }) => [id, section.title, section.tags]);
  if (!isDeepStrictEqual(getNodeIdentities(file), getNodeIdentities(taggedFile))) {
    throw createInvalidArgumentError(
      'content would add nodes or file tags. Omit :ID: drawers and #+filetags, and pass tags instead.',
    );
  }
  return saveOne(draft, { verb: 'create' }, undefined, file, { id: input.id });
}
