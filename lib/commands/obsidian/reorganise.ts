// Tools that move files, or move or change text across notes, while keeping links working.
import * as z from 'zod';
import { createUnsavedNote } from '../../changes/create.ts';
import type { Outcome } from '../../changes/outcome.ts';
import { createInvalidArgumentError, quote, VaultError } from '../../core/errors.ts';
import { isWithin, getFileKind, withNoteExtension, type FileKind } from '../../core/paths.ts';
import type { TextFile } from '../../formats/text-file.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { isInLogseqDirectory } from '../../index/logseq-paths.ts';
import { resolveInboxDirectory } from '../../obsidian-config/inbox.ts';
import { isLogseqGraph } from '../../obsidian-config/logseq.ts';
import { createUnreadableError, type ResolvedPath } from '../../view/vault-view.ts';
import { isLinkingFile } from '../../index/vault-file.ts';
import { findWarnings, type FileWarning } from '../../query/warnings.ts';
import {
  count,
  flag,
  directoryArgument,
  name,
  names,
  notePath,
  noteText,
  occurrence,
  shortText,
} from '../arguments.ts';
import { defineCommand, type Context, type EditContext } from '../command.ts';
import { resolveInboxFile, getNewNameWarnings, addOutcomeWarnings } from './create.ts';
import { loadPeriodicTarget, type PeriodicTarget } from './periodic-note.ts';

/** Longer than `name` allows, since it must fit the text of a listed task. */
const itemTextArgument = z.string().min(1).max(10_000);

/**
 * Throws unless the file or directory can be moved. A symlink is rejected, since either it or its target could be
 * meant.
 */
function checkMovable(snapshot: Snapshot, { path, isSymlink, isDirectory }: ResolvedPath): void {
  if (isSymlink)
    throw new VaultError(
      'NOT_ALLOWED',
      `That name is a symlink to ${quote(path)}. Pass the real path, or move the symlink by hand.`,
    );
  if (path === '')
    throw createInvalidArgumentError("The vault's root cannot be moved. Pass a file or directory in it.");
  const file = snapshot.getFile(path);
  if (!isDirectory && file === undefined)
    throw new VaultError('CONFLICT', `${quote(path)} was just created or moved by another program. Retry.`);
  // A cloud placeholder, or a file whose read times out, is not available locally.
  if (file?.problem && (file.modified === 0 || file.problem.code === 'TIMEOUT')) throw createUnreadableError(file);
}

async function copyToInbox(context: EditContext, source: ResolvedPath, destination: string): Promise<Outcome> {
  const { vault, settings } = context;
  const { checkCopyable, planCopy } = await import('../../changes/copy.ts');
  const { resolveDestinationPath, getSameNameDirectoryWarnings } = await import('../../changes/move.ts');
  checkCopyable(source);
  if (destination !== '/') await vault.checkPath(destination);
  const fullPath = resolveDestinationPath(source.path, false, destination);
  const inboxDirectory = await resolveInboxDirectory(vault, settings.inbox);
  if (!isWithin((await vault.resolveDestination(fullPath)).path, inboxDirectory))
    throw new VaultError(
      'NOT_ALLOWED',
      `destination ${quote(destination)} is outside the Inbox, the only directory for new notes. Copy into ${quote(`${inboxDirectory}/`)}, then move the copy; one obsidian_batch can do both.`,
    );
  const warnings = await getSameNameDirectoryWarnings(vault, destination, fullPath);
  return planCopy(vault, source.path, await vault.newPath(fullPath), warnings, context.newId);
}

export const moveNote = defineCommand({
  name: 'obsidian_move_note',
  title: 'Move or rename',
  description:
    'Moves or renames a note, attachment or directory, and repairs every link that this would break. Never overwrites.',
  destructive: true,
  revisable: true,
  input: {
    path: name,
    destination: name.describe('The full new path, or a directory ending in /'),
    copy: flag.describe('Into the Inbox only'),
  },
  async edit({ path, destination, copy }, context) {
    const { vault } = context;
    const match = vault.requireEntireFile(await vault.find(path));
    if (copy) return copyToInbox(context, match, destination);
    checkMovable(await vault.snapshot(), match);
    // A lone slash means the vault's root.
    if (destination !== '/') await vault.checkPath(destination);
    const { resolveDestinationPath, getSameNameDirectoryWarnings, planMove } = await import('../../changes/move.ts');
    const fullPath = resolveDestinationPath(match.path, match.isDirectory, destination);
    const to = await vault.newPath(fullPath, { sourcePath: match.path });
    return planMove(vault, match.path, to, await getSameNameDirectoryWarnings(vault, destination, fullPath));
  },
});

