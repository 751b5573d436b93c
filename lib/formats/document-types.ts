// Classifies the files that are no notes by how their text is obtained.
import { getExtension, getFileKind, getFileName } from '../core/paths.ts';
import { getTypeFromExtension, IMAGE_FILE_TYPES } from './attachment-types.ts';
import { CREDENTIALS_REASON, hasCredentialsName } from './credentials.ts';

export interface DocumentType {
  /** The name of the extractor's module in lib/vault/media/extractors. */
  extractor: string;
  /** The name of a page in a marker such as `[Slide 3]`. Absent if the type has a single page. */
  pageName?: string;
}

const DOCUMENT_TYPES = new Map<string, DocumentType>([
  ['pdf', { extractor: 'pdf', pageName: 'Page' }],
  ['docx', { extractor: 'docx' }],
  ['odt', { extractor: 'odt' }],
  ['epub', { extractor: 'epub', pageName: 'Page' }],
  ['pptx', { extractor: 'pptx', pageName: 'Slide' }],
  ['xlsx', { extractor: 'xlsx', pageName: 'Sheet' }],
]);

/** Prose, data and source code. It omits the types that mostly hold credentials, such as `env`, `conf` and `pem`. */
const PLAIN_TEXT_TYPES = new Set(
  [
    'txt text log org rst adoc asciidoc tex typ mdx qmd rmd fountain srt vtt html htm xhtml',
    'csv tsv json jsonl ndjson geojson yaml yml toml xml opml gpx ics vcf bib ris mmd puml dot',
    'py ipynb js mjs cjs jsx ts tsx vue svelte css scss less c h cc cpp cxx hpp cs java kt scala swift m go rs zig',
    'rb php pl lua r jl dart hs ml ex exs erl clj el lisp scm rkt sql sh bash zsh fish ps1 bat asm s v vhd f90',
  ].flatMap((line) => line.split(' ')),
);

/** For each document type that has no extractor, the type that its program can export. */
const EXPORT_TYPES = new Map(
  Object.entries({
    docx: 'doc docm dotx rtf pages wpd',
    pptx: 'ppt pptm pps ppsx odp',
    xlsx: 'xls xlsm xlsb ods numbers',
    epub: 'mobi azw3 fb2',
    pdf: 'djvu xps odg one msg eml',
  }).flatMap(([exportType, types]) => types.split(' ').map((type) => [type, exportType])),
);
const LEGACY_OFFICE_TYPES = ['doc', 'ppt', 'pps', 'xls'];

/** True for the owner file that Office keeps beside an open document, such as `~$Essay.docx`. */
export function isLockFile(path: string): boolean {
  return getFileName(path).startsWith('~$');
}

/** Returns undefined unless an extractor provides the text of `path`. */
export function getDocumentType(path: string): DocumentType | undefined {
  const type = DOCUMENT_TYPES.get(getTypeFromExtension(path));
  return type && !isLockFile(path) ? type : undefined;
}

export function isPdf(path: string): boolean {
  return getTypeFromExtension(path) === 'pdf';
}

/** True if `path` is searched and read as it is stored. */
export function isPlainText(path: string): boolean {
  return PLAIN_TEXT_TYPES.has(getTypeFromExtension(path)) && !isLockFile(path) && !hasCredentialsName(path);
}

/** True if `path` has a document type that no extractor supports, such as `.doc`. */
export function isUnsupportedDocument(path: string): boolean {
  return EXPORT_TYPES.has(getTypeFromExtension(path)) && !isLockFile(path);
}

/** Returns how the content of `path` is returned to a caller, or undefined if no tool reads it. */
export function getReadMethod(path: string): 'note' | 'document' | 'text' | 'image' | undefined {
  if (getFileKind(path) === 'note') return 'note';
  if (getDocumentType(path)) return 'document';
  const type = getTypeFromExtension(path);
  if (isPlainText(path) || ['canvas', 'base', 'svg'].includes(type)) return 'text';
  return IMAGE_FILE_TYPES.includes(type) ? 'image' : undefined;
}

/** Completes a sentence that starts with `path`, for which `getReadMethod` returns undefined. */
export function getUnreadableTypeReason(path: string): string {
  const type = getTypeFromExtension(path);
  if (isLockFile(path)) return 'is the lock file of an open Office document; pass the path of that document';
  if (PLAIN_TEXT_TYPES.has(type)) return CREDENTIALS_REASON;
  if (type === '') return 'has no extension, so no tool reads it; if it is text, its owner can add .txt';
  const exportType = EXPORT_TYPES.get(type);
  const description = `a ${LEGACY_OFFICE_TYPES.includes(type) ? 'legacy Office ' : ''}${getExtension(path)} file`;
  const hint = exportType ? `save a copy as .${exportType}` : 'open it in another program';
  return `is ${description}, which no tool reads; ${hint}`;
}

/** Completes a sentence that starts with `path`, which was passed where a note is required. */
export function getNotANoteReason(path: string): string {
  return getReadMethod(path)
    ? 'is not a Markdown note. Read it with obsidian_read_attachment'
    : `is not a Markdown note. It ${getUnreadableTypeReason(path)}`;
}
