// Finds the names in the Tasks instructions that a note keeps in its properties.
import { createEnclosingScalar } from '../../formats/enclosing-yaml.ts';
import type { QueryNames } from '../../formats/name-reference.ts';
import type { Note } from '../../formats/note.ts';
import { findPropertyKey, parseFrontmatter } from '../../formats/yaml/frontmatter.ts';
import { findPlaceholderProperty, parseTasksNames } from './names.ts';
import { splitLogicalLines } from './source.ts';

function listInstructionProperties(source: string): string[] {
  return splitLogicalLines(source).flatMap(({ text }) => findPlaceholderProperty(text) ?? []);
}

/**
 * Searches `TQ_extra_instructions`, and each property whose placeholder is an entire line of one of `tasksSources`, the
 * note's queries. The source of the result is `note.text`.
 */
export function findFrontmatterTasksNames(note: Note, tasksSources: readonly string[]): QueryNames {
  const { text, properties } = note;
  const toKey = (name: string): string | undefined => findPropertyKey(properties, name.toLowerCase());
  const keys = new Set(['TQ_extra_instructions', ...tasksSources.flatMap(listInstructionProperties)].map(toKey));
  // The loop also visits the keys that it adds.
  for (const key of keys) {
    const value = key === undefined ? undefined : properties[key];
    if (typeof value === 'string') for (const name of listInstructionProperties(value)) keys.add(toKey(name));
  }
  const results = parseFrontmatter(text, note.frontmatterBlock)
    .strings.filter(({ key }) => keys.has(key))
    .map((scalar) => {
      const enclosing = createEnclosingScalar(text, scalar, typeof properties[scalar.key] !== 'string');
      const { references, unparsedTexts = [] } = parseTasksNames(scalar.value, properties);
      return { references: references.map((reference) => ({ ...reference, enclosing })), unparsedTexts };
    });
  return {
    references: results.flatMap(({ references }) => references),
    unparsedTexts: results.flatMap(({ unparsedTexts }) => unparsedTexts),
  };
}
