// Applies the WHERE, SORT, GROUP BY, FLATTEN and LIMIT clauses, which run in source order.
import { quote } from '../../core/errors.ts';
import { checkValueSize, ExpressionError } from '../values/limits.ts';
import { sortByKeys, type KeyedItem } from '../values/operators.ts';
import { evaluateExpression } from './evaluate.ts';
import type { DataviewContext } from './functions/builtin.ts';
import type { Expression } from './expression.ts';
import type { Clause } from './parse-query.ts';
import {
  compareDataviewValues,
  groupByValue,
  isType,
  isTruthy,
  MapFields,
  ExtendedFields,
  type Fields,
  type Value,
} from './values.ts';

export interface DataviewRow {
  /** The link to the row's page, or the group key after GROUP BY. */
  id: Value;
  fields: Fields;
}

/**
 * Calls `processRow` for each row. As in Dataview, a row for which it fails is omitted, and the query fails only if
 * every row does. Unlike Dataview, this adds a warning about the omitted rows.
 */
export function forEachRow(
  clauseName: string,
  rows: readonly DataviewRow[],
  context: DataviewContext,
  processRow: (row: DataviewRow) => void,
): void {
  let failureCount = 0;
  let firstReason = '';
  for (const row of rows) {
    try {
      processRow(row);
    } catch (error) {
      if (!(error instanceof ExpressionError) || error.code !== 'INVALID_ARGUMENT') throw error;
      failureCount++;
      firstReason ||= `${isType(row.id, 'link') ? `for ${quote(row.id.parts.target)}, ` : ''}${error.message}`;
    }
  }
  if (failureCount === 0) return;
  if (failureCount === rows.length) throw new ExpressionError(`${clauseName} failed for every row: ${firstReason}`);
  context.warnings.push(`${clauseName} failed for ${failureCount} row(s), which Dataview also omits: ${firstReason}.`);
}

/** Splits `a and b and c` into its operands, so that WHERE can stop at the first false one. */
function splitConjunction(expression: Expression): Expression[] {
  if (expression.kind !== 'chain' || expression.rest.some(({ operator }) => operator !== '&')) return [expression];
  return [expression.first, ...expression.rest.map(({ operand }) => operand)];
}

function computeRowKeys(
  clauseName: string,
  rows: readonly DataviewRow[],
  keys: Expression[],
  context: DataviewContext,
): KeyedItem<DataviewRow, Value>[] {
  const keyedRows: KeyedItem<DataviewRow, Value>[] = [];
  forEachRow(clauseName, rows, context, (item) => {
    context.budget.allocateList(keys.length);
    keyedRows.push({ item, keys: keys.map((key) => evaluateExpression(key, item.fields, context)) });
  });
  return keyedRows;
}

export function applyClause(clause: Clause, rows: readonly DataviewRow[], context: DataviewContext): DataviewRow[] {
  const result: DataviewRow[] = [];
  switch (clause.kind) {
    case 'WHERE': {
      const conditions = splitConjunction(clause.expression);
      forEachRow(clause.kind, rows, context, (row) => {
        if (conditions.every((condition) => isTruthy(evaluateExpression(condition, row.fields, context))))
          result.push(row);
      });
      return result;
    }
    case 'FLATTEN':
      forEachRow(clause.kind, rows, context, ({ id, fields }) => {
        const value = evaluateExpression(clause.expression, fields, context);
        const items = isType(value, 'array') ? value : [value];
        checkValueSize(result.length + items.length);
        context.budget.allocateList(12 * items.length);
        for (const item of items) result.push({ id, fields: new ExtendedFields(fields, clause.name, item) });
      });
      return result;
    case 'SORT': {
      const expressions = clause.keys.map(({ expression }) => expression);
      const keyedRows = computeRowKeys(clause.kind, rows, expressions, context);
      return sortByKeys(
        keyedRows,
        clause.keys,
        (left, right, direction) => compareDataviewValues(left, right) * direction,
      );
    }
    case 'GROUP BY': {
      const keyedRows = computeRowKeys(clause.kind, rows, [clause.expression], context);
      return groupByValue(keyedRows, ({ keys }) => keys[0] ?? null).map(({ key, items }) => {
        const group = Object.entries({ key, rows: items.map(({ item }) => item.fields) });
        return { id: key, fields: new MapFields([...group, [clause.name, key]]) };
      });
    }
    case 'LIMIT': {
      const limit = evaluateExpression(clause.expression, new MapFields(), context);
      if (!isType(limit, 'number')) throw new ExpressionError('LIMIT requires a number');
      return rows.slice(0, limit);
    }
  }
}
