// Runs Vaultwright on a temporary vault, as a server or a shell command, and manages that vault's index.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import fastGlob from 'fast-glob';
import { call, launchOverHttp, launchOverStdio, SERVER, type Environment, type Session } from '../launch.ts';
import type { CallTool } from './checked-queries.ts';
import type { Workload } from './workload.ts';

export type Transport = 'stdio' | 'http';

/** A vault and its state directory. */
export interface Target {
  /** The parent of both, and the working directory of HTTP servers and shell commands. */
  directory: string;
  vault: string;
  stateDirectory: string;
  env: Environment;
}

export interface Bench extends Target {
  workload: Workload;
  /** The vault of the start baseline. */
  oneNoteTarget: Target;
  /** The number of samples of each start with an index. */
  warmRoundCount: number;
  /** The number of samples of a server's start with no index. */
  coldRoundCount: number;
}

const SHELL_COMMANDS: Record<string, string> = {
  obsidian_search: 'find',
  obsidian_get_backlinks: 'get-backlinks',
  obsidian_overview: 'overview',
};

/** Creates an empty vault in `directory`. */
export function createTarget(directory: string): Target {
  const vault = path.join(directory, 'vault');
  const stateDirectory = path.join(directory, 'state');
  fs.mkdirSync(vault, { recursive: true });
  return { directory, vault, stateDirectory, env: { VAULT_ROOT: vault, VAULT_STATE_DIR: stateDirectory } };
}

export function launchServer({ directory, env }: Target, transport: Transport): Promise<Session> {
  return transport === 'http'
    ? launchOverHttp(env, directory)
    : launchOverStdio(process.execPath, [SERVER, 'mcp'], env);
}

export function createClientCaller({ client }: Session): CallTool {
  return (tool, input) => call(client, tool, input);
}

/** Supports the tools in `SHELL_COMMANDS`. Each value of `input` becomes a positional argument. */
export function createShellCaller({ directory, env }: Target): CallTool {
  return async <Result>(tool: string, input: Record<string, unknown> = {}): Promise<Result> => {
    const command = SHELL_COMMANDS[tool];
    assert.ok(command, `SHELL_COMMANDS has no entry for ${tool}`);
    const args = [SERVER, command, ...Object.values(input).map(String), '--json'];
    const { stdout } = await promisify(execFile)(process.execPath, args, { env, cwd: directory });
    return JSON.parse(stdout) as Result;
  };
}

export function getIndexMegabytes({ stateDirectory }: Target): number {
  const entries = fastGlob.sync('**/index/*', { cwd: stateDirectory, stats: true });
  return entries.reduce((sum, { stats }) => sum + (stats?.size ?? 0), 0) / 1024 ** 2;
}

/** Builds the index, or completes the existing one. A shell command has published its index when it exits. */
export async function publishIndex(target: Target): Promise<void> {
  await createShellCaller(target)('obsidian_search', { query: 'index' });
  assert.ok(getIndexMegabytes(target) > 0, `No index was published in ${target.stateDirectory}`);
}

export function deleteState({ stateDirectory }: Target): void {
  fs.rmSync(stateDirectory, { recursive: true, force: true });
}
