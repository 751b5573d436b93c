// Renders a note as Obsidian displays it: queries are replaced by their results, and embeds by their text.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { throwIfAborted, createInvalidArgumentError, quote, VaultError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { Base } from '../../formats/base.ts';
import { createLineCounter } from '../../formats/lines.ts';
import type { Link } from '../../formats/link.ts';
import { Definitions } from '../../formats/markdown/definitions.ts';
import { extractRanges } from '../../formats/markdown/extract-blocks.ts';
import type { BlockSelection } from '../../formats/markdown/block-selection.ts';
import { Tree } from '../../formats/markdown/tree.ts';
import { Note } from '../../formats/note.ts';
import { extractDrawingText, isDrawing } from '../../formats/plugins/excalidraw.ts';
import { findPluginDataStart } from '../../formats/plugins/plugin-data.ts';
import { parseInlineQuery, type DataviewMarkers } from '../../formats/plugins/queries.ts';
import type { TextFile } from '../../formats/text-file.ts';
import type { Range } from '../../formats/splice.ts';
import { ParsedRecord } from '../../index/records/file-record.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import type { NoteFile, RecordedFile, VaultFile } from '../../index/vault-file.ts';
import type { BasePage, BaseRequest } from '../bases/query.ts';
import type { Dataview } from '../dataview/query.ts';
import type { TasksQueryResult } from '../tasks/run.ts';
import { formatCell } from '../values/cells.ts';
import { createUnreadableError } from '../../view/vault-view.ts';
import {
  extractStandalone,
  buildClosingDelimiters,
  selectEmbeddedBlocks,
  extractEmbeddedTexts,
  buildRetargetEdits,
  convertAdmonitions,
} from './embedded.ts';
import { formatReplacement, findDynamicBlocks, RenderWarnings, type DynamicBlock } from './dynamic-blocks.ts';
import {
  formatBaseResult,
  formatDataviewResult,
  MAX_RENDERED_ROW_COUNT,
  formatSearchResult,
  formatTasksResult,
} from './results.ts';

/** The dependencies of the renderer. Each function is called only if a note needs it. */
export interface RenderEngines {
  snapshot: () => Promise<Snapshot>;
  readContents: (files: readonly RecordedFile[]) => Promise<TextFile[]>;
  dataview: () => Promise<Dataview>;
  bases: () => Promise<(base: Base, request: BaseRequest) => BasePage>;
  tasks: () => Promise<(query: string, file: VaultFile) => TasksQueryResult>;
  /** Runs the search of a `query` block. */
  search: (query: string) => Promise<{ best: VaultFile[]; total: number }>;
  marks: DataviewMarkers;
  signal: AbortSignal | undefined;
}

interface LoadedNote extends NoteFile {
  readonly content: Note;
}

/** A range of a note that is being rendered. */
interface NoteRange extends Range {
  file: LoadedNote;
}

/** Returns the Markdown for a dynamic block, or undefined to leave it unchanged. */
type BlockRenderer = () => Promise<string | undefined>;

/** The state shared by one note and everything that it embeds. */
interface RenderState {
  host: LoadedNote;
  warnings: RenderWarnings;
  /** The labels of the footnotes and link definitions so far. Collected at the first embed. */
  usedLabels?: Set<string>;
  /** The definitions that the embeds use, which are appended to the output. */
  definitions: string[];
  isTruncated: boolean;
}

const MAX_EMBED_DEPTH = 3;
/** The limit on the total length of the query results and embeds of one call. */
const MAX_OUTPUT_LENGTH = 1_000_000;
const MAX_DYNAMIC_BLOCK_COUNT = 2000;
const TRUNCATION_WARNING =
  'The render limit was reached, so later queries and embeds stay as written. Read one section.';
const FIRST_PAGE = { limit: MAX_RENDERED_ROW_COUNT, offset: 0 };

/** Renders the notes of one call, which share its limits. */
export class Renderer {
  readonly #engines: RenderEngines;
  /** The state of the note that is being rendered. */
  #state!: RenderState;
  #outputLength = 0;
  #renderedBlockCount = 0;
  #elapsedMs = 0;

  constructor(engines: RenderEngines) {
    this.#engines = engines;
  }

