// Detects whether the process named by a lock file is alive. It checks, most reliable first: the PID and start time; a
// heartbeat; and a local socket, which the kernel keeps connectable for a paused process in any container, but not for
// a dead one.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { getSystemErrorCode } from '../../core/errors.ts';

export const HEARTBEAT_INTERVAL_MS = 2000;
const HEARTBEAT_TIMEOUT_MS = 20_000;
/** Limits probes, since a paused process accepts no connections and its backlog is finite. */
const PROBE_INTERVAL_MS = 5000;
/** A longer path would be truncated silently. */
const MAX_SOCKET_PATH_BYTES = 103;

function readOrEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

/**
 * Returns the start time of `pid` on Linux, to detect PID reuse. Returns `ended` for a zombie, and '' if unavailable.
 */
function readProcessStartTime(pid: number): string {
  const fields = readOrEmpty(() => fs.readFileSync(`/proc/${pid}/stat`, 'utf8'))
    .replace(/^.*\) /s, '')
    .split(' ');
  return fields[0] === 'Z' ? 'ended' : (fields[19] ?? '');
}

/** Identifies the host and its PID namespace. */
function computeNamespaceId(): string {
  return createHash('sha256')
    .update(readOrEmpty(() => fs.readlinkSync('/proc/self/ns/pid')) + os.hostname())
    .digest('hex')
    .slice(0, 8);
}

/** Returns undefined if `pid` is in use, but no start time is available to confirm that it is the same process. */
function isRunning(pid: number, startTime: string): boolean | undefined {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (getSystemErrorCode(error) !== 'EPERM') return false;
  }
  const actualStartTime = readProcessStartTime(pid);
  if (actualStartTime === 'ended') return false;
  return actualStartTime === '' || startTime === '' ? undefined : actualStartTime === startTime;
}

async function isListening(socketPath: string | undefined): Promise<boolean> {
  if (socketPath === undefined) return false;
  const socket = net.connect(socketPath);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    // EAGAIN means that the listener's backlog is full.
    return getSystemErrorCode(error) === 'EAGAIN';
  } finally {
    socket.destroy();
  }
}

/** The processes that use one lock directory. Each is named `SINCE-NAMESPACE-PID-START-RANDOM`. */
export class LockOwners {
  readonly localOwner: string;
  readonly #directory: string;
  readonly #namespaceId = computeNamespaceId();
  readonly #lastProbeTimes = new Map<string, number>();

  constructor(directory: string) {
    this.#directory = directory;
    this.localOwner = [
      Date.now(),
      this.#namespaceId,
      process.pid,
      readProcessStartTime(process.pid),
      randomBytes(4).toString('hex'),
    ].join('-');
  }

  /** Opens this process's liveness socket. On a filesystem without sockets, only the heartbeat is available. */
  listen(): net.Server | undefined {
    const socketPath = this.#getSocketPath(this.localOwner);
    if (socketPath === undefined) return undefined;
    const server = net.createServer((socket) => socket.destroy());
    return server
      .on('error', () => undefined)
      .listen(socketPath)
      .unref();
  }

  /** `file` is a lock file of `owner`, whose mtime its heartbeat updates. */
  async isAlive(owner: string, file: string): Promise<boolean> {
    if (owner === this.localOwner) return true;
    const [, namespaceId, pid, startTime = ''] = owner.split('-');
    const running = namespaceId === this.#namespaceId ? isRunning(Number(pid), startTime) : undefined;
    if (running !== undefined) return running;
    const heartbeatTime = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Math.abs(Date.now() - heartbeatTime) < HEARTBEAT_TIMEOUT_MS) return true;
    if (performance.now() - (this.#lastProbeTimes.get(owner) ?? -Infinity) < PROBE_INTERVAL_MS) return true;
    if (!(await isListening(this.#getSocketPath(owner)))) return false;
    this.#lastProbeTimes.set(owner, performance.now());
    return true;
  }

  /** Removes the socket that a dead owner left. */
  removeSocket(owner: string): void {
    const socketPath = this.#getSocketPath(owner);
    if (socketPath !== undefined && process.platform !== 'win32') fs.rmSync(socketPath, { force: true });
  }

  #getSocketPath(owner: string): string | undefined {
    const name = /-([0-9a-f]{8})$/.exec(owner)?.[1];
    if (name === undefined) return undefined;
    if (process.platform === 'win32') return `\\\\.\\pipe\\vaultwright-${name}`;
    const file = path.join(this.#directory, name);
    return Buffer.byteLength(file) <= MAX_SOCKET_PATH_BYTES ? file : undefined;
  }
}
