// The shape that docs/architecture.md describes.
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT } from '../support/processes.js';
import { readFiles } from '../support/vault.js';

const LAYERS = [
  'cli',
  'server',
  'commands',
  'vault',
  'changes',
  'query',
  'obsidian-config',
  'view',
  'index',
  'formats',
  'core',
];
const SOURCES = Object.entries(readFiles(`${PROJECT}lib`));
const layerOf = (file) => file.split('/')[0];

/** What each file imports, as a package or a path within lib/. */
const IMPORTS = SOURCES.flatMap(([file, text]) =>
  [...text.matchAll(/^(?:import|export) (type )?[^;'=]*?from '([^']+)'|import\('([^']+)'\)/gm)].map(
    ([, type, fixed, late]) => {
      const name = fixed ?? late;
      return {
        file,
        typeOnly: type !== undefined,
        target: name.startsWith('.') ? posix.join(posix.dirname(file), name) : name,
      };
    },
  ),
);

function layersImporting(pattern) {
  return [
    ...new Set(
      IMPORTS.filter(({ target, typeOnly }) => pattern.test(target) && !typeOnly).map(({ file }) => layerOf(file)),
    ),
  ].sort();
}

test('imports run down the layers only', () => {
  const rank = (file) => LAYERS.indexOf(layerOf(file));
  expect(IMPORTS.length).toBeGreaterThan(500);
  expect(IMPORTS.filter(({ file, target }) => rank(target) >= 0 && rank(target) < rank(file))).toEqual([]);
  expect(layersImporting(/^config\.ts$/)).toEqual(['cli', 'commands', 'server']);
});

test('only server/ imports MCP and HTTP, and the shell loads neither', () => {
  const protocol = /^(?:@modelcontextprotocol|express|node:http)/;
  expect(layersImporting(protocol)).toEqual(['server']);
  const isServerCode = (target) => protocol.test(target) || /^server\/(?:mcp|stdio|http)/.test(target);
  expect(IMPORTS.filter(({ file, target }) => /^cli\/[^/]+$/.test(file) && isServerCode(target))).toEqual([]);
});

test('no import is part of a cycle, type imports included', () => {
  let edges = IMPORTS;
  for (let previousCount; edges.length !== previousCount;) {
    previousCount = edges.length;
    const importers = new Set(edges.map(({ file }) => file));
    const targets = new Set(edges.map(({ target }) => target));
    edges = edges.filter(({ file, target }) => importers.has(target) && targets.has(file));
  }
  expect(edges).toEqual([]);
});

test('commands and the pure layers never touch the disk, and only config.ts reads the environment', () => {
  expect(layersImporting(/^node:fs/)).toEqual(['cli', 'server', 'vault']);
  expect(SOURCES.filter(([, text]) => text.includes('process.env')).map(([file]) => file)).toEqual(['config.ts']);
});

test('only the index, its cache and its tables know which files are hidden', () => {
  const knowing = SOURCES.filter(([, text]) => /\.hidden\b(?!\()|\.everyF(?:ile|older)\b/.test(text)).map(
    ([file]) => file,
  );
  expect(knowing).toContain('index/vault-file.ts');
  expect(knowing.filter((file) => !/^(?:index|vault\/cache)\/|-table\.ts$/.test(file))).toEqual([]);
});
