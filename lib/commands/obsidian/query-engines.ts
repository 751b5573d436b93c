// Prepares the query engines and the renderer. Each is imported on first use, since most callers never need it.
import { MAX_RESULT_BYTES } from '../../core/result-size.ts';
import type { Base } from '../../formats/base.ts';
import type { Note } from '../../formats/note.ts';
import type { Properties } from '../../formats/yaml/document.ts';
import { ParsedRecord } from '../../index/records/file-record.ts';
import type { VaultFile } from '../../index/vault-file.ts';
import type { BasesEnvironment } from '../../query/bases/interpreter.ts';
import type { BasePage, BaseRequest } from '../../query/bases/query.ts';
import type { Dataview } from '../../query/dataview/query.ts';
import { readNote, readRendered, findSectionRange, type NoteRequest } from '../../query/read.ts';
import { parseDataviewMarkers, parseDataviewSettings } from '../../obsidian-config/dataview.ts';
import { readSettingsObject, readTextProperties } from '../../obsidian-config/obsidian.ts';
import { readTaskRules } from '../../obsidian-config/tasks.ts';
import { DEFAULT_RULES } from '../../formats/plugins/task-rules.ts';
import type { TasksQueryResult } from '../../query/tasks/run.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { buildScopeWarnings } from '../../query/warnings.ts';
import type { Context } from '../command.ts';

export async function loadBasesEnvironment({ vault, settings, now }: Context): Promise<BasesEnvironment> {
  const textProperties = await readTextProperties(vault);
  return {
    snapshot: await vault.snapshot(),
    textProperties,
    now,
    locale: settings.locale,
    random: Math.random,
  };
}

export async function prepareBases(context: Context): Promise<(base: Base, request: BaseRequest) => BasePage> {
  const { queryBase } = await import('../../query/bases/query.ts');
  const environment = await loadBasesEnvironment(context);
  return (base, request) => queryBase(environment, base, request);
}

async function readDataviewData(vault: VaultView): Promise<Properties> {
  return (await readSettingsObject(vault, 'plugins/dataview/data.json')) ?? {};
}

export async function prepareDataview({ vault, settings, now }: Context): Promise<Dataview> {
  const [{ Dataview }, pluginSettings, bookmarks, snapshot] = await Promise.all([
    import('../../query/dataview/query.ts'),
    readDataviewData(vault),
    readSettingsObject(vault, 'bookmarks.json'),
    vault.snapshot(),
  ]);
  return new Dataview({ ...parseDataviewSettings(pluginSettings, bookmarks ?? {}, settings.locale), snapshot, now });
}

type TasksQuery = (query: string, thisNote: VaultFile | undefined) => TasksQueryResult;

/** Returns a function that runs Tasks queries on one snapshot. If the plugin is not enabled, its defaults apply. */
export async function prepareTasksQuery({ vault, now, settings }: Context): Promise<TasksQuery> {
  const [{ runTasksQuery, TaskScope }, rules, snapshot] = await Promise.all([
    import('../../query/tasks/run.ts'),
    readTaskRules(vault),
    vault.snapshot(),
  ]);
  const scope = new TaskScope(snapshot.notes(), rules ?? DEFAULT_RULES, now, settings.locale);
  return (query, thisNote) => {
    const { tasks, warnings } = runTasksQuery(query, thisNote, scope);
    return { tasks, warnings: [...warnings, ...buildScopeWarnings(snapshot)] };
  };
}

type NoteReader = (note: Note, request: NoteRequest, budget?: number) => Promise<object>;

function memoize<Value>(createValue: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= createValue());
}

/**
 * Returns a reader for the notes of one call, to be used sequentially. If `rendered`, it evaluates queries and embeds.
 */
export async function createNoteReader(context: Context, rendered: boolean | undefined): Promise<NoteReader> {
  if (!rendered) return async (note, request, budget) => readNote(note, request, budget);
  const { vault, signal, now } = context;
  const { Renderer } = await import('../../query/render/render.ts');
  const renderer = new Renderer({
    snapshot: memoize(() => vault.snapshot()),
    readContents: (files) => vault.readContents(files),
    dataview: memoize(() => prepareDataview(context)),
    bases: memoize(() => prepareBases(context)),
    tasks: memoize(() => prepareTasksQuery(context)),
    search: async (query) => (await import('../../query/render/query-block.ts')).runQueryBlock(vault, query),
    marks: parseDataviewMarkers(await readDataviewData(vault)),
    signal,
  });
  return async (note, request, budget = MAX_RESULT_BYTES) => {
    const range = findSectionRange(note, request) ?? { start: 0, end: note.text.length };
    // An earlier version may belong to a note that no longer exists.
    const storedFile = (await vault.getPathType(note.path)) === 'file' ? await vault.load(note.path) : undefined;
    const { size = Buffer.byteLength(note.source), created = now.getTime(), modified = created } = storedFile ?? {};
    const flags = { hidden: false, excluded: false, problem: undefined };
    const record = new ParsedRecord(note);
    const file = { path: note.path, kind: 'note' as const, content: note, record, size, created, modified, ...flags };
    return readRendered(note, await renderer.render(file, range), request, budget);
  };
}
