// Reports on an undirected graph of notes or Org-roam nodes. The traversal takes linear time and does not recurse.

export interface GraphStatistics {
  nodes: number;
  edges: number;
  components: number;
  largestComponent: number;
  orphans: number;
  orphanRatio: number;
  degree: { mean: number; median: number; max: number };
}

export type NodeReport = 'orphans' | 'hubs' | 'bridges';

interface Vertex<Node> {
  node: Node;
  neighbours: Set<Vertex<Node>>;
  /** The 1-based order of discovery in the search. `lowLink` is the lowest such index that its subtree links to. */
  discoveryIndex: number;
  lowLink: number;
  isArticulationPoint: boolean;
}

function roundToFourDecimals(value: number): number {
  return Math.round(value * 10_000) / 10_000;
}

export class Graph<Node> {
  readonly #vertices: Vertex<Node>[];
  readonly #componentSizes: number[] = [];

  /** Repeated links form one edge. Self-links, and links to anything outside `nodes`, are ignored. */
  constructor(nodes: readonly Node[], getLinks: (node: Node) => Iterable<Node | undefined>) {
    this.#vertices = nodes.map((node) => ({
      node,
      neighbours: new Set(),
      discoveryIndex: 0,
      lowLink: 0,
      isArticulationPoint: false,
    }));
    const vertexByNode = new Map<Node | undefined, Vertex<Node>>(this.#vertices.map((vertex) => [vertex.node, vertex]));
    for (const vertex of this.#vertices) {
      for (const target of getLinks(vertex.node)) {
        const neighbour = vertexByNode.get(target);
        if (neighbour === undefined || neighbour === vertex) continue;
        vertex.neighbours.add(neighbour);
        neighbour.neighbours.add(vertex);
      }
    }
    for (const vertex of this.#vertices)
      if (vertex.discoveryIndex === 0) this.#componentSizes.push(this.#traverseComponent(vertex));
  }

  computeStatistics(): GraphStatistics {
    const degrees = Uint32Array.from(this.#vertices, ({ neighbours }) => neighbours.size).sort();
    const nodes = degrees.length;
    const degreeSum = degrees.reduce((total, degree) => total + degree, 0);
    const orphans = degrees.filter((degree) => degree === 0).length;
    const median = ((degrees[Math.floor(nodes / 2)] ?? 0) + (degrees[Math.ceil(nodes / 2) - 1] ?? 0)) / 2;
    return {
      nodes,
      edges: degreeSum / 2,
      components: this.#componentSizes.length,
      largestComponent: this.#componentSizes.reduce((maxSize, size) => Math.max(maxSize, size), 0),
      orphans,
      orphanRatio: roundToFourDecimals(orphans / (nodes || 1)),
      degree: { mean: roundToFourDecimals(degreeSum / (nodes || 1)), median, max: degrees.at(-1) ?? 0 },
    };
  }

  /** Returns the nodes of the report `kind`: hubs by descending degree, the others in node order. */
  buildReport(kind: NodeReport): { node: Node; degree: number }[] {
    const selectedVertices = this.#vertices.filter(({ neighbours, isArticulationPoint }) =>
      kind === 'bridges' ? isArticulationPoint : (neighbours.size === 0) === (kind === 'orphans'),
    );
    const rows = selectedVertices.map(({ node, neighbours }) => ({ node, degree: neighbours.size }));
    return kind === 'hubs' ? rows.sort((first, second) => second.degree - first.degree) : rows;
  }

  /** Hopcroft and Tarjan's search for articulation points, with an explicit stack. Returns the component's size. */
  #traverseComponent(root: Vertex<Node>): number {
    let size = 1;
    let rootBranches = 0;
    root.discoveryIndex = root.lowLink = size;
    const stack = [{ vertex: root, rest: root.neighbours.values() }];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const next = top.rest.next().value;
      if (next === undefined) {
        stack.pop();
        const parent = stack.at(-1)?.vertex;
        if (parent === undefined) break;
        parent.lowLink = Math.min(parent.lowLink, top.vertex.lowLink);
        if (parent === root) root.isArticulationPoint = ++rootBranches > 1;
        else if (top.vertex.lowLink >= parent.discoveryIndex) parent.isArticulationPoint = true;
      } else if (next.discoveryIndex === 0) {
        next.discoveryIndex = next.lowLink = ++size;
        stack.push({ vertex: next, rest: next.neighbours.values() });
      } else top.vertex.lowLink = Math.min(top.vertex.lowLink, next.discoveryIndex);
    }
    return size;
  }
}