  /** Renders `range` of `file`. Calls must not overlap. A block selection, such as a list item, is dedented first. */
  async render(file: LoadedNote, range: Range | BlockSelection): Promise<{ text: string; warnings: string[] }> {
    const state: RenderState = {
      host: file,
      warnings: new RenderWarnings(file.path),
      definitions: [],
      isTruncated: false,
    };
    this.#state = state;
    const excerpt = 'blocks' in range ? extractStandalone(range) : extractRanges(file.content, [range]);
    const body = await this.#renderRange({ file, start: range.start, end: range.end }, excerpt, []);
    const text = state.definitions.length === 0 ? body : `${body.trimEnd()}\n\n${state.definitions.join('\n\n')}\n`;
    return { text, warnings: [...(state.isTruncated ? [TRUNCATION_WARNING] : []), ...state.warnings.warnings] };
  }

  /** `excerpt` is the text of `noteRange`, derived from its note by edits. `ancestors` are the ranges that embed it. */
  async #renderRange(noteRange: NoteRange, excerpt: Note, ancestors: readonly NoteRange[]): Promise<string> {
    const { content: note } = noteRange.file;
    const dataStart = isDrawing(note) ? excerpt.getOffsetMap(note).mapForward(findPluginDataStart(note)) : undefined;
    if (dataStart === undefined) return this.#renderExcerpt(noteRange, excerpt, ancestors);
    const markdownText = await this.#renderExcerpt(
      noteRange,
      extractRanges(excerpt, [{ start: 0, end: dataStart }]),
      ancestors,
    );
    return extractDrawingText(markdownText, note.text.slice(findPluginDataStart(note)));
  }

  async #renderExcerpt(noteRange: NoteRange, excerpt: Note, ancestors: readonly NoteRange[]): Promise<string> {
    const { file } = noteRange;
    const state = this.#state;
    const isEmbedded = ancestors.length > 0;
    // Frontmatter can start only on the first line of the host note.
    const getTree = (source: Note): Tree =>
      noteRange.start === 0 && !isEmbedded ? source.scanTree() : new Tree(source.text);
    let note = await this.#runTimed(() => convertAdmonitions(excerpt, getTree));
    if (isEmbedded)
      note = note.edited(buildRetargetEdits(getTree(note), file.path, state.host.path, await this.#engines.snapshot()));
    const tree = getTree(note);
    const offsetMap = note.getOffsetMap(file.content);
    const getLineNumber = createLineCounter(file.content.text);
    let text = '';
    let copiedOffset = 0;
    for (const dynamicBlock of await this.#runTimed(() => findDynamicBlocks(tree))) {
      const renderBlock =
        dynamicBlock.start < copiedOffset
          ? undefined
          : this.#getBlockRenderer(dynamicBlock, file, [...ancestors, noteRange]);
      if (renderBlock === undefined) continue;
      throwIfAborted(this.#engines.signal);
      state.isTruncated =
        this.#renderedBlockCount >= MAX_DYNAMIC_BLOCK_COUNT ||
        this.#outputLength > MAX_OUTPUT_LENGTH ||
        this.#elapsedMs > LIMITS.readMilliseconds;
      if (state.isTruncated) break;
      this.#renderedBlockCount++;
      try {
        const renderedText = await renderBlock();
        if (renderedText === undefined) continue;
        const replacement = formatReplacement(tree, dynamicBlock, renderedText);
        this.#outputLength += replacement.length;
        text += note.text.slice(copiedOffset, dynamicBlock.start) + replacement;
        copiedOffset = dynamicBlock.end;
      } catch (error) {
        if (!(error instanceof VaultError)) throw error;
        state.warnings.addUnrendered(
          dynamicBlock,
          file.path,
          getLineNumber(offsetMap.mapBackward(dynamicBlock.start) ?? noteRange.start),
          error.message,
        );
      }
    }
    text += note.text.slice(copiedOffset);
    return isEmbedded ? text.replace(/^\n+/, '').trimEnd() + buildClosingDelimiters(tree) : text;
  }

  /** Returns undefined if `dynamicBlock` is ordinary code. */
  #getBlockRenderer(
    dynamicBlock: DynamicBlock,
    file: LoadedNote,
    ancestors: readonly NoteRange[],
  ): BlockRenderer | undefined {
    const { marks } = this.#engines;
    if (dynamicBlock.kind === 'embed') return () => this.#renderEmbed(dynamicBlock.link, file, ancestors);
    const { source } = dynamicBlock;
    const query = dynamicBlock.kind === 'code' ? parseInlineQuery(source, marks) : undefined;
    if (dynamicBlock.kind === 'block' ? dynamicBlock.language === marks.scriptLanguage : query?.language === 'script')
      return () => Promise.reject(createInvalidArgumentError('It is JavaScript, which is never run.'));
    if (dynamicBlock.kind === 'code') return query && (() => this.#renderInlineQuery(query.source, file));
    if (dynamicBlock.language === 'dataview') return () => this.#renderDataview(source, file);
    if (dynamicBlock.language === 'tasks') return () => this.#renderTasks(source, file);
    if (dynamicBlock.language === 'query') return async () => formatSearchResult(await this.#engines.search(source));
    return dynamicBlock.language === 'base'
      ? () => this.#renderBase(Base.fromSource(source), undefined, file)
      : undefined;
  }

  /**
   * Yields to the event loop, then runs `task` and adds its duration to `#elapsedMs`. Waiting for the index is not
   * counted.
   */
  async #runTimed<Result>(task: () => Result): Promise<Result> {
    await nextTurn();
    const start = performance.now();
    try {
      return task();
    } finally {
      this.#elapsedMs += performance.now() - start;
    }
  }

  async #renderInlineQuery(source: string, file: VaultFile): Promise<string> {
    const dataview = await this.#engines.dataview();
    return formatCell(await this.#runTimed(() => dataview.evaluateInline(source, file)));
  }

  async #renderDataview(source: string, thisFile: VaultFile): Promise<string> {
    const dataview = await this.#engines.dataview();
    const result = await this.#runTimed(() => dataview.runQuery(source, { ...FIRST_PAGE, thisFile }));
    this.#state.warnings.add(result.kind === 'task' ? result.warnings : result.page.warnings);
    return formatDataviewResult(result);
  }

  async #renderTasks(source: string, file: VaultFile): Promise<string> {
    const runQuery = await this.#engines.tasks();
    const { tasks, warnings } = await this.#runTimed(() => runQuery(source, file));
    this.#state.warnings.add(warnings);
    return formatTasksResult(tasks);
  }

  async #renderBase(base: Base, view: string | undefined, thisFile: VaultFile): Promise<string> {
    const runQuery = await this.#engines.bases();
    const basePage = await this.#runTimed(() => runQuery(base, { ...FIRST_PAGE, view, thisFile }));
    this.#state.warnings.add(basePage.warnings);
    return formatBaseResult(base, basePage);
  }

  /** Returns undefined for an image or other attachment, whose embed is left unchanged. */
  async #renderEmbed(
    link: Link,
    embeddingFile: LoadedNote,
    ancestors: readonly NoteRange[],
  ): Promise<string | undefined> {
    const state = this.#state;
    const { host } = state;
    const snapshot = await this.#engines.snapshot();
    // The links of an embedded text were already rewritten to resolve from the host note.
    const file = link.target === '' ? host : snapshot.getFile(snapshot.resolve(link, host.path) ?? '');
    if (file === undefined) throw createInvalidArgumentError(`There is no file ${quote(link.target)}.`);
    if (file.problem) throw createUnreadableError(file);
    const { record } = file;
    if (record === undefined || (file.kind !== 'note' && file.kind !== 'base')) return undefined;
    const [content] = await this.#engines.readContents([{ ...file, record }]);
    if (content instanceof Base) return this.#renderBase(content, link.subpath || undefined, embeddingFile);
    if (!(content instanceof Note)) return undefined;
    const selection = await this.#runTimed(() => selectEmbeddedBlocks(content, link.subpath));
    // `this` in a query must describe the rendered text, which can be newer than the snapshot's record.
    const embeddedNote: LoadedNote = { ...file, kind: 'note', content, record: new ParsedRecord(content) };
    const noteRange = { file: embeddedNote, start: selection.start, end: selection.end };
    const isSameRange = (ancestor: NoteRange): boolean =>
      ancestor.file.path === file.path &&
      content.text.slice(Math.max(ancestor.start, content.bodyStart), ancestor.end).trim() ===
        content.text.slice(selection.start, selection.end).trim();
    if (ancestors.some(isSameRange)) throw createInvalidArgumentError('It embeds itself recursively.');
    if (ancestors.length > MAX_EMBED_DEPTH)
      throw createInvalidArgumentError(`Embeds are followed only ${MAX_EMBED_DEPTH} levels deep.`);
    if (selection.end - selection.start > MAX_OUTPUT_LENGTH)
      throw createInvalidArgumentError('It is too long to embed. Read it separately.');
    const labels = (state.usedLabels ??= new Set(new Definitions(host.content.scanTree()).keys));
    const { body, definitions } = await this.#runTimed(() => extractEmbeddedTexts(selection, labels));
    if (definitions.text !== '') {
      const text = await this.#renderExcerpt(noteRange, definitions, ancestors);
      this.#outputLength += text.length;
      state.definitions.push(text);
    }
    return (await this.#renderRange(noteRange, body, ancestors)).trimEnd();
  }
}
