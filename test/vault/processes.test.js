// Real processes that are killed, signalled or run concurrently.
import fs from 'node:fs';
import { expect } from 'vitest';
import { TEXT_MOVING_CHANGES, expectNoLostLines, INITIAL_FILES, EXTERNAL_EDITS } from '../support/external-edits.js';
import { serveHttp, runCli, withFaults, signalTest } from '../support/processes.js';
import { selectBySize, slowTest } from '../support/size.js';
import { makeVaultDirectories, openVault } from '../support/vault.js';

const LINKED_NOTES = { 'Oak.md': 'oak', 'Elm.md': '[[Oak]]', 'Yew.md': '[[Oak]]!' };
const MOVED_FILES = { 'New/Ash.md': 'oak', 'Elm.md': '[[Ash]]', 'Yew.md': '[[Ash]]!' };
const MOVE = ['move-note', 'Oak', 'New/Ash'];

async function killMoveAtStep(step) {
  const directories = makeVaultDirectories(LINKED_NOTES);
  fs.linkSync(directories.path('Elm.md'), `${directories.scratch}/link.md`);
  const { signal } = await runCli(directories, MOVE, withFaults({ killAtStep: step }));
  return signal === 'SIGKILL' ? directories : undefined;
}

let halfwayStep = 15;

/** Kills a move after its links are rewritten and before the note is renamed. */
async function killMoveHalfway() {
  for (; ; halfwayStep++) {
    const directories = await killMoveAtStep(halfwayStep);
    if (directories.read('Yew.md') === MOVED_FILES['Yew.md']) return { directories, step: halfwayStep };
  }
}

slowTest('after SIGKILL at any step, recovery leaves the change fully applied or absent', async () => {
  const historyCounts = [];
  for (let step = 0, directories; (directories = await killMoveAtStep(step)); step += selectBySize(13, 1)) {
    const { total } = await openVault(directories).call('history');
    expect(directories.files(), `step ${step}`).toEqual(total === 1 ? MOVED_FILES : LINKED_NOTES);
    expect(fs.statSync(directories.path('Elm.md')).ino).toBe(fs.statSync(`${directories.scratch}/link.md`).ino);
    historyCounts.push(total);
  }
  expect(historyCounts.join('')).toMatch(selectBySize(/^0{2,}1*$/, /^0{20,}1+$/));
});

const buildMoveSteps = (...pairs) =>
  pairs.map(([path, destination]) => ({ tool: 'move_note', arguments: { path, destination } }));

slowTest.each([
  ['swaps two names', buildMoveSteps(['a/Oak.md', 'Spare.md'], ['Elm.md', 'a/Oak.md'], ['Spare.md', 'Elm.md'])],
  ['moves a directory and recreates it', buildMoveSteps(['a', 'b'], ['Elm.md', 'a/Oak.md'])],
])('a batch that %s is atomic after SIGKILL at any step, also during recovery', async (_description, steps) => {
  const initialFiles = { 'a/Oak.md': 'oak', 'Elm.md': '[[a/Oak]]' };
  const referenceVault = openVault(makeVaultDirectories(initialFiles));
  await referenceVault.call('batch', { steps });
  for (let step = 0; ; step++) {
    const directories = makeVaultDirectories(initialFiles);
    const { code, signal } = await runCli(
      directories,
      ['batch', '--steps', JSON.stringify(steps)],
      withFaults({ killAtStep: step }),
    );
    if (signal === null) return expect([code, step > 15]).toEqual([0, true]);
    if (step % 2 === 0) await runCli(directories, ['files'], withFaults({ killAtStep: step % 7 }));
    const { total } = await openVault(directories).call('history');
    expect(directories.files(), `step ${step}`).toEqual(total === 1 ? referenceVault.files() : initialFiles);
  }
});

slowTest('recovery can itself be killed at any step', async () => {
  const { step: moveStep } = await killMoveHalfway();
  for (let step = 0; ; step += selectBySize(8, 1)) {
    const directories = await killMoveAtStep(moveStep);
    const { signal } = await runCli(directories, ['files'], withFaults({ killAtStep: step }));
    await openVault(directories).call('list_notes');
    expect(directories.files(), `step ${step}`).toEqual(LINKED_NOTES);
    if (signal === null) return expect(step).toBeGreaterThan(5);
  }
});

slowTest('recovery of an interrupted second swap can itself be killed at any step', async () => {
  let commitStep = 25;
  const isCommitted = ({ state }) => fs.readdirSync(state, { recursive: true }).join().includes('journal.done');
  while (!isCommitted(await killMoveAtStep(commitStep))) commitStep++;
  for (let step = 0; ; step++) {
    const directories = await killMoveAtStep(commitStep + 4);
    const { signal } = await runCli(directories, ['files'], withFaults({ killAtStep: step }));
    await openVault(directories).call('list_notes');
    expect(directories.files(), `step ${step}`).toEqual(MOVED_FILES);
    expect(fs.statSync(directories.path('Elm.md')).ino).toBe(fs.statSync(`${directories.scratch}/link.md`).ino);
    if (signal === null) return expect(step).toBeGreaterThan(5);
  }
});

