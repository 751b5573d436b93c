// The syntax tree of a Dataview expression.
import type { Range } from '../../formats/splice.ts';
import type { Value } from './values.ts';

/** `range` is the node's position in the query, without enclosing parentheses. A synthesized node has none. */
export type Expression = ExpressionNode & { range?: Range };

type ExpressionNode =
  | { kind: 'literal'; value: Value }
  /** An expression that does not depend on the row, such as `date(today) - dur(1 week)`. It is evaluated once. */
  | { kind: 'constant'; expression: Expression }
  | { kind: 'link'; linkText: string }
  | { kind: 'name'; name: string }
  | { kind: 'list'; items: Expression[] }
  | { kind: 'object'; entries: [string, Expression][] }
  | { kind: 'member'; object: Expression; key: Expression }
  | { kind: 'call'; name: string; parameters: Expression[] }
  | { kind: 'apply'; callee: Expression; parameters: Expression[] }
  | { kind: 'lambda'; names: string[]; body: Expression }
  | { kind: 'not'; operand: Expression }
  | { kind: 'chain'; first: Expression; rest: { operator: string; operand: Expression }[] };
