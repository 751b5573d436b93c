import { isMapping } from '../../core/json.ts';
import { createInvalidArgumentError, quote, quoteAll, VaultError } from '../../core/errors.ts';
import { foldName, type VaultPath } from '../../core/paths.ts';
import { MAX_RESULT_BYTES, measureJsonBytes } from '../../core/result-size.ts';
import type { Base } from '../../formats/base.ts';
import type { Properties } from '../../formats/yaml/document.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import type { VaultFile } from '../../index/vault-file.ts';
import { pageOf, truncateToBudget, type Page, type PageRequest } from '../../view/pagination.ts';
import { computeQueryLimitMs, runWithTimeout } from '../../core/timeout.ts';
import { ExpressionError } from '../values/limits.ts';
import { sortByKeys, type SortDirection } from '../values/operators.ts';
import { buildScopeWarnings } from '../warnings.ts';
import { Interpreter, type Evaluator, type BasesEnvironment } from './interpreter.ts';
import { areValuesEqual, compareForSort } from './operators.ts';
import { isEmpty, isTruthy, isType, toJson, type Value } from './values.ts';

export interface BasePage extends Page<{ path: VaultPath; group?: unknown; values: Properties }> {
  view: string;
  views: string[];
}

export interface BaseRequest extends PageRequest {
  view?: string;
  thisFile: VaultFile | undefined;
}

type FileFilter = (file: VaultFile) => boolean;

export interface FileSortKey {
  evaluate: Evaluator;
  direction: SortDirection;
}

/** Runs `operation` under the query timeout, and reports a size or stack overflow as TOO_LARGE. */
export function runWithQueryLimits<Result>({ files }: Snapshot, operation: () => Result): Result {
  try {
    return runWithTimeout(
      'Simplify its expressions, or put a cheap filter first.',
      operation,
      computeQueryLimitMs(files.length),
    );
  } catch (error) {
    if (!(error instanceof ExpressionError || error instanceof RangeError)) throw error;
    throw new VaultError('TOO_LARGE', 'A column or sort key is too large or too deep to use. Simplify its formula.');
  }
}

export function sortFilesByKeys<File extends VaultFile>(files: File[], keys: readonly FileSortKey[]): File[] {
  const rows = files.map((item) => ({ item, keys: keys.map(({ evaluate }) => evaluate(item)) }));
  return sortByKeys(rows, keys, compareForSort);
}

function createMalformedBaseError(description: string): VaultError {
  return createInvalidArgumentError(`The base has ${description}. Fix it in Obsidian.`);
}

export function compileFilter(interpreter: Interpreter, filter: unknown): FileFilter {
  if (filter === undefined || filter === null || filter === '') return () => true;
  if (typeof filter === 'string' || typeof filter === 'boolean') {
    const evaluate = interpreter.compile(String(filter));
    return (file) => isTruthy(evaluate(file));
  }
  if (!isMapping(filter))
    throw createMalformedBaseError('a filter that is neither an expression nor an and, or or not group');
  const groups = Object.entries(filter).map(([kind, members]): FileFilter => {
    const memberFilters = [members ?? []].flat().map((member) => compileFilter(interpreter, member));
    if (kind === 'and') return (file) => memberFilters.every((memberFilter) => memberFilter(file));
    if (kind === 'or')
      return (file) => memberFilters.length === 0 || memberFilters.some((memberFilter) => memberFilter(file));
    if (kind === 'not') return (file) => !memberFilters.some((memberFilter) => memberFilter(file));
    throw createMalformedBaseError(`a filter group named ${quote(kind)}, which is not and, or or not`);
  });
  return (file) => groups.every((group) => group(file));
}

function selectView(
  base: Base,
  requestedName: string | undefined,
): { view: Properties; name: string; names: string[] } {
  const declaredViews = base.definition.views ?? [];
  if (!Array.isArray(declaredViews) || !declaredViews.every(isMapping))
    throw createMalformedBaseError('a "views" value that is not a list of views');
  const views = declaredViews.length > 0 ? declaredViews : [{ name: 'Table' }];
  const names = views.map(({ name }, index) =>
    typeof name === 'string' || typeof name === 'number' ? String(name) : `View ${index + 1}`,
  );
  const exactIndex = requestedName === undefined ? 0 : names.indexOf(requestedName);
  const index = exactIndex >= 0 ? exactIndex : names.map(foldName).indexOf(foldName(requestedName ?? ''));
  const view = views[index];
  if (view) return { view, name: names[index] ?? '', names };
  const hint = `Use one of: ${quoteAll(names, 30)}.`;
  throw new VaultError('NO_MATCH', `${quote(base.path)} has no view ${quote(requestedName ?? '')}. ${hint}`);
}

