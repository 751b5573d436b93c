import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Graph } from '../../lib/query/graph.ts';
import { seeded } from '../support/property.js';
import { makeVault } from '../support/vault.js';

test('only notes are nodes, and repeated, dangling and self-links add no edge', async () => {
  const vault = makeVault({
    'a.md': '[[b]] [[b]] [[a]] [[Gone]] ![[p.png]]',
    'b.md': '[[a]] [[c]] [[gone]]',
    'c.md': '',
    'd.md': '[[d]]',
    'p.png': '',
  });
  const getReportItems = async (report) => (await vault.call('graph', { report })).items;
  expect(await vault.call('graph', { report: 'stats' })).toEqual({
    nodes: 4,
    edges: 2,
    components: 2,
    largestComponent: 3,
    orphans: 1,
    orphanRatio: 0.25,
    degree: { mean: 1, median: 1, max: 2 },
  });
  expect(await getReportItems('orphans')).toEqual([{ path: 'd.md', degree: 0 }]);
  expect(await getReportItems('bridges')).toEqual([{ path: 'b.md', degree: 2 }]);
  expect((await getReportItems('hubs')).map(({ path }) => path)).toEqual(['b.md', 'a.md', 'c.md']);
  expect(await getReportItems('unresolved')).toEqual([{ target: 'Gone', count: 2, sources: ['a.md', 'b.md'] }]);
});

test('a bridge is exactly a node whose removal adds a component', () => {
  const nodes = [0, 1, 2, 3, 4, 5, 6, 7];
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(7), fc.nat(7))), (edges) => {
      const buildGraph = (includedNodes) =>
        new Graph(includedNodes, (node) => edges.filter(([from]) => from === node).map(([, to]) => to));
      const countComponents = (includedNodes) => buildGraph(includedNodes).computeStatistics().components;
      const expected = nodes.filter(
        (node) => countComponents(nodes.filter((other) => other !== node)) > countComponents(nodes),
      );
      expect(
        buildGraph(nodes)
          .buildReport('bridges')
          .map(({ node }) => node),
      ).toEqual(expected);
    }),
    seeded(300),
  );
});

test('a long chain does not overflow the stack', () => {
  const chain = new Graph([...Array(100_000).keys()], (node) => [node + 1]);
  expect(chain.buildReport('bridges')).toHaveLength(99_998);
});
