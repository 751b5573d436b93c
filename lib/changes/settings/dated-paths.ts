// Repairs the settings from which the path of a dated note is computed.
import { createMoment } from '../../core/dates.ts';
import { quote, VaultError } from '../../core/errors.ts';
import { getParentPath, isWithin, joinPath } from '../../core/paths.ts';
import { escapeFormat } from '../../formats/date-names.ts';
import {
  buildStringEdit,
  findNodes,
  findString,
  getNodeString,
  getParentObject,
  type JsonNode,
} from '../../formats/json-tree.ts';
import type { Edit } from '../../formats/splice.ts';
import { getMovedPath, renamePathSetting, splitPathSetting, type RepairContext } from './repair-context.ts';

/** Bracketed text, an escaped character, or a character that is in no Moment token. */
const LITERAL_TOKEN = /\[[^[\]]*\]|\\.|[^A-Za-z]/gy;
const DATE_VARIABLE = /\{\{\s*(?:date|start_date|end_date)\s*:([^{}]+)\}\}/g;

function formatToday(format: string): string {
  return createMoment(Date.now(), 'en').format(format);
}

/** Splits `format` into the directory that it produces for every date, and the format of the remaining path. */
function splitFormat(format: string): { directory: string; remainder: string } {
  const tokens = format.match(LITERAL_TOKEN) ?? [];
  const literal = tokens.map((token) => (token.length > 1 ? token.replace(/^\[|\]$|^\\/g, '') : token)).join('');
  const nameStart = literal.lastIndexOf('/') + 1;
  return {
    directory: splitPathSetting(literal.slice(0, nameStart)).path,
    remainder: escapeFormat(literal.slice(nameStart)) + format.slice(tokens.join('').length),
  };
}

/** Throws if the renames take today's `oldDirectory` anywhere but to `newDirectory`, which the repaired setting produces. */
function checkCurrentDirectory(context: RepairContext, oldDirectory: string, newDirectory: string): void {
  const movedDirectory = getMovedPath(context, oldDirectory);
  if (movedDirectory === undefined || movedDirectory === newDirectory) return;
  throw new VaultError(
    'NOT_ALLOWED',
    `${quote(oldDirectory)} is the directory of today's note by a date format in ${quote(context.content.path)}, which cannot follow it to ${quote(movedDirectory)}. Ask the owner to change that setting first, or move the notes in it instead.`,
  );
}

/** Notebook Navigator has a directory for each profile, and uses that of the selected one. */
function findFormatDirectory(settings: JsonNode, directoryKey: string): string {
  const directories = findNodes(settings, directoryKey);
  const profileId = findString(settings, 'vaultProfile');
  const selected = directories.find((node) => findString(getParentObject(node), 'id') === profileId);
  return splitPathSetting(getNodeString(selected ?? directories[0]) ?? '').path;
}

export function repairDateFormat(node: JsonNode, context: RepairContext): Edit[] {
  const format = getNodeString(node) ?? '';
  const settings = getParentObject(node);
  if (!format.includes('/') || settings === undefined || context.moves.length === 0) return [];
  const baseDirectory = findFormatDirectory(settings, context.setting.directoryKey ?? '');
  const newBaseDirectory = getMovedPath(context, baseDirectory) ?? baseDirectory;
  const { directory, remainder } = splitFormat(format);
  const movedDirectory = directory === '' ? undefined : getMovedPath(context, joinPath(baseDirectory, directory));
  let newFormat = format;
  if (movedDirectory !== undefined && isWithin(movedDirectory, newBaseDirectory)) {
    const { path: newDirectory } = splitPathSetting(movedDirectory.slice(newBaseDirectory.length));
    if (newDirectory !== directory) newFormat = joinPath(escapeFormat(newDirectory), remainder);
  }
  const isDisabled = findNodes(settings, 'enabled').some(({ value }) => value === false);
  if (!isDisabled)
    checkCurrentDirectory(
      context,
      getParentPath(joinPath(baseDirectory, formatToday(format))),
      getParentPath(joinPath(newBaseDirectory, formatToday(newFormat))),
    );
  return newFormat === format ? [] : [buildStringEdit(node, newFormat)];
}

/** In version 1 of Journals, a period's `folder` is relative to the `rootFolder` of its journal. */
function findJournalRoot(node: JsonNode): string {
  const period = getParentObject(node);
  return splitPathSetting(findString(period && getParentObject(period), 'rootFolder') ?? '').path;
}

export function repairDirectoryTemplate(node: JsonNode, context: RepairContext): Edit[] {
  const root = findJournalRoot(node);
  const newRoot = getMovedPath(context, root) ?? root;
  const render = (template: string): string =>
    template.replace(DATE_VARIABLE, (_variable, format: string) => formatToday(format));
  const value = getNodeString(node) ?? '';
  const newValue = renamePathSetting(value, (path) => {
    const movedPath = getMovedPath(context, joinPath(root, path));
    const isUnderRoot = movedPath !== undefined && isWithin(movedPath, newRoot);
    const newPath = isUnderRoot ? splitPathSetting(movedPath.slice(newRoot.length)).path : path;
    checkCurrentDirectory(
      context,
      render(joinPath(root, path)),
      render(splitPathSetting(`${newRoot}/${newPath}`).path),
    );
    return newPath === path ? undefined : newPath;
  });
  return newValue === undefined ? [] : [buildStringEdit(node, newValue)];
}
