import type { Moment } from 'moment';
import * as z from 'zod';
import { CAPTURE_TYPES, planCapture } from '../../changes/capture.ts';
import { createUnsavedNote, planAppend, planCreate, planCreateDataFile } from '../../changes/create.ts';
import { getResultWarnings, type Outcome } from '../../changes/outcome.ts';
import { createMoment, parseDay } from '../../core/dates.ts';
import { createInvalidArgumentError, onVaultError, quote, VaultError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import {
  getFileName,
  getParentPath,
  foldName,
  isWithin,
  joinPath,
  getFileKind,
  withNoteExtension,
  type VaultPath,
} from '../../core/paths.ts';
import { omitIfEmpty } from '../../view/pagination.ts';
import { resolveInboxDirectory, resolveInboxPath } from '../../obsidian-config/inbox.ts';
import { isPluginEnabled } from '../../obsidian-config/obsidian.ts';
import { loadNamedTemplate, loadRuleTemplate, type Template } from '../../obsidian-config/templates.ts';
import { day, mapping, name, names, noteText, occurrence, position, shortText } from '../arguments.ts';
import { defineCommand, type Context, type EditContext } from '../command.ts';
import { readVaultLocale, resolvePeriodicNote } from '../periodic/resolver.ts';
import { expandTemplate } from './expand-template.ts';
import { preparePeriodicNote } from './periodic-note.ts';
import { period } from './read.ts';

const inboxName = name.describe('Name, or path within the Inbox');
const stringList = z.array(z.string()).max(LIMITS.listEntries);
const answers = stringList.optional().describe("To Templater's prompts; too few lists them");

const ATTACHMENT_NAME_PATTERN =
  /\.(?:csv|tsv|json|txt|svg|ics|bib|pdf|png|jpe?g|gif|webp|heic|mp[34]|m4a|wav|docx|xlsx|pptx)$/i;

export function isDataFile(path: string): boolean {
  return getFileKind(path) === 'base' || getFileKind(path) === 'canvas';
}

export async function resolveInboxFile(
  { vault, settings }: Context,
  rawPath: string,
): ReturnType<typeof resolveInboxPath> {
  if (/(?:^|[/\\])\.{0,2}$/.test(rawPath)) {
    await vault.checkPath(rawPath);
    throw createInvalidArgumentError('path names a directory. Add the name of the note.');
  }
  return resolveInboxPath(vault, settings.inbox, isDataFile(rawPath) ? rawPath : withNoteExtension(rawPath));
}

/**
 * Returns the path of a note that its template moves to `movedTo`. If that is outside the Inbox, only the file name is
 * used.
 */
async function resolveTemplateMovePath(context: Context, path: VaultPath, movedTo: string): Promise<string> {
  const staysInInbox = isWithin(foldName(movedTo), foldName(context.settings.inbox));
  return staysInInbox
    ? (await resolveInboxFile(context, movedTo)).path
    : joinPath(getParentPath(path), getFileName(movedTo));
}

/** Returns the template `name`, or else that of Templater's rules, which apply to a file whose `content` has no body. */
async function loadInboxTemplate(
  context: Context,
  path: VaultPath,
  name: string | undefined,
  content: string,
  warnings: string[],
): Promise<Template | undefined> {
  const { vault, now } = context;
  const createClock = async (): Promise<Moment> => createMoment(now, await readVaultLocale(context));
  if (name !== undefined) return loadNamedTemplate(vault, name, path, await createClock());
  const { text, bodyStart } = createUnsavedNote(path, content);
  const isEmpty = isDataFile(path) ? content === '' : bodyStart >= text.length;
  if (!isEmpty || !(await isPluginEnabled(vault, 'templater-obsidian'))) return undefined;
  return loadRuleTemplate(vault, path, await createClock(), warnings);
}

/** Returns warnings if `rawPath` suggests that the caller meant a directory outside the Inbox, or an attachment. */
export async function getNewNameWarnings(
  { vault, settings }: EditContext,
  rawPath: string,
  path: VaultPath,
): Promise<string[]> {
  const [firstSegment = '', ...otherSegments] = rawPath.split(/[/\\]/).filter((segment) => segment !== '.');
  const isOutsideInbox =
    otherSegments.length > 0 && settings.inbox !== '' && !isWithin(foldName(settings.inbox), foldName(firstSegment));
  const directory = isOutsideInbox
    ? await vault.findExistingDirectory(firstSegment).catch(onVaultError(() => undefined))
    : undefined;
  const warnings: string[] = [];
  if (directory) {
    warnings.push(`${quote(path)} is in the Inbox, not in the directory ${quote(directory)}.`);
    vault.hints.add(`If it belongs in ${quote(directory)}, use obsidian_move_note.`);
  }
  if (ATTACHMENT_NAME_PATTERN.test(rawPath)) {
    warnings.push(`${quote(path)} is a Markdown note.`);
    vault.hints.add('For a file of another kind, use obsidian_save_attachment.');
  }
  return warnings;
}

export function addOutcomeWarnings(outcome: Outcome, extraWarnings: string[], suggestedPath?: string): Outcome {
  const warnings = omitIfEmpty([...getResultWarnings(outcome.result), ...extraWarnings]);
  return { ...outcome, result: { ...outcome.result, suggestedPath, warnings } };
}

export const createInboxNote = defineCommand({
  name: 'obsidian_create_inbox_note',
  title: 'Create a note in the Inbox',
  description:
    'Creates a note, or a .base or .canvas if so named. New notes go in the Inbox only; to file one elsewhere, create and move it in one obsidian_batch. Never overwrites. Search first: extending a note is often better.',
  destructive: false,
  input: {
    path: inboxName,
    content: noteText.optional(),
    frontmatter: mapping.optional().describe('Properties'),
    template: shortText.optional().describe("A template's name; content is appended"),
    answers,
  },
  async edit({ path: rawPath, content, frontmatter, template, answers: promptAnswers }, context) {
    const { vault } = context;
    if ((content ?? frontmatter ?? template) === undefined)
      throw createInvalidArgumentError(
        'content must be given, unless there is a template or frontmatter. Pass "" for an empty note.',
      );
    const requestedPath = (await resolveInboxFile(context, rawPath)).path;
    // A template may rename the note, so only its final path has to be unused.
    const path =
      template === undefined
        ? await vault.newPath(requestedPath)
        : (await vault.resolveDestination(requestedPath)).path;
    if (isDataFile(path) && (template !== undefined || Object.keys(frontmatter ?? {}).length > 0))
      throw createInvalidArgumentError('A base or canvas takes no frontmatter or template. Pass all of it as content.');
    const ruleWarnings: string[] = [];
    const loadedTemplate = await loadInboxTemplate(context, path, template, content ?? '', ruleWarnings);
    const { text, movedTo, warnings } = await expandTemplate(context, path, loadedTemplate, promptAnswers);
    warnings.push(...ruleWarnings);
    if (isDataFile(path))
      return addOutcomeWarnings(
        await planCreateDataFile(vault, path, loadedTemplate ? text : (content ?? '')),
        warnings,
      );
    const finalPath = await vault.newPath(
      movedTo === undefined ? requestedPath : await resolveTemplateMovePath(context, path, movedTo),
    );
    const note = { content: content ?? '', frontmatter, template: loadedTemplate && text };
    const outcome = await planCreate(vault, finalPath, note, context.now).catch(
      // Unevaluated Templater tags can be the reason that the frontmatter does not parse.
      onVaultError(({ code, message }) => Promise.reject(new VaultError(code, [message, ...warnings].join(' ')))),
    );
    if (movedTo !== undefined && foldName(movedTo) !== foldName(finalPath))
      return addOutcomeWarnings(outcome, warnings, movedTo);
    return addOutcomeWarnings(outcome, [...warnings, ...(await getNewNameWarnings(context, rawPath, finalPath))]);
  },
});

export const appendInboxNote = defineCommand({
  name: 'obsidian_append_inbox_note',
  title: 'Append to a note in the Inbox',
  description: 'Appends to a note in the Inbox, creating it if absent. For a note elsewhere, use obsidian_update_note.',
  destructive: false,
  revisable: true,
  input: { path: inboxName, content: noteText },
  async edit({ path: rawPath, content }, context) {
    const { vault } = context;
    if (isDataFile(rawPath))
      throw new VaultError('NOT_A_NOTE', 'A base or canvas cannot be appended to. Edit it with obsidian_update_note.');
    const { path, existing } = await resolveInboxFile(context, rawPath);
    if (existing)
      return planAppend(vault, await vault.loadNote(existing), createUnsavedNote(existing), { content }, context.now);
    const blankNote = createUnsavedNote(await vault.newPath(path));
    const outcome = await planAppend(vault, undefined, blankNote, { content }, context.now);
    return addOutcomeWarnings(outcome, await getNewNameWarnings(context, rawPath, blankNote.path));
  },
});

export const appendDailyNote = defineCommand({
  name: 'obsidian_append_daily_note',
  title: 'Append to a daily note',
  description:
    "Appends to the daily or periodic note of a date, continuing its last paragraph or list. A missing note is created from the vault's template.",
  destructive: false,
  revisable: true,
  input: {
    content: noteText,
    date: day,
    heading: shortText.optional().describe('Append under it; added if missing'),
    occurrence,
    position,
    period,
    answers,
  },
  async edit(input, context) {
    const { vault, now } = context;
    const date = parseDay('date', input.date ?? 'today', now);
    const periodicNote = await resolvePeriodicNote(context, input.period, date);
    const { note, exists, warnings, movedTo } = await preparePeriodicNote(context, periodicNote, input.answers);
    if (exists) return planAppend(vault, note, createUnsavedNote(note.path), input, now);
    return addOutcomeWarnings(await planAppend(vault, undefined, note, input, now), warnings, movedTo);
  },
});

export const captureInbox = defineCommand({
  name: 'obsidian_capture_inbox',
  title: 'Capture to the Inbox',
  description:
    'Saves something from the conversation as a dated Inbox note with properties. Use it for "save this": any title will do, and the file name is made for you.',
  // CAPTURE_COLLISION_BEHAVIOR=overwrite sends an earlier capture to the trash.
  destructive: ({ capture }) => capture.collision === 'overwrite',
  input: {
    title: z.string().min(1),
    content: noteText,
    type: z.enum(CAPTURE_TYPES).default('note'),
    summary: z.string().optional(),
    source: z.string().optional(),
    source_url: z.string().optional(),
    tags: names.optional(),
    data: mapping.optional().describe('Structured data, kept as JSON'),
  },
  async edit({ title, content, type, summary, source, source_url, tags, data }, { vault, settings, now }) {
    const inbox = await resolveInboxDirectory(vault, settings.inbox);
    const capture = { title, type, summary, source, source_url, tags, content, data };
    return planCapture(vault, { inbox, now }, capture, settings.capture);
  },
});
