// Derives a few hundred calls from the notes, headings, tags and properties of any vault.
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { call } from '../launch.ts';

export type ToolCall = [tool: string, input: Record<string, unknown>];

interface SampleNote {
  path: string;
  title: string;
  heading: string;
}

const SAMPLE_NOTE_COUNT = 12;
const GRAPH_REPORTS = [
  'stats',
  'orphans',
  'hubs',
  'bridges',
  'unresolved',
  'broken_anchors',
  'unused_attachments',
  'duplicates',
  'empty',
  'invalid_frontmatter',
];

async function listRows<Row>(client: Client, tool: string, input: Record<string, unknown>): Promise<Row[]> {
  return (await call<{ items: Row[] }>(client, tool, input)).items;
}

/** Returns linked notes, evenly spaced from the most linked one to rarely linked ones. */
async function sampleNotes(client: Client): Promise<SampleNote[]> {
  const hubs = await listRows<{ path: string }>(client, 'obsidian_graph', { report: 'hubs', limit: 150 });
  const step = Math.ceil(hubs.length / SAMPLE_NOTE_COUNT);
  const notes: SampleNote[] = [];
  for (const { path } of hubs.filter((_, index) => index % step === 0)) {
    const { content } = await call<{ content: string }>(client, 'obsidian_read_note', { path });
    const heading = /^#{2,} (.+)$/m.exec(content)?.[1] ?? 'Missing heading';
    notes.push({ path, title: path.replace(/^.*\/|\.md$/g, ''), heading });
  }
  return notes;
}

function buildVaultReads(tag: string, property: string): ToolCall[] {
  return [
    ['obsidian_overview', {}],
    ['obsidian_list_notes', { recursive: true, limit: 200 }],
    ['obsidian_vault_tree', { depth: 3 }],
    ['obsidian_list_tags', { limit: 200 }],
    ['obsidian_list_tasks', { status: 'all', limit: 200 }],
    ['obsidian_list_properties', {}],
    ['obsidian_list_properties', { property }],
    ['obsidian_query_notes', { tags: [tag], fields: [property] }],
    ['obsidian_query_notes', { where: 'file.links.length > 5', sort: ['file.name desc'] }],
    ['obsidian_query_notes', { where: 'unknownFunction(' }],
    ['obsidian_run_query', { language: 'dataview', query: `TABLE file.etags, length(file.inlinks) FROM #${tag}` }],
    ['obsidian_run_query', { language: 'dataview', query: 'TABLE length(rows) GROUP BY file.folder' }],
    ['obsidian_run_query', { language: 'dataview', query: 'TASK WHERE !completed' }],
    ['obsidian_run_query', { language: 'dataview', query: 'LIST WHERE (' }],
    ['obsidian_run_query', { language: 'tasks', query: 'not done\ngroup by folder' }],
    ['obsidian_run_query', { language: 'base', query: 'views: [{type: table, name: All, order: [file.tags]}]' }],
    ['obsidian_read_note', { path: '../Outside' }],
    ['obsidian_read_note', { path: 'No such note' }],
    ['obsidian_read_daily_note', { date: '2031-03-05' }],
    ['notes_with_tag', { tag }],
    ...GRAPH_REPORTS.map((report): ToolCall => ['obsidian_graph', { report }]),
  ];
}

function buildNoteReads({ path, title, heading }: SampleNote): ToolCall[] {
  return [
    ['obsidian_read_note', { path: title, include_metadata: true }],
    ['obsidian_read_note', { path, section: heading }],
    ['obsidian_read_note', { path, rendered: true }],
    ['obsidian_get_backlinks', { path, context_lines: 1 }],
    ['obsidian_related_notes', { path }],
    ['outgoing_links', { path }],
    ['obsidian_search', { query: title, also: [heading] }],
    ['obsidian_search', { query: title.replace(/(\w{3})\w(\w{2})/, '$1$2') }],
    ['obsidian_search', { query: `"${heading}" -zebra` }],
    ['obsidian_search', { query: title, mode: 'text' }],
    ['obsidian_search', { query: `\\b${title.slice(0, 4)}\\w+ing\\b`, mode: 'regex' }],
    ['obsidian_search', { query: title, scope: 'files' }],
  ];
}

function buildPreviews({ path, title, heading }: SampleNote, otherPath: string): ToolCall[] {
  const writes: ToolCall[] = [
    ['obsidian_update_note', { path, mode: 'prepend', content: '- first item' }],
    ['obsidian_update_note', { path, mode: 'replace_section', heading, content: 'New text.' }],
    ['obsidian_update_note', { path, mode: 'rename_heading', heading, content: 'Renamed heading' }],
    ['obsidian_move_section', { path, section: heading, destination: otherPath }],
    ['obsidian_merge_notes', { path, into: otherPath }],
    ['obsidian_relink', { from: path, to: otherPath, keep_text: true }],
    ['obsidian_replace_text', { old_text: title, content: 'New term' }],
    ['obsidian_delete_note', { path }],
  ];
  return writes.map(([tool, input]) => [tool, { ...input, dry_run: true }]);
}

function buildWrites({ path, title, heading }: SampleNote): ToolCall[] {
  return [
    ['obsidian_update_note', { path, mode: 'insert_under_heading', heading, content: '- [ ] task #compared' }],
    ['obsidian_update_properties', { path, set: { rating: 5, note: 'a: b' }, add_tags: ['compared'] }],
    ['obsidian_move_note', { path, destination: `Moved/${title} 2` }],
    ['obsidian_get_backlinks', { path: `${title} 2` }],
    ['obsidian_undo', {}],
    ['obsidian_create_inbox_note', { path: `About ${title}`, content: `See [[${title}]].` }],
    ['obsidian_append_daily_note', { date: '2031-03-05', heading: 'Log', content: `- ${title}` }],
    ['obsidian_search', { query: `${title} tag:compared` }],
  ];
}

/** Reads the vault through `client` to choose the arguments. The reads come first, and the writes last. */
export async function buildCalls(client: Client): Promise<ToolCall[]> {
  const notes = await sampleNotes(client);
  const [{ tag } = { tag: 'missing' }] = await listRows<{ tag: string }>(client, 'obsidian_list_tags', {});
  const [{ property } = { property: 'missing' }] = await listRows<{ property: string }>(
    client,
    'obsidian_list_properties',
    {},
  );
  return [
    ...buildVaultReads(tag, property),
    ...notes.flatMap(buildNoteReads),
    ...notes.flatMap((note, index) => buildPreviews(note, notes.at(index - 1)?.path ?? note.path)),
    ['obsidian_rename_tag', { tag, new_tag: 'renamed', dry_run: true }],
    ['obsidian_rename_property', { property, new_name: 'renamed', dry_run: true }],
    ...notes.flatMap(buildWrites),
    ...buildVaultReads('compared', 'rating'),
  ];
}
