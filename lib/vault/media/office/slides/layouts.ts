// Resolves what a placeholder inherits from its slide's layout and master.
import { getOrCreate } from '../../../../core/collections.ts';
import type { Archive } from '../archive.ts';
import { findRelatedPart, readRelationships, type Relationships } from '../relationships.ts';
import { findChild, findDescendants, type XmlElement } from '../xml.ts';

export interface Placeholder {
  /** Such as `title`, `body` or `ftr`. */
  type: string;
  /** The most specific first. */
  listStyles: (XmlElement | undefined)[];
}

/** Returns undefined if `shape` is not a placeholder. */
export type PlaceholderResolver = (shape: XmlElement) => Placeholder | undefined;

/** A layout or a master. */
interface Template {
  shapesByIndex: Map<string, XmlElement>;
  shapesByType: Map<string, XmlElement>;
  bodyStyle: XmlElement | undefined;
  masterName: string | undefined;
}

const DEFAULT_TYPE = 'obj';
/** The types that inherit the master's body style, and so its bullets. */
const BODY_TYPES = [DEFAULT_TYPE, 'body', 'subTitle'];

function getPlaceholderAttributes(shape: XmlElement | undefined): XmlElement['attributes'] | undefined {
  return findChild(shape, 'p:nvSpPr', 'p:nvPr', 'p:ph')?.attributes;
}

function getListStyle(shape: XmlElement | undefined): XmlElement | undefined {
  return findChild(shape, 'p:txBody', 'a:lstStyle');
}

function readTemplate(archive: Archive, partName: string): Template {
  const root = archive.readOptionalXml(partName);
  const shapesByIndex = new Map<string, XmlElement>();
  const shapesByType = new Map<string, XmlElement>();
  for (const shape of findDescendants(root, 'p:sp').reverse()) {
    const attributes = getPlaceholderAttributes(shape);
    if (!attributes) continue;
    shapesByIndex.set(attributes.idx ?? '0', shape);
    shapesByType.set(attributes.type ?? DEFAULT_TYPE, shape);
  }
  const masterName = root && findRelatedPart(readRelationships(archive, partName), 'slideMaster');
  return { shapesByIndex, shapesByType, bodyStyle: findChild(root, 'p:txStyles', 'p:bodyStyle'), masterName };
}

/** Reads each layout and master of a presentation once. */
export class Layouts {
  readonly #archive: Archive;
  readonly #templates = new Map<string, Template>();

  constructor(archive: Archive) {
    this.#archive = archive;
  }

  /** Returns the resolver for the slide or notes page that has `relationships`. */
  createResolver(relationships: Relationships): PlaceholderResolver {
    const layout = this.#getTemplate(findRelatedPart(relationships, 'slideLayout'));
    const master = this.#getTemplate(layout?.masterName);
    return (shape) => {
      const attributes = getPlaceholderAttributes(shape);
      if (!attributes) return undefined;
      const layoutShape =
        layout?.shapesByIndex.get(attributes.idx ?? '') ?? layout?.shapesByType.get(attributes.type ?? DEFAULT_TYPE);
      const type = attributes.type ?? getPlaceholderAttributes(layoutShape)?.type ?? DEFAULT_TYPE;
      const masterStyles = BODY_TYPES.includes(type)
        ? [getListStyle(master?.shapesByType.get('body')), master?.bodyStyle]
        : [];
      return { type, listStyles: [getListStyle(layoutShape), ...masterStyles] };
    };
  }

  #getTemplate(partName: string | undefined): Template | undefined {
    if (partName === undefined) return undefined;
    return getOrCreate(this.#templates, partName, () => readTemplate(this.#archive, partName));
  }
}
