import { groupBy } from '../core/collections.ts';
import { quote, quoteAll, VaultError } from '../core/errors.ts';
import { formatSuggestion, findSimilar } from '../core/suggestions.ts';
import type { VaultPath } from '../core/paths.ts';
import { getLineExcerpt } from '../formats/lines.ts';
import type { OrgFile, OrgNode, OrgSection } from '../formats/org/org-file.ts';
import { ORG_NODES } from '../index/records/org-nodes.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { foldText } from '../index/full-text/tokenizer.ts';
import type { RecordedFile } from '../index/vault-file.ts';
import type { VaultView } from '../view/vault-view.ts';
import { Graph } from './graph.ts';

/** An `OrgNode` without the offsets into its file. */
export interface NodeSummary extends Omit<OrgNode, 'section'> {
  section: Pick<OrgSection, 'title' | 'level' | 'tags'>;
}

export interface NodeReference {
  id: string;
  /** Null, like `path`, if no node has the id. */
  title: string | null;
  path: VaultPath | null;
}

export interface NodeRow extends NodeReference {
  level: number;
  tags: readonly string[];
  aliases: string[];
  refs: string[];
}

export interface ContentMatch {
  node: OrgNode;
  text: string;
  offset: number;
  line: number;
}

type ContentRow = NodeReference & { line: number; snippet: string };

const MAX_SUGGESTED_ID_COUNT = 3;

function listNodes({ path, record }: RecordedFile): NodeSummary[] {
  const { nodes, tagLists } = record.get(ORG_NODES);
  return nodes.map(({ id, title, level, tagListIndex, aliases, refs, links }) => {
    const section = { title, level, tags: tagLists[tagListIndex] ?? [] };
    return { id, path, section, aliases, refs, links };
  });
}

export function toNodeReference({ id, path, section }: NodeSummary): NodeReference {
  return { id, title: section.title, path };
}

export function toNodeRow(node: NodeSummary): NodeRow {
  const { section, aliases, refs } = node;
  return { ...toNodeReference(node), level: section.level, tags: section.tags, aliases, refs };
}

function describeDuplicateId(id: string, nodes: readonly NodeSummary[], maxPathCount?: number): string {
  const paths = nodes.map(({ path }) => path);
  return `The id ${quote(id)} is used more than once, in ${quoteAll(paths, maxPathCount)}.`;
}

/** The Org-roam nodes of one snapshot, ordered by file and line. */
export class RoamDatabase {
  readonly files: RecordedFile[];
  readonly nodes: NodeSummary[];
  readonly #byId: Map<string, NodeSummary[]>;
  #graph: Graph<NodeSummary> | undefined;
  #contents: readonly OrgFile[] | undefined;

  constructor(snapshot: Snapshot) {
    this.files = snapshot.files.filter(
      (file): file is RecordedFile => file.kind === 'org' && file.record !== undefined && !file.excluded,
    );
    this.nodes = this.files.flatMap(listNodes);
    this.#byId = groupBy(this.nodes, ({ id }) => id);
  }

  /** Nodes with the same id are merged into the first one, as they are one node in Org-roam's database. */
  get graph(): Graph<NodeSummary> {
    const uniqueNodes = [...this.#byId.values()].map(([first]) => first as NodeSummary);
    return (this.#graph ??= new Graph(uniqueNodes, ({ id }) =>
      (this.#byId.get(id) ?? []).flatMap(({ links }) => links).map((target) => this.#byId.get(target)?.[0]),
    ));
  }

  get duplicateWarnings(): string[] {
    const duplicates = [...this.#byId].filter(([, nodes]) => nodes.length > 1).slice(0, 5);
    return duplicates.map(([id, nodes]) => describeDuplicateId(id, nodes, 3));
  }

  getNode(id: string): NodeSummary {
    const nodes = this.#byId.get(id) ?? [];
    if (nodes.length > 1)
      throw new VaultError('AMBIGUOUS', `${describeDuplicateId(id, nodes)} Give one of those nodes a new id in Emacs.`);
    if (nodes[0]) return nodes[0];
    const similar = [
      ...findSimilar(id, this.nodes, ({ section }) => section.title),
      ...this.nodes.filter((candidate) => candidate.id.toLowerCase().startsWith(id.toLowerCase())),
    ];
    const ids = similar.slice(0, MAX_SUGGESTED_ID_COUNT).map((candidate) => candidate.id);
    const hint = formatSuggestion(ids, 'Search the nodes to find its id.');
    throw new VaultError('FILE_NOT_FOUND', `There is no node with the id ${quote(id)}. ${hint}`);
  }

  backlinks(id: string): NodeReference[] {
    this.getNode(id);
    return this.nodes.filter(({ links }) => links.includes(id)).map(toNodeReference);
  }

  forwardLinks(id: string): NodeReference[] {
    return this.getNode(id).links.map((target) => {
      const node = this.#byId.get(target)?.[0];
      return node ? toNodeReference(node) : { id: target, title: null, path: null };
    });
  }

  /** Ranks exact name matches first, then names that contain `query`, then nodes whose names contain all its words. */
  searchNodes(query: string | undefined, tag: string | undefined): NodeSummary[] {
    const foldedTag = tag === undefined ? undefined : foldText(tag.replace(/^:|:$/g, ''));
    const tagged = this.nodes.filter(
      ({ section }) => foldedTag === undefined || section.tags.some((nodeTag) => foldText(nodeTag) === foldedTag),
    );
    if (query === undefined) return tagged;
    const foldedQuery = foldText(query).trim();
    const words = foldedQuery.split(/\s+/);
    const ranked = tagged.map((node) => {
      const names = [node.section.title, ...node.aliases, ...node.refs].map(foldText);
      const searchText = [...names, ...node.section.tags.map(foldText)].join('\n');
      const matchLevels = [
        names.includes(foldedQuery),
        searchText.includes(foldedQuery),
        words.every((word) => searchText.includes(word)),
      ];
      return { node, rank: matchLevels.indexOf(true) };
    });
    return ranked
      .filter(({ rank }) => rank >= 0)
      .sort((first, second) => first.rank - second.rank)
      .map(({ node }) => node);
  }

  /** Returns the texts of `files`. They are read once per snapshot, so that `rankNodes` can reuse its index. */
  async readContents(vault: VaultView): Promise<readonly OrgFile[]> {
    return (this.#contents ??= (await vault.readContents(this.files)) as OrgFile[]);
  }
}

function buildRoam(snapshot: Snapshot): RoamDatabase {
  return new RoamDatabase(snapshot);
}

export function getRoamDatabase(snapshot: Snapshot): RoamDatabase {
  return snapshot.derive(buildRoam);
}

export function toContentRow({ node, text, offset, line }: ContentMatch): ContentRow {
  return { ...toNodeReference(node), line, snippet: getLineExcerpt(text, offset) };
}
