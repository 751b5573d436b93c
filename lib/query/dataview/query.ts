// Runs Dataview queries against one snapshot.
import { createInvalidArgumentError, VaultError } from '../../core/errors.ts';
import type { VaultPath } from '../../core/paths.ts';
import { MAX_RESULT_BYTES, measureJsonBytes } from '../../core/result-size.ts';
import type { ListItemSummary } from '../../index/records/list-items.ts';
import { TASKS } from '../../index/records/tasks.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { isNoteFile, type NoteFile, type VaultFile } from '../../index/vault-file.ts';
import { pageOf, type Page, type PageOptions, type PageRequest } from '../../view/pagination.ts';
import type { DataviewSettings } from '../../obsidian-config/dataview.ts';
import { computeQueryLimitMs, runWithTimeout } from '../../core/timeout.ts';
import type { RecordedTask } from '../tasks.ts';
import { formatCell, truncateWithEllipsis } from '../values/cells.ts';
import { AllocationBudget, checkValueSize, ExpressionError } from '../values/limits.ts';
import { buildScopeWarnings } from '../warnings.ts';
import { evaluateExpression } from './evaluate.ts';
import type { DataviewContext } from './functions/builtin.ts';
import { parseDataviewLink } from './note-fields.ts';
import { PageIndex, TaskFields } from './pages.ts';
import { parseDataviewExpression } from './parse-expression.ts';
import { parseDataviewQuery, type DataviewQuery } from './parse-query.ts';
import { applyClause, forEachRow, type DataviewRow } from './clauses.ts';
import { createSourcePredicate } from './sources.ts';
import { toJsonCell } from './text.ts';
import { DateTime, isType, DataviewLink, MapFields, ExtendedFields, type Fields, type Value } from './values.ts';

export interface DataviewEnvironment extends DataviewSettings {
  snapshot: Snapshot;
  now: Date;
}

export interface MatchedTask extends RecordedTask {
  item: ListItemSummary;
  /** The keys of the task's groups, outermost first, joined by ` > `. */
  group: string | undefined;
}

type QueryRequest = PageRequest & { thisFile: VaultFile | undefined };

/** `clipped` is set if the page's only row exceeded the byte budget and its values were truncated. */
export type CellPage = Page<unknown[]> & { clipped?: true };

export type DataviewResult =
  | { kind: 'task'; tasks: MatchedTask[]; warnings: string[] }
  | { kind: 'table' | 'list' | 'calendar'; headers: string[]; page: CellPage };

const QUERY_SIZE_HINT = 'Narrow it with FROM, or put a WHERE before FLATTEN.';
const MAX_HEADER_LENGTH = 100;
const MAX_GROUP_KEY_LENGTH = 300;

/** Runs `operation`, and converts any parse or evaluation failure to a `VaultError`. */
function runWithQueryErrors<Result>(operation: () => Result): Result {
  try {
    return operation();
  } catch (error) {
    // A recursive lambda overflows the stack (RangeError), and a regex can be too large to compile (SyntaxError).
    const isOverflow = error instanceof RangeError || error instanceof SyntaxError;
    const cause = isOverflow ? new ExpressionError('it nests too deeply', 'TOO_LARGE') : error;
    if (!(cause instanceof ExpressionError)) throw cause;
    const hint = cause.code === 'TOO_LARGE' ? QUERY_SIZE_HINT : 'Fix the query.';
    throw new VaultError(cause.code, `Cannot run the Dataview query: ${cause.message}. ${hint}`);
  }
}

/** Returns the name of the GROUP BY whose groups are the final rows, or undefined if the rows are not groups. */
function getGroupName({ clauses }: DataviewQuery): string | undefined {
  const names: string[] = [];
  for (const clause of clauses) {
    if (clause.kind === 'GROUP BY') names.push(clause.name);
    else if (clause.kind === 'FLATTEN' && clause.name === names.at(-1)) names.pop();
  }
  return names.at(-1);
}

function collectTasks(row: Value, group: string | undefined, output: MatchedTask[]): void {
  let fields = row;
  while (fields instanceof ExtendedFields) fields = fields.base;
  if (fields instanceof TaskFields && fields.item.task) {
    output.push({ path: fields.page.path, item: fields.item, task: fields.item.task, group });
    checkValueSize(output.length);
  } else if (isType(fields, 'object')) {
    const key = truncateWithEllipsis(formatCell(toJsonCell(fields.get('key') ?? null)), MAX_GROUP_KEY_LENGTH);
    const nestedGroup = group === undefined ? key : `${group} > ${key}`;
    for (const member of [fields.get('rows') ?? []].flat()) collectTasks(member, nestedGroup, output);
  }
}

/** Paginates `rows`. A truncated row must remain an array, so the `clipped` flag is moved from it to the page. */
function buildCellPage(rows: readonly Value[][], request: PageRequest, options: PageOptions): CellPage {
  const page = pageOf(rows, request, (values) => values.map((value) => toJsonCell(value)), options);
  const firstRow: object | undefined = page.items[0];
  if (firstRow === undefined || Array.isArray(firstRow)) return page;
  const cells = Object.entries(firstRow).flatMap(([key, cell]: [string, unknown]) => (key === 'clipped' ? [] : [cell]));
  return { ...page, items: page.items.with(0, cells), clipped: true };
}

