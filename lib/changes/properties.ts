import { createInvalidArgumentError, quote, quoteAll } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { foldName } from '../core/paths.ts';
import type { Note } from '../formats/note.ts';
import { findFieldsNamed } from '../formats/plugins/edit-inline-fields.ts';
import { validateTag, deduplicateTags, withoutHash } from '../formats/tags.ts';
import { preserveNumberFormats } from '../formats/yaml/preserve-scalars.ts';
import { getOwnProperty, type Properties } from '../formats/yaml/document.ts';
import {
  rejectTomlFrontmatter,
  removeProperties,
  requireProperties,
  setProperties,
} from '../formats/yaml/edit-properties.ts';
import { findPropertyKey, getListProperty } from '../formats/yaml/frontmatter.ts';
import { omitIfEmpty } from '../view/pagination.ts';
import type { Draft } from './draft/draft.ts';
import {
  addInlineValues,
  isInlineProperty,
  removeInlineProperty,
  removeInlineValues,
  setInlineProperty,
} from './inline-properties.ts';
import { saveOne, type Outcome } from './outcome.ts';
import { toValueList, coerceToType, matchesType, unionValues, getValueKey } from './property-values.ts';

export interface PropertyUpdate {
  set?: Properties;
  remove?: string[];
  add_tags?: string[];
  remove_tags?: string[];
  add_values?: Properties;
  remove_values?: Properties;
}

/** The vault's property types by lower-case name, and the warnings from reading them. */
export interface PropertyTypes {
  types: ReadonlyMap<string, string>;
  warnings: string[];
}

function getTagKey(tag: unknown): string | undefined {
  return typeof tag === 'string' ? foldName(withoutHash(tag)) : undefined;
}

function withTags(note: Note, added: readonly string[], removed: readonly string[]): Note {
  const key = findPropertyKey(note.properties, 'tags') ?? 'tags';
  const oldValues = getListProperty(note.properties, 'tags');
  const removedKeys = new Set(removed.map(getTagKey));
  const retained = oldValues.filter((tag) => !removedKeys.has(getTagKey(tag)));
  const retainedKeys = new Set(retained.map(getTagKey));
  const newTags = deduplicateTags(added).filter((tag) => !retainedKeys.has(getTagKey(tag)));
  if (retained.length === oldValues.length && newTags.length === 0) return note;
  const tags = [...retained, ...newTags];
  return tags.length === 0 ? removeProperties(note, [key]) : setProperties(note, { [key]: tags });
}

/**
 * Rewrites the names in `update` to the letter case that the note uses, since Obsidian's property names are
 * case-insensitive.
 */
function matchExistingKeyCase({ properties }: Note, update: PropertyUpdate): Required<PropertyUpdate> {
  const { set = {}, remove = [], add_tags = [], remove_tags = [], add_values = {}, remove_values = {} } = update;
  const requestedKeys = new Set([...Object.keys(set), ...remove]);
  const keysByLowerCase = new Map(Object.keys(properties).map((key) => [key.toLowerCase(), key]));
  const resolveKey = (name: string): string => {
    const key = Object.hasOwn(properties, name) ? undefined : keysByLowerCase.get(name.toLowerCase());
    return key === undefined || requestedKeys.has(key) ? name : key;
  };
  const resolveKeys = (values: Properties): Properties =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [resolveKey(name), value]));
  return {
    set: resolveKeys(set),
    remove: remove.map(resolveKey),
    add_tags,
    remove_tags,
    add_values: resolveKeys(add_values),
    remove_values: resolveKeys(remove_values),
  };
}

/** The values to add to and remove from the list property `name`. A scalar counts as a one-item list. */
interface ListChange {
  name: string;
  addedValues: unknown[];
  removedValues: unknown[];
}

function parseListChanges(added: Properties, removed: Properties): ListChange[] {
  return [...new Set([...Object.keys(added), ...Object.keys(removed)])].map((name) => {
    const addedValues = toValueList(getOwnProperty(added, name));
    const removedValues = toValueList(getOwnProperty(removed, name));
    if (Math.max(addedValues.length, removedValues.length) > LIMITS.listEntries)
      throw createInvalidArgumentError(
        `The list for ${quote(name)} has more than ${LIMITS.listEntries} entries. Split it.`,
      );
    const removedKeys = new Set(removedValues.map((value) => getValueKey(name, value)));
    if (addedValues.some((value) => removedKeys.has(getValueKey(name, value))))
      throw createInvalidArgumentError(`A value of ${quote(name)} would be both added and removed. Choose one.`);
    return { name, addedValues, removedValues };
  });
}

/** Returns the list properties that `listChanges` change, with their new values. */
function computeChangedLists(properties: Properties, listChanges: readonly ListChange[]): Properties {
  const changed: [string, unknown[]][] = [];
  for (const { name, addedValues, removedValues } of listChanges) {
    const removedKeys = new Set(removedValues.map((value) => getValueKey(name, value)));
    const oldValues = toValueList(getOwnProperty(properties, name));
    const retained = oldValues.filter((value) => !removedKeys.has(getValueKey(name, value)));
    const isTags = name.toLowerCase() === 'tags';
    const values = unionValues(
      name,
      retained,
      isTags ? addedValues.map((tag) => validateTag(String(tag))) : addedValues,
    );
    if (retained.length < oldValues.length || values.length > retained.length) changed.push([name, values]);
  }
  return Object.fromEntries(changed);
}

