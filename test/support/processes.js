// Starts the built program as a user or an MCP client does.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { fileURLToPath } from 'node:url';
import { onTestFinished, test } from 'vitest';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const SERVER = `${PROJECT}dist/server.cjs`;

/** Declares a test that needs catchable signals, which Windows lacks. */
export const signalTest = test.skipIf(process.platform === 'win32');

/** Returns the environment variables that inject `faults` into a child process: see faults.cjs. */
export function withFaults(faults) {
  // In a quoted value of NODE_OPTIONS, the backslashes of a Windows path need escapes.
  const modulePath = JSON.stringify(`${PROJECT}test/support/faults.cjs`);
  return { NODE_OPTIONS: `--require ${modulePath}`, FAULTS: JSON.stringify(faults) };
}

/** Spawns `program`, and kills it when the test ends. */
export function startProcess(program, argv, options) {
  const child = spawn(program, argv, options);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const ended = once(child, 'close').then(([code, signal]) => ({ code, signal, ...output }));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await ended;
  });
  /** Resolves with the first match of `pattern` in the stream `name`. Rejects if the process exits first. */
  const waitForOutput = (name, pattern) =>
    new Promise((resolve, reject) => {
      const checkOutput = () => pattern.test(output[name]) && resolve(pattern.exec(output[name]));
      child[name].on('data', checkOutput);
      checkOutput();
      void ended.then(() => reject(new Error(`${program} ended early: ${output.stdout}${output.stderr}`)), reject);
    });
  return { child, output, ended, printed: waitForOutput };
}

export function startProgram({ scratch, env }, argv, extraSettings = {}) {
  return startProcess(process.execPath, [SERVER, ...argv], { cwd: scratch, env: { ...env, ...extraSettings } });
}

export function runCli(directories, argv, extraSettings, input = '') {
  const { child, ended } = startProgram(directories, argv, extraSettings);
  child.stdin.on('error', () => undefined).end(input);
  return ended;
}

/** Sends an HTTP request with `node:http`, because `fetch` does not allow a custom Host header. */
export function sendRequest(url, { method = 'POST', headers = {}, body, signal } = {}) {
  const defaultHeaders = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  return new Promise((resolve, reject) => {
    const clientRequest = http.request(
      url,
      { method, headers: { ...defaultHeaders, ...headers }, agent: false, signal },
      (response) => {
        let text = '';
        response.setEncoding('utf8').on('data', (chunk) => (text += chunk));
        response.on('end', () => resolve({ status: response.statusCode, headers: response.headers, text }));
      },
    );
    clientRequest.on('error', reject).end(typeof body === 'object' ? JSON.stringify(body) : body);
  });
}

export function buildRpcMessage(method, params = {}, id = 1) {
  return { jsonrpc: '2.0', id, method, params };
}

export async function serveHttp(directories, extraSettings, argv = []) {
  const serverProcess = startProgram(directories, argv, { MCP_PORT: '0', ...extraSettings });
  const [, url] = await serverProcess.printed('stderr', /Serving (http\S+)\n/);
  const callRpc = async (method, params) =>
    JSON.parse((await sendRequest(url, { body: buildRpcMessage(method, params) })).text);
  return {
    ...serverProcess,
    url,
    rpc: callRpc,
    /** Calls a tool and returns the text of its result. */
    call: async (name, input = {}) => (await callRpc('tools/call', { name, arguments: input })).result.content[0].text,
    status: async (headers) => (await sendRequest(url, { headers, body: buildRpcMessage('tools/list') })).status,
  };
}

/** Serves `handler` on a free loopback port until the test ends. */
export async function startHttpServer(handler) {
  const server = http.createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const closeServer = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(closeServer);
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    port: server.address().port,
    server,
    close: closeServer,
  };
}

export async function findFreePort() {
  const { port, close } = await startHttpServer();
  await close();
  return port;
}
