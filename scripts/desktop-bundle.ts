// Packs the build as an extension for Claude Desktop: `npm run bundle [-- FILE]`.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { packExtension } from '@anthropic-ai/mcpb/cli';

interface Project {
  version: string;
  description: string;
  license: string;
  engines: { node: string };
}

interface Lockfile {
  packages: Record<string, { dev?: boolean; devOptional?: boolean }>;
}

function readJson<Content>(file: string): Content {
  return JSON.parse(fs.readFileSync(file, 'utf8')) as Content;
}

/**
 * Returns the directory of every production package, since any of them may be loaded lazily. Skips optional packages
 * that are not installed.
 */
function listProductionPackages(): string[] {
  return Object.entries(readJson<Lockfile>('package-lock.json').packages)
    .filter(([directory, { dev, devOptional }]) => directory !== '' && !dev && !devOptional && fs.existsSync(directory))
    .map(([directory]) => directory);
}

function stageExtension(directory: string, { version, description, license, engines }: Project): void {
  // The build finds its version and its workers through package.json.
  for (const name of ['dist', 'package.json', 'LICENSE', ...listProductionPackages()]) {
    const nestedModulesPath = path.resolve(name, 'node_modules');
    fs.cpSync(name, path.join(directory, name), {
      recursive: true,
      dereference: true,
      filter: (source) => path.resolve(source) !== nestedModulesPath,
    });
  }
  fs.copyFileSync('scripts/desktop-entry.cjs', path.join(directory, 'desktop.cjs'));
  const manifest = {
    ...readJson<object>('scripts/desktop-manifest.json'),
    version,
    description,
    license,
    compatibility: { platforms: ['darwin', 'win32', 'linux'], runtimes: engines },
  };
  fs.writeFileSync(path.join(directory, 'manifest.json'), JSON.stringify(manifest, null, 2));
  // The packer omits source maps by default. ImageMagick's 64-bit build is never loaded.
  fs.writeFileSync(path.join(directory, '.mcpbignore'), '!/dist/**\n/node_modules/@imagemagick/magick-wasm/dist/x64\n');
}

const project = readJson<Project>('package.json');
const outputPath = path.resolve(process.argv[2] ?? `vaultwright-${project.version}.mcpb`);
const extensionPath = fs.mkdtempSync(path.join(os.tmpdir(), 'vaultwright-bundle-'));
try {
  stageExtension(extensionPath, project);
  if (!(await packExtension({ extensionPath, outputPath, silent: true })))
    throw new Error('The bundle could not be packed. Check scripts/desktop-manifest.json.');
  console.log(`${outputPath} (${(fs.statSync(outputPath).size / 1e6).toFixed(1)} MB)`);
} finally {
  fs.rmSync(extensionPath, { recursive: true, force: true });
}
