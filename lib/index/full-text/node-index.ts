// Org-roam's nodes as documents: one each, with its title and aliases as names.
import { appendToGroup } from '../../core/collections.ts';
import type { OrgFile, OrgNode } from '../../formats/org/org-file.ts';
import type { Range } from '../../formats/splice.ts';
import { Bm25Index } from './bm25.ts';
import type { SearchDocument } from './inverted-index.ts';
import { MemoryPartBuilder } from './memory-part.ts';
import { NOTE_WEIGHTING } from './note-index.ts';

export interface NodeDocument extends SearchDocument {
  readonly file: OrgFile;
  readonly node: OrgNode;
  readonly text: string;
  /** Where the parts of `text` are in the file. The node's child nodes lie between them. */
  readonly ranges: readonly Range[];
}

export function buildNodeIndex(files: readonly OrgFile[]): Bm25Index<NodeDocument> {
  const builder = new MemoryPartBuilder<NodeDocument>();
  for (const file of files) {
    const rangesByNode = new Map<OrgNode, Range[]>();
    for (const { owner, start, directContentEnd: ownEnd } of file.sections)
      if (owner) appendToGroup(rangesByNode, owner, { start, end: ownEnd });
    for (const [node, ranges] of rangesByNode) {
      const text = ranges.map(({ start, end }) => file.text.slice(start, end)).join('');
      builder.add({ path: file.path, file, node, text, ranges }, (indexer, ordinal) => {
        indexer.setLength(ordinal, text.length);
        indexer.addText('text', ordinal, text);
        indexer.addNames(ordinal, [node.section.title, ...node.aliases]);
      });
    }
  }
  return new Bm25Index<NodeDocument>(builder.finish(), NOTE_WEIGHTING);
}
