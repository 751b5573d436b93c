// Exposes a vault's notes as Dataview pages. All page fields are computed lazily.
import { getOrCreate } from '../../core/collections.ts';
import { compareText, getExtension, getParentPath, getFileTitle, type VaultPath } from '../../core/paths.ts';
import type { ListItemSummary } from '../../index/records/list-items.ts';
import { INLINE_FIELDS, PROPERTIES } from '../../index/records/metadata.ts';
import { REFERENCES } from '../../index/records/references.ts';
import { TASKS } from '../../index/records/tasks.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { isNoteFile, type NoteFile, type VaultFile } from '../../index/vault-file.ts';
import { createBacklinkLookup } from '../links.ts';
import { buildListItemFields } from './list-fields.ts';
import {
  getDataviewAliases,
  fromYamlValue,
  toOutlinks,
  getDataviewTags,
  withParentTags,
  buildKeyTable,
  DeclaredFields,
  getFoldedTagPrefixes,
  type LinkOrigin,
} from './note-fields.ts';
import { findDayInName } from './time.ts';
import { ComputedFields, DateTime, Fields, isType, DataviewLink, type FieldTable, type Value } from './values.ts';

/** Returns `file.day`: the date in a field named `date` or `day`, or else the date in the note's name. */
function getPageDay(page: DataviewPage): Value | undefined {
  for (const name of page.declaredFields.getNames().filter((key) => /^(?:date|day)$/i.test(key))) {
    const [value] = [page.declaredFields.get(name)].flat();
    if (isType(value, 'date')) return value;
    const { path = '', subpath = '', display = '' } = isType(value, 'link') ? value.parts : {};
    const day = findDayInName(path) ?? findDayInName(subpath) ?? findDayInName(display);
    if (day) return day;
  }
  return findDayInName(getFileTitle(page.path)) ?? undefined;
}

function getTaskFields(page: DataviewPage): Value {
  // Most notes have no task, and then their list items need not be decoded.
  if (page.file.record.get(TASKS).length === 0) return [];
  return [...page.getItems()].flatMap(([{ task }, fields]) => (task ? [fields] : []));
}

const FILE_FIELDS: FieldTable<DataviewPage> = new Map(
  Object.entries<(page: DataviewPage) => Value | undefined>({
    path: ({ path }) => path,
    folder: ({ path }) => getParentPath(path),
    name: ({ path }) => getFileTitle(path),
    link: ({ path }) => DataviewLink.fromPath(path),
    outlinks: (page) => toOutlinks(page.file.record.get(REFERENCES).links, page),
    inlinks: ({ pages, file }) => pages.getLinkingPaths(file).map((source) => DataviewLink.fromPath(source)),
    etags: ({ file }) => getDataviewTags(file.record),
    tags: ({ file }) => withParentTags(getDataviewTags(file.record)),
    aliases: ({ file }) => getDataviewAliases(file.record),
    lists: (page) => [...page.getItems().values()],
    tasks: getTaskFields,
    ctime: ({ file }) => DateTime.fromMillis(Math.floor(file.created)),
    cday: ({ file }) => DateTime.fromMillis(Math.floor(file.created)).startOf('day'),
    mtime: ({ file }) => DateTime.fromMillis(Math.floor(file.modified)),
    mday: ({ file }) => DateTime.fromMillis(Math.floor(file.modified)).startOf('day'),
    size: ({ file }) => file.size,
    starred: ({ pages, path }) => pages.bookmarks.has(path),
    frontmatter: ({ file }) => fromYamlValue(file.record.get(PROPERTIES), (text) => text),
    ext: ({ path }) => getExtension(path).slice(1),
    day: getPageDay,
  }),
);

export class DataviewPage extends Fields implements LinkOrigin {
  readonly pages: PageIndex;
  readonly file: NoteFile;
  readonly snapshot: Snapshot;
  readonly path: VaultPath;
  #fileFields: Fields | undefined;
  #declaredFields: Fields | undefined;
  #items: Map<ListItemSummary, Fields> | undefined;

  constructor(pages: PageIndex, file: NoteFile) {
    super();
    this.pages = pages;
    this.file = file;
    this.snapshot = pages.snapshot;
    this.path = file.path;
  }

  get declaredFields(): Fields {
    const { record } = this.file;
    return (this.#declaredFields ??= new DeclaredFields(
      buildKeyTable(record.get(PROPERTIES), record.get(INLINE_FIELDS)),
      this,
    ));
  }

  getItems(): Map<ListItemSummary, Fields> {
    return (this.#items ??= buildListItemFields(this.file.record, this));
  }

  get(name: string): Value | undefined {
    if (name !== 'file') return this.declaredFields.get(name);
    return (this.#fileFields ??= new ComputedFields<DataviewPage>(this, FILE_FIELDS));
  }

  getNames(): string[] {
    return [...new Set(['file', ...this.declaredFields.getNames()])];
  }
}

/** A row of a `TASK` query: the task's fields, with its page's fields as a fallback. */
export class TaskFields extends Fields {
  readonly page: DataviewPage;
  readonly item: ListItemSummary;
  readonly #itemFields: Fields;

  constructor(page: DataviewPage, item: ListItemSummary, itemFields: Fields) {
    super();
    this.page = page;
    this.item = item;
    this.#itemFields = itemFields;
  }

  get(name: string): Value | undefined {
    const value = this.#itemFields.get(name);
    return value === undefined ? this.page.get(name) : value;
  }

  getNames(): string[] {
    return [...new Set([...this.#itemFields.getNames(), ...this.page.getNames()])];
  }
}

/** The pages of one call. Its caches must not outlive the call. */
export class PageIndex {
  readonly snapshot: Snapshot;
  /** Every note, in path order. Dataview ignores Obsidian's "Excluded files" setting. */
  readonly files: readonly NoteFile[];
  readonly bookmarks: ReadonlySet<string>;
  readonly #pageCache = new Map<VaultFile, DataviewPage>();
  readonly #tagPrefixCache = new Map<NoteFile, readonly string[]>();
  readonly #getLinkingFiles: (path: VaultPath) => VaultPath[];

  constructor(snapshot: Snapshot, bookmarks: ReadonlySet<string>) {
    this.snapshot = snapshot;
    this.files = snapshot.files.filter(isNoteFile);
    this.bookmarks = bookmarks;
    this.#getLinkingFiles = createBacklinkLookup(snapshot);
  }

  getPage(file: NoteFile): DataviewPage {
    return getOrCreate(this.#pageCache, file, () => new DataviewPage(this, file));
  }

  findPage(path: string): DataviewPage | undefined {
    const file = this.snapshot.getFile(path);
    return isNoteFile(file) ? this.getPage(file) : undefined;
  }

  /** Memoizes `getFoldedTagPrefixes`, since a rendered note can have many queries with a tag source. */
  getTagPrefixes(file: NoteFile): readonly string[] {
    return getOrCreate(this.#tagPrefixCache, file, () => getFoldedTagPrefixes(file.record));
  }

  /** Returns the sorted paths of the notes that link to `file`, including `file` if it links to itself. */
  getLinkingPaths(file: VaultFile): VaultPath[] {
    const { snapshot } = this;
    const { path } = file;
    const otherPaths = this.#getLinkingFiles(path).filter((source) => isNoteFile(snapshot.getFile(source)));
    const linksToItself =
      isNoteFile(file) && file.record.get(REFERENCES).links.some((link) => snapshot.resolve(link, path) === path);
    return linksToItself ? [...otherPaths, path].sort(compareText) : otherPaths;
  }
}
