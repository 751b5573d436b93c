// Finds the names in the YAML of a base: in its expressions, and in the keys of its views that identify a column.
import type { Document } from 'yaml';
import { loadYaml } from '../../core/lazy-imports.ts';
import { LIMITS } from '../../core/limits.ts';
import { foldName } from '../../core/paths.ts';
import { Base } from '../../formats/base.ts';
import { createEnclosingScalar } from '../../formats/enclosing-yaml.ts';
import { findLineEnd } from '../../formats/lines.ts';
import type { NameReference, QueryNames } from '../../formats/name-reference.ts';
import { createRangeMapper, type QuotedString } from '../../formats/quoted-string.ts';
import { parseYamlDocument, toQuotedString } from '../../formats/yaml/document.ts';
import { formatInlineYaml } from '../../formats/yaml/write.ts';
import { createPropertyReference, locateName, type Operand } from '../name-operand.ts';
import { findComparedName } from './compared-names.ts';
import { ExpressionNameFinder, isStringLiteral, type Scope } from './expression-names.ts';
import { compileMaySelect } from './may-select.ts';
import { parseColumnId, tryParseBasesExpression } from './parse.ts';
import { getFieldType, getPropertyType, type StaticType } from './static-types.ts';

/** A YAML node with its aliases resolved. */
interface YamlValue {
  node: unknown;
  /** True inside `[]` or `{}`. */
  inFlow: boolean;
  isListItem?: boolean;
}

type Entry = { name: string; key: YamlValue; value: YamlValue };

const NO_VARIABLES: Scope = new Map();
const SUMMARY_VARIABLES: Scope = new Map([['values', undefined]]);
/** The options of Obsidian's own views whose value is a column. Any other option is one if it starts with `note.`. */
const COLUMN_OPTIONS = ['image', 'coordinates', 'markerIcon', 'markerColor'];

class BaseNameFinder {
  readonly references: NameReference[] = [];
  readonly unparsedTexts: string[] = [];
  readonly #source: string;
  readonly #document: Document.Parsed;
  readonly #formulas: Map<string, YamlValue>;
  /** The scalars that were searched, with the type of each expression. An alias can lead to a scalar again. */
  readonly #visitedScalars = new Map<unknown, StaticType | undefined>();
  /** The start offsets of `Base.mentions`. */
  readonly #mentionOffsets: Set<number>;
  #formulaDepth = 0;

  constructor({ text: source, mentions }: Base) {
    this.#source = source;
    this.#mentionOffsets = new Set(mentions.map(({ start }) => start));
    this.#document = parseYamlDocument(source);
    const formulas = this.#listEntries(this.#getRoot()).find(({ name }) => name === 'formulas')?.value;
    this.#formulas = new Map(this.#listEntries(formulas).map(({ name, value }) => [name, value]));
  }

