// Divides a search into the words that rank its results and the conditions that filter them.
import { listConditions, parseExpression, type Expression } from './expression.ts';
import { tokenizeSearchQuery, type Condition } from './tokens.ts';

export interface ParsedQuery {
  /** The plain words and phrases outside any `OR` or negation. A result needs one of their terms. */
  words: string[];
  /** The words and phrases of alternatives. They add to the score, and `conditions` decides which a result needs. */
  alternativeWords: string[];
  /** All of them must hold. */
  conditions: Expression[];
}

export interface ParseOptions {
  caseSensitive?: boolean;
  /** Makes each plain word a condition, as it is in Obsidian. */
  requiresAllWords?: boolean;
}

/** Returns the operands that must all hold, without the groups that have neither `OR` nor a negation. */
function listConjuncts(expression: Expression): Expression[] {
  if (expression.kind !== 'compound' || expression.negated || expression.alternatives.length > 1) return [expression];
  return expression.alternatives.flat().flatMap(listConjuncts);
}

function listWords(conditions: readonly Condition[]): string[] {
  return conditions.flatMap(({ kind, value = '', negated }) =>
    (kind === 'word' || kind === 'phrase') && !negated ? value : [],
  );
}

function withCaseSensitivity(expression: Expression): Expression {
  if (expression.kind !== 'compound') return { ...expression, isCaseSensitive: true };
  return { ...expression, alternatives: expression.alternatives.map((operands) => operands.map(withCaseSensitivity)) };
}

/** Throws `INVALID_ARGUMENT` for syntax that cannot be evaluated. */
export function parseSearchQuery(query: string, { caseSensitive, requiresAllWords }: ParseOptions = {}): ParsedQuery {
  const conjuncts = listConjuncts(parseExpression(query));
  const conditions = conjuncts.filter(({ kind, negated }) => requiresAllWords || kind !== 'word' || negated);
  return {
    words: listWords(conjuncts.filter((conjunct) => conjunct.kind !== 'compound')),
    alternativeWords: listWords(conjuncts.filter(({ kind }) => kind === 'compound').flatMap(listConditions)),
    conditions: caseSensitive ? conditions.map(withCaseSensitivity) : conditions,
  };
}

/** Returns the plain words and phrases of an entry of `also`, whose conditions do not count. */
export function parseVariantWords(variant: string): string[] {
  return tokenizeSearchQuery(variant).flatMap(({ source, condition }) => (condition ? listWords([condition]) : source));
}
