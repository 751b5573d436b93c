import { toSameRow, pageOf } from '../../view/pagination.ts';
import { name, pageArguments, shortText } from '../arguments.ts';
import { defineCommand } from '../command.ts';

export const history = defineCommand({
  name: 'obsidian_history',
  title: 'List past changes',
  description:
    'Lists changes made here, newest first; with path or containing, also Git commits. A changeId as before_change gets the text before it.',
  input: {
    path: shortText.optional().describe('Only this file, even if renamed or deleted'),
    containing: shortText.optional().describe('Finds when this text was first written, or removed'),
    ...pageArguments(),
  },
  async run(input, context) {
    const { listHistory } = await import('../history/list-history.ts');
    return listHistory(context, input);
  },
});

export const listTrash = defineCommand({
  name: 'obsidian_list_trash',
  title: 'List the trash',
  description: 'Lists the files in .trash, newest first, with where each came from.',
  input: pageArguments(),
  async run(input, { vault, trash, now }) {
    const { files, warnings } = await trash.list(vault, now);
    return pageOf(files, input, toSameRow, { warnings });
  },
});

export const restore = defineCommand({
  name: 'obsidian_restore',
  title: 'Restore a version or a deleted file',
  description:
    "Restores a deleted file by its old or trash path. With before_change, restores a note's whole earlier text, discarding later edits.",
  destructive: true,
  revisable: true,
  input: { path: name, before_change: shortText.optional().describe('A changeId or date') },
  async edit({ path, before_change }, context) {
    const { restoreDeletedFile, restoreVersion } = await import('../history/restore.ts');
    return before_change === undefined
      ? restoreDeletedFile(context, path)
      : restoreVersion(context, path, before_change);
  },
});
