// Builds dist/. Node takes longer to load the SDK, zod and lib/ file by file than to read a large vault, so they are
// bundled into one script. Each module is still evaluated only on its first import.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { collectLicences } from './bundling.ts';

/** These packages are loaded lazily or in a worker, so bundling them would not speed up startup. */
const EXTERNAL_PACKAGES = ['busboy', 'diff', 'express', 'file-type', 'jose', 'oidc-provider'];

/**
 * Keeps the extension API out of the main bundle, since it exports all of zod, most of which the server does not use.
 */
const separateExtensionApi: Plugin = {
  name: 'separate-extension-api',
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/extension-api\.ts$/ }, () => ({ path: './extension-api.js', external: true })),
};

const sharedOptions = {
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  external: EXTERNAL_PACKAGES,
  logLevel: 'warning',
} satisfies BuildOptions;
const commonJsOptions = {
  ...sharedOptions,
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': '__filename' },
} satisfies BuildOptions;

fs.rmSync('dist', { recursive: true, force: true });
// These entry points leave all packages external, so that each package can locate its WebAssembly file.
await build({
  ...sharedOptions,
  format: 'esm',
  packages: 'external',
  entryPoints: {
    'extension-api': 'lib/commands/extension-api.ts',
    'templater-worker': 'lib/vault/templater/sandbox-worker.ts',
  },
});
// Without splitting, the packages of all extractors would become static imports of the worker.
await build({
  ...sharedOptions,
  format: 'esm',
  packages: 'external',
  splitting: true,
  chunkNames: 'media/[name]-[hash]',
  entryPoints: { 'media-worker': 'lib/vault/media/media-worker.ts' },
});
// These entry points are CommonJS, which starts faster than the ES module loader.
await build({
  ...commonJsOptions,
  entryPoints: {
    server: 'lib/cli/launcher.ts',
    'commit-worker': 'lib/vault/commit/commit-worker.ts',
    'watch-worker': 'lib/vault/cache/watch-worker.ts',
    'index-worker': 'lib/vault/index-store/index-worker.ts',
    'disk-worker': 'lib/vault/disk/disk-worker.ts',
  },
});
// These libraries are loaded on the first HTML entity or non-flat frontmatter. As one file each, they load in a third
// of the time.
const libraryBuild = await build({
  ...commonJsOptions,
  entryPoints: { entities: 'entities/decode', 'gray-matter': 'gray-matter', yaml: 'yaml' },
  minify: true,
  lineLimit: 200,
  metafile: true,
});
const { metafile } = await build({
  ...commonJsOptions,
  entryPoints: { main: 'server.ts' },
  sourcemap: true,
  sourcesContent: false,
  minify: true,
  lineLimit: 200,
  plugins: [separateExtensionApi],
  metafile: true,
});

fs.writeFileSync(
  'dist/THIRD-PARTY-LICENSES.txt',
  collectLicences({ ...metafile, inputs: { ...metafile.inputs, ...libraryBuild.metafile.inputs } }),
);

// The index worker's bundle determines the bytes of a segment, with the libraries that it loads on first use.
const indexHash = createHash('sha256');
for (const name of ['index-worker', 'entities', 'gray-matter', 'yaml'])
  indexHash.update(fs.readFileSync(`dist/${name}.cjs`));
fs.writeFileSync('dist/index-version.txt', indexHash.digest('hex').slice(0, 16));
