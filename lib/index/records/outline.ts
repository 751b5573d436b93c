// The record sections for link checks: what a subpath can name, and the text in which a parse error conceals links.
import { LinkedFile } from '../../formats/linked-file.ts';
import { extractOutline, type Outline } from '../../formats/markdown/anchors.ts';
import { Note } from '../../formats/note.ts';
import type { RecordSection } from './record-section.ts';

const EMPTY_OUTLINE: Outline = { headings: [], markers: [] };

export const OUTLINE: RecordSection<Outline> = {
  name: 'outline',
  empty: EMPTY_OUTLINE,
  extract: (content) => (content instanceof Note ? extractOutline(content) : EMPTY_OUTLINE),
};

/** The invalid frontmatter of a note, or the entire text of an invalid canvas or base. */
export const UNPARSED_TEXT: RecordSection<string> = {
  name: 'unparsedText',
  empty: '',
  extract(content) {
    if (!(content instanceof LinkedFile) || content.parseError === undefined) return '';
    return content instanceof Note ? content.text.slice(0, content.bodyStart) : content.text;
  },
};