function checkUpdate(update: Required<PropertyUpdate>): void {
  const { set, remove, add_tags, remove_tags, add_values } = update;
  if (Object.values(update).every((operation) => Object.keys(operation).length === 0))
    throw createInvalidArgumentError(
      'There is nothing to change. Pass set, remove, add_tags, remove_tags, add_values or remove_values.',
    );
  const addedKeys = new Set(add_tags.map(getTagKey));
  const conflicts = [
    ...remove.filter((key) => Object.hasOwn(set, key) || Object.hasOwn(add_values, key)),
    ...remove_tags.filter((tag) => addedKeys.has(getTagKey(tag))),
  ];
  if (conflicts.length > 0)
    throw createInvalidArgumentError(`${quoteAll(conflicts)} would be both added and removed. Choose one.`);
}

/** An update whose `set` values are coerced to their types. */
interface PropertyEdits {
  entries: (readonly [name: string, value: unknown])[];
  listChanges: ListChange[];
  removedNames: string[];
}

function filterEdits(
  { entries, listChanges, removedNames }: PropertyEdits,
  isIncluded: (name: string) => boolean,
): PropertyEdits {
  return {
    entries: entries.filter(([name]) => isIncluded(name)),
    listChanges: listChanges.filter(({ name }) => isIncluded(name)),
    removedNames: removedNames.filter(isIncluded),
  };
}

function editInlineProperties(note: Note, { entries, listChanges, removedNames }: PropertyEdits): Note {
  let after = note;
  for (const [name, value] of entries) after = setInlineProperty(after, name, value);
  for (const { name, addedValues, removedValues } of listChanges)
    after = addInlineValues(removeInlineValues(after, name, removedValues), name, addedValues);
  return removedNames.reduce(removeInlineProperty, after);
}

function editFrontmatter(note: Note, edits: PropertyEdits, { add_tags, remove_tags }: Required<PropertyUpdate>): Note {
  const withSet = setProperties(note, Object.fromEntries(edits.entries));
  const lists = computeChangedLists(withSet.properties, edits.listChanges);
  const withValues = preserveNumberFormats(withSet, setProperties(withSet, lists));
  return removeProperties(withTags(withValues, add_tags.map(validateTag), remove_tags), edits.removedNames);
}

export function planProperties(
  draft: Draft,
  note: Note,
  input: PropertyUpdate,
  propertyTypes?: PropertyTypes,
): Promise<Outcome> {
  const update = matchExistingKeyCase(note, input);
  checkUpdate(update);
  const { set, remove, remove_tags, add_values, remove_values } = update;
  rejectTomlFrontmatter(note);
  const properties = requireProperties(note);
  const getPropertyType = (name: string): string | undefined => propertyTypes?.types.get(name.toLowerCase());
  const coercedEntries = Object.entries(set).map(
    ([name, value]) => [name, coerceToType(value, getPropertyType(name))] as const,
  );
  for (const [name, value] of coercedEntries)
    if (!matchesType(value, getPropertyType(name)))
      throw createInvalidArgumentError(
        `Property ${quote(name)} has the type ${getPropertyType(name)} in this vault, which cannot store the value in set. Pass ${getPropertyType(name) === 'number' ? 'a number' : 'true or false'} or null, or change the type in Obsidian. To write the value regardless, use obsidian_update_note.`,
      );
  const edits = {
    entries: coercedEntries,
    listChanges: parseListChanges(add_values, remove_values),
    removedNames: remove,
  };
  const isInline = (name: string): boolean => isInlineProperty(note, name);
  const withFields = editInlineProperties(note, filterEdits(edits, isInline));
  const after = editFrontmatter(
    withFields,
    filterEdits(edits, (name) => !isInline(name)),
    update,
  );
  const remainingTagKeys = new Set(remove_tags.length > 0 ? after.tags.map(getTagKey) : []);
  const warnings = [...(propertyTypes?.warnings ?? [])];
  for (const name of [...Object.keys(set), ...Object.keys(add_values), ...remove])
    if (!isInline(name) && findFieldsNamed(note, name).length > 0)
      warnings.push(
        `The note also has ${quote(name)} as an inline field, which Dataview reads too. Remove or edit that field.`,
      );
  for (const key of [...remove, ...Object.keys(remove_values)])
    if (!Object.hasOwn(properties, key) && !isInline(key))
      warnings.push(`There was no property ${quote(key)} to remove.`);
  for (const tag of remove_tags)
    if (remainingTagKeys.has(getTagKey(tag))) warnings.push(`The tag ${quote(tag)} is still in the note's text.`);
  return saveOne(draft, { verb: 'change', objectPrefix: 'properties of' }, note, after, {
    warnings: omitIfEmpty(warnings.slice(0, 20)),
  });
}
