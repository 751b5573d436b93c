// Parses XML into a tree whose names do not depend on the file's prefixes. A DTD is ignored, so a reference to a
// declared entity stays as it is written.
import { Parser } from 'htmlparser2';
import { createDamagedError } from './file-errors.ts';
import { PREFIXES_BY_URI } from './namespaces.ts';

export interface XmlElement {
  /** `prefix:local` with the prefix from namespaces.ts, `{uri}local` in any other namespace, and `local` in none. */
  name: string;
  /** Keyed like `name`. An attribute without a prefix is in no namespace. */
  attributes: Record<string, string | undefined>;
  children: XmlNode[];
}
export type XmlNode = XmlElement | string;
/** Callbacks by element name. */
export type ElementHandlers = Record<string, (element: XmlElement) => void>;

/** Bounds the recursion of the code that reads a tree. */
const MAX_DEPTH = 256;

/** The namespaces that one element declares, and the names resolved with them. */
class NamespaceScope {
  readonly #uris: Map<string, string>;
  readonly #parent: NamespaceScope | undefined;
  readonly #resolvedNames = new Map<string, string>();

  constructor(uris: Map<string, string>, parent?: NamespaceScope) {
    this.#uris = uris;
    this.#parent = parent;
  }

  /** Returns the scope inside an element that has `attributes`. */
  enterElement(attributes: Record<string, string>): NamespaceScope {
    let uris: Map<string, string> | undefined;
    for (const name in attributes)
      if (name === 'xmlns' || name.startsWith('xmlns:'))
        (uris ??= new Map()).set(name.slice('xmlns:'.length), attributes[name] ?? '');
    return uris ? new NamespaceScope(uris, this) : this;
  }

  findUri(prefix: string): string | undefined {
    return this.#uris.get(prefix) ?? this.#parent?.findUri(prefix);
  }

  resolveName(qualifiedName: string): string {
    let name = this.#resolvedNames.get(qualifiedName);
    if (name !== undefined) return name;
    const colonIndex = qualifiedName.indexOf(':');
    const uri = this.findUri(qualifiedName.slice(0, Math.max(colonIndex, 0)));
    const localName = qualifiedName.slice(colonIndex + 1);
    if (!uri) name = qualifiedName;
    else name = PREFIXES_BY_URI.has(uri) ? `${PREFIXES_BY_URI.get(uri)}:${localName}` : `{${uri}}${localName}`;
    this.#resolvedNames.set(qualifiedName, name);
    return name;
  }
}

function createElement(name: string, rawAttributes: Record<string, string>, scope: NamespaceScope): XmlElement {
  const attributes: XmlElement['attributes'] = {};
  for (const key in rawAttributes) attributes[key.includes(':') ? scope.resolveName(key) : key] = rawAttributes[key];
  return { name: scope.resolveName(name), attributes, children: [] };
}

function isSupportedChoice(choice: XmlElement, scope: NamespaceScope): boolean {
  const prefixes = choice.attributes.Requires?.match(/\S+/g) ?? [];
  return prefixes.every((prefix) => PREFIXES_BY_URI.has(scope.findUri(prefix) ?? ''));
}

/** Appends `text` to `parent`, so that no two strings are adjacent. */
export function appendText(parent: XmlElement, text: string): void {
  const lastChild = parent.children.at(-1);
  if (typeof lastChild === 'string') parent.children[parent.children.length - 1] = lastChild + text;
  else parent.children.push(text);
}

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw createDamagedError(`its markup is nested over ${MAX_DEPTH} levels deep`);
}

/**
 * Returns the root element of `source`. An element named in `handlers` is passed to its handler when it ends, and is
 * not kept in the tree. `mc:AlternateContent` is replaced by the content of its first choice whose namespaces are known,
 * or else of its fallback.
 */
export function parseXml(source: string, handlers: ElementHandlers = {}): XmlElement {
  const handlersByName = new Map(Object.entries(handlers));
  const document: XmlElement = { name: '', attributes: {}, children: [] };
  let current = { element: document, scope: new NamespaceScope(new Map()) };
  const ancestors: (typeof current)[] = [];

  const openElement = (name: string, attributes: Record<string, string>): void => {
    checkDepth(ancestors.push(current));
    const scope = current.scope.enterElement(attributes);
    current = { element: createElement(name, attributes, scope), scope };
  };
  const closeElement = (): void => {
    const { element, scope } = current;
    current = ancestors.pop() ?? current;
    const siblings = current.element.children;
    const handler = handlersByName.get(element.name);
    if (handler) handler(element);
    else if (element.name === 'mc:AlternateContent')
      for (const child of getChildren(element)[0]?.children ?? []) siblings.push(child);
    else if (element.name !== 'mc:Choice' || isSupportedChoice(element, scope)) siblings.push(element);
  };

  const parser = new Parser(
    { onopentag: openElement, onclosetag: closeElement, ontext: (text) => appendText(current.element, text) },
    { xmlMode: true },
  );
  parser.write(source.replace(/\r\n?/g, '\n'));
  // The parser is not ended, since that would close the open elements of a truncated part.
  const root = getChildren(document).at(-1);
  if (!root || ancestors.length > 0) throw createDamagedError('its XML is incomplete');
  return root;
}

/** Returns the child elements of `parent`, or only those called `name`. */
export function getChildren(parent: XmlElement | undefined, name?: string): XmlElement[] {
  return (parent?.children ?? []).filter(
    (child): child is XmlElement => typeof child !== 'string' && (name === undefined || child.name === name),
  );
}

/** Follows `names` down from `parent`, taking the first child of each name. */
export function findChild(parent: XmlElement | undefined, ...names: string[]): XmlElement | undefined {
  let element = parent;
  for (const name of names)
    element = element?.children.find((child): child is XmlElement => typeof child !== 'string' && child.name === name);
  return element;
}

/** Returns the outermost descendants of `parent` that have one of `names`, in document order. */
export function findDescendants(parent: XmlElement | undefined, ...names: string[]): XmlElement[] {
  const matches: XmlElement[] = [];
  const visitChildren = (element: XmlElement): void => {
    for (const child of element.children) {
      if (typeof child === 'string') continue;
      if (names.includes(child.name)) matches.push(child);
      else visitChildren(child);
    }
  };
  if (parent) visitChildren(parent);
  return matches;
}

/** Returns all the text in `node`. */
export function getText(node: XmlNode | undefined): string {
  return typeof node === 'object' ? node.children.map(getText).join('') : (node ?? '');
}

/** Returns the integer in the attribute `name` of `element`, or undefined if it has none. */
export function getIntegerAttribute(element: XmlElement | undefined, name: string): number | undefined {
  const value = Number.parseInt(element?.attributes[name] ?? '', 10);
  return Number.isSafeInteger(value) ? value : undefined;
}
