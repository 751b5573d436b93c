// The record section for the links and mentions of a note, canvas or base.
import { getFileName, foldName } from '../../core/paths.ts';
import type { Link } from '../../formats/link.ts';
import { LinkedFile } from '../../formats/linked-file.ts';
import type { TextFile } from '../../formats/text-file.ts';
import { toFilePath } from '../../formats/url-path.ts';
import type { RecordSection } from './record-section.ts';

/** A `Link` without the ranges that only an edit needs. An edit plans on the file's text. */
export type LinkSummary = Pick<Link, 'target' | 'subpath' | 'label' | 'embed' | 'syntax' | 'line' | 'start'>;

export interface References {
  /** What Obsidian counts as a link, in text order. */
  readonly links: readonly LinkSummary[];
  /** What names a file and is repaired like a link, but is no link to Obsidian, in text order. */
  readonly mentions: readonly LinkSummary[];
}

const NO_REFERENCES: References = { links: [], mentions: [] };

/** Returns the key under which the index lists the files that may refer to `targetOrPath`. */
export function getLinkKey(targetOrPath: string): string {
  const path = targetOrPath.endsWith('/') ? targetOrPath.slice(0, -1) : targetOrPath;
  const name = foldName(toFilePath(getFileName(path)));
  return name.includes('.m') ? name.replace(/(?:\.mdx?|\.markdown){1,20}$/, '') : name;
}

function summarizeLink({ target, subpath, label, embed, syntax, line, start }: Link): LinkSummary {
  return { target, subpath, label, embed, syntax, line, start };
}

/** A label is prose of the hidden file, and no repair depends on it. */
function summarizeHiddenLink(link: Link): LinkSummary {
  return { ...summarizeLink(link), label: undefined };
}

function extractReferences(content: TextFile, summarize: (link: Link) => LinkSummary): References {
  if (!(content instanceof LinkedFile)) return NO_REFERENCES;
  return { links: content.links.map(summarize), mentions: content.mentions.map(summarize) };
}

export const REFERENCES: RecordSection<References> = {
  name: 'references',
  empty: NO_REFERENCES,
  extract: (content) => extractReferences(content, summarizeLink),
  extractFromHidden: (content) => extractReferences(content, summarizeHiddenLink),
};
