// Refuses to rename a property that a query reads without naming it, as `file.tags` reads `tags`.
import { isDeepStrictEqual } from 'node:util';
import { createInvalidArgumentError, quote } from '../../core/errors.ts';
import { getFileTitle, type VaultPath } from '../../core/paths.ts';
import type { LinkedFile } from '../../formats/linked-file.ts';
import { findLocatedQueries } from '../../formats/located-queries.ts';
import type { Note } from '../../formats/note.ts';
import type { QueryText } from '../../formats/plugins/queries.ts';
import { matchesTag, withoutHash } from '../../formats/tags.ts';
import { ParsedRecord } from '../../index/records/file-record.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { readDataviewMarkers } from '../../obsidian-config/dataview.ts';
import { getDataviewAliases, getDataviewTags } from '../../query/dataview/note-fields.ts';
import { findDayInName } from '../../query/dataview/time.ts';
import type { Draft } from '../draft/draft.ts';
import { findCandidateFiles } from './candidate-files.ts';
import { parseNames } from './parse-names.ts';

interface ImplicitProperty {
  keyPattern: RegExp;
  /** Completes "reads it as". */
  meaning: string;
  /** Matches the source of a query that reads it. */
  usagePattern: RegExp;
  /** A query that matches `usagePattern` has one of these words. */
  words: string[];
  /** True if it is read only from the note that contains the query. */
  isOwn?: boolean;
  /** Returns what the query reads from `note`. */
  getValue: (note: Note) => unknown;
}

function getTags(note: Note): string[] {
  return getDataviewTags(new ParsedRecord(note)).map(withoutHash).sort();
}

function getKeys(note: Note, pattern: RegExp): string[] {
  return Object.entries(note.properties).flatMap(([key, value]) => (pattern.test(key) && value !== null ? key : []));
}

function getDayTexts(note: Note): string[] {
  const values = getKeys(note, /^(?:date|day)$/i).map((key) => JSON.stringify(note.properties[key]));
  const days = [...values, getFileTitle(note.path)].flatMap((text) => findDayInName(text)?.toISODate() ?? []);
  return days.slice(0, 1);
}

const IMPLICIT_PROPERTIES: ImplicitProperty[] = [
  {
    keyPattern: /^tags?$/i,
    meaning: 'tags',
    usagePattern: /\bfile\.e?tags\b/,
    words: ['tags', 'etags'],
    getValue: getTags,
  },
  {
    keyPattern: /^alias(?:es)?$/i,
    meaning: 'file.aliases',
    usagePattern: /\bfile\.aliases\b/,
    words: ['aliases'],
    getValue: (note) => getDataviewAliases(new ParsedRecord(note)),
  },
  {
    keyPattern: /^(?:date|day)$/i,
    meaning: 'file.day',
    usagePattern: /\bfile\.day\b/,
    words: ['file day'],
    getValue: getDayTexts,
  },
  {
    keyPattern: /^TQ_/,
    meaning: 'an instruction for Tasks',
    usagePattern: /^/,
    words: [],
    isOwn: true,
    getValue: (note) => getKeys(note, /^TQ_/),
  },
];

/** Throws if a query in `snapshot` depends on the meaning that `property` had in the notes of `edits`. */
export async function checkImplicitProperty(
  draft: Draft,
  snapshot: Snapshot,
  property: string,
  edits: readonly { before: Note; after: Note }[],
): Promise<void> {
  const implicitProperty = IMPLICIT_PROPERTIES.find(({ keyPattern }) => keyPattern.test(property));
  if (implicitProperty === undefined) return;
  const { meaning, usagePattern, words, isOwn, getValue } = implicitProperty;
  const changes = edits
    .filter(({ before, after }) => !isDeepStrictEqual(getValue(before), getValue(after)))
    .map(({ before, after }) => {
      const [tags, newTags] = [getTags(before), getTags(after)];
      return { path: before.path, tags, lostTags: tags.filter((tag) => !newTags.includes(tag)) };
    });
  if (changes.length === 0) return;
  function isDependent(query: QueryText, queryPath: VaultPath): boolean {
    if (isOwn) return query.language === 'tasks';
    if (query.language !== 'dataview' && query.language !== 'base' && query.language !== 'query') return false;
    const { references, maySelect } = parseNames(query);
    const tagNames = references.flatMap(({ kind, name }) => (kind === 'tag' ? name : []));
    const isRead = usagePattern.test(query.source);
    return changes.some(({ path, tags, lostTags }) => {
      if (tagNames.some((name) => lostTags.some((tag) => matchesTag(tag, name)))) return true;
      const isThis = path === queryPath;
      if (isRead && query.isInline) return isThis || query.source.includes('[[');
      return isRead && (maySelect?.({ path, tags, isThis }) !== false || (isThis && query.source.includes('this')));
    });
  }
  const markers = await readDataviewMarkers(draft);
  const names = [...words, ...changes.flatMap(({ lostTags }) => lostTags.map((tag) => tag.replace(/\/.*/, '')))];
  const candidates = findCandidateFiles(snapshot, {
    names,
    paths: isOwn ? changes.map(({ path }) => path) : [],
    markers,
  });
  for (const file of (await draft.readContents(candidates)) as LinkedFile[]) {
    if (isOwn && !changes.some(({ path }) => path === file.path)) continue;
    if (findLocatedQueries(file, markers).some((query) => isDependent(query, file.path)))
      throw createInvalidArgumentError(
        `${quote(file.path)} has a query that reads the property ${quote(property)} as ${meaning}, which no other name provides. Keep the name, or edit that query first.`,
      );
    await draft.scheduler.yieldIfDue();
  }
}
