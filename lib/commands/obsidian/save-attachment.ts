import * as z from 'zod';
import { createFile } from '../../changes/create-file.ts';
import type { Draft } from '../../changes/draft/draft.ts';
import { planSaveAttachment } from '../../changes/save-attachment.ts';
import { createInvalidArgumentError, onVaultError, quote } from '../../core/errors.ts';
import {
  getExtension,
  getFileName,
  getParentPath,
  foldName,
  isWithin,
  joinPath,
  withNoteExtension,
  withoutExtension,
  type VaultPath,
} from '../../core/paths.ts';
import {
  hasBinaryExtension,
  getTypeFromExtension,
  ATTACHMENT_TYPES_DESCRIPTION,
  TEXT_FILE_TYPES,
} from '../../formats/attachment-types.ts';
import type { Note } from '../../formats/note.ts';
import { resolveInboxPath } from '../../obsidian-config/inbox.ts';
import { name, noteText, shortText } from '../arguments.ts';
import { defineCommand, type EditContext } from '../command.ts';
import {
  convertToJpeg,
  needsConversion,
  parseContentArguments,
  parseUpload,
  type AttachmentContent,
} from './attachment-content.ts';
import { loadPeriodicTarget } from './periodic-note.ts';

/**
 * Returns `path` with the extension of `type`. A numeric suffix avoids an existing file, since the caller did not choose
 * this name, or cannot choose another.
 */
async function findUnusedPath(draft: Draft, path: string, type: string): Promise<string> {
  const extension = type === getTypeFromExtension(path) ? getExtension(path) : `.${type}`;
  for (let counter = 0; ; counter++) {
    const candidate = `${withoutExtension(path)}${counter === 0 ? '' : ` ${counter}`}${extension}`;
    if ((await draft.findNameCollision(candidate as VaultPath)) === undefined) return candidate;
  }
}

/** Returns the note that `embed_in` names. A missing daily or periodic note is created from its template. */
async function loadEmbedTarget(
  context: EditContext,
  rawPath: string,
  exact: boolean,
): Promise<{ note: Note; warnings: string[] }> {
  const { vault } = context;
  const isExistingPath = (await vault.findFileAtPath(withNoteExtension(rawPath))) !== undefined;
  const target = isExistingPath ? undefined : await loadPeriodicTarget(context, rawPath);
  if (target === undefined) return { note: await vault.note(rawPath, { exact }), warnings: [] };
  const { note, exists } = target;
  if (!exists) await createFile(vault, note.path, { content: note, bytes: note.encode() });
  return target;
}

export const saveAttachment = defineCommand({
  name: 'obsidian_save_attachment',
  title: 'Save a file',
  description:
    "Creates a file in the Inbox. Over HTTP only, omit content and base64 to get an uploadUrl for the user's file.",
  destructive: false,
  input: {
    path: name.describe('Name with extension'),
    content: noteText.optional().describe('CSV, TSV, JSON, TXT, SVG, ICS, BibTeX'),
    base64: z.string().optional().describe('Image, PDF, audio, video, Office'),
    embed_in: shortText.optional().describe('Note to append its embed to'),
  },
  awaitsUpload: ({ content, base64 }) => !content && !base64,
  async edit(input, context) {
    const { vault, settings, caller, upload } = context;
    // An upload URL stores the paths that were resolved when it was issued, so they must not resolve to another file of
    // the same name.
    const isUploaded = typeof upload === 'object';
    let { path } = isUploaded ? input : await resolveInboxPath(vault, settings.inbox, input.path);
    if (!hasBinaryExtension(path) && !TEXT_FILE_TYPES.includes(getTypeFromExtension(path)))
      throw createInvalidArgumentError(
        `${quote(input.path)} has no supported extension: ${ATTACHMENT_TYPES_DESCRIPTION}. For a note, base or canvas, use obsidian_create_inbox_note.`,
      );
    let file: AttachmentContent = { bytes: Buffer.alloc(0), type: getTypeFromExtension(path) };
    if (upload === undefined) file = await parseContentArguments(path, caller.via, input);
    else if (isUploaded) file = await parseUpload(path, upload);
    const target =
      input.embed_in === undefined ? undefined : await loadEmbedTarget(context, input.embed_in, isUploaded);
    const convertedFrom = needsConversion(file.type, input.embed_in) ? file.type : undefined;
    if (convertedFrom) file = upload === 'awaited' ? { ...file, type: 'jpg' } : await convertToJpeg(file);
    if (isUploaded || file.type !== getTypeFromExtension(path)) path = await findUnusedPath(vault, path, file.type);
    const outcome = await planSaveAttachment(vault, await vault.newPath(path), file.bytes, target?.note, context.now);
    if (convertedFrom && upload !== 'awaited') Object.assign(outcome.result, { convertedFrom });
    if (target?.warnings.length) Object.assign(outcome.result, { warnings: target.warnings });
    // If the caller named an existing directory, it probably meant that one, and not a new one in the Inbox.
    const requestedDirectory = await vault
      .findExistingDirectory(getParentPath(input.path.replaceAll('\\', '/')))
      .catch(onVaultError(() => undefined));
    if (requestedDirectory && !isWithin(foldName(requestedDirectory), foldName(settings.inbox)))
      Object.assign(outcome.result, { suggestedPath: joinPath(requestedDirectory, getFileName(path)) });
    return outcome;
  },
});