export const deleteNote = defineCommand({
  name: 'obsidian_delete_note',
  title: 'Move a note to the trash',
  description:
    'Moves a note or attachment into .trash, and lists the links that this breaks. Also removes an empty directory.',
  destructive: true,
  revisable: true,
  input: { path: name.describe('The exact path') },
  async edit({ path }, { vault }) {
    const match = vault.requireEntireFile(await vault.find(path, { exact: true }));
    // Unlike a move, a deletion reports the root with NOT_A_NOTE, like any directory that it cannot remove.
    if (match.path === '') throw new VaultError('NOT_A_NOTE', "That is the vault's root. Pass a file in it.");
    checkMovable(await vault.snapshot(), match);
    const { planDelete, planDirectoryRemoval } = await import('../../changes/delete.ts');
    return (match.isDirectory ? planDirectoryRemoval : planDelete)(vault, match.path);
  },
});

/**
 * Returns the target of `rawPath` if it is a link. One with a `#` is returned as is, so that its subpath is not
 * silently dropped.
 */
function parseNewNoteName({ vault }: Context, rawPath: string): string {
  const link = vault.parseLinkArgument(rawPath);
  return link && !rawPath.includes('#') ? link.target : rawPath;
}

/** Returns the note that receives a moved section: an existing note, a day's note, or a new note in the Inbox. */
async function loadDestination(context: EditContext, destination: string): Promise<PeriodicTarget> {
  const { vault } = context;
  const match = await vault.tryFind(destination);
  const filePath = match && !match.isDirectory ? vault.requireEntireFile(match).path : undefined;
  const rawPath = parseNewNoteName(context, destination);
  // A bare date means that day's note, even if it resolves as a link to another note with that name.
  const isExactPath = filePath !== undefined && (rawPath.includes('/') || filePath === withNoteExtension(rawPath));
  const periodicTarget = isExactPath ? undefined : await loadPeriodicTarget(context, rawPath);
  if (periodicTarget) return periodicTarget;
  const inboxTarget = filePath === undefined ? await resolveInboxFile(context, rawPath) : undefined;
  const path = filePath ?? inboxTarget?.existing;
  if (path) return { note: await vault.loadNote(path), exists: true, warnings: [] };
  const note = createUnsavedNote(await vault.newPath(withNoteExtension(inboxTarget?.path ?? '')));
  return { note, exists: false, warnings: await getNewNameWarnings(context, rawPath, note.path) };
}

export const moveSection = defineCommand({
  name: 'obsidian_move_section',
  title: 'Move a section, item or card',
  description:
    'Moves or copies a section, block, list item, task or Kanban card with all under it, to another note or within its own. Links and footnotes follow. Never retype text to move it.',
  destructive: true,
  revisable: true,
  input: {
    path: notePath,
    section: itemTextArgument.describe("A heading, Parent#Child or ^block-id; with line, the item's text"),
    destination: name.describe('A note or day; any other new note goes in the Inbox'),
    line: count.min(1).optional().describe('Of a list item'),
    to_heading: shortText.optional().describe('Or lane; added if missing'),
    position: z
      .enum(['end', 'start', 'before', 'after'])
      .optional()
      .describe('before and after: for a section, beside to_heading'),
    leave: z
      .enum(['link', 'embed', 'nothing', 'copy'])
      .optional()
      .describe('Default link; nothing with line or within a note'),
    occurrence,
  },
  async edit(input, context) {
    const { vault } = context;
    const source = await vault.note(input.path);
    const { note, exists, warnings } = await loadDestination(context, input.destination);
    const { planSectionMove } = await import('../../changes/move-section.ts');
    const destination = { existing: exists ? note : undefined, blank: note };
    const outcome = await planSectionMove(vault, source, destination, { ...input, now: context.now });
    return addOutcomeWarnings(outcome, warnings);
  },
});

