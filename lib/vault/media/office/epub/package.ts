// Reads the order and the titles of a book's chapters.
import { resolvePartName, type Archive } from '../archive.ts';
import { createDamagedError, createDrmError, createWrongKindError } from '../file-errors.ts';
import { hasSemanticType, parseHtml } from '../html.ts';
import { findChild, findDescendants, getChildren, getText, type XmlElement } from '../xml.ts';

const CONTAINER_PART = 'META-INF/container.xml';
const MAX_FALLBACK_COUNT = 8;

export interface Chapter {
  partName: string;
  /** False for an image or any other item that has no text. */
  isMarkup: boolean;
  /** From the table of contents. */
  title: string | undefined;
}

/** The `href` and the text of an entry in a table of contents. */
type ContentsEntry = [href: string | undefined, title: string];

/** Some books omit the package's namespace. */
function findPackageElements(root: XmlElement, localName: string): XmlElement[] {
  return findDescendants(root, `opf:${localName}`, localName);
}

function isMarkup(item: XmlElement): boolean {
  return /html|xml|oeb1/.test(item.attributes['media-type'] ?? 'html');
}

function listNcxEntries(parent: XmlElement | undefined): ContentsEntry[] {
  return getChildren(parent, 'navpoint').flatMap((point) => [
    [findChild(point, 'content')?.attributes.src, getText(findChild(point, 'navlabel'))] as ContentsEntry,
    ...listNcxEntries(point),
  ]);
}

function listNavigationEntries(root: XmlElement): ContentsEntry[] {
  const contents = findDescendants(root, 'nav').find((navigation) => hasSemanticType(navigation, 'toc'));
  return findDescendants(contents, 'a').map((link) => [link.attributes.href, getText(link)]);
}

/** Returns the first title that the table of contents gives to each part. */
function readTitles(archive: Archive, packageName: string, items: XmlElement[]): Map<string, string> {
  const navigationItem = items.find(({ attributes }) => attributes.properties?.split(/\s+/).includes('nav'));
  const item =
    navigationItem ?? items.find(({ attributes }) => attributes['media-type'] === 'application/x-dtbncx+xml');
  const partName = resolvePartName(packageName, item?.attributes.href ?? '');
  if (!item || !archive.hasPart(partName)) return new Map();
  // The lenient parser keeps a malformed table of contents from making the book unreadable.
  const root = parseHtml(archive.readText(partName));
  const entries = navigationItem ? listNavigationEntries(root) : listNcxEntries(findDescendants(root, 'navmap')[0]);
  return new Map(entries.toReversed().map(([href = '', title]) => [resolvePartName(partName, href), title]));
}

/** Fonts are often obfuscated in a book without DRM, so only an encrypted chapter counts. */
function throwIfEncrypted(archive: Archive, partNames: string[]): void {
  const references = findDescendants(archive.readOptionalXml('META-INF/encryption.xml'), 'enc:CipherReference');
  const encryptedNames = new Set(references.map(({ attributes }) => resolvePartName('', attributes.URI ?? '')));
  if (partNames.some((partName) => encryptedNames.has(partName))) throw createDrmError();
}

/** Returns the chapters in the order of the spine. */
export function readChapters(archive: Archive): Chapter[] {
  if (!archive.hasPart(CONTAINER_PART)) throw createWrongKindError('an EPUB');
  const rootFiles = findDescendants(archive.readXml(CONTAINER_PART), 'container:rootfile', 'rootfile');
  const rootFile = rootFiles.find(({ attributes }) => attributes['media-type']?.includes('oebps')) ?? rootFiles[0];
  const packageName = resolvePartName('', rootFile?.attributes['full-path'] ?? '');
  const root = archive.readXml(packageName);
  const items = findPackageElements(root, 'item');
  const itemsById = new Map(items.map((item) => [item.attributes.id ?? '', item]));
  const chapters = findPackageElements(root, 'itemref').flatMap(({ attributes }) => {
    let item = itemsById.get(attributes.idref ?? '');
    for (let count = 0; item?.attributes.fallback && !isMarkup(item) && count < MAX_FALLBACK_COUNT; count++)
      item = itemsById.get(item.attributes.fallback) ?? item;
    return item ? { partName: resolvePartName(packageName, item.attributes.href ?? ''), isMarkup: isMarkup(item) } : [];
  });
  if (chapters.length === 0) throw createDamagedError('it lists no chapters');
  throwIfEncrypted(
    archive,
    chapters.map(({ partName }) => partName),
  );
  const titles = readTitles(archive, packageName, items);
  return chapters.map((chapter) => ({ ...chapter, title: titles.get(chapter.partName) }));
}
