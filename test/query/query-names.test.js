import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { splice } from '../../lib/formats/splice.ts';
import { formatInlineYaml } from '../../lib/formats/yaml/write.ts';
import { parseBaseNames } from '../../lib/query/bases/names.ts';
import { parseSearchNames } from '../../lib/query/search/names.ts';
import { parseTasksNames } from '../../lib/query/tasks/names.ts';
import { buildTextArbitrary, seeded } from '../support/property.js';

/** Applies `method` of each reference to `Old`, of the kind `kind`. Returns undefined if one of them is refused. */
function rewriteQuery(parseNames, source, kind, newName, method = 'rename') {
  const references = parseNames(source).references.filter((entry) => entry.kind === kind && entry.name === 'Old');
  const editsByString = new Map();
  for (const reference of references) {
    const edits = reference[method]?.(newName);
    if (edits === undefined) return undefined;
    editsByString.set(reference.enclosing, [...(editsByString.get(reference.enclosing) ?? []), ...edits]);
  }
  const edits = [...editsByString].flatMap(([enclosing, entries]) => enclosing?.encodeEdits(entries) ?? entries);
  return splice(source, edits);
}

/** In `template`, `§` marks a reference, and `Old` is text that must not change. */
function expectRenamed(parseNames, kind, template) {
  expect(rewriteQuery(parseNames, template.replaceAll('§', 'Old'), kind, 'New')).toBe(template.replaceAll('§', 'New'));
}

describe('names in a base', () => {
  test.each([
    ['property', 'filters: § + note.§ + note["§"] + this.§ + this.note.§ + file.properties.§ == "Old" # Old'],
    ['property', 'filters: file.hasProperty("§") && Old(formula.Old, meta.Old, meta.properties.Old)'],
    ['property', 'formulas: {Old: "file.links.map(value.asFile()).map(value.properties[\\"§\\"])"}'],
    ['property', 'filters: file.properties.keys().contains("§")'],
    ['property', 'filters:\n  not:\n    - or:\n        - &shared >-\n          a &&\n            §\n        - *shared'],
    ['property', 'properties:\n  note.§: {displayName: Old}\n  formula.Old: {}'],
    ['property', 'views: [{name: Old, order: [§, file.Old], sort: [{column: note.§}], groupBy: {property: §}}]'],
    ['property', 'views: [{columnSize: {note.§: 9}, summaries: {§: Old}, image: §, start: note.§, title: Old}]'],
    [
      'tag',
      `filters: file.hasTag("a", '#§') || tags.containsAny(["§"]) || file.tags.filter(value == "§") || a == "Old"`,
    ],
    ['tag', 'views: [{groupBy: {property: file.tags}, groupOrder: [[§], "#§"]}, {groupBy: a, groupOrder: [Old]}]'],
    ['path', 'filters: file.inFolder("§") || "§" != file.folder || ["§"].contains(file.name) || a.contains("Old")'],
    ['path', 'formulas: {a: file.folder}\nviews: [{filters: formula.a == "§", groupBy: formula.a, groupOrder: [§]}]'],
    ['path', 'filters: file.path.split("/")[0] == if(a == "Old", "§")'],
    ['link', 'filters: link("§", "Old") == file("[[§|Old]]") || file.hasLink("§") || a == "[[§]]" || icon("Old")'],
    ['link', 'views: [{groupBy: author, groupOrder: ["[[§]]"]}]'],
  ])('renames only the %s in %j', (kind, template) => expectRenamed(parseBaseNames, kind, template));

  test.each([
    ['filters: Old > this.Old', 'due date', 'filters: note["due date"] > this["due date"]'],
    ['filters: Old && this.Old', 'file', 'filters: note["file"] && this.note.file'],
    ['filters: a.map(Old) + Old', 'value', 'filters: a.map(note["value"]) + value'],
    ['filters: Old', 'a: b', `filters: 'note["a: b"]'`],
    ['filters: {or: [Old]}', 'a-b', `filters: {or: ['note["a-b"]']}`],
    [`filters: "!note['Old']"`, `it's`, String.raw`filters: "!note['it\\'s']"`],
    ['views: [{order: [Old]}]', 'file.size', 'views: [{order: [note.file.size]}]'],
    ['views: [{order: [Old]}]', 'true', 'views: [{order: ["true"]}]'],
    ['properties: {note.Old: {}, note.New: {}}', 'New', 'properties: {note.Old: {}, note.New: {}}'],
  ])('rewrites %j for the property %j', (source, newName, expected) => {
    expect(rewriteQuery(parseBaseNames, source, 'property', newName)).toBe(expected);
  });

  test.each([
    ['tag', 'filters: file.hasTag("Old")', 'filters: file.hasTag("Old", "New")'],
    ['path', 'filters: file.folder != "Old"', 'filters: file.folder != "Old" && file.folder != "New"'],
    [
      'path',
      'filters: |-\n  a &&\n  !file.inFolder("Old")\nviews: []',
      'filters: |-\n  a &&\n  !(file.inFolder("Old") || file.inFolder("New"))\nviews: []',
    ],
    ['property', 'filters: Old > 1', 'filters: if(New != null, New, Old) > 1'],
    ['property', 'views:\n  - order:\n      - Old # a\n', 'views:\n  - order:\n      - Old # a\n      - New\n'],
    ['property', 'views: [{sort: [Old]}]', undefined],
  ])('widens the %s in %j', (kind, source, expected) => {
    expect(rewriteQuery(parseBaseNames, source, kind, 'New', 'widen')).toBe(expected);
  });

  test('reports patterns, concatenations and invalid expressions as unparsed', () => {
    const source = 'filters:\n  or:\n    - /A/.matches(file.path)\n    - file.inFolder("B/" + year)\n    - C >';
    expect(parseBaseNames(source).unparsedTexts).toEqual(['/A/', '"B/"', 'C >']);
  });

  test('excludes a note only if the filters of every view do', () => {
    const { maySelect } = parseBaseNames(
      `filters: '!file.hasTag("draft") && rating'\nviews: [{filters: file.inFolder("A")}, {filters: file.folder == "B"}]`,
    );
    const notes = [['A/x/a.md'], ['B/b.md'], ['B/x/c.md'], ['A/d.md', 'draft/old']];
    expect(notes.map(([path, ...tags]) => maySelect({ path, tags }))).toEqual([true, true, false, false]);
  });
});