function parseGroupOrder(interpreter: Interpreter, { path }: Base, groupOrder: unknown): Value[] {
  if (!Array.isArray(groupOrder)) throw createMalformedBaseError('a "groupOrder" that is not a list');
  return groupOrder.map((entry) => interpreter.parseYamlValue(entry, path));
}

function isInGroup(value: Value, group: Value): boolean {
  if (isEmpty(value) || isEmpty(group)) return isEmpty(value) && isEmpty(group);
  // `==` accepts the name of a link's target, but that text forms a separate group.
  return !(isType(group, 'link') && isType(value, 'string')) && areValuesEqual(value, group);
}

/** Returns the `files` whose group is in `groups`, in that order. The order within a group is preserved. */
function applyGroupOrder(files: readonly VaultFile[], getGroup: Evaluator, groups: readonly Value[]): VaultFile[] {
  const members = groups.map((): VaultFile[] => []);
  for (const file of files) {
    const value = getGroup(file);
    members[groups.findIndex((group) => isInGroup(value, group))]?.push(file);
  }
  return members.flat();
}

export function queryBase(environment: BasesEnvironment, base: Base, request: BaseRequest): BasePage {
  if (base.parseError !== undefined)
    throw createInvalidArgumentError(`${quote(base.path)} ${base.parseError}. Fix it in Obsidian.`);
  const { snapshot } = environment;
  const { filters, formulas } = base.definition;
  const { view, name, names } = selectView(base, request.view);
  const warnings = buildScopeWarnings(snapshot, { parsed: true });
  const interpreter = new Interpreter(environment, isMapping(formulas) ? formulas : {}, request.thisFile);
  const failedColumnIds = new Set<string>();
  return runWithQueryLimits(snapshot, () => {
    /** As in Obsidian, a cell that fails is null and the query continues. Adds one warning per column. */
    function compileCellEvaluator(id: string): Evaluator {
      const evaluate = interpreter.compileColumn(id);
      return (file) => {
        try {
          return evaluate(file);
        } catch (error) {
          if (!(error instanceof VaultError) || error.code !== 'INVALID_ARGUMENT') throw error;
          if (!failedColumnIds.has(id))
            warnings.push(`${quote(id)} is null in rows where evaluation fails. ${error.message}`);
          failedColumnIds.add(id);
          return null;
        }
      };
    }
    /** Obsidian leaves a deleted formula's name in the view and shows an empty column, so that is not an error. */
    function compileViewColumn(id: string): Evaluator {
      if (!id.startsWith('formula.') || interpreter.hasFormula(id.slice('formula.'.length)))
        return compileCellEvaluator(id);
      warnings.push(`The view references ${quote(id)}, which the base does not define, so it is empty.`);
      return () => null;
    }
    const matchesFilters = compileFilter(interpreter, { and: [filters, view.filters] });
    const keys = [view.groupBy ?? [], view.sort ?? []].flat().map((entry: unknown): FileSortKey => {
      const sortEntry: Properties = isMapping(entry) ? entry : { property: entry };
      // Early versions of Obsidian wrote `column` instead of `property`.
      const id = sortEntry.property ?? sortEntry.column;
      if (typeof id !== 'string') throw createMalformedBaseError('a sort entry without a property');
      const isDescending = typeof sortEntry.direction === 'string' && sortEntry.direction.toUpperCase() === 'DESC';
      return { evaluate: compileViewColumn(id), direction: isDescending ? -1 : 1 };
    });
    const [groupKey] = [view.groupBy ?? []].flat().length > 0 ? keys : [];
    const columnIds = [view.order ?? ['file.name']].flat().map(String);
    const columns = columnIds.map((id) => [id, compileViewColumn(id)] as const);
    const limit = Number(view.limit ?? 0);
    if (!(limit >= 0)) throw createMalformedBaseError('a "limit" that is not a non-negative number');
    const matchingFiles = snapshot.files.filter((file) => !file.excluded && matchesFilters(file));
    const sortedFiles = sortFilesByKeys(matchingFiles, keys);
    const groupOrder = view.groupOrder ?? undefined;
    const visibleFiles =
      groupKey && groupOrder !== undefined
        ? applyGroupOrder(sortedFiles, groupKey.evaluate, parseGroupOrder(interpreter, base, groupOrder))
        : sortedFiles;
    const files = visibleFiles.slice(0, limit || undefined);
    const toRow = (file: VaultFile): BasePage['items'][number] => ({
      path: file.path,
      group: groupKey && toJson(groupKey.evaluate(file)),
      values: Object.fromEntries(columns.map(([id, evaluate]) => [id, toJson(evaluate(file))])),
    });
    const viewFields = truncateToBudget({ view: name, views: names }, MAX_RESULT_BYTES / 4);
    const budget = MAX_RESULT_BYTES - measureJsonBytes(viewFields);
    return { ...pageOf(files, request, toRow, { warnings, budget }), ...viewFields };
  });
}
