import * as z from 'zod';
import { parseTime } from '../../core/dates.ts';
import { createInvalidArgumentError, quote } from '../../core/errors.ts';
import { Base } from '../../formats/base.ts';
import { deduplicateTags } from '../../formats/tags.ts';
import { TAGS } from '../../index/records/metadata.ts';
import type { NoteFile, VaultFile } from '../../index/vault-file.ts';
import { formatModifiedTime } from '../../view/listing.ts';
import { toSameRow, pageOf, type PageRequest } from '../../view/pagination.ts';
import { buildUnknownFieldWarnings } from '../../query/properties.ts';
import { createFieldPicker, isFileField } from '../../query/file-fields.ts';
import { readTaskRules } from '../../obsidian-config/tasks.ts';
import { countTags } from '../../query/tags.ts';
import { buildTaskRow } from '../../query/tasks.ts';
import { DEFAULT_RULES, type TaskRules } from '../../formats/plugins/task-rules.ts';
import type { TasksQueryResult } from '../../query/tasks/run.ts';
import { createUnreadableError, type VaultView } from '../../view/vault-view.ts';
import { buildScopeWarnings } from '../../query/warnings.ts';
import { directoryArgument, mapping, name, names, pageArguments, shortText, time } from '../arguments.ts';
import { defineCommand } from '../command.ts';
import { selectNotes } from './note-selection.ts';
import { prepareBases, prepareDataview, prepareTasksQuery } from './query-engines.ts';

/** Loads the file that `this` refers to in a query, if `rawPath` is passed. */
async function loadThisNote(vault: VaultView, rawPath: string | undefined): Promise<VaultFile | undefined> {
  const file = rawPath === undefined ? undefined : await vault.load((await vault.findFile(rawPath)).path);
  if (file?.problem) throw createUnreadableError(file);
  return file;
}

export const queryNotes = defineCommand({
  name: 'obsidian_query_notes',
  title: 'Query notes',
  description: 'Finds notes by tags, properties and dates rather than by text. All conditions must match.',
  input: {
    folder: directoryArgument,
    tags: names.optional().describe('All of these; nested tags count'),
    frontmatter: mapping.optional().describe('Property values to match; a list matches if it contains the value'),
    modified_after: time,
    modified_before: time,
    fields: names.optional().describe('Properties, inline fields, file.ctime, file.size, file.words'),
    where: z.string().optional().describe('A Bases expression, such as rating > 3 && author == link("Name")'),
    sort: names.optional().describe('Such as ["rating desc", "file.name"]'),
    ...pageArguments(),
  },
  async run(input, context) {
    const { vault, now } = context;
    const { tags, frontmatter, fields, where, sort } = input;
    const modifiedAfter = input.modified_after ? parseTime('modified_after', input.modified_after, now) : undefined;
    const modifiedBefore = input.modified_before ? parseTime('modified_before', input.modified_before, now) : undefined;
    const selection = await selectNotes(context, { ...input, modifiedAfter, modifiedBefore });
    const { snapshot, directory, files } = selection;
    const usesProperties = [tags, frontmatter, fields, where, sort].some(
      (argument) => Object.keys(argument ?? []).length > 0,
    );
    const warnings = [
      ...selection.warnings,
      ...buildUnknownFieldWarnings(snapshot, [
        ...selection.names,
        ...(fields ?? []).filter((field) => !isFileField(field)),
      ]),
      ...buildScopeWarnings(snapshot, { folder: directory, parsed: usesProperties }),
    ];
    const pageFiles = files.slice(input.offset, input.offset + input.limit);
    const pickFields = fields && (await createFieldPicker(vault, pageFiles, fields));
    const toRow = (file: NoteFile): object => ({
      path: file.path,
      modified: formatModifiedTime(file),
      tags: deduplicateTags(file.record.get(TAGS)),
      fields: pickFields?.(file),
    });
    return pageOf(files, input, toRow, { warnings });
  },
});

export const queryBase = defineCommand({
  name: 'obsidian_query_base',
  title: 'Query a base',
  description:
    "Returns the rows of one view of a .base file, as Obsidian would show them, and the names of the base's views.",
  input: {
    path: name,
    view: shortText.optional().describe('The first if omitted'),
    this_note: shortText.optional().describe('The note that embeds the base, for filters that use this'),
    ...pageArguments(),
  },
  async run(input, context) {
    const { vault } = context;
    const basePath = vault.parseLinkArgument(input.path)?.target ?? input.path;
    const match =
      (/\.base$/i.test(basePath) ? undefined : await vault.tryFind(`${basePath}.base`)) ??
      (await vault.findFile(input.path));
    const file = await vault.load(match.path);
    if (file.kind !== 'base')
      throw createInvalidArgumentError(
        `${quote(file.path)} is not a .base file. To query notes without one, use obsidian_query_notes.`,
      );
    if (!(file.content instanceof Base)) throw createUnreadableError(file);
    const thisFile = (await loadThisNote(vault, input.this_note)) ?? file;
    const runBaseQuery = await prepareBases(context);
    return runBaseQuery(file.content, { ...input, view: input.view ?? match.subpath, thisFile });
  },
});

export const listTags = defineCommand({
  name: 'obsidian_list_tags',
  title: 'List tags',
  description: 'Lists tags, most used first. Check it before you invent a tag.',
  input: { folder: directoryArgument, ...pageArguments() },
  async run(input, { vault }) {
    const directory = await vault.resolveDirectory(input.folder);
    const snapshot = (await vault.snapshot()).includeDirectory(directory);
    const warnings = buildScopeWarnings(snapshot, { folder: directory, parsed: true });
    return pageOf(countTags(snapshot, directory), input, toSameRow, { warnings });
  },
});

function paginateTasks({ tasks, warnings }: TasksQueryResult, request: PageRequest, rules?: TaskRules): object {
  return pageOf(tasks, request, (task) => ({ ...buildTaskRow(task, { rules }), group: task.group }), { warnings });
}

export const runQuery = defineCommand({
  name: 'obsidian_run_query',
  title: 'Run a query',
  description:
    'Runs a Dataview query (no JavaScript), a Tasks query or the YAML of a base, and returns its rows. Dataview sees inline fields and list items, and can group and sum.',
  input: {
    language: z.enum(['dataview', 'tasks', 'base']),
    query: z.string().describe('As in a code block, without its fence'),
    this_note: shortText.optional().describe('The note that contains the query'),
    ...pageArguments(),
  },
  async run({ language: basesModule, query, this_note: thisNote, limit, offset }, context) {
    const { vault } = context;
    const request = { limit, offset, thisFile: await loadThisNote(vault, thisNote) };
    if (basesModule === 'base') return (await prepareBases(context))(Base.fromSource(query), request);
    if (basesModule === 'tasks') {
      const result = (await prepareTasksQuery(context))(query, request.thisFile);
      return paginateTasks(result, request, (await readTaskRules(vault)) ?? DEFAULT_RULES);
    }
    const result = (await prepareDataview(context)).runQuery(query, request);
    if (result.kind === 'task') return paginateTasks(result, request, await readTaskRules(vault));
    return { headers: result.headers, ...result.page };
  },
});
