import { getOrCreate } from '../core/collections.ts';
import { compareText, foldName, isWithin } from '../core/paths.ts';
import { matchesTag } from '../formats/tags.ts';
import { TAGS } from '../index/records/metadata.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { isSearchableNote, type NoteFile, type VaultFile } from '../index/vault-file.ts';

export interface TagCount {
  tag: string;
  count: number;
  notes: number;
}

interface TagUsage {
  notes: Set<VaultFile>;
  countsBySpelling: Map<string, number>;
}

/** Of equally common spellings, the last in code unit order wins, which prefers lower case. */
function toTagCount({ notes, countsBySpelling }: TagUsage): TagCount {
  const spellings = [...countsBySpelling].sort(
    (first, second) => second[1] - first[1] || compareText(second[0], first[0]),
  );
  return {
    tag: spellings[0]?.[0] ?? '',
    count: spellings.reduce((sum, [, count]) => sum + count, 0),
    notes: notes.size,
  };
}

function computeTagCounts(snapshot: Snapshot, directory: string = ''): TagCount[] {
  const usages = new Map<string, TagUsage>();
  snapshot.forEachKey('tags', (tag, file, count) => {
    if (!isSearchableNote(file) || !isWithin(file.path, directory)) return;
    const usage = getOrCreate(usages, foldName(tag), (): TagUsage => ({
      notes: new Set(),
      countsBySpelling: new Map(),
    }));
    usage.notes.add(file);
    usage.countsBySpelling.set(tag, (usage.countsBySpelling.get(tag) ?? 0) + count);
  });
  return Array.from(usages, ([foldedTag, usage]) => ({ foldedTag, row: toTagCount(usage) }))
    .sort((first, second) => second.row.count - first.row.count || compareText(first.foldedTag, second.foldedTag))
    .map(({ row }) => row);
}

/** Returns the tags under `directory`, most used first. Tags that differ only in letter case are one. */
export function countTags(snapshot: Snapshot, directory: string = ''): TagCount[] {
  return directory === '' ? snapshot.derive(computeTagCounts) : computeTagCounts(snapshot, directory);
}

/** True if the note has `tag`, or a tag nested under it. */
export function hasTag(file: NoteFile, tag: string): boolean {
  return file.record.get(TAGS).some((noteTag) => matchesTag(noteTag, tag));
}
