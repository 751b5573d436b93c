// The .mcpb, unpacked outside the checkout and loaded as Claude Desktop loads it.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { pathToFileURL } from 'node:url';
import { getMcpConfigForManifest } from '@anthropic-ai/mcpb';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { buildPlainDocx, buildPlainXlsx } from '../support/documents.js';
import { PAGES, buildPdf } from '../support/pdf.js';
import { PROJECT } from '../support/processes.js';
import { makeVaultDirectories } from '../support/vault.js';

const tempDirectory = fs.mkdtempSync(`${os.tmpdir()}/vaultwright-desktop-`);
const installDirectory = `${tempDirectory}/Claude Extensions`;
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));
const runMcpb = (...args) => execFileSync(`${PROJECT}node_modules/.bin/mcpb`, args, { encoding: 'utf8' });

beforeAll(() => {
  execFileSync(process.execPath, ['build/scripts/desktop-bundle.js', `${tempDirectory}/bundle.mcpb`], { cwd: PROJECT });
  runMcpb('unpack', `${tempDirectory}/bundle.mcpb`, installDirectory);
});
afterAll(() => fs.rmSync(tempDirectory, { recursive: true }));

/** Connects through a host script that imports the entry point and exits if a child process is spawned. */
async function connectExtension(directories, userConfig) {
  const manifest = readJson(`${installDirectory}/manifest.json`);
  const { env } = await getMcpConfigForManifest({
    manifest,
    extensionPath: installDirectory,
    systemDirs: {},
    userConfig,
    pathSeparator: '/',
  });
  const entry = pathToFileURL(`${installDirectory}/${manifest.server.entry_point}`);
  const hostScript = `require('node:child_process').ChildProcess.prototype.spawn = () => process.exit(3); import(${JSON.stringify(entry)});`;
  fs.writeFileSync(`${directories.scratch}/host.cjs`, hostScript);
  const client = new Client({ name: 'desktop', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [`${directories.scratch}/host.cjs`],
      cwd: '/',
      env: { HOME: directories.scratch, ...env },
    }),
  );
  onTestFinished(() => client.close());
  return client;
}

test('the bundle has a valid manifest, the complete build and every dependency', () => {
  expect(runMcpb('validate', `${installDirectory}/manifest.json`)).toContain('passes');
  const listBuildFiles = (directory) => fs.readdirSync(`${directory}/dist`, { recursive: true }).sort();
  expect(listBuildFiles(installDirectory)).toEqual(listBuildFiles(PROJECT));
  const { dependencies, devDependencies } = readJson(`${PROJECT}package.json`);
  const isPacked = (name) => fs.existsSync(`${installDirectory}/node_modules/${name}/package.json`);
  expect(Object.keys({ ...dependencies, ...devDependencies }).filter(isPacked)).toEqual(Object.keys(dependencies));
  // This package throws if it is imported without a subpath.
  const specifiers = { '@exodus/bytes': '@exodus/bytes/encoding-lite.js' };
  const importStatements = Object.keys(dependencies).map((name) => `import '${specifiers[name] ?? name}';`);
  execFileSync(process.execPath, ['--input-type=module', '-e', importStatements.join('')], {
    cwd: installDirectory,
    stdio: 'pipe',
  });
});

test('the extension searches, writes and undoes', async () => {
  const note = '---\ntags:\n  - tree # old\n---\nacorn\n';
  const directories = makeVaultDirectories({ 'Oak.md': note });
  const client = await connectExtension(directories, { vault: directories.root });
  const callTool = async (name, input) =>
    JSON.parse((await client.callTool({ name: `obsidian_${name}`, arguments: input })).content[0].text);
  expect((await callTool('search', { query: 'acorns' })).items).toMatchObject([{ path: 'Oak.md' }]);
  expect(JSON.stringify(await callTool('append_daily_note', { content: 'sown', dry_run: true }))).toContain('+sown');
  const { changeId } = await callTool('update_note', { path: 'Oak', mode: 'append', content: 'leaf' });
  expect(directories.read('Oak.md')).toBe(`${note}leaf\n`);
  await callTool('undo', { change_id: changeId });
  expect(directories.read('Oak.md')).toBe(note);
});

test('the extension renders a scanned page without the unused ImageMagick build', async () => {
  const directories = makeVaultDirectories({ 'Scan.pdf': buildPdf([PAGES.scan]) });
  const client = await connectExtension(directories, { vault: directories.root });
  const { content } = await client.callTool({ name: 'obsidian_read_attachment', arguments: { path: 'Scan.pdf' } });
  expect(content[1]).toMatchObject({ type: 'image', mimeType: 'image/jpeg' });
  expect(fs.existsSync(`${installDirectory}/node_modules/@imagemagick/magick-wasm/dist/x64/magick.wasm`)).toBe(false);
});

test('the extension searches Office files and text files', async () => {
  const files = {
    'Beds.xlsx': buildPlainXlsx('North', 'oak'),
    'Essay.docx': buildPlainDocx(['oak']),
    'Trees.csv': 'oak',
  };
  const directories = makeVaultDirectories(files);
  const client = await connectExtension(directories, { vault: directories.root });
  const { content } = await client.callTool({
    name: 'obsidian_search',
    arguments: { query: 'oak', scope: 'files', mode: 'text' },
  });
  expect(JSON.parse(content[0].text).items.map(({ path }) => path)).toEqual(Object.keys(files));
});

test('the hide setting hides directories and notes', async () => {
  const directories = makeVaultDirectories({ 'Private/Diary.md': 'x', 'Salary.md': 'x', 'Oak.md': 'x' });
  const client = await connectExtension(directories, { vault: directories.root, hide: 'Private, Salary' });
  const { content } = await client.callTool({ name: 'obsidian_list_notes', arguments: {} });
  expect(JSON.parse(content[0].text).items).toEqual([{ path: 'Oak.md', type: 'note' }]);
});

test('the read_only setting removes the write tools', async () => {
  const directories = makeVaultDirectories({});
  const { tools } = await (
    await connectExtension(directories, { vault: directories.root, read_only: true })
  ).listTools();
  expect(new Set(tools.map(({ annotations }) => annotations.readOnlyHint))).toEqual(new Set([true]));
});
