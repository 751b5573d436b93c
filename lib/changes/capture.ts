import type { Settings } from '../config.ts';
import { formatLocalDateTime, formatLocalDate } from '../core/dates.ts';
import { quote, quoteAll, VaultError } from '../core/errors.ts';
import { sanitizeTitle } from '../core/file-name-validation.ts';
import { joinPath, type VaultPath } from '../core/paths.ts';
import { normalizeLineEndings } from '../formats/lines.ts';
import { findUnclosedBlock } from '../formats/markdown/unclosed-block.ts';
import type { Note } from '../formats/note.ts';
import { SIDECAR_VERSION } from '../formats/sidecar.ts';
import { isTag, withoutHash } from '../formats/tags.ts';
import { EMPTY_TEXT, TextFile } from '../formats/text-file.ts';
import type { Properties } from '../formats/yaml/document.ts';
import { setProperties } from '../formats/yaml/edit-properties.ts';
import { getListProperty } from '../formats/yaml/frontmatter.ts';
import { findTomlFrontmatterEnd } from '../formats/yaml/toml-frontmatter.ts';
import { omitIfEmpty } from '../view/pagination.ts';
import { createFile } from './create-file.ts';
import { createUnsavedNote } from './create.ts';
import type { Draft } from './draft/draft.ts';
import { withGlobalFilter } from './global-filter.ts';
import type { Outcome } from './outcome.ts';
import { uniteProperties } from './unite-properties.ts';
import { appendContent } from './update.ts';

export const CAPTURE_TYPES = ['note', 'conversation', 'excerpt', 'decision', 'todo', 'idea', 'reference'] as const;

export interface Capture {
  title: string;
  content: string;
  type: (typeof CAPTURE_TYPES)[number];
  summary?: string;
  source?: string;
  source_url?: string;
  tags?: string[];
  data?: Record<string, unknown>;
}

type CaptureSettings = Settings['capture'];

const PROPERTY_BLOCK_START = /^---\n+[\w-]+:(?: |\n)/;

/**
 * Applies the `collision` setting to `baseStem`. A note and its sidecar share a stem, so either file is a collision.
 */
async function chooseFileStem(
  draft: Draft,
  baseStem: string,
  { collision, sidecar }: CaptureSettings,
): Promise<{ stem: string; replaced: VaultPath[] }> {
  for (let counter = 1; ; counter++) {
    const stem = counter === 1 ? baseStem : `${baseStem} ${counter}`;
    const note = await draft.findNameCollision(`${stem}.md` as VaultPath);
    const json = note || sidecar ? await draft.findNameCollision(`${stem}.json` as VaultPath) : undefined;
    const replaced = [note, json].filter((path) => path !== undefined);
    if (replaced.length === 0 || collision === 'overwrite') return { stem, replaced };
    if (collision === 'error')
      throw new VaultError(
        'ALREADY_EXISTS',
        `${quote(`${stem}.md`)} or its sidecar already exists. Capture under another title.`,
      );
  }
}

function formatJsonBlock(json: string): string {
  const maxRunLength = (json.match(/`+/g) ?? []).reduce((maxLength, run) => Math.max(maxLength, run.length), 2);
  const fence = '`'.repeat(maxRunLength + 1);
  return `${fence}json\n${json}${fence}`;
}

/** Returns the frontmatter block that starts `content` as a note of its own, and the text after it. */
function splitFrontmatter(path: VaultPath, content: string): { header: Note; body: string } {
  const note = createUnsavedNote(path, normalizeLineEndings(content));
  if (findTomlFrontmatterEnd(note.text) !== undefined)
    throw new VaultError(
      'INVALID_FRONTMATTER',
      'content starts with TOML frontmatter, and a capture has YAML properties. Write it as YAML, or save it with obsidian_create_inbox_note.',
    );
  if (note.parseError !== undefined && PROPERTY_BLOCK_START.test(note.text))
    throw new VaultError(
      'INVALID_FRONTMATTER',
      `content ${note.parseError}. Fix the YAML, or start content with a blank line to save it as text.`,
    );
  // Without properties, the lines of `---` are horizontal rules.
  const bodyStart = Object.keys(note.properties).length > 0 ? note.bodyStart : 0;
  return { header: createUnsavedNote(path, note.text.slice(0, bodyStart)), body: note.text.slice(bodyStart) };
}

/** Returns the properties to set on `header`. Its own `created` and `type` take precedence over the defaults. */
function getCaptureProperties(header: Note, capture: Capture, created: string): Properties {
  const { title, type, summary, source, source_url, tags } = capture;
  const hasValue = (name: string): boolean => getListProperty(header.properties, name).length > 0;
  const fields = {
    title,
    type: type === 'note' && hasValue('type') ? undefined : type,
    created: hasValue('created') ? undefined : created,
    summary,
    source,
    source_url,
    tags: tags?.length ? tags : undefined,
  };
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return uniteProperties(header.properties, Object.fromEntries(entries));
}

function buildCaptureNote(path: VaultPath, capture: Capture, created: string, json: string | undefined): Note {
  const { header, body } = splitFrontmatter(path, capture.content);
  // The properties are set first, so that a body starting with `---` is not parsed as frontmatter.
  const note = appendContent(setProperties(header, getCaptureProperties(header, capture, created)), body);
  if (json === undefined) return note;
  // A fence or comment that the content leaves open would contain the JSON block.
  const closingDelimiter = findUnclosedBlock(note.text.slice(note.bodyStart))?.closingDelimiter ?? '';
  return appendContent(appendContent(note, closingDelimiter), `\n${formatJsonBlock(json)}`);
}

export async function planCapture(
  draft: Draft,
  { inbox, now }: { inbox: VaultPath; now: Date },
  input: Capture,
  settings: CaptureSettings,
): Promise<Outcome> {
  const capture = { ...input, tags: input.tags?.map(withoutHash).filter((tag) => tag !== '') };
  const baseStem = joinPath(inbox, `${formatLocalDate(now)} ${sanitizeTitle(capture.title) || 'Capture'}`);
  const { stem, replaced } = await chooseFileStem(draft, baseStem, settings);
  const json = `${JSON.stringify({ version: SIDECAR_VERSION, created: now.toISOString(), ...capture }, null, 2)}\n`;
  // Without a sidecar, `data` can be stored only in the note.
  const embedsJson = settings.embedJson || (!settings.sidecar && capture.data !== undefined);
  const notePath = `${stem}.md` as VaultPath;
  const note = await withGlobalFilter(
    draft,
    createUnsavedNote(notePath),
    buildCaptureNote(notePath, capture, formatLocalDateTime(now), embedsJson ? json : undefined),
  );
  const sidecar = settings.sidecar
    ? new TextFile(`${stem}.json` as VaultPath, { ...EMPTY_TEXT, source: json })
    : undefined;
  const trashed: VaultPath[] = [];
  for (const path of replaced) trashed.push(await draft.trash(path));
  const repairCounts = await createFile(draft, note.path, { content: note, bytes: note.encode() });
  if (sidecar) await draft.create(sidecar);
  const invalidTags = capture.tags?.filter((tag) => !isTag(tag)) ?? [];
  const warning = `Saved unchanged, but not valid tags in Obsidian, which allows no spaces or punctuation: ${quoteAll(invalidTags)}.`;
  return {
    summary: { kind: 'action', verb: 'capture', object: note.path },
    subjects: [note.path],
    result: {
      path: note.path,
      revision: note.revision,
      sidecar: sidecar?.path,
      trashed: omitIfEmpty(trashed),
      ...repairCounts,
      warnings: invalidTags.length > 0 ? [warning] : undefined,
    },
  };
}
