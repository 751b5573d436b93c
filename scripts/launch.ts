// Starts the built server and connects the official client to it, for the smoke test and the benchmark.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

export const SERVER = fileURLToPath(new URL('../../dist/server.cjs', import.meta.url));

export type Environment = Record<string, string>;

export interface Session {
  client: Client;
  pid: number;
  /** Set only for an HTTP server. */
  url?: URL;
  stop: () => Promise<void>;
}

function createClient(): Client {
  return new Client({ name: 'vaultwright-scripts', version: '1' });
}

export async function connectClient(url: URL): Promise<Client> {
  const client = createClient();
  await client.connect(new StreamableHTTPClientTransport(url));
  return client;
}

export async function launchOverStdio(command: string, args: string[], env: Environment): Promise<Session> {
  const client = createClient();
  const transport = new StdioClientTransport({ command, args, env, stderr: 'ignore' });
  await client.connect(transport, { timeout: 600_000 });
  return { client, pid: transport.pid ?? 0, stop: () => client.close() };
}

/**
 * Starts the server on a free port. `cwd` should be a temporary directory, so that no `.env` is read. Calls
 * `onListening` before the client's handshake.
 */
export async function launchOverHttp(
  env: Environment,
  cwd: string,
  onListening?: (url: URL) => void,
): Promise<Session> {
  const child = spawn(process.execPath, [SERVER], {
    env: { ...env, MCP_PORT: '0' },
    cwd,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const url = await new Promise<URL>((resolve, reject) => {
    let stderrText = '';
    child.stderr.on('data', (chunk: Buffer) => {
      const serverUrl = /Serving (http\S+)\n/.exec((stderrText += chunk.toString()))?.[1];
      if (serverUrl !== undefined) resolve(new URL(serverUrl));
    });
    child.once('exit', () => reject(new Error(`The server did not start: ${stderrText}`)));
  });
  onListening?.(url);
  const client = await connectClient(url);
  async function stop(): Promise<void> {
    await client.close();
    child.kill();
    await once(child, 'exit');
  }
  return { client, pid: child.pid ?? 0, url, stop };
}

export async function callForText(
  client: Client,
  name: string,
  input: Record<string, unknown>,
): Promise<{ text: string; isError: boolean }> {
  const { content, isError } = await client.callTool({ name, arguments: input }, undefined, { timeout: 600_000 });
  return { text: (content as { text?: string }[])[0]?.text ?? '', isError: isError === true };
}

export async function call<Result>(client: Client, name: string, input: Record<string, unknown> = {}): Promise<Result> {
  const { text, isError } = await callForText(client, name, input);
  if (isError) throw new Error(`${name} failed: ${text}`);
  return JSON.parse(text) as Result;
}
