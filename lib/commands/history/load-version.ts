// Resolves the argument `before_change`, which is a recorded change's id, a `git:HASH` or a date.
import { parseTime } from '../../core/dates.ts';
import { quote, VaultError } from '../../core/errors.ts';
import { getFileKind, type VaultPath } from '../../core/paths.ts';
import type { Context } from '../command.ts';
import { loadVersionBefore, type NoteVersion } from '../versions.ts';
import { withHistory } from './history-source.ts';
import { COMMIT_ID_PREFIX } from './note-log.ts';
import { loadAtTime, loadBeforeCommit } from './past-version.ts';

/** Matches what is meant as a date, valid or not. A change's id starts with nine characters before its hyphen. */
const DATE_START = /^\s*(?:\d{1,4}[-/.]|today|yesterday|tomorrow)/i;

/** `diskPath` is the file that `name` now resolves to, if any. */
export async function loadVersion(
  context: Context,
  reference: string,
  name: string,
  diskPath: VaultPath | undefined,
): Promise<NoteVersion> {
  const time = DATE_START.test(reference) ? parseTime('before_change', reference, context.now) : undefined;
  if (time === undefined && !reference.startsWith(COMMIT_ID_PREFIX))
    return loadVersionBefore(context, reference, name, diskPath);
  if (diskPath !== undefined && getFileKind(diskPath) !== 'note')
    throw new VaultError('NOT_A_NOTE', `${quote(diskPath)} is not a Markdown note. To get it back, undo the change.`);
  const note = { name, diskPath };
  return withHistory(context, (source) =>
    time === undefined ? loadBeforeCommit(source, reference, note) : loadAtTime(source, time, note),
  );
}

/** Like `loadVersion`, but `rawPath` is a caller's argument, which may include a section. */
export async function loadVersionSection(
  context: Context,
  reference: string,
  rawPath: string,
): Promise<NoteVersion & { section: string | undefined }> {
  const { vault } = context;
  const match = await vault.tryFind(rawPath);
  const { target = rawPath, subpath } = vault.parseLinkArgument(rawPath) ?? {};
  const version = await loadVersion(context, reference, target, match?.isDirectory ? undefined : match?.path);
  return { ...version, section: match ? match.subpath : subpath };
}
