// Reads the content of an OpenDocument paragraph. Deleted text is stored elsewhere, so changes read as accepted.
import { resolvePartName, type Archive } from '../archive.ts';
import { createEquation, type Block, type Inline } from '../content.ts';
import { formatMathMl } from '../mathml.ts';
import { addPrefix, type NoteList } from '../notes.ts';
import { findChild, findDescendants, getChildren, getIntegerAttribute, getText, type XmlElement } from '../xml.ts';
import type { Styles } from './styles.ts';

const MAX_SPACE_COUNT = 80;
const SKIPPED_ELEMENTS = new Set(['text:number', 'text:ruby-text', 'text:script', 'office:event-listeners']);

export interface InlineContext {
  archive: Archive;
  styles: Styles;
  notes: NoteList;
  readBlocks: (parent: XmlElement | undefined) => Block[];
  /** Receives the content of the text boxes and shapes that are anchored in the paragraph. */
  anchoredBlocks: Block[];
}

/** Returns the root of the embedded document `object`, such as a formula or a chart. */
function readObject(object: XmlElement | undefined, archive: Archive): XmlElement | undefined {
  const href = object?.attributes['xlink:href'];
  return href ? archive.readOptionalXml(resolvePartName('', `${href}/content.xml`)) : getChildren(object)[0];
}

function readShape(shape: XmlElement, context: InlineContext): Inline[] {
  if (shape.name === 'draw:a' || shape.name === 'draw:g')
    return getChildren(shape).flatMap((child) => (child.name.startsWith('draw:') ? readShape(child, context) : []));
  const object = readObject(findChild(shape, 'draw:object'), context.archive);
  if (object?.name === 'math:math') return [createEquation(formatMathMl(object))];
  const blocks = context.readBlocks(findChild(object, 'office:body') ?? findChild(shape, 'draw:text-box') ?? shape);
  for (const block of blocks) context.anchoredBlocks.push(block);
  return [{ kind: 'image', description: getText(findChild(shape, 'svg:desc') ?? findChild(shape, 'svg:title')) }];
}

/** Returns the inline content of `element`, which is a paragraph or any element inside one. */
export function readInline(element: XmlElement, context: InlineContext): Inline[] {
  const { name, attributes } = element;
  if (SKIPPED_ELEMENTS.has(name) || attributes['text:is-hidden'] === 'true' || attributes['text:display'] === 'none')
    return [];
  if (name.startsWith('draw:')) return readShape(element, context);
  const readChildren = (): Inline[] =>
    element.children.flatMap((child) =>
      typeof child === 'string' ? child.replace(/[ \t\n]+/g, ' ') : readInline(child, context),
    );
  switch (name) {
    case 'text:s':
      return [''.padEnd(Math.min(getIntegerAttribute(element, 'text:c') ?? 1, MAX_SPACE_COUNT))];
    case 'text:tab':
      return ['\t'];
    case 'text:line-break':
      return ['\n'];
    case 'text:a': {
      const url = attributes['xlink:href'];
      return url && !url.startsWith('#') ? [{ kind: 'link', url, content: readChildren() }] : readChildren();
    }
    case 'text:note': {
      const kind = attributes['text:note-class'] === 'endnote' ? 'endnote' : 'footnote';
      return [context.notes.addNote(kind, context.readBlocks(findChild(element, 'text:note-body')))];
    }
    case 'office:annotation': {
      const author = getText(findDescendants(element, 'dc:creator')[0]);
      return [context.notes.addNote('comment', addPrefix(author, context.readBlocks(element)))];
    }
    case 'text:p':
    case 'text:h':
    case 'text:span': {
      const { isHidden, textStyles } = context.styles.getTextFormat(element);
      return isHidden ? [] : textStyles.reduce<Inline[]>((content, kind) => [{ kind, content }], readChildren());
    }
    default:
      return readChildren();
  }
}
