// Resolves the formatting that a Word paragraph or run inherits from its style.
import type { TextStyle } from '../content.ts';
import { getBuiltInRole, type ParagraphRole } from '../paragraph-role.ts';
import { findChild, getChildren, getIntegerAttribute, type XmlElement } from '../xml.ts';

const BODY_OUTLINE_LEVEL = 9;
/** Bounds the chain of `w:basedOn`, which may be cyclic. */
const MAX_INHERITANCE_DEPTH = 32;

export function getValue(parent: XmlElement | undefined, ...names: string[]): string | undefined {
  return findChild(parent, ...names)?.attributes['w:val'];
}

export function getIntegerValue(parent: XmlElement | undefined, ...names: string[]): number | undefined {
  return getIntegerAttribute(findChild(parent, ...names), 'w:val');
}

/** True if the on/off property `element` is present and not switched off. */
export function isEnabled(element: XmlElement | undefined): boolean {
  return element !== undefined && !['0', 'false', 'off'].includes(element.attributes['w:val'] ?? '');
}

function getOutlineRole(paragraphProperties: XmlElement | undefined): ParagraphRole | undefined {
  const level = getIntegerValue(paragraphProperties, 'w:outlineLvl');
  if (level === undefined) return undefined;
  return level >= 0 && level < BODY_OUTLINE_LEVEL ? { headingLevel: level + 1 } : {};
}

export class Styles {
  readonly #stylesById: Map<string | undefined, XmlElement>;

  /** `root` is the `w:styles` element. */
  constructor(root: XmlElement | undefined) {
    this.#stylesById = new Map(getChildren(root, 'w:style').map((style) => [style.attributes['w:styleId'], style]));
    this.#stylesById.delete(undefined);
  }

  /** Returns the style `styleId`, followed by those that it is based on. */
  getChain(styleId: string | undefined): XmlElement[] {
    const chain: XmlElement[] = [];
    let style = this.#stylesById.get(styleId);
    while (style && chain.length < MAX_INHERITANCE_DEPTH) {
      chain.push(style);
      style = this.#stylesById.get(getValue(style, 'w:basedOn'));
    }
    return chain;
  }

  getParagraphRole(properties: XmlElement | undefined): ParagraphRole {
    const styleId = getValue(properties, 'w:pStyle');
    const chain = this.getChain(styleId);
    const styleRoles = chain.map(
      (style) => getOutlineRole(findChild(style, 'w:pPr')) ?? getBuiltInRole(getValue(style, 'w:name') ?? ''),
    );
    if (chain.length === 0) styleRoles.push(getBuiltInRole(styleId ?? ''));
    return getOutlineRole(properties) ?? styleRoles.find(Boolean) ?? {};
  }

  /** Returns the styles of a run that change the meaning of its text. */
  getRunFormat(properties: XmlElement | undefined): { isHidden: boolean; textStyles: TextStyle[] } {
    if (!properties) return { isHidden: false, textStyles: [] };
    const inherited = this.getChain(getValue(properties, 'w:rStyle')).map((style) => findChild(style, 'w:rPr'));
    const findProperty = (name: string): XmlElement | undefined =>
      findChild(properties, name) ?? inherited.map((source) => findChild(source, name)).find(Boolean);
    const alignment = findProperty('w:vertAlign')?.attributes['w:val'];
    const textStyles: TextStyle[] = alignment === 'superscript' || alignment === 'subscript' ? [alignment] : [];
    if (isEnabled(findProperty('w:strike')) || isEnabled(findProperty('w:dstrike'))) textStyles.push('strikethrough');
    return { isHidden: isEnabled(findProperty('w:vanish')), textStyles };
  }
}
