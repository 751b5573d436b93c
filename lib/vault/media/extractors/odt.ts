// Extracts an OpenDocument text as one page of Markdown: its body, then its headers and footers, then its notes.
import type { Extractor } from '../extractor.ts';
import { openArchive } from '../office/archive.ts';
import { createEncryptedError, createWrongKindError } from '../office/file-errors.ts';
import { formatMarkdown } from '../office/markdown.ts';
import { mergePageMargins, NoteList, type PageMargin } from '../office/notes.ts';
import { BlockReader } from '../office/odt/block-reader.ts';
import { Styles } from '../office/odt/styles.ts';
import { findChild, findDescendants, getChildren, type XmlElement } from '../office/xml.ts';

function readPageMargins(stylesRoot: XmlElement | undefined, reader: BlockReader): PageMargin[] {
  const masterPages = getChildren(findChild(stylesRoot, 'office:master-styles'), 'style:master-page');
  return masterPages
    .flatMap((masterPage) => getChildren(masterPage))
    .flatMap((element) => {
      const kind = (['header', 'footer'] as const).find((name) => element.name.startsWith(`style:${name}`));
      return kind && element.attributes['style:display'] !== 'false'
        ? { kind, blocks: reader.readBlocks(element) }
        : [];
    });
}

export const extractPages: Extractor = async (bytes, sink) => {
  const archive = await openArchive(bytes);
  if (findDescendants(archive.readOptionalXml('META-INF/manifest.xml'), 'manifest:encryption-data').length > 0)
    throw createEncryptedError();
  const contentRoot = archive.readOptionalXml('content.xml');
  const body = findChild(contentRoot, 'office:body', 'office:text');
  if (!body) throw createWrongKindError('an OpenDocument text');
  const stylesRoot = archive.readOptionalXml('styles.xml');
  const notes = new NoteList();
  // Each part has its own automatic styles, whose names may collide.
  const createReader = (root: XmlElement | undefined): BlockReader => {
    const styles = new Styles([findChild(stylesRoot, 'office:styles'), findChild(root, 'office:automatic-styles')]);
    return new BlockReader(archive, styles, notes);
  };
  const blocks = createReader(contentRoot).readBlocks(body);
  const margins = mergePageMargins(readPageMargins(stylesRoot, createReader(stylesRoot)));
  sink.addPage({ text: formatMarkdown([...blocks, ...margins, ...notes.getBlocks()]) });
};
