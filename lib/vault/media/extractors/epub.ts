// Extracts each chapter of an EPUB as a page of Markdown.
import type { Extractor } from '../extractor.ts';
import { openArchive } from '../office/archive.ts';
import { getPlainText, type Block } from '../office/content.ts';
import { labelNotes } from '../office/epub/footnotes.ts';
import { readChapters } from '../office/epub/package.ts';
import { createDamagedError } from '../office/file-errors.ts';
import { parseHtml, readHtmlBlocks } from '../office/html.ts';
import { formatMarkdown } from '../office/markdown.ts';
import type { XmlElement } from '../office/xml.ts';

const MAX_LABEL_LENGTH = 100;
const MISSING_CHAPTER_TEXT = '[This chapter is missing from the file.]';

/** Returns `title`, or else the chapter's first heading. */
function getLabel(title: string | undefined, blocks: Block[]): string {
  const heading = blocks.find((block) => block.kind === 'heading');
  const label = (title?.trim() || getPlainText(heading?.content ?? [])).replace(/\s+/g, ' ').trim();
  return label.length > MAX_LABEL_LENGTH ? `${label.slice(0, MAX_LABEL_LENGTH).toWellFormed()}…` : label;
}

export const extractPages: Extractor = async (bytes, sink) => {
  const archive = await openArchive(bytes);
  const chapters = readChapters(archive);
  if (!chapters.some(({ partName }) => archive.hasPart(partName))) throw createDamagedError('its chapters are missing');
  sink.setPageCount(chapters.length);
  const roots = new Map<string, XmlElement>();
  for (const { partName, isMarkup } of chapters)
    if (isMarkup && archive.hasPart(partName)) roots.set(partName, parseHtml(archive.readText(partName)));
  const noteLabels = labelNotes(roots);
  for (const { partName, title } of chapters) {
    const root = roots.get(partName);
    const blocks = root ? readHtmlBlocks(root, noteLabels) : [];
    const text = archive.hasPart(partName) ? formatMarkdown(blocks) : MISSING_CHAPTER_TEXT;
    const label = getLabel(title, blocks);
    sink.addPage(label ? { text, label } : { text });
  }
};
