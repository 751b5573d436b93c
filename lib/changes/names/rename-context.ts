// The state of the vault before and after one step, against which the names in queries are judged.
import { getOrCreate } from '../../core/collections.ts';
import { rebasePath, isWithin, type VaultPath } from '../../core/paths.ts';
import type { NameReference, NoteFacts, QueryNames } from '../../formats/name-reference.ts';
import type { Note } from '../../formats/note.ts';
import { getRenamedPath, type PathRename, type Rename } from '../../formats/renames.ts';
import { withoutHash } from '../../formats/tags.ts';
import type { FileRecord } from '../../index/records/file-record.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { isNoteFile, type NoteFile, type VaultFile } from '../../index/vault-file.ts';
import { getDataviewTags } from '../../query/dataview/note-fields.ts';

export interface HeadingEdit {
  before: Note;
  after: Note;
}

/** What a step renamed. `before` equals `after` if it renamed only headings. */
export interface StepRenames {
  renames: readonly Rename[];
  /** The edits that renamed headings, in order. */
  headingEdits: readonly HeadingEdit[];
  before: Snapshot;
  after: Snapshot;
}

/** One file before and after the step. An attachment has no records. */
export interface FileVersions {
  oldPath: VaultPath;
  path: VaultPath;
  oldRecord: FileRecord | undefined;
  record: FileRecord | undefined;
}

/** Where a query is, and what it can select. */
export interface QueryScope extends Pick<QueryNames, 'maySelect' | 'hasSeparateSource'> {
  /** The file that contains the query, after the step. Undefined for a query in a setting. */
  path: VaultPath | undefined;
  /** True in a base file, where `this` is whichever note embeds it. */
  isEmbeddable: boolean;
  selectsAttachments: boolean;
}

/** How a reference must change: `replace` its name, `widen` it to both names, or `refuse` the step. */
export type Decision = { action: 'replace' | 'widen'; newName: string } | { action: 'refuse'; cause: string };

export class RenameContext implements StepRenames {
  readonly renames: readonly Rename[];
  readonly pathRenames: readonly PathRename[];
  readonly headingEdits: readonly HeadingEdit[];
  readonly before: Snapshot;
  readonly after: Snapshot;
  /** A step does not rename the tags or properties of these notes, and the index has none of them. */
  readonly hiddenNotes: readonly FileVersions[];
  readonly #cache = new Map<string, unknown>();
  readonly #tagCache = new WeakMap<FileRecord, string[]>();

  /** `hiddenNotes` is for the queries in hidden files only, so that no visible text depends on a hidden one. */
  constructor(
    { renames, headingEdits, before, after }: StepRenames,
    hiddenNotes: readonly Pick<NoteFile, 'path' | 'record'>[] = [],
  ) {
    this.renames = renames;
    this.pathRenames = renames
      .filter((rename) => rename.kind === 'path')
      .sort((first, second) => second.from.length - first.from.length);
    this.headingEdits = headingEdits;
    this.before = before;
    this.after = after;
    this.hiddenNotes = hiddenNotes.map(({ path, record }) => ({
      oldPath: this.getOldPath(path),
      path,
      oldRecord: record,
      record,
    }));
  }

  /** Every file from before the step. */
  get files(): readonly FileVersions[] {
    return this.memoize('files', () => [
      ...this.before.files.map((file) => this.getVersions(file)),
      ...this.hiddenNotes,
    ]);
  }

  /** `file` is from `before`. */
  getVersions(file: VaultFile): FileVersions {
    const path = getRenamedPath(this.pathRenames, file.path) ?? file.path;
    if (!isNoteFile(file)) return { oldPath: file.path, path, oldRecord: undefined, record: undefined };
    return { oldPath: file.path, path, oldRecord: file.record, record: this.after.getFile(path)?.record };
  }

  getOldPath(path: VaultPath): VaultPath {
    const [rename] = this.pathRenames
      .filter(({ to, isMerge }) => !isMerge && isWithin(path, to))
      .sort((first, second) => second.to.length - first.to.length);
    return rename ? rebasePath(path, rename.to, rename.from) : path;
  }

  /** Returns the tags of `record` without `#`, including those that only Dataview reads. */
  getTags(record: FileRecord | undefined): string[] {
    if (record === undefined) return [];
    const tags = this.#tagCache.get(record) ?? getDataviewTags(record).map(withoutHash);
    this.#tagCache.set(record, tags);
    return tags;
  }

  /** Many notes repeat a query, so each fact about a name is computed once. */
  memoize<Value>(key: string, compute: () => Value): Value {
    return getOrCreate(this.#cache, key, compute) as Value;
  }

  /** Returns a predicate for the files whose values `reference` may be compared with. */
  createScopeTest({ kind, owner = 'row' }: NameReference, queryScope: QueryScope): (file: FileVersions) => boolean {
    const { maySelect, path } = queryScope;
    if (owner === 'this' && !queryScope.isEmbeddable) return (file) => file.path === path;
    const isLimited = owner === 'row' && (kind === 'property' || kind === 'heading' || queryScope.hasSeparateSource);
    return (file) => {
      if (file.oldRecord === undefined && !queryScope.selectsAttachments) return false;
      if (!isLimited || maySelect === undefined) return true;
      const facts: NoteFacts = { path: file.oldPath, tags: this.getTags(file.oldRecord), isThis: file.path === path };
      return maySelect(facts);
    };
  }
}
