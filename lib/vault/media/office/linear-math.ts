// The notation in which equations are written on one line, such as `x=(-b+√(b^2-4ac))/(2a)`.

/** Returns `operand` in parentheses, unless it is one number or one character. */
export function groupOperand(operand: string): string {
  return /^(?:[\d.]*|.|\([^()]*\))$/u.test(operand) ? operand : `(${operand})`;
}

export function formatFraction(numerator: string, denominator: string): string {
  return `${groupOperand(numerator)}/${groupOperand(denominator)}`;
}

export function formatScripts(base: string, subscript: string, superscript: string): string {
  return base + (subscript && `_${groupOperand(subscript)}`) + (superscript && `^${groupOperand(superscript)}`);
}

export function formatRoot(radicand: string, degree: string): string {
  return degree ? `${groupOperand(radicand)}^(1/${groupOperand(degree)})` : `√${groupOperand(radicand)}`;
}

export function formatMatrix(rows: string[][]): string {
  return rows.map((cells) => cells.join(', ')).join('; ');
}

/** Joins `terms`, with a space after a fraction or script that the next term would otherwise extend. */
export function joinTerms(terms: string[]): string {
  const nonEmptyTerms = terms.filter(Boolean);
  return nonEmptyTerms
    .map((term, index) => {
      const previous = nonEmptyTerms[index - 1] ?? '';
      const isAdjacent = /^[\p{L}\p{N}]/u.test(term) && /[\p{L}\p{N}]$/u.test(previous);
      return isAdjacent && (/[/^_√]/.test(previous) || term.includes('/')) ? ` ${term}` : term;
    })
    .join('');
}