describe('names in a Tasks query', () => {
  test.each([
    ['path', '  path includes §\n# path includes Old\ndescription includes Old\npath regex matches /Old/'],
    [
      'path',
      '(root includes §) OR \\\n  NOT ( (filename does not include \\\n   §) XOR (path includes {{query.file.path}}))',
    ],
    ['tag', '[tags include #§] AND [tag includes §]\ndescription includes call #§'],
    ['heading', '"heading includes §" OR "id includes Old"'],
    ['link', 'description includes [[§]]'],
    ['property', `path includes {{ query.file.property('§') }}`],
  ])('renames only the %s in %j', (kind, template) => expectRenamed(parseTasksNames, kind, template));

  test.each([
    ['path includes Old', 'widen', 'New', '(path includes Old) OR (path includes New)'],
    ['path includes Old', 'widen', 'A (b)', '[path includes Old] OR [path includes A (b)]'],
    [
      '(done) OR (path does not include Old)',
      'widen',
      'New',
      '(done) OR ((path does not include Old) AND (path does not include New))',
    ],
    ['(done) OR (path includes Old)', 'rename', 'A (b)', String.raw`(done) OR (path regex matches /A \(b\)/i)`],
    ['path includes Old', 'rename', '{{a}}', String.raw`path regex matches /\{\{a\}\}/i`],
  ])('rewrites %j with %s to %j', (source, method, newName, expected) => {
    expect(rewriteQuery(parseTasksNames, source, 'path', newName, method)).toBe(expected);
  });

  test('adds an alternative to a filter whose text comes from a property', () => {
    const source = `path includes {{query.file.property('area')}}`;
    const parseNames = (text) => parseTasksNames(text, { area: 'Old' });
    expect(rewriteQuery(parseNames, source, 'path', 'New')).toBe(`(${source}) OR (path includes New)`);
  });
});

describe('names in a search', () => {
  test.each([
    ['path', 'Old path:§ -file:"§" (path:§ OR tag:Old) path:(§ OR "§") "path:Old" path:/Old/'],
    ['tag', 'tag:#§ -(tag:§) #§ line:(#§ Old) task:#§ [tags:§] [a:Old]'],
    ['property', '[§] -["§":Old] "[Old]"'],
    ['link', '[[§]] "[[§]]" [author:"[[§]]"]'],
  ])('renames only the %s in %j', (kind, template) => expectRenamed(parseSearchNames, kind, template));

  test.each([
    ['rename', 'a b', 'path:"a b" -path:"a b"'],
    ['widen', 'New', '(path:Old OR path:New) -path:"Old" -path:"New"'],
    ['rename', 'a"b', undefined],
  ])('applies %s to %j', (method, newName, expected) => {
    expect(rewriteQuery(parseSearchNames, 'path:Old -path:"Old"', 'path', newName, method)).toBe(expected);
  });
});

test('any property name survives the quoting of an expression and of YAML', () => {
  const names = buildTextArbitrary(['a', 'é', '🌲', ' ', '"', "'", '\\', ': ', ' #', ',', ']', '.', 'file', '1'], 4);
  const expressions = fc.constantFrom('Old', '!this.Old', `a + note['Old'] + Old`, 'file.hasProperty("Old")');
  const scalars = fc.constantFrom(
    ...['plain', 'single', 'double'].map((quoting) => (text) => formatInlineYaml(text, false, quoting)),
    (text) => `{or: [${formatInlineYaml(text, true)}]}`,
    (text) => `>\n  ${text.replaceAll(' ', '\n  ')}`,
  );
  const listNames = (source) => parseBaseNames(source).references.map(({ name }) => name);
  fc.assert(
    fc.property(names, expressions, scalars, (newName, expression, formatScalar) => {
      fc.pre(newName !== '');
      const source = `filters: ${formatScalar(expression)}\nviews: [{order: [Old], columnSize: {note.Old: 1}}]\n`;
      const expected = listNames(source).map((name) => (name === 'Old' ? newName : name));
      expect(listNames(rewriteQuery(parseBaseNames, source, 'property', newName))).toEqual(expected);
    }),
    seeded(500),
  );
});
