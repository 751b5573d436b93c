// Runs a server on a temporary vault, with the time and time zone of a recording.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { callForText, launchOverStdio, SERVER } from '../launch.ts';

/** Records one case, which passes if `actual` deeply equals `expected`. */
export type Compare = (name: string, actual: unknown, expected: unknown) => void;
export type Replay = (recordingPath: string, compare: Compare) => Promise<void>;

/** The placeholder for the result of a call that returns an error. */
export const ERROR_RESULT = 'an error';

export interface VaultSetup {
  /** A vault directory to copy as the initial content. It is never modified. */
  sourceDirectory?: string;
  files?: Record<string, string>;
  now?: string;
  timeZone?: string;
}

export function readJson<Value>(file: string): Value {
  return JSON.parse(fs.readFileSync(file, 'utf8')) as Value;
}

export async function withTemporaryVault(
  setup: VaultSetup,
  runChecks: (client: Client, vaultDirectory: string) => Promise<void>,
): Promise<void> {
  const { sourceDirectory, files = {}, now = new Date().toISOString(), timeZone = 'UTC' } = setup;
  const temporaryDirectory = fs.mkdtempSync(path.join(os.tmpdir(), 'vaultwright-agreement-'));
  const vaultDirectory = path.join(temporaryDirectory, 'vault');
  try {
    if (sourceDirectory !== undefined)
      fs.cpSync(sourceDirectory, vaultDirectory, { recursive: true, dereference: true });
    for (const [name, text] of Object.entries(files)) {
      const file = path.join(vaultDirectory, name);
      if (!file.startsWith(vaultDirectory + path.sep))
        throw new Error(`The recording names a file outside its vault: ${name}`);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, text);
    }
    const { client, stop } = await launchOverStdio(
      process.execPath,
      ['--import', new URL('clock.js', import.meta.url).href, SERVER, 'mcp'],
      {
        VAULT_ROOT: vaultDirectory,
        VAULT_STATE_DIR: path.join(temporaryDirectory, 'state'),
        VAULT_TIMEZONE: timeZone,
        RECORDED_AT: now,
      },
    );
    await runChecks(client, vaultDirectory).finally(stop);
  } finally {
    fs.rmSync(temporaryDirectory, { recursive: true });
  }
}

/** Calls `tool` for every page and returns all rows, or undefined if a call returns an error. */
export async function fetchAllRows<Row>(client: Client, tool: string, input: object): Promise<Row[] | undefined> {
  const rows: Row[] = [];
  for (let offset: number | undefined = 0; offset !== undefined;) {
    const { text, isError } = await callForText(client, tool, { ...input, offset, limit: 1000 });
    if (isError) return undefined;
    const page = JSON.parse(text) as { items: Row[]; nextOffset?: number };
    rows.push(...page.items);
    offset = page.nextOffset;
  }
  return rows;
}
