// Evaluates the `where` and `sort` arguments of a note query, which use the Bases language.
import { quote, VaultError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import type { NoteFile } from '../../index/vault-file.ts';
import { isKnownField } from '../properties.ts';
import { Interpreter, type BasesEnvironment } from './interpreter.ts';
import { compileFilter, sortFilesByKeys, runWithQueryLimits, type FileSortKey } from './query.ts';

export interface FileSelection {
  files: NoteFile[];
  /** The names of the properties that `where` and `sort` reference. */
  names: string[];
  warnings: string[];
}

/** Captures a hyphenated name. String literals match without a capture, so that their contents are skipped. */
const HYPHENATED_NAME_PATTERN =
  /"(?:[^"\\]|\\.){0,2000}"|'(?:[^'\\]|\\.){0,2000}'|(?<![\p{L}\p{N}_.])(?:note\.)?(\p{L}[\p{L}\p{N}_]*(?:-[\p{L}\p{N}_]+)+)(?![\p{L}\p{N}_(])/gu;
const MAX_HYPHENATED_NAME_COUNT = 20;
const MULTI_WORD_NAME_PATTERN = /^\p{L}[\p{L}\p{N}_-]*(?: [\p{L}\p{N}_]+)+$/u;

/** Splits `sort`, such as `rating desc, file.name`, at commas outside brackets and quotes. */
function splitSortKeys(sort: string): string[] {
  const keys = [''];
  let depth = 0;
  for (const [token] of sort.matchAll(/"(?:[^"\\]|\\.){0,2000}"|'(?:[^'\\]|\\.){0,2000}'|[^]/g)) {
    depth += Number('(['.includes(token)) - Number(')]'.includes(token));
    if (token === ',' && depth === 0) keys.push('');
    else keys[keys.length - 1] += token;
  }
  return keys;
}

/** Compiles `rawKey` as a literal property name if it is one, and otherwise as an expression. */
function compileSortKey(interpreter: Interpreter, snapshot: Snapshot, rawKey: string): FileSortKey {
  const [, minusSign, untrimmedSource = '', directionKeyword] =
    /^(-?)(.*?)(?:[\s:](asc|desc))?$/is.exec(rawKey.trim()) ?? [];
  const source = untrimmedSource.trim();
  const isName =
    !/^(?:file|note)\b(?![ -])/.test(source) &&
    (MULTI_WORD_NAME_PATTERN.test(source) || isKnownField(snapshot, source));
  return {
    evaluate: isName ? interpreter.compileColumn(`note.${source}`) : interpreter.compile(source),
    direction: minusSign || directionKeyword?.toLowerCase() === 'desc' ? -1 : 1,
  };
}

/** Returns the hyphenated names in `source` that are probably properties, not subtractions such as `end-start`. */
function findHyphenatedNames(snapshot: Snapshot, source: string): string[] {
  const names = new Set([...source.matchAll(HYPHENATED_NAME_PATTERN)].flatMap(([, name]) => name ?? []));
  const isOperand = (segment: string): boolean =>
    /^(?:\d+|file|note|value|index|acc)$/.test(segment) || isKnownField(snapshot, segment);
  return [...names]
    .slice(0, MAX_HYPHENATED_NAME_COUNT)
    .filter((name) => isKnownField(snapshot, name) || !name.split('-').every(isOperand));
}

export function selectFiles(
  environment: BasesEnvironment,
  files: readonly NoteFile[],
  where: string | undefined,
  sort: readonly string[],
): FileSelection {
  const { snapshot } = environment;
  const interpreter = new Interpreter({ ...environment, includesInlineFields: true });
  const misparsedNames = findHyphenatedNames(snapshot, where ?? '');
  const warnings = misparsedNames
    .slice(0, 3)
    .map((name) => `where parses ${quote(name)} as a subtraction. For a property, write note[${quote(name)}].`);
  try {
    const matchesWhere = compileFilter(interpreter, where);
    const rawKeys = sort.flatMap(splitSortKeys);
    if (rawKeys.length > LIMITS.listEntries)
      throw new VaultError('TOO_LARGE', `sort has more than ${LIMITS.listEntries} keys. Pass fewer.`);
    const keys = rawKeys.map((key) => compileSortKey(interpreter, snapshot, key));
    const unknownKeys = findHyphenatedNames(snapshot, sort.join()).filter((name) => !isKnownField(snapshot, name));
    const hyphenatedNames = [...misparsedNames, ...unknownKeys];
    const nameSegments = new Set(hyphenatedNames.flatMap((name) => name.split('-')));
    const referencedNames = [...interpreter.propertyNames];
    const names = [...hyphenatedNames, ...referencedNames.filter((name) => !nameSegments.has(name))];
    return {
      files: runWithQueryLimits(snapshot, () => sortFilesByKeys(files.filter(matchesWhere), keys)),
      names,
      warnings,
    };
  } catch (error) {
    throw error instanceof VaultError ? new VaultError(error.code, [error.message, ...warnings].join(' ')) : error;
  }
}
