import { quote, quoteAll } from '../core/errors.ts';
import { foldName, isWithin, type FileKind } from '../core/paths.ts';
import { INVALID_BYTES_REASON } from '../formats/encoding.ts';
import { DIAGNOSTICS } from '../index/records/metadata.ts';
import { UNPARSED_TEXT } from '../index/records/outline.ts';
import type { Snapshot } from '../index/snapshot.ts';
import type { RecordedFile, VaultFile } from '../index/vault-file.ts';

/** A problem with one file. `reason` completes a sentence that starts with the path. */
export interface FileWarning {
  path: string;
  reason: string;
}

export interface WarningScope {
  folder?: string;
  /** The kinds of file that the result depends on. The default is notes only. */
  kinds?: readonly FileKind[];
  /**
   * True if the result depends on properties, so that invalid frontmatter matters; `links` if only on the links in
   * them.
   */
  parsed?: boolean | 'links';
  /** True if the result also covers Obsidian's excluded files. */
  excluded?: boolean;
}

const MAX_EXPLAINED_COUNT = 8;
const MAX_NAMED_COUNT = 25;
const MAX_NAMED_INVALID_NOTE_COUNT = 3;
const DOCTOR_HINT = '"vaultwright doctor" lists them all.';

/** Formats the first `warnings` in full and only names the rest, so that they cannot displace the result. */
export function describeWarnings(warnings: readonly FileWarning[]): string[] {
  const explained = warnings.slice(0, MAX_EXPLAINED_COUNT).map(({ path, reason }) => `${quote(path)} ${reason}.`);
  const otherPaths = warnings.slice(MAX_EXPLAINED_COUNT).map(({ path }) => path);
  return otherPaths.length === 0 ? explained : [...explained, `Likewise ${quoteAll(otherPaths, MAX_NAMED_COUNT)}.`];
}

function isInScope(
  file: VaultFile,
  { folder: directory = '', kinds = ['note'], excluded = false }: WarningScope,
): boolean {
  return (excluded || !file.excluded) && kinds.includes(file.kind) && isWithin(file.path, directory);
}

function findUnreadableEntries(snapshot: Snapshot, scope: WarningScope): FileWarning[] {
  const directories = snapshot.directories.filter(({ path, problem }) => problem && isWithin(path, scope.folder ?? ''));
  const files = snapshot.unreadableFiles.filter((file) => isInScope(file, scope));
  return [...directories, ...files].map(({ path, problem }) => ({ path, reason: problem?.reason ?? '' }));
}

function findFilesWithParseErrors(snapshot: Snapshot, scope: WarningScope): RecordedFile[] {
  const isRelevant = ({ record }: RecordedFile): boolean =>
    scope.parsed === true || record.get(DIAGNOSTICS).mayHideLinks === true;
  return scope.parsed ? snapshot.filesWithParseErrors.filter((file) => isInScope(file, scope) && isRelevant(file)) : [];
}

function toParseWarning({ path, record }: RecordedFile): FileWarning {
  return { path, reason: record.get(DIAGNOSTICS).parseError ?? '' };
}

/** Returns one warning per visible file in `scope` that has invalid bytes, in path order. */
function findEncodingWarnings(snapshot: Snapshot, scope: WarningScope): FileWarning[] {
  return snapshot
    .findByKeys('diagnostics', ['hasInvalidBytes'])
    .filter((file) => isInScope(file, scope))
    .map(({ path }) => ({ path, reason: `${INVALID_BYTES_REASON}; convert it to UTF-8` }));
}

/** Returns one warning per unreadable or unparsable file in `scope`. */
export function findWarnings(snapshot: Snapshot, scope: WarningScope): FileWarning[] {
  return [...findUnreadableEntries(snapshot, scope), ...findFilesWithParseErrors(snapshot, scope).map(toParseWarning)];
}

/**
 * True if `path` is in a template directory. Placeholders can make a template's frontmatter invalid until it is used.
 */
export function isTemplate(snapshot: Snapshot, path: string): boolean {
  const foldedPath = foldName(path);
  return (
    foldedPath.includes('templates/') ||
    snapshot.templateDirectories.some((directory) => isWithin(foldedPath, foldName(directory)))
  );
}

/** Returns warnings about the files in `scope` that a result had to omit. Notes with invalid frontmatter share one. */
export function buildScopeWarnings(snapshot: Snapshot, scope: WarningScope = {}): string[] {
  const invalidFiles = findFilesWithParseErrors(snapshot, scope).filter(({ path }) => !isTemplate(snapshot, path));
  const fileWarnings = [
    ...findUnreadableEntries(snapshot, scope),
    ...invalidFiles.filter(({ kind }) => kind !== 'note').map(toParseWarning),
  ];
  const warnings = [...snapshot.settingsWarnings, ...describeWarnings(fileWarnings)];
  if (fileWarnings.length > MAX_EXPLAINED_COUNT + MAX_NAMED_COUNT) warnings.push(`${warnings.pop()} ${DOCTOR_HINT}`);
  const notes = invalidFiles.filter(({ kind }) => kind === 'note');
  if (notes.length === 0) return warnings;
  const paths = notes.map(({ path }) => path);
  const pathList = quoteAll(paths, MAX_NAMED_INVALID_NOTE_COUNT);
  const summary =
    notes.length === 1
      ? `${pathList} ${notes[0]?.record.get(DIAGNOSTICS).parseError}.`
      : `${notes.length} notes have frontmatter that does not parse, so their properties do not count: ${pathList}.`;
  return [...warnings, `${summary} See the report invalid_frontmatter of obsidian_graph.`];
}

/**
 * Returns the files in which a reference to `names` could be missed: unreadable files, and files with an unparsed part
 * that contains one of the names. `canReference` replaces that substring test.
 */
export function findUncheckedFiles(
  snapshot: Snapshot,
  names: readonly string[],
  kinds: readonly FileKind[],
  canReference?: (file: RecordedFile, unparsedText: string) => boolean,
): FileWarning[] {
  const scope = { kinds, parsed: true, excluded: true };
  const nameForms = [...new Set(names.flatMap((name) => [name, name.replaceAll(' ', '%20')]).map(foldName))];
  const containsAnyForm = (text: string): boolean => {
    const foldedText = foldName(text);
    return nameForms.some((form) => foldedText.includes(form));
  };
  const invalidFiles = findFilesWithParseErrors(snapshot, scope).filter((file) => {
    const unparsedText = file.record.get(UNPARSED_TEXT);
    return canReference?.(file, unparsedText) ?? containsAnyForm(unparsedText);
  });
  // Invalid bytes can conceal only a name that is not ASCII.
  const undecodable = nameForms.some((form) => /[^ -~]/.test(form)) ? findEncodingWarnings(snapshot, scope) : [];
  return [...findUnreadableEntries(snapshot, scope), ...invalidFiles.map(toParseWarning), ...undecodable];
}
