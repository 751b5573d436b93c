// Resolves the formatting that OpenDocument text inherits from its style.
import type { TextStyle } from '../content.ts';
import { getBuiltInRole, type ParagraphRole } from '../paragraph-role.ts';
import { findChild, findDescendants, getIntegerAttribute, type XmlElement } from '../xml.ts';

/** Bounds the chain of parent styles, which may be cyclic. */
const MAX_INHERITANCE_DEPTH = 32;

function getDeclaredRole(style: XmlElement): ParagraphRole | undefined {
  const headingLevel = getIntegerAttribute(style, 'style:default-outline-level');
  if (headingLevel) return { headingLevel };
  if (style.attributes['style:default-outline-level'] === '') return {};
  return getBuiltInRole(style.attributes['style:name']?.replaceAll('_20_', ' ') ?? '');
}

export class Styles {
  /** The numbering of headings. */
  readonly outlineStyle: XmlElement | undefined;
  /** Keyed by family and name. */
  readonly #styles = new Map<string, XmlElement>();

  /** `containers` hold style elements. A later style replaces an earlier one of the same name. */
  constructor(containers: (XmlElement | undefined)[]) {
    const findAll = (...names: string[]): XmlElement[] =>
      containers.flatMap((container) => findDescendants(container, ...names));
    for (const style of findAll('style:style', 'text:list-style')) {
      const { 'style:family': family = 'list', 'style:name': name } = style.attributes;
      this.#styles.set(`${family} ${name}`, style);
    }
    this.outlineStyle = findAll('text:outline-style')[0];
  }

  findListStyle(styleName: string | undefined): XmlElement | undefined {
    return this.#styles.get(`list ${styleName}`);
  }

  /** Returns the list style that the style of `paragraph` names. An empty name turns off a heading's number. */
  getListStyleName(paragraph: XmlElement | undefined): string | undefined {
    const names = this.#getChain(paragraph).map((style) => style.attributes['style:list-style-name']);
    return names.find((name) => name !== undefined);
  }

  getParagraphRole(paragraph: XmlElement): ParagraphRole {
    if (paragraph.name === 'text:h') return { headingLevel: getIntegerAttribute(paragraph, 'text:outline-level') || 1 };
    const chain = this.#getChain(paragraph);
    if (chain.length > 0) return chain.map(getDeclaredRole).find(Boolean) ?? {};
    return getBuiltInRole(paragraph.attributes['text:style-name']?.replaceAll('_20_', ' ') ?? '') ?? {};
  }

  /** Returns the styles of the paragraph or span `element` that change the meaning of its text. */
  getTextFormat(element: XmlElement): { isHidden: boolean; textStyles: TextStyle[] } {
    const sources = this.#getChain(element).map((style) => findChild(style, 'style:text-properties'));
    const findProperty = (name: string): string | undefined =>
      sources.map((source) => source?.attributes[name]).find(Boolean);
    const position = findProperty('style:text-position') ?? '';
    const offset = Number.parseFloat(position);
    const textStyles: TextStyle[] = [];
    if (position.startsWith('super') || offset > 0) textStyles.push('superscript');
    else if (position.startsWith('sub') || offset < 0) textStyles.push('subscript');
    if ((findProperty('style:text-line-through-style') ?? 'none') !== 'none') textStyles.push('strikethrough');
    return { isHidden: findProperty('text:display') === 'none', textStyles };
  }

  #getChain(element: XmlElement | undefined): XmlElement[] {
    const family = element?.name === 'text:span' ? 'text' : 'paragraph';
    const chain: XmlElement[] = [];
    let style = this.#styles.get(`${family} ${element?.attributes['text:style-name']}`);
    while (style && chain.length < MAX_INHERITANCE_DEPTH) {
      chain.push(style);
      style = this.#styles.get(`${family} ${style.attributes['style:parent-style-name']}`);
    }
    return chain;
  }
}