function evaluateColumns(query: DataviewQuery, rows: readonly DataviewRow[], context: DataviewContext): Value[][] {
  const { kind, columns, showsId } = query;
  const result: Value[][] = [];
  forEachRow('A column', rows, context, ({ id, fields }) => {
    context.budget.allocateList(columns.length);
    const values = columns.map(({ expression }) => evaluateExpression(expression, fields, context));
    if (kind === 'calendar' && values[0] === null) return;
    if (kind === 'calendar' && !isType(values[0], 'date')) throw new ExpressionError('CALENDAR needs a date');
    result.push(showsId ? [id, ...values] : values);
  });
  return result;
}

export class Dataview {
  readonly #environment: DataviewEnvironment;
  readonly #pages: PageIndex;

  constructor(environment: DataviewEnvironment) {
    this.#environment = environment;
    this.#pages = new PageIndex(environment.snapshot, environment.bookmarks);
  }

  runQuery(text: string, request: QueryRequest): DataviewResult {
    return runWithQueryErrors(() => {
      const query = parseDataviewQuery(text);
      const context = this.#createContext(request.thisFile);
      const { snapshot } = this.#environment;
      const pages = this.#pages;
      const limitMs = computeQueryLimitMs(snapshot.files.length);
      const { source } = query;
      const files = source
        ? runWithTimeout(
            QUERY_SIZE_HINT,
            () => pages.files.filter(createSourcePredicate(source, pages, context)),
            limitMs,
          )
        : pages.files;
      const invalidPaths = new Set(snapshot.filesWithParseErrors.map(({ path }) => path));
      const parsed = files.some(({ path }) => invalidPaths.has(path));
      context.warnings.push(...buildScopeWarnings(snapshot, { parsed, excluded: true }));
      // Decode the list items outside the query timeout, since that takes linear time.
      if (/\blists\b/.test(text)) for (const file of files) pages.getPage(file).getItems();
      const rows = files.flatMap((file) => this.#createRows(file, query.kind));
      return runWithTimeout(QUERY_SIZE_HINT, () => this.#executeQuery(query, rows, context, request), limitMs);
    });
  }

  /** Evaluates the inline query `text` in `thisFile`, and returns the value as a JSON cell. */
  evaluateInline(text: string, thisFile: VaultFile): unknown {
    return runWithQueryErrors(() => {
      const expression = parseDataviewExpression(text);
      const context = this.#createContext(thisFile);
      const evaluate = (): unknown => toJsonCell(evaluateExpression(expression, new MapFields(), context));
      return runWithTimeout('Simplify it.', evaluate, computeQueryLimitMs(this.#environment.snapshot.files.length));
    });
  }

  #createContext(thisFile: VaultFile | undefined): DataviewContext {
    const { snapshot, now, style } = this.#environment;
    const origin = { snapshot, path: thisFile?.path ?? ('' as VaultPath) };
    const createMissingNoteError = (reference: string): VaultError =>
      createInvalidArgumentError(`The query uses ${reference}. Pass this_note, the note that contains the query.`);
    return {
      now: DateTime.fromJSDate(now),
      style,
      warnings: [],
      budget: new AllocationBudget(),
      constantValues: new Map(),
      findPage: (link) => this.#pages.findPage(link.parts.target),
      resolveLink: (linkText) => {
        if (thisFile === undefined && /^\[\[(?:#|\]\])/.test(linkText))
          throw createMissingNoteError('a link to its own note');
        return parseDataviewLink(linkText, origin);
      },
      getThisPage: (): Fields => {
        if (thisFile === undefined) throw createMissingNoteError('"this"');
        return isNoteFile(thisFile) ? this.#pages.getPage(thisFile) : new MapFields();
      },
    };
  }

  #createRows(file: NoteFile, kind: DataviewQuery['kind']): DataviewRow[] {
    const id = DataviewLink.fromPath(file.path);
    if (kind !== 'task') return [{ id, fields: this.#pages.getPage(file) }];
    if (file.record.get(TASKS).length === 0) return [];
    const page = this.#pages.getPage(file);
    const tasks = [...page.getItems()].filter(([{ task }]) => task);
    return tasks.map(([item, itemFields]) => ({ id, fields: new TaskFields(page, item, itemFields) }));
  }

  #executeQuery(
    query: DataviewQuery,
    sourceRows: DataviewRow[],
    context: DataviewContext,
    request: PageRequest,
  ): DataviewResult {
    const { kind, columns, showsId } = query;
    const { warnings } = context;
    let rows = sourceRows;
    for (const clause of query.clauses) {
      // Dataview's manual says that GROUP BY has no effect on CALENDAR queries.
      if (kind !== 'calendar' || clause.kind !== 'GROUP BY') rows = applyClause(clause, rows, context);
    }
    if (kind === 'task') {
      const tasks: MatchedTask[] = [];
      for (const { fields } of rows) collectTasks(fields, undefined, tasks);
      return { kind, tasks, warnings };
    }
    const cells = evaluateColumns(query, rows, context);
    const idHeader = (kind === 'calendar' ? undefined : getGroupName(query)) ?? this.#environment.idHeader;
    const names = [...(showsId ? [idHeader] : []), ...columns.map(({ name }) => name)];
    const headers = names.map((name) => truncateWithEllipsis(name, MAX_HEADER_LENGTH));
    const budget = Math.max(MAX_RESULT_BYTES - measureJsonBytes(headers), 0);
    return { kind, headers, page: buildCellPage(cells, request, { warnings, budget }) };
  }
}
