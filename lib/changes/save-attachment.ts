import { posix } from 'node:path';
import { getFileName, getParentPath, isReservedName, type VaultPath } from '../core/paths.ts';
import { hasBinaryExtension } from '../formats/attachment-types.ts';
import { decodeValidText } from '../formats/encoding.ts';
import { addText } from '../formats/markdown/add-text.ts';
import type { ContentRule } from '../formats/markdown/content-rule.ts';
import { findBodyEnd } from '../formats/markdown/insertion-point.ts';
import type { Note } from '../formats/note.ts';
import type { Properties } from '../formats/yaml/document.ts';
import { createFileContent } from '../index/vault-file.ts';
import { getPathSetting, readSettingsObject } from '../obsidian-config/obsidian.ts';
import { createFile } from './create-file.ts';
import type { Draft } from './draft/draft.ts';
import { formatNewLink } from './links/new-link.ts';
import type { Outcome } from './outcome.ts';
import { loadContentRules } from './task-insertion.ts';

/**
 * Returns the path at which Obsidian would save the attachment, if it differs from `path`. A setting that starts with
 * `./` is relative to the directory of `note`.
 */
function getConfiguredAttachmentPath(
  appSettings: Properties | undefined,
  path: VaultPath,
  note: Note | undefined,
): string | undefined {
  const directory = getPathSetting(appSettings, 'attachmentFolderPath');
  const baseDirectory = /^\.(?:\/|$)/.test(directory) ? note && getParentPath(note.path) : '';
  if (directory === '' || baseDirectory === undefined) return undefined;
  const configuredPath = posix.join(baseDirectory, directory, getFileName(path));
  return configuredPath === path || configuredPath.split('/').some(isReservedName) ? undefined : configuredPath;
}

/** Appends `embed` as a separate paragraph, which `rules` turn into a card on a Kanban board. */
function withEmbed(note: Note, embed: string, rules: readonly ContentRule[]): Note {
  const above = note.text.slice(note.bodyStart, findBodyEnd(note));
  const separator = above.trim() === '' || above.endsWith('\n\n') ? '' : '\n';
  return addText(note, separator + embed, {}, rules).after;
}

/** Plans saving `bytes` at `path`, which must not exist. If `note` is passed, appends an embed of the file to it. */
export async function planSaveAttachment(
  draft: Draft,
  path: VaultPath,
  bytes: Buffer,
  note: Note | undefined,
  now: Date,
): Promise<Outcome> {
  const appSettings = await readSettingsObject(draft, 'app.json');
  // Text is decoded so that a later batch step can edit it. Only an upload can have an invalid encoding.
  const text = !hasBinaryExtension(path) && decodeValidText(bytes);
  const content = text && 'source' in text ? createFileContent(path, text) : undefined;
  const repairCounts = await createFile(draft, path, { bytes, content });
  const configuredPath = getConfiguredAttachmentPath(appSettings, path, note);
  const suggestedPath = configuredPath && !draft.isHidden(configuredPath) ? configuredPath : undefined;
  const result = { path, size: bytes.length || undefined, embeddedIn: note?.path, suggestedPath, ...repairCounts };
  if (note === undefined) return { summary: { kind: 'action', verb: 'save', object: path }, subjects: [path], result };
  const embed = await formatNewLink(draft, note.path, { path, subpath: undefined }, { isEmbed: true });
  // `createFile` may have repaired links in `note`.
  const currentNote = await draft.loadNote(note.path);
  draft.write(currentNote, withEmbed(currentNote, embed, await loadContentRules(draft, now)));
  return {
    summary: { kind: 'action', verb: 'save', object: `${path}, embedded in ${note.path}` },
    subjects: [path, note.path],
    result,
  };
}
