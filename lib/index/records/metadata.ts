// The record sections that describe a file as a whole.
import { Canvas } from '../../formats/canvas.ts';
import { extractCanvasText } from '../../formats/canvas-text.ts';
import { LinkedFile } from '../../formats/linked-file.ts';
import { Note } from '../../formats/note.ts';
import { getInlineFields, type InlineField } from '../../formats/plugins/inline-fields.ts';
import type { Properties } from '../../formats/yaml/document.ts';
import { findTomlFrontmatterEnd } from '../../formats/yaml/toml-frontmatter.ts';
import type { RecordSection } from './record-section.ts';

/** What is wrong with the text of a readable file. */
export interface Diagnostics {
  /** Why a part does not parse. Completes a sentence that starts with the file's name. */
  readonly parseError?: string;
  /** True if the part that does not parse may contain links. */
  readonly mayHideLinks?: boolean;
  readonly hasInvalidBytes?: true;
  /** A note's TOML frontmatter, whose keys are not parsed as properties. */
  readonly tomlText?: string;
}

/** The empty string for a hidden file. */
export const REVISION: RecordSection<string> = { name: 'revision', empty: '', extract: ({ revision }) => revision };

export const PROPERTIES: RecordSection<Properties> = {
  name: 'properties',
  empty: {},
  extract: (content) => (content instanceof Note ? content.properties : {}),
};

/** Every occurrence of a tag, without `#`: those of the properties, then those of the body. */
export const TAGS: RecordSection<readonly string[]> = {
  name: 'tags',
  empty: [],
  extract: (content) => (content instanceof Note ? content.tags : []),
};

export const INLINE_FIELDS: RecordSection<readonly InlineField[]> = {
  name: 'inlineFields',
  empty: [],
  extract: (content) => (content instanceof Note ? getInlineFields(content) : []),
};

/** The searchable text of a canvas. Null if the canvas is not valid JSON. */
export const CANVAS_TEXT: RecordSection<string | null> = {
  name: 'canvasText',
  empty: '',
  extract: (content) => (content instanceof Canvas ? (extractCanvasText(content.text) ?? null) : ''),
};

export const DIAGNOSTICS: RecordSection<Diagnostics> = {
  name: 'diagnostics',
  empty: {},
  extract(content) {
    const hasInvalidBytes = content.encoding === 'invalid' || undefined;
    const parseError = content instanceof LinkedFile ? content.parseError : undefined;
    const tomlEnd = content instanceof Note ? findTomlFrontmatterEnd(content.text) : undefined;
    const tomlText = tomlEnd === undefined ? undefined : content.text.slice(0, tomlEnd);
    if (parseError === undefined) return { hasInvalidBytes, tomlText };
    const mayHideLinks = !(content instanceof Note) || content.text.slice(0, content.bodyStart).includes('[[');
    return { parseError, mayHideLinks, hasInvalidBytes };
  },
};
