import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Committer } from '../../lib/vault/commit/committer.ts';
import { acquireLock } from '../../lib/vault/commit/lock.ts';
import { runCli, startProgram, withFaults, signalTest } from '../support/processes.js';
import { selectBySize, slowTest } from '../support/size.js';
import { makeVaultDirectories, openVault } from '../support/vault.js';

const INITIAL_FILES = { 'Oak.md': 'oak', 'Elm.md': '[[Oak]]', 'Yew.md': '[[Oak]]!' };
const MOVE = ['move-note', 'Oak', 'Ash'];
const APPEND = ['update_note', { path: 'Elm.md', mode: 'append', content: 'x' }];

function getLockDirectory({ state }) {
  return path.join(state, fs.readdirSync(state)[0], 'lock');
}

/** Sets field `fieldIndex` of each lock entry's name to `value`, and backdates its heartbeat by a minute. */
function rewriteLockOwner(directories, fieldIndex, value) {
  const lockDirectory = getLockDirectory(directories);
  const staleTime = new Date(Date.now() - 60_000);
  for (const name of fs.readdirSync(lockDirectory).filter((entry) => entry.includes('-'))) {
    const newPath = path.join(lockDirectory, name.split('-').with(fieldIndex, value).join('-'));
    fs.renameSync(path.join(lockDirectory, name), newPath);
    fs.utimesSync(newPath, staleTime, staleTime);
  }
}

/** Starts a move, and suspends its process after one of its two links is rewritten. */
async function startPausedMove(directories) {
  const until = `${directories.scratch}/go on`;
  const moveProcess = startProgram(directories, MOVE, withFaults({ stuckSwap: { file: 'Yew.md', until } }));
  await expect.poll(() => directories.read('Elm.md'), { timeout: 20_000 }).toBe('[[Ash]]');
  moveProcess.child.kill('SIGSTOP');
  function resumeMove() {
    fs.writeFileSync(until, '');
    moveProcess.child.kill('SIGCONT');
    return moveProcess.ended;
  }
  return { ...moveProcess, resume: resumeMove };
}

slowTest('without /proc, a dead lock owner whose process id was reused does not block writes', async () => {
  const directories = makeVaultDirectories(INITIAL_FILES);
  await runCli(directories, MOVE, withFaults({ killAtStep: 2, noProc: true }));
  rewriteLockOwner(directories, 3, String(process.pid));
  expect(await runCli(directories, MOVE, withFaults({ noProc: true }))).toMatchObject({ code: 0 });
  expect(fs.readdirSync(getLockDirectory(directories))).toEqual([]);
});

slowTest('a lock owner in another container keeps the lock while suspended, and loses it when it dies', async () => {
  const directories = makeVaultDirectories(INITIAL_FILES);
  const moveProcess = await startPausedMove(directories);
  rewriteLockOwner(directories, 2, 'elsewhere');
  const pendingAppend = openVault(directories).call(...APPEND);
  expect(await Promise.race([pendingAppend, sleep(1000, 'waiting')])).toBe('waiting');
  moveProcess.child.kill('SIGKILL');
  // An owner that has responded to a liveness probe is not probed again for 5 s.
  const getRealTime = performance.now.bind(performance);
  await moveProcess.ended;
  vi.spyOn(performance, 'now').mockImplementation(() => getRealTime() + selectBySize(5000, 0));
  await pendingAppend;
  expect(directories.files()).toEqual({ ...INITIAL_FILES, 'Elm.md': '[[Oak]]\nx\n' });
});

signalTest(
  'a process that lost its lock swaps no more files, and does not roll back the same change by another process',
  async () => {
    const directories = makeVaultDirectories(INITIAL_FILES);
    const moveProcess = await startPausedMove(directories);
    fs.rmSync(getLockDirectory(directories), { recursive: true });
    await openVault(directories).call('move_note', { path: 'Oak', destination: 'Ash' });
    expect((await moveProcess.resume()).stderr).toMatch(/lost its lock.*Nothing was changed/);
    expect(directories.files()).toEqual({ 'Ash.md': 'oak', 'Elm.md': '[[Ash]]', 'Yew.md': '[[Ash]]!' });
  },
);

test("a cancelled call stops waiting for another process's lock", async () => {
  const directories = makeVaultDirectories(INITIAL_FILES);
  const vault = openVault(directories);
  await vault.call(...APPEND);
  const lock = await acquireLock(getLockDirectory(directories));
  onTestFinished(lock.release);
  await expect(vault.call(...APPEND, AbortSignal.timeout(100))).rejects.toThrow(/cancelled/);
  expect(fs.readdirSync(getLockDirectory(directories)).filter((name) => name.startsWith('wait-'))).toHaveLength(1);
});

test('a cancelled call leaves the queue immediately, and never runs', async () => {
  const { root, state } = makeVaultDirectories({});
  const committer = new Committer({ folder: root, device: fs.statSync(root).dev, hide: [] }, state);
  const executedTasks = [];
  let resolveBlocker;
  const blocker = new Promise((resolve) => (resolveBlocker = resolve));
  void committer.runExclusively(() => blocker);
  const queuedTask = committer.runExclusively(async () => executedTasks.push('cancelled'), AbortSignal.timeout(20));
  await expect(queuedTask).rejects.toThrow(/cancelled/);
  resolveBlocker();
  await committer.runExclusively(async () => executedTasks.push('next'));
  expect(executedTasks).toEqual(['next']);
});