slowTest('recovery skips and reports a file that was edited after the crash', async () => {
  const { directories } = await killMoveHalfway();
  fs.appendFileSync(directories.path('Yew.md'), ' edited');
  expect((await runCli(directories, ['files'])).stderr).toMatch(/interrupted obsidian_move_note.*"Yew.md"/);
  expect(directories.files()).toEqual({ ...LINKED_NOTES, 'Yew.md': '[[Ash]]! edited' });
});

for (const [index, [tool, input]] of TEXT_MOVING_CHANGES.entries()) {
  slowTest(`no line is lost when notes are edited after SIGKILL at any step of change ${index}`, async () => {
    const steps = JSON.stringify(input.steps ?? [{ tool, arguments: input }]);
    for (let step = 0; ; step++) {
      const directories = makeVaultDirectories(INITIAL_FILES);
      const { signal } = await runCli(directories, ['batch', '--steps', steps], withFaults({ killAtStep: step }));
      if (signal === null) return expect(step).toBeGreaterThan(15);
      const externalLines = EXTERNAL_EDITS[step % 2 === 0 ? 'types in the source' : 'types in every note'](directories);
      const { warnings } = await openVault(directories).call('history');
      expectNoLostLines(directories, externalLines, `step ${step}: ${String(warnings)}`);
    }
  });
}

slowTest('the next response reports the recovery copies from the rollback of a timed-out commit', async () => {
  const directories = makeVaultDirectories(INITIAL_FILES);
  const until = `${directories.scratch}/answers`;
  const server = await serveHttp(directories, withFaults({ stuckSwap: { file: 'Shed.md', until }, hurry: 4 }));
  expect(await server.call('obsidian_move_section', TEXT_MOVING_CHANGES[0][1])).toMatch(/TIMEOUT/);
  EXTERNAL_EDITS['types in the source'](directories);
  fs.writeFileSync(until, '');
  await expect.poll(() => server.call('obsidian_history'), { timeout: 20_000 }).toContain('Plot (recovered).md');
});

signalTest('on SIGTERM, the current change completes and its caller gets the response', async () => {
  const directories = makeVaultDirectories(LINKED_NOTES);
  const server = await serveHttp(directories, withFaults({ killAtStep: 12, signal: 'SIGTERM' }));
  expect(await server.call('obsidian_move_note', { path: 'Oak', destination: 'New/Ash' })).toContain('changeId');
  expect((await server.ended).code).toBe(0);
  expect(directories.files()).toEqual(MOVED_FILES);
});

slowTest(
  'a hanging commit times out, makes later writes fail fast, and is rolled back when the filesystem responds',
  async () => {
    const directories = makeVaultDirectories(LINKED_NOTES);
    const until = `${directories.scratch}/answers`;
    const server = await serveHttp(
      directories,
      withFaults({ stuckSwap: { file: 'Yew.md', until }, hurry: selectBySize(4, 1) }),
    );
    const appendToNote = () => server.call('obsidian_update_note', { path: 'Oak.md', mode: 'append', content: 'x' });
    const pendingMove = server.call('obsidian_move_note', { path: 'Oak', destination: 'New/Ash' });
    await expect.poll(() => directories.read('Elm.md'), { timeout: 20_000 }).toBe(MOVED_FILES['Elm.md']);
    expect(await server.call('obsidian_read_note', { path: 'Yew.md' })).toContain('[[Oak]]!');
    expect(await appendToNote()).toMatch(/TIMEOUT.*earlier change/);
    expect(await pendingMove).toMatch(/TIMEOUT.*rolled back/);
    fs.writeFileSync(until, '');
    await expect.poll(appendToNote, { timeout: 20_000 }).toContain('changeId');
    expect(directories.files()).toEqual({ ...LINKED_NOTES, 'Oak.md': 'oak\nx\n' });
  },
);

slowTest('no acknowledged write is lost when HTTP, shell and other instances share a vault', async () => {
  const directories = makeVaultDirectories({ 'Log.md': '' });
  const [server, localVault] = [await serveHttp(directories), openVault(directories)];
  const lines = Array.from({ length: 30 }, (_, index) => `line ${index}`);
  await Promise.all(
    lines.map((content, index) => {
      const input = { path: 'Log', mode: 'append', content };
      if (index < 4) return runCli(directories, ['update-note', 'Log', 'append', content]);
      return index % 2 === 0 ? server.call('obsidian_update_note', input) : localVault.call('update_note', input);
    }),
  );
  expect(directories.read('Log.md').trim().split('\n').sort()).toEqual(lines.sort());
});