  visitBase(): void {
    for (const { name, value } of this.#listEntries(this.#getRoot())) {
      if (name === 'filters') this.#visitFilter(value);
      else if (name === 'properties') this.#visitColumnKeys(value);
      else if (name === 'views') for (const view of this.#listItems(value)) this.#visitView(view);
      else if (name === 'formulas' || name === 'summaries')
        for (const entry of this.#listEntries(value))
          this.#visitExpression(entry.value, name === 'summaries' ? SUMMARY_VARIABLES : NO_VARIABLES);
    }
  }

  #getRoot(): YamlValue {
    return { node: this.#document.contents, inFlow: false };
  }

  #resolve(node: unknown, inFlow: boolean, isListItem?: boolean): YamlValue {
    // The anchored scalar may be in a flow collection, whose quoting rules are the stricter ones.
    if (loadYaml().isAlias(node)) return { node: node.resolve(this.#document), inFlow: true };
    return { node, inFlow, isListItem };
  }

  #listEntries(mapping: YamlValue | undefined): Entry[] {
    const node = mapping?.node;
    if (!loadYaml().isMap(node)) return [];
    const inFlow = node.flow === true || mapping?.inFlow === true;
    return node.items.map((pair) => {
      const key = this.#resolve(pair.key, inFlow);
      return { name: this.#getString(key)?.value ?? '', key, value: this.#resolve(pair.value, inFlow) };
    });
  }

  /** Any value that is not a list is its only item. */
  #listItems(list: YamlValue): YamlValue[] {
    const { node, inFlow } = list;
    if (!loadYaml().isSeq(node)) return [list];
    return node.items.map((item) => this.#resolve(item, inFlow || node.flow === true, true));
  }

  #getString({ node }: YamlValue): QuotedString | undefined {
    if (!loadYaml().isScalar(node) || (typeof node.value !== 'string' && typeof node.value !== 'number'))
      return undefined;
    return toQuotedString(this.#source, node, node.source ?? String(node.value));
  }

  #getFormulaType(name: string): StaticType | undefined {
    const formula = this.#formulas.get(name);
    if (formula === undefined || this.#formulaDepth >= LIMITS.expressionDepth) return undefined;
    this.#formulaDepth++;
    const type = this.#visitExpression(formula, NO_VARIABLES);
    this.#formulaDepth--;
    return type;
  }

  #visitExpression(value: YamlValue, scope: Scope): StaticType | undefined {
    const scalar = this.#getString(value);
    if (scalar === undefined || this.#visitedScalars.has(value.node)) return this.#visitedScalars.get(value.node);
    this.#visitedScalars.set(value.node, undefined);
    const expression = tryParseBasesExpression(scalar.value);
    if (expression === undefined) {
      this.unparsedTexts.push(scalar.value);
      return undefined;
    }
    const finder = new ExpressionNameFinder(scalar.value, (name) => this.#getFormulaType(name));
    const type = finder.visit(expression, scope);
    const enclosing = createEnclosingScalar(this.#source, scalar, value.inFlow);
    const toSourceRange = createRangeMapper(this.#source, scalar);
    for (const reference of finder.references) {
      if ('link' in reference) reference.isIndexed = this.#mentionOffsets.has(toSourceRange(reference).start);
      this.references.push({ ...reference, enclosing });
    }
    this.unparsedTexts.push(...finder.unparsedTexts);
    this.#visitedScalars.set(value.node, type);
    return type;
  }

  #visitFilter(filter: YamlValue): void {
    this.#visitExpression(filter, NO_VARIABLES);
    for (const { value } of this.#listEntries(filter))
      for (const member of this.#listItems(value)) this.#visitFilter(member);
  }

  #visitView(view: YamlValue): void {
    const entries = this.#listEntries(view);
    const [groupType] = entries.flatMap(({ name, value }) => (name === 'groupBy' ? this.#visitSortKeys(value) : []));
    for (const { name, value } of entries) {
      if (name === 'filters') this.#visitFilter(value);
      else if (name === 'sort') this.#visitSortKeys(value);
      else if (name === 'order') for (const item of this.#listItems(value)) this.#visitColumn(item, true);
      else if (name === 'groupOrder') this.#visitGroupOrder(value, groupType);
      else if (name === 'columnSize' || name === 'summaries') this.#visitColumnKeys(value);
      else if (COLUMN_OPTIONS.includes(name)) this.#visitColumn(value);
      else if (name !== 'name' && name !== 'type') this.#visitUnknownOption(value);
    }
  }

  #visitUnknownOption(option: YamlValue): void {
    if (this.#getString(option)?.value.startsWith('note.')) this.#visitColumn(option);
    this.#visitColumnKeys(option, 'note.');
    const children = loadYaml().isSeq(option.node)
      ? this.#listItems(option)
      : this.#listEntries(option).map(({ value }) => value);
    for (const child of children) this.#visitUnknownOption(child);
  }

  /** Returns the type of each key. */
  #visitSortKeys(keys: YamlValue): (StaticType | undefined)[] {
    return this.#listItems(keys).map((key) => {
      const entry = this.#listEntries(key).find(({ name }) => name === 'property' || name === 'column');
      return this.#visitColumn(entry?.value ?? key);
    });
  }

  #visitGroupOrder(groups: YamlValue, type: StaticType | undefined): void {
    for (const group of this.#listItems(groups))
      for (const item of this.#listItems(group)) {
        // A group whose value is a list is not matched by a list with an additional item.
        const operand = this.#createOperand(item, item === group);
        const reference = operand && findComparedName(operand, type, 'equals');
        if (reference) this.references.push(reference);
      }
  }

  /** Visits the keys of `mapping` that start with `prefix`. Their values only affect the layout of a column. */
  #visitColumnKeys(mapping: YamlValue, prefix: string = ''): void {
    const entries = this.#listEntries(mapping).filter(({ name }) => name.startsWith(prefix));
    const keys = new Set(entries.map(({ name }) => name));
    const foldedKeys = new Set<string>();
    for (const { name: id, key } of entries) {
      const reference = foldedKeys.has(foldName(id)) ? undefined : this.#createColumnReference(key, false);
      foldedKeys.add(foldName(id));
      if (reference === undefined) continue;
      // If the new name has its own entry, a second one would make the YAML invalid.
      const namespace = id.slice(0, -reference.name.length);
      const rename: NameReference['rename'] = (newName) =>
        keys.has(namespace + newName) ? [] : reference.rename(newName);
      this.references.push({ ...reference, rename, widen: () => [] });
    }
  }

  /** Returns the type of the column. If `isRepeatable`, a second name can be added as another item of its list. */
  #visitColumn(column: YamlValue, isRepeatable: boolean = false): StaticType | undefined {
    const reference = this.#createColumnReference(column, isRepeatable);
    if (reference) this.references.push(reference);
    const { object, key } = parseColumnId(this.#getString(column)?.value ?? '');
    if (object.kind !== 'name' || !isStringLiteral(key)) return undefined;
    if (object.name === 'formula') return this.#getFormulaType(key.value);
    if (object.name === 'note') return getPropertyType(key.value, 'row');
    return getFieldType({ kind: 'file', owner: 'row' }, key.value);
  }

  #createColumnReference(column: YamlValue, isRepeatable: boolean): NameReference | undefined {
    const operand = this.#createOperand(column, isRepeatable);
    if (operand === undefined || operand.value === '') return undefined;
    const { object, key } = parseColumnId(operand.value);
    if (object.kind !== 'name' || object.name !== 'note') return undefined;
    const { rename, widen, ...location } = locateName(operand, key);
    // Without its namespace, a name such as `file.size` would identify another column.
    const qualify = (newName: string): string =>
      key.start === 0 && parseColumnId(newName).key.start > 0 ? `note.${newName}` : newName;
    return createPropertyReference(
      {
        ...location,
        rename: (newName) => rename(qualify(newName)),
        widen: widen && ((newName) => widen(qualify(newName))),
      },
      'ignoreCase',
    );
  }

  /** Returns undefined if `value` is not a string, or was already visited. */
  #createOperand(value: YamlValue, isRepeatable: boolean): Operand | undefined {
    const source = this.#source;
    const { node, inFlow, isListItem } = value;
    const scalar = this.#getString(value);
    if (scalar === undefined || this.#visitedScalars.has(node)) return undefined;
    this.#visitedScalars.set(node, undefined);
    const addAlternative: Operand['addAlternative'] = (alternative) => {
      const item = formatInlineYaml(alternative, inFlow, scalar.quoting);
      const quoteLength = Number(scalar.quoting !== 'plain');
      if (inFlow) return [{ start: scalar.end + quoteLength, end: scalar.end + quoteLength, text: `, ${item}` }];
      const marker = source.slice(source.lastIndexOf('\n', scalar.start) + 1, scalar.start - quoteLength);
      const end = findLineEnd(source, scalar.end);
      return /^ *- +$/.test(marker) ? [{ start: end, end, text: `\n${marker}${item}` }] : undefined;
    };
    return {
      value: scalar.value,
      toSourceRange: createRangeMapper(source, scalar),
      encodeEdit: (edit) => createEnclosingScalar(source, scalar, inFlow).encodeEdits([edit]),
      addAlternative: isRepeatable && isListItem ? addAlternative : undefined,
    };
  }
}

export function parseBaseNames(source: string): QueryNames {
  const base = Base.fromSource(source);
  if (base.parseError !== undefined) return { references: [], unparsedTexts: [source] };
  const finder = new BaseNameFinder(base);
  finder.visitBase();
  const { references, unparsedTexts } = finder;
  return { references, unparsedTexts, maySelect: compileMaySelect(base.definition) };
}
