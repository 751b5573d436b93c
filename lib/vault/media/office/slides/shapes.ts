// Reads the shapes of a slide or of its notes page.
import type { Archive } from '../archive.ts';
import { createParagraph, type Block } from '../content.ts';
import { readParagraphContent, readPlainText, readTextBody } from '../drawing-text.ts';
import { readGraphic } from '../graphics.ts';
import { isTrue } from '../ooxml-values.ts';
import type { Relationships } from '../relationships.ts';
import { findChild, getChildren, type XmlElement } from '../xml.ts';
import type { PlaceholderResolver } from './layouts.ts';

export interface ShapeContext {
  archive: Archive;
  relationships: Relationships;
  resolvePlaceholder: PlaceholderResolver;
  /** The footers and headers that earlier slides have given. `readShapes` adds to it. */
  seenFooters: Set<string>;
}

const TITLE_TYPES = ['title', 'ctrTitle'];
const FOOTER_TYPES = ['ftr', 'hdr', 'dt'];
/** Programs use a picture's file name or URL as its description if it has none. */
const FILE_NAME_PATTERN = /\.(?:png|jpe?g|gif|bmp|tiff?|svg|webp|[ew]mf|pdf)$/i;

/** Returns the attributes of the non-visual properties of `shape`, which are in its first child. */
function getShapeAttributes(shape: XmlElement): XmlElement['attributes'] {
  return findChild(getChildren(shape)[0], 'p:cNvPr')?.attributes ?? {};
}

function isShapeVisible(shape: XmlElement): boolean {
  const { hidden } = getShapeAttributes(shape);
  return !isTrue(hidden);
}

/** Returns the visible shapes of `group` and of its nested groups. Their stored order is the reading order. */
function listShapes(group: XmlElement | undefined): XmlElement[] {
  return getChildren(group)
    .filter(isShapeVisible)
    .flatMap((shape) => (shape.name === 'p:grpSp' ? listShapes(shape) : shape));
}

function readTitle(shape: XmlElement, relationships: Relationships): Block {
  const content = getChildren(findChild(shape, 'p:txBody'), 'a:p').flatMap((paragraph) => [
    ...readParagraphContent(paragraph, relationships),
    ' ',
  ]);
  return { kind: 'heading', level: 1, content };
}

function readPicture(picture: XmlElement): Block[] {
  const { descr: description = '' } = getShapeAttributes(picture);
  return FILE_NAME_PATTERN.test(description) ? [] : [createParagraph({ kind: 'image', description })];
}

/** True for a date that the program updates, which tells nothing about the slide. */
function hasDateField(textBody: XmlElement | undefined): boolean {
  return getChildren(textBody, 'a:p').some((paragraph) =>
    findChild(paragraph, 'a:fld')?.attributes.type?.startsWith('datetime'),
  );
}

function readFooter(shape: XmlElement, { relationships, seenFooters }: ShapeContext): Block[] {
  const textBody = findChild(shape, 'p:txBody');
  const text = readPlainText(textBody);
  if (seenFooters.has(text) || hasDateField(textBody)) return [];
  seenFooters.add(text);
  return readTextBody(textBody, relationships);
}

/** Returns the content of the slide or notes page `root`: the title first, and last any footer that is new. */
export function readShapes(root: XmlElement | undefined, context: ShapeContext): Block[] {
  const { archive, relationships, resolvePlaceholder } = context;
  const titles: Block[] = [];
  const bodies: Block[][] = [];
  const footers: Block[][] = [];
  for (const shape of listShapes(findChild(root, 'p:cSld', 'p:spTree'))) {
    const { type = '', listStyles } = resolvePlaceholder(shape) ?? {};
    if (TITLE_TYPES.includes(type)) titles.push(readTitle(shape, relationships));
    else if (FOOTER_TYPES.includes(type)) footers.push(readFooter(shape, context));
    else if (shape.name === 'p:pic') bodies.push(readPicture(shape));
    else if (shape.name === 'p:graphicFrame')
      bodies.push(readGraphic(findChild(shape, 'a:graphic', 'a:graphicData'), archive, relationships));
    else if (type !== 'sldNum') bodies.push(readTextBody(findChild(shape, 'p:txBody'), relationships, listStyles));
  }
  return [titles, ...bodies, ...footers].flat();
}
