// Starts `git` so that it runs no configured program, contacts no remote and writes nothing.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import fs from 'node:fs/promises';
import nodePath from 'node:path';
import type { Settings } from '../../config.ts';
import { VaultError } from '../../core/errors.ts';
import { formatByteLimit } from '../../core/limits.ts';
import { containsHostPath } from '../host-paths.ts';

export type GitEnvironment = Settings['gitEnvironment'];

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
const MAX_STDERR_LENGTH = 4096;

const FIXED_VARIABLES = {
  LC_ALL: 'C',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_NO_LAZY_FETCH: '1',
  // Stops the lazy fetch of a version that predates GIT_NO_LAZY_FETCH.
  GIT_ALLOW_PROTOCOL: '',
  // These override the `trace2.*` settings, which name files and sockets to write to.
  GIT_TRACE2: '0',
  GIT_TRACE2_EVENT: '0',
  GIT_TRACE2_PERF: '0',
};

/** Plumbing commands run no filter, hook or diff driver, but any command that reads the index runs `core.fsmonitor`. */
const GLOBAL_OPTIONS = ['--no-pager', '-c', 'core.fsmonitor='];

/** The exit code of a command whose answer is "no", such as `config --get` for an unset key. */
const NEGATIVE_EXIT_CODE = 1;

/** Returns the first `git` in an absolute directory of `searchPath` that is not inside `vaultDirectory`. */
export async function findGitExecutable(searchPath: string, vaultDirectory: string): Promise<string | undefined> {
  const directories = searchPath.split(nodePath.delimiter).filter((entry) => nodePath.isAbsolute(entry));
  for (const directory of directories) {
    const executable = nodePath.join(directory, process.platform === 'win32' ? 'git.exe' : 'git');
    try {
      const realPaths = await Promise.all([fs.realpath(directory), fs.realpath(executable)]);
      if (realPaths.some((realPath) => containsHostPath(vaultDirectory, realPath))) continue;
      await fs.access(executable, fs.constants.X_OK);
      if ((await fs.stat(executable)).isFile()) return executable;
    } catch {
      // This directory has no executable `git`.
    }
  }
  return undefined;
}

/** Converts `stderr` to an error without quoting it, since it contains host paths and may name hidden files. */
function createGitError(stderr: string): VaultError {
  if (/dubious ownership|unsafe repository/.test(stderr))
    return new VaultError(
      'NOT_ALLOWED',
      "Git does not read this vault's repository, because another user owns it. As the server's user, add its directory with git config --global --add safe.directory.",
    );
  if (/promisor|lazy fetch/.test(stderr)) return createMissingObjectError();
  return new VaultError('IO', "Git cannot read this vault's repository. Run git log in the vault to see the cause.");
}

export function createMissingObjectError(): VaultError {
  return new VaultError(
    'IO',
    'The Git repository lacks earlier versions, as a partial clone does, and the server never fetches. Run git fetch --refetch --no-filter in the vault, then retry.',
  );
}

export interface GitProcess {
  child: ChildProcessWithoutNullStreams;
  /** Rejects if Git fails, or with the reason of the abort signal. */
  completion: Promise<void>;
}

/** Runs plumbing commands in one directory. `signal` kills every process that is still running. */
export class GitRunner {
  readonly #executable: string;
  readonly #directory: string;
  readonly #environment: GitEnvironment;
  readonly #signal: AbortSignal;

  constructor(executable: string, directory: string, environment: GitEnvironment, signal: AbortSignal) {
    this.#executable = executable;
    this.#directory = directory;
    this.#environment = environment;
    this.#signal = signal;
  }

  /** `args` must be constants or object ids. A caller's text and a note's path go to the standard input. */
  start(args: readonly string[]): GitProcess {
    const signal = this.#signal;
    signal.throwIfAborted();
    const child = spawn(this.#executable, [...GLOBAL_OPTIONS, ...args], {
      cwd: this.#directory,
      env: {
        ...this.#environment,
        ...FIXED_VARIABLES,
        PATH: nodePath.dirname(this.#executable),
      },
      signal,
      killSignal: 'SIGKILL',
      windowsHide: true,
    });
    let stderr = '';
    child.stderr.on('data', (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(-MAX_STDERR_LENGTH)));
    // If Git exits before it has read its input, `completion` reports the cause.
    child.stdin.on('error', () => undefined);
    const completion = new Promise<void>((resolve, reject) => {
      const rejectWithCause = (): void => reject(signal.aborted ? (signal.reason as Error) : createGitError(stderr));
      child.on('error', rejectWithCause);
      child.on('close', (exitCode) => {
        if (exitCode === 0 || (exitCode === NEGATIVE_EXIT_CODE && stderr === '')) resolve();
        else rejectWithCause();
      });
    });
    return { child, completion };
  }

  /** Returns the standard output of the command `args`, which reads `input`. */
  async run(args: readonly string[], input: string = ''): Promise<string> {
    const { child, completion } = this.start(args);
    const chunks: Buffer[] = [];
    let byteCount = 0;
    child.stdout.on('data', (chunk: Buffer) => {
      byteCount += chunk.length;
      if (byteCount > MAX_OUTPUT_BYTES) child.kill('SIGKILL');
      else chunks.push(chunk);
    });
    child.stdin.end(input);
    await completion.catch((error: unknown) => {
      if (byteCount <= MAX_OUTPUT_BYTES) throw error;
    });
    if (byteCount <= MAX_OUTPUT_BYTES) return Buffer.concat(chunks).toString();
    throw new VaultError('TOO_LARGE', `The Git log exceeds ${formatByteLimit(MAX_OUTPUT_BYTES)}. Read it with git.`);
  }
}
