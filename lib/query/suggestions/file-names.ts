// The names and aliases of a snapshot's visible files, indexed for approximate lookup.
import { getFileName, getFileTitle, type VaultPath } from '../../core/paths.ts';
import { getPropertyAliases } from '../../formats/yaml/frontmatter.ts';
import { isLogseqBackup } from '../../index/logseq-paths.ts';
import { PROPERTIES } from '../../index/records/metadata.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import type { VaultFile } from '../../index/vault-file.ts';
import { NameMatcher, parseName, type NamedValue } from './name-matcher.ts';

export interface FileName {
  path: VaultPath;
  /** The key of the parsed name. */
  key: string;
  isAlias: boolean;
}

/** A file object outlives a snapshot, so an edit does not cause the properties of every note to be decoded again. */
const namesByFile = new WeakMap<VaultFile, NamedValue<FileName>[]>();

function parseFileNames({ path, kind, record }: VaultFile): NamedValue<FileName>[] {
  const createEntry = (text: string, isAlias: boolean): NamedValue<FileName> => {
    const name = parseName(text);
    return { name, value: { path, key: name.key, isAlias } };
  };
  const entries = [createEntry(kind === 'note' ? getFileTitle(path) : getFileName(path), false)];
  // A link to a canvas or base needs the extension, which Obsidian does not display.
  if (kind === 'canvas' || kind === 'base') entries.push(createEntry(getFileTitle(path), true));
  for (const alias of record ? getPropertyAliases(record.get(PROPERTIES)) : []) entries.push(createEntry(alias, true));
  return entries;
}

function* listFileNames(snapshot: Snapshot): Generator<NamedValue<FileName>> {
  for (const file of snapshot.files) {
    if (isLogseqBackup(file)) continue;
    const entries = namesByFile.get(file) ?? parseFileNames(file);
    namesByFile.set(file, entries);
    yield* entries;
  }
}

function createFileNameMatcher(snapshot: Snapshot): NameMatcher<FileName> {
  return new NameMatcher(listFileNames(snapshot));
}

export function getFileNameMatcher(snapshot: Snapshot): NameMatcher<FileName> {
  return snapshot.derive(createFileNameMatcher);
}
