// The record section from which the visibility policy learns which attachments a hidden file refers to.
import { getFileKind } from '../../core/paths.ts';
import { LinkedFile } from '../../formats/linked-file.ts';
import { isAttachmentPath } from '../../formats/embedded-references.ts';
import type { TextFile } from '../../formats/text-file.ts';
import type { RecordSection } from './record-section.ts';
import type { LinkTarget } from '../resolver.ts';

/** File names where the parser sees no reference: in queries, plugin blocks, inline fields, invalid YAML and Org. */
const UNPARSED_TARGET_PATTERNS = [
  /\[\[(?:file:|attachment:)?([^[\]|#\n]{1,1000})/g,
  /["']([^"'\n]{1,1000})(?=["'])/g,
  /:[ \t]([^[\]:\n]{1,1000})/g,
];

function findAttachmentReferences(content: TextFile): LinkTarget[] {
  const parsedReferences = content instanceof LinkedFile ? content.references : [];
  const unparsedReferences = UNPARSED_TARGET_PATTERNS.flatMap((pattern) => [...content.text.matchAll(pattern)])
    .map(([, target = '']) => target.trim())
    .filter(isAttachmentPath)
    .map((target): LinkTarget => ({ target, syntax: 'bare' }));
  return [...parsedReferences, ...unparsedReferences]
    .filter(({ target }) => getFileKind(target) === 'attachment')
    .map(({ target, syntax }) => ({ target, syntax }));
}

/** Empty for a visible file. */
export const ATTACHMENT_REFERENCES: RecordSection<readonly LinkTarget[]> = {
  name: 'attachmentReferences',
  empty: [],
  extract: () => [],
  extractFromHidden: findAttachmentReferences,
};