export const mergeNotes = defineCommand({
  name: 'obsidian_merge_notes',
  title: 'Merge two notes',
  description:
    "Appends a note's text to another, joins their properties, points its links there, and moves it to the trash.",
  destructive: true,
  revisable: true,
  input: { path: name.describe('The exact path of the note to remove'), into: notePath },
  async edit({ path, into }, { vault, now }) {
    const match = vault.requireEntireFile(await vault.findFile(path, { exact: true }));
    checkMovable(await vault.snapshot(), match);
    const { planMerge } = await import('../../changes/merge.ts');
    return planMerge(vault, await vault.loadNote(match.path), await vault.note(into), now);
  },
});

export const relink = defineCommand({
  name: 'obsidian_relink',
  title: 'Point links elsewhere',
  description:
    'Points every link to from at to, keeping labels. Either may be Note#Heading. To repair broken links, batch one per obsidian_graph row: from target, to suggestion.',
  destructive: true,
  input: {
    from: name.describe('Need not exist'),
    to: name,
    keep_text: flag.describe('A link without a label gets its old text as one'),
  },
  async edit({ from, to, keep_text = false }, { vault }) {
    const { path, subpath } = await vault.findFile(to);
    const { resolveRelinkSource } = await import('./relink-source.ts');
    const source = await resolveRelinkSource(vault, from);
    const { planRelink } = await import('../../changes/relink.ts');
    return planRelink(vault, source, { path, subpath }, keep_text);
  },
});

export const replaceText = defineCommand({
  name: 'obsidian_replace_text',
  title: 'Replace text in many notes',
  description:
    'Replaces a term in the prose of all notes, or of a directory or paths. Link targets, URLs, tags, code and task fields are skipped.',
  destructive: true,
  input: {
    old_text: noteText,
    content: noteText,
    folder: directoryArgument,
    paths: names.optional(),
    include: z
      .array(z.enum(['properties', 'queries', 'canvases', 'code']))
      .optional()
      .describe('Also in these'),
    regex: flag.describe('content may use $1'),
    case_sensitive: z.boolean().default(true),
    whole_word: z.boolean().default(false),
  },
  async edit(input, { vault }) {
    const { planReplacement } = await import('../../changes/replace-text.ts');
    const directory = await vault.resolveDirectory(input.folder);
    const kinds: FileKind[] = ['note'];
    if (input.include?.includes('queries')) kinds.push('base');
    if (input.include?.includes('canvases')) kinds.push('canvas');
    // An empty `paths` may be a placeholder, but must never select the entire vault.
    if (input.paths === undefined || (input.paths.length === 0 && directory !== '')) {
      const snapshot = await vault.snapshot();
      const files = snapshot.files
        .filter(isLinkingFile)
        .filter(({ path, kind }) => kinds.includes(kind) && isWithin(path, directory));
      const unreadableFiles = findWarnings(snapshot, { folder: directory, kinds, excluded: true });
      return planReplacement(vault, vault.scanContents(files), input, unreadableFiles);
    }
    if (input.paths.length === 0)
      throw createInvalidArgumentError('paths is empty. Pass note paths, or omit it for all notes.');
    const notes = new Map<string, TextFile>();
    const skipWarnings: FileWarning[] = [];
    for (const rawPath of input.paths) {
      const { path } = vault.requireEntireFile(await vault.findFile(rawPath));
      const file = kinds.includes(getFileKind(path)) ? (await vault.load(path)).content : undefined;
      const note = file ?? (await vault.loadNote(path));
      if (isInLogseqDirectory(path) && (await isLogseqGraph(vault)))
        skipWarnings.push({ path, reason: "is one of Logseq's own files, and was left as it is" });
      else if (isWithin(note.path, directory)) notes.set(note.path, note);
      else skipWarnings.push({ path: note.path, reason: 'is outside folder, and was left as it is' });
    }
    return planReplacement(vault, [[...notes.values()]], input, skipWarnings);
  },
});
