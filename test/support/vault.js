// Creates a vault in a temporary directory, and runs commands on it in this process.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { loadToolset } from '../../lib/commands/catalog.ts';
import { formatError, runCommand } from '../../lib/commands/runner.ts';
import { parseSettings } from '../../lib/config.ts';
import { VaultSet } from '../../lib/vault/vault-set.ts';

const toolsets = await Promise.all(['obsidian', 'org-roam', 'reader'].map(loadToolset));
const commands = toolsets.flatMap((toolset) => toolset.commands);

export function createTempDirectory() {
  const directory = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'vaultwright-test-')));
  onTestFinished(() => fs.rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** Writes `files` under `root`. An object is saved as JSON, and a name that ends in `/` creates a directory. */
export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(root, name);
    fs.mkdirSync(name.endsWith('/') ? file : path.dirname(file), { recursive: true });
    if (name.endsWith('/')) continue;
    fs.writeFileSync(file, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
    // Backdates an empty file, because a write waits for a recently emptied note to stabilize.
    if (content.length === 0) fs.utimesSync(file, new Date(), new Date(Date.now() - 10_000));
  }
}

/** Returns every file under `root`, including dot files and empty directories. `latin1` preserves each byte. */
export function readFiles(root, encoding = 'utf8', directory = '') {
  const entries = fs.readdirSync(path.join(root, directory), { withFileTypes: true });
  if (entries.length === 0 && directory !== '') return { [directory]: '' };
  return Object.fromEntries(
    entries.flatMap((entry) => {
      const name = directory + entry.name;
      if (entry.isDirectory()) return Object.entries(readFiles(root, encoding, `${name}/`));
      return entry.isFile() ? [[name, fs.readFileSync(path.join(root, name), encoding)]] : [];
    }),
  );
}

export function withoutTrash(files) {
  return Object.fromEntries(Object.entries(files).filter(([name]) => !name.startsWith('.trash/')));
}

/** Creates the vault and state directories without opening the vault, for a test that starts its own process. */
export function makeVaultDirectories(files, settings = {}) {
  const scratch = createTempDirectory();
  const [root, state] = [path.join(scratch, 'Notes'), path.join(scratch, 'state')];
  fs.mkdirSync(root);
  writeFiles(root, files);
  return {
    scratch,
    root,
    state,
    env: { HOME: scratch, VAULT_ROOT: root, VAULT_STATE_DIR: state, ...settings },
    path: (name) => path.join(root, name),
    read: (name) => fs.readFileSync(path.join(root, name), 'utf8'),
    write: (extraFiles) => writeFiles(root, extraFiles),
    files: (encoding) => readFiles(root, encoding),
  };
}

/** Opens a new instance on existing `directories`, as after a restart. Mode `stdio` also starts the watcher. */
export function openVault(directories, extraSettings = {}, mode = 'shell') {
  const settings = parseSettings([], [extraSettings, directories.env]);
  const vaults = new VaultSet(settings, mode);
  onTestFinished(() => vaults.close());

  async function callTool(tool, input = {}, signal = new AbortController().signal) {
    const command =
      commands.find(({ name }) => name === `obsidian_${tool}`) ?? commands.find(({ name }) => name === tool);
    return JSON.parse(
      JSON.stringify(await runCommand(command, input, { settings, vaults }, { caller: { via: mode }, signal })),
    );
  }

  return {
    ...directories,
    call: callTool,
    /** Publishes the index, as a process does before it exits. */
    close: () => vaults.close(),
    /** Calls `tool` and returns the error text that a client would receive, or "no error: " and the result. */
    error: (tool, input) => callTool(tool, input).then((result) => `no error: ${JSON.stringify(result)}`, formatError),
    paths: async (tool, input) => (await callTool(tool, input)).items.map((item) => item.path),
  };
}

export function makeVault(files, settings) {
  return openVault(makeVaultDirectories(files, settings));
}
