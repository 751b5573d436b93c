// Extracts a PowerPoint file. A slide is a page, with its speaker notes.
import type { Extractor } from '../extractor.ts';
import { openArchive } from '../office/archive.ts';
import { createDamagedError } from '../office/file-errors.ts';
import { formatMarkdown } from '../office/markdown.ts';
import { isFalse } from '../office/ooxml-values.ts';
import { findRelatedPart, readMainPart, readRelationships, type Relationships } from '../office/relationships.ts';
import { Layouts } from '../office/slides/layouts.ts';
import { readShapes } from '../office/slides/shapes.ts';
import { findChild, getChildren, type XmlElement } from '../office/xml.ts';

export const extractPages: Extractor = async (bytes, sink) => {
  const archive = await openArchive(bytes);
  const presentation = readMainPart(archive, 'p:presentation', 'a PowerPoint file');
  const layouts = new Layouts(archive);
  const seenFooters = new Set<string>();
  const formatShapes = (root: XmlElement | undefined, relationships: Relationships): string => {
    const resolvePlaceholder = layouts.createResolver(relationships);
    return formatMarkdown(readShapes(root, { archive, relationships, resolvePlaceholder, seenFooters }));
  };

  // Only this list has the order of the slides. The numbers in their part names can differ from it.
  const slideIds = getChildren(findChild(presentation.root, 'p:sldIdLst'), 'p:sldId');
  sink.setPageCount(slideIds.length);
  for (const [index, { attributes }] of slideIds.entries()) {
    const partName = presentation.relationships.get(attributes['r:id'] ?? '')?.target;
    if (partName === undefined) throw createDamagedError(`its slide ${index + 1} is missing`);
    const slide = archive.readXml(partName);
    const relationships = readRelationships(archive, partName);
    const slideText = formatShapes(slide, relationships);
    const notesName = findRelatedPart(relationships, 'notesSlide');
    const notesText =
      notesName && formatShapes(archive.readOptionalXml(notesName), readRelationships(archive, notesName));
    sink.addPage({
      text: [slideText, notesText && `## Speaker notes\n\n${notesText}`].filter(Boolean).join('\n\n'),
      label: isFalse(slide.attributes.show) ? 'hidden' : undefined,
    });
  }
};
