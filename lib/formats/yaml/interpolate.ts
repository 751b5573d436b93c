// Substitutes text into a template's YAML, with the quoting that keeps each scalar a single scalar.
import type { Document } from 'yaml';
import { appendToGroup } from '../../core/collections.ts';
import { loadYaml } from '../../core/lazy-imports.ts';
import { findLineEnd, findLineStart } from '../lines.ts';
import { escapeForQuoting } from '../quoted-string.ts';
import { shiftRanges, splice, type Edit } from '../splice.ts';
import { parseYamlDocument, toQuotedString, YamlError } from './document.ts';
import { formatInlineYaml } from './write.ts';

/** The range of a variable, and the text that replaces it. */
export interface Substitution extends Edit {
  /** True if the text may parse as a number, as intended for `{{date:YYYY}}`. */
  mayBeNumber: boolean;
}

function parseIfValid(source: string): Document.Parsed | undefined {
  try {
    return parseYamlDocument(source);
  } catch (error) {
    if (error instanceof YamlError) return undefined;
    throw error;
  }
}

function interpolatePlainScalar(rawText: string, substitutions: readonly Substitution[], inFlow: boolean): string {
  // YAML folds the template's line breaks, but those in a substitution are part of the value.
  const folds = [...rawText.matchAll(/\n[ \t]*/g)].map(({ 0: match, index }) => ({
    start: index,
    end: index + match.length,
    text: ' ',
  }));
  const value = splice(rawText, [...substitutions, ...folds]);
  const isNumber = /^\d+(?:\.\d+)?$/.test(value) && substitutions.every(({ mayBeNumber }) => mayBeNumber);
  return isNumber ? value : formatInlineYaml(value, inFlow);
}

/** Rewrites a single-quoted scalar in double quotes, which alone can escape a line break. */
function requoteScalar(rawText: string, substitutions: readonly Substitution[]): string {
  const escapedSubstitutions = substitutions.map((substitution) => ({
    ...substitution,
    text: escapeForQuoting(['single'], substitution.text),
  }));
  return formatInlineYaml(splice(rawText, escapedSubstitutions).replaceAll("''", "'"), false, 'double');
}

/** Indents each line of `substitution` so that it stays inside its block scalar. */
function indentLines(source: string, substitution: Substitution): Edit {
  if (!substitution.text.includes('\n')) return substitution;
  const [indent = ''] = /^ */.exec(source.slice(findLineStart(source, substitution.start), substitution.start)) ?? [];
  return { ...substitution, text: substitution.text.replaceAll('\n', `\n${indent}`) };
}

function joinLines(substitution: Substitution): Edit {
  return { ...substitution, text: substitution.text.replaceAll('\n', ' ') };
}

/** `substitutions` must be in text order. Those outside any scalar, as in a comment, are joined into one line. */
function interpolateDocument(
  source: string,
  document: Document.Parsed,
  substitutions: readonly Substitution[],
): Edit[] {
  const { visit, isCollection } = loadYaml();
  const edits: Edit[] = [];
  let nextIndex = 0;
  const takeBefore = (offset: number): Substitution[] => {
    const firstIndex = nextIndex;
    while ((substitutions[nextIndex]?.start ?? Infinity) < offset) nextIndex++;
    return substitutions.slice(firstIndex, nextIndex);
  };
  visit(document, {
    Scalar(_key, scalar, parents) {
      const { start, end, quoting } = toQuotedString(source, scalar, '');
      for (const inComment of takeBefore(start)) edits.push(joinLines(inComment));
      const inScalar = takeBefore(end);
      if (quoting === 'block') {
        for (const substitution of inScalar) edits.push(indentLines(source, substitution));
      } else if (quoting === 'single' && inScalar.some(({ text }) => /\p{Cc}/u.test(text))) {
        const text = requoteScalar(source.slice(start, end), shiftRanges(inScalar, -start));
        edits.push({ start: start - 1, end: end + 1, text });
      } else if (quoting !== 'plain') {
        for (const substitution of inScalar)
          edits.push({ ...substitution, text: escapeForQuoting([quoting], substitution.text) });
      } else if (inScalar.length > 0) {
        const inFlow = parents.some((parent) => isCollection(parent) && parent.flow);
        edits.push({
          start,
          end,
          text: interpolatePlainScalar(source.slice(start, end), shiftRanges(inScalar, -start), inFlow),
        });
      }
    },
  });
  return edits.concat(takeBefore(Infinity).map(joinLines));
}

/** Interpolates line by line, for YAML that is invalid until its Templater code has run. */
function interpolateLines(source: string, substitutions: readonly Substitution[]): Edit[] {
  const lines = new Map<number, Substitution[]>();
  for (const substitution of substitutions)
    appendToGroup(lines, findLineStart(source, substitution.start), substitution);
  return [...lines].flatMap(([start, lineSubstitutions]) => {
    const line = source.slice(start, findLineEnd(source, start));
    const document = parseIfValid(line);
    return document
      ? shiftRanges(interpolateDocument(line, document, shiftRanges(lineSubstitutions, -start)), start)
      : lineSubstitutions;
  });
}

/** Returns the edits that apply `substitutions` to the YAML between `start` and `end` of `text`. */
export function interpolateYaml(
  text: string,
  start: number,
  end: number,
  substitutions: readonly Substitution[],
): Edit[] {
  if (substitutions.length === 0) return [];
  const sourceSubstitutions = shiftRanges(substitutions, -start);
  // Braces are YAML syntax, so each variable is parsed as a placeholder word of the same length.
  const placeholders = sourceSubstitutions.map((substitution) => ({
    ...substitution,
    text: 'x'.repeat(substitution.end - substitution.start),
  }));
  const source = splice(text.slice(start, end), placeholders);
  const document = parseIfValid(source);
  return shiftRanges(
    document
      ? interpolateDocument(source, document, sourceSubstitutions)
      : interpolateLines(source, sourceSubstitutions),
    start,
  );
}
