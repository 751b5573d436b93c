// The record section for the Org-roam nodes of a file.
import { getOrCreate } from '../../core/collections.ts';
import { OrgFile } from '../../formats/org/org-file.ts';
import type { RecordSection } from './record-section.ts';

interface StoredNode {
  readonly id: string;
  readonly title: string;
  readonly level: number;
  /** An index into `tagLists`. */
  readonly tagListIndex: number;
  readonly aliases: string[];
  readonly refs: string[];
  /** The ids that the node links to, each once. */
  readonly links: string[];
}

export interface OrgNodes {
  /** In text order. */
  readonly nodes: readonly StoredNode[];
  /** Nodes that only inherit their tags share one list. */
  readonly tagLists: readonly (readonly string[])[];
}

const NO_NODES: OrgNodes = { nodes: [], tagLists: [] };

function extractNodes(file: OrgFile): OrgNodes {
  const tagListIndexes = new Map<readonly string[], number>();
  const nodes = file.nodes.map(({ id, section: { title, level, tags }, aliases, refs, links }) => {
    const tagListIndex = getOrCreate(tagListIndexes, tags, () => tagListIndexes.size);
    return { id, title, level, tagListIndex, aliases, refs, links: [...new Set(links)] };
  });
  return { nodes, tagLists: [...tagListIndexes.keys()] };
}

export const ORG_NODES: RecordSection<OrgNodes> = {
  name: 'orgNodes',
  empty: NO_NODES,
  extract: (content) => (content instanceof OrgFile ? extractNodes(content) : NO_NODES),
};
