import * as z from 'zod';
import { quote, VaultError } from '../../core/errors.ts';
import type { VaultPath } from '../../core/paths.ts';
import type { TextFile } from '../../formats/text-file.ts';
import { createUnreadableError, type VaultView } from '../../view/vault-view.ts';
import { flag, name, notePath, noteText, occurrence, position, shortText } from '../arguments.ts';
import { defineCommand, type EditContext } from '../command.ts';
import { isDataFile } from './create.ts';

async function loadDataFile(vault: VaultView, path: VaultPath): Promise<TextFile> {
  const file = await vault.load(path);
  if (file.content === undefined) throw createUnreadableError(file);
  return file.content;
}

/** Throws `CONFLICT` if another program has changed `file` since this process returned its text. */
function checkNoExternalChange({ vault: draft, returnedRevisions }: EditContext, file: TextFile): void {
  // An earlier step of a batch may have moved or edited the file.
  const origin = draft.getOrigin(file.path);
  const revisionOnDisk = draft.getInitialRevision(file.path) ?? file.revision;
  if (origin === undefined || !returnedRevisions.isChangedExternally(origin, revisionOnDisk)) return;
  throw new VaultError(
    'CONFLICT',
    `${quote(origin)} was changed by another program after it was last read. Read it again, and redo the edit on its current text.`,
  );
}

export const updateNote = defineCommand({
  name: 'obsidian_update_note',
  title: 'Edit a note',
  description:
    'Edits an existing note anywhere. Use the narrowest mode: replace_text (old_text, found once), insert_under_heading, replace_section (its subsections too; keeps the heading), ' +
    'append, prepend (after the frontmatter), or rename_heading (content is the new name; repairs links). replace rewrites the whole note and needs its exact path. replace and replace_text also edit a .base or .canvas. Added text continues a paragraph, list or table above it. Properties and tasks have their own tools.',
  destructive: true,
  revisable: true,
  input: {
    path: notePath,
    mode: z.enum([
      'replace',
      'replace_text',
      'insert_under_heading',
      'replace_section',
      'append',
      'prepend',
      'rename_heading',
    ]),
    content: noteText,
    old_text: noteText.optional(),
    replace_all: flag,
    heading: shortText.optional(),
    occurrence,
    position: position.describe('For insert_under_heading'),
    allow_shrink: flag.describe('Confirms that a replacement is meant to be much shorter'),
  },
  async edit(input, context) {
    const { vault } = context;
    const { planUpdate } = await import('../../changes/update.ts');
    const { path } = vault.requireEntireFile(await vault.findFile(input.path, { exact: input.mode === 'replace' }));
    const file = isDataFile(path) ? await loadDataFile(vault, path) : await vault.loadNote(path);
    const hasRevision = 'if_revision' in input && input.if_revision !== undefined;
    if ((input.mode === 'replace' || input.mode === 'replace_section') && !hasRevision)
      checkNoExternalChange(context, file);
    return planUpdate(vault, file, input, context.now);
  },
});

export const renameTag = defineCommand({
  name: 'obsidian_rename_tag',
  title: 'Rename a tag',
  description: 'Renames a tag and those nested under it across the vault: in text, properties, queries and bases.',
  destructive: true,
  input: { tag: name, new_tag: name },
  async edit({ tag, new_tag }, { vault }) {
    const { planTagRename } = await import('../../changes/rename-tag.ts');
    return planTagRename(vault, tag, new_tag);
  },
});
