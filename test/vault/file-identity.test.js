// A replaced file ends on its original inode, whatever fails and whatever another program writes meanwhile.
import fs from 'node:fs';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { callWithFaults, silenceLog } from '../support/commit-faults.js';
import { commitInThisThread } from '../support/in-process-commit.js';
import { interceptCalls, createSystemError } from '../support/faults.cjs';
import { limitCases, selectBySize } from '../support/size.js';
import { makeVault, openVault } from '../support/vault.js';

beforeEach(() => {
  commitInThisThread();
  silenceLog();
});

const OLD_TEXT = 'one [[Oak]]\ntwo\n';
const FILES = { 'Log.md': OLD_TEXT, 'Oak.md': 'oak\n' };
const STRIDE = selectBySize(7, 1);

function buildEdit(name, newText) {
  return { name, newText, change: ['update_note', { path: 'Log.md', mode: 'replace', content: newText }] };
}

const GROWING_EDIT = buildEdit('a longer text', 'zero\none [[Oak]]\ntwo\n');
const EDITS = [
  GROWING_EDIT,
  buildEdit('a shorter text', 'two\n'),
  buildEdit('an append', `${OLD_TEXT}three\n`),
  buildEdit('a removal of the last line', 'one [[Oak]]\n'),
  { name: 'a link repair', newText: 'one [[Elm]]\ntwo\n', change: ['move_note', { path: 'Oak', destination: 'Elm' }] },
];

function getIdentity(file) {
  const { ino, birthtimeNs } = fs.statSync(file, { bigint: true });
  return { ino, birthtimeNs };
}

/** The hard link outside the vault also stops the filesystem from reusing the inode number. */
function createLinkedVault() {
  const vault = makeVault(FILES);
  const [notePath, linkPath] = [vault.path('Log.md'), `${vault.scratch}/link.md`];
  fs.linkSync(notePath, linkPath);
  return { vault, notePath, linkPath, identity: getIdentity(notePath) };
}

/** Runs crash recovery, and returns its warnings. */
async function recoverVault(vault) {
  const { warnings = [] } = await openVault(vault).call('history');
  expect(Object.keys(vault.files()).join()).not.toContain('.vaultwright-');
  return warnings.join(' ');
}

/** Calls `runCase(stepIndex)` for increasing indexes, until the `stepCount` that it returns is reached. */
async function forEachStepIndex(runCase) {
  let stepIndex = 0;
  while ((await runCase(stepIndex)) > stepIndex) stepIndex += STRIDE;
  expect(stepIndex).toBeGreaterThan(20);
}

function interceptUntilTestEnds(names, onCall) {
  const stopIntercepting = interceptCalls(names, onCall);
  onTestFinished(stopIntercepting);
}

test.each(EDITS)('$name and its undo keep the inode, hard links and an open appender', async ({ change, newText }) => {
  const { vault, notePath, linkPath, identity } = createLinkedVault();
  const descriptor = fs.openSync(notePath, 'a');
  onTestFinished(() => fs.closeSync(descriptor));
  const { response } = await callWithFaults(vault, change, () => {
    expect([OLD_TEXT, newText]).toContain(vault.read('Log.md'));
  });
  expect(response).toMatch(/^no error(?!.*warnings.*creation time)/);
  expect([getIdentity(notePath), fs.readFileSync(linkPath, 'utf8')]).toEqual([identity, newText]);
  const { items } = await vault.call('history');
  await vault.call('undo', { change_id: items[0].changeId });
  fs.writeSync(descriptor, 'logged\n');
  expect(vault.files()).toEqual({ ...FILES, 'Log.md': `${OLD_TEXT}logged\n` });
  expect(getIdentity(notePath)).toEqual(identity);
});

test('a note that is edited and then moved with its directory keeps its inode', async () => {
  const vault = makeVault({ 'a/Log.md': 'one\n' });
  fs.linkSync(vault.path('a/Log.md'), `${vault.scratch}/link.md`);
  const steps = [
    { tool: 'update_note', arguments: { path: 'Log', mode: 'append', content: 'two' } },
    { tool: 'move_note', arguments: { path: 'a', destination: 'b/c' } },
    { tool: 'move_note', arguments: { path: 'Log', destination: 'b/c/Diary' } },
  ];
  await vault.call('batch', { steps });
  expect(vault.files()).toEqual({ 'b/c/Diary.md': 'one\ntwo\n' });
  expect(getIdentity(vault.path('b/c/Diary.md'))).toEqual(getIdentity(`${vault.scratch}/link.md`));
});

const FAILURE_MODES = [
  ['a crash', Infinity],
  ['one I/O error', 1],
];

for (const [failureName, failureCount] of limitCases(FAILURE_MODES)) {
  test.each(limitCases(EDITS))(`$name keeps the inode after ${failureName} at any step`, ({ change, newText }) =>
    forEachStepIndex(async (stepIndex) => {
      const { vault, notePath, identity } = createLinkedVault();
      const { isSuccess, stepCount } = await callWithFaults(vault, change, (index) => {
        if (index >= stepIndex && index < stepIndex + failureCount) throw createSystemError('ENOSPC');
      });
      await recoverVault(vault);
      expect([vault.read('Log.md'), getIdentity(notePath)], `step ${stepIndex}`).toEqual([
        isSuccess ? newText : OLD_TEXT,
        identity,
      ]);
      return stepCount;
    }),
  );
}

test.each(limitCases(EDITS, 2))('$name keeps what an open appender writes at any step', ({ change, newText }) =>
  forEachStepIndex(async (stepIndex) => {
    const { vault, notePath, linkPath, identity } = createLinkedVault();
    let appended = '';
    const { isSuccess, stepCount } = await callWithFaults(vault, change, (index, name) => {
      // No system call checks the size and truncates atomically; docs/safety.md states this limit.
      if (index !== stepIndex || name === 'ftruncateSync') return;
      appended = 'logged\n';
      fs.appendFileSync(linkPath, appended);
    });
    expect([vault.read('Log.md'), getIdentity(notePath)], `step ${stepIndex}`).toEqual([
      (isSuccess ? newText : OLD_TEXT) + appended,
      identity,
    ]);
    expect(Object.keys(vault.files())).toHaveLength(2);
    return stepCount;
  }),
);

test.each(limitCases(EDITS))(
  '$name keeps what an open appender writes after a crash at any step',
  ({ change, newText }) =>
    forEachStepIndex(async (stepIndex) => {
      const { vault, notePath, linkPath, identity } = createLinkedVault();
      const { isSuccess, stepCount } = await callWithFaults(vault, change, (index) => {
        if (index >= stepIndex) throw createSystemError('EIO');
      });
      fs.appendFileSync(linkPath, 'logged\n');
      await recoverVault(vault);
      expect([vault.read('Log.md'), getIdentity(notePath)], `step ${stepIndex}`).toEqual([
        `${isSuccess ? newText : OLD_TEXT}logged\n`,
        identity,
      ]);
      return stepCount;
    }),
);

const EXTERNAL_SAVES = {
  'an append to the path': ({ notePath }) => fs.appendFileSync(notePath, 'saved\n'),
  'an overwrite of the path': ({ notePath }) => fs.writeFileSync(notePath, 'saved\n'),
  'an append to both inodes'({ notePath, linkPath }) {
    fs.appendFileSync(notePath, 'saved\n');
    fs.appendFileSync(linkPath, 'logged\n');
  },
};

test.each(limitCases(Object.keys(EXTERNAL_SAVES)))(
  '%s at any step is kept, also if a failure follows',
  async (saveName) => {
    const failureRanges = [
      [Infinity, Infinity],
      [1, 2],
      [2, Infinity],
    ];
    for (const [firstOffset, endOffset] of limitCases(failureRanges)) {
      await forEachStepIndex(async (stepIndex) => {
        const context = createLinkedVault();
        const { vault } = context;
        const { response, stepCount } = await callWithFaults(vault, GROWING_EDIT.change, (index) => {
          if (index === stepIndex) EXTERNAL_SAVES[saveName](context);
          if (index >= stepIndex + firstOffset && index < stepIndex + endOffset) throw createSystemError('EIO');
        });
        if (stepCount <= stepIndex) return stepCount;
        const message = `step ${stepIndex}: ${response} ${await recoverVault(vault)}`;
        const allText = Object.values(vault.files()).join('');
        expect(allText, message).toContain('saved\n');
        if (saveName === 'an append to both inodes') expect(allText, message).toContain('logged\n');
        return stepCount;
      });
    }
  },
);

test('an overwrite of the original inode after the commit point becomes a recovered copy', async () => {
  const { vault, linkPath } = createLinkedVault();
  const { response } = await callWithFaults(vault, GROWING_EDIT.change, (_index, name, _file, flags) => {
    if (name === 'openSync' && flags === 'r+') fs.writeFileSync(linkPath, 'saved\n');
  });
  expect(response).toMatch(/^no error.*Log \(recovered\)\.md.*without their creation time/);
  fs.appendFileSync(linkPath, 'later\n');
  expect(vault.files()).toEqual({ ...FILES, 'Log.md': GROWING_EDIT.newText, 'Log (recovered).md': 'saved\nlater\n' });
});

test('a save that races with the rename of a rollback becomes a recovered copy', async () => {
  const { vault, notePath, identity } = createLinkedVault();
  const { response } = await callWithFaults(vault, GROWING_EDIT.change, (_index, name, source, target) => {
    if (name === 'renameSync' && target.endsWith('journal.done')) throw createSystemError('EIO');
    if (name === 'renameSync' && source.endsWith('.old')) fs.appendFileSync(notePath, 'saved\n');
  });
  expect(response).toMatch(/^error\[IO\].*Log \(recovered\)\.md/);
  expect(vault.files()).toEqual({ ...FILES, 'Log (recovered).md': `${GROWING_EDIT.newText}saved\n` });
  expect(getIdentity(notePath)).toEqual(identity);
});

test('if the disk fills during the rewrite, the change stays committed and other hard links keep a complete text', async () => {
  const { vault, linkPath, identity } = createLinkedVault();
  const writeSync = fs.writeSync;
  const spy = vi.spyOn(fs, 'writeSync').mockImplementation((descriptor, bytes, offset) => {
    const { ino, size } = fs.fstatSync(descriptor, { bigint: true });
    if (ino !== identity.ino || bytes.equals(Buffer.from(OLD_TEXT))) return writeSync(descriptor, bytes, offset);
    if (size > OLD_TEXT.length) throw createSystemError('ENOSPC');
    return writeSync(descriptor, bytes, offset, 2);
  });
  onTestFinished(() => spy.mockRestore());
  expect(await vault.error(...GROWING_EDIT.change)).toMatch(/^no error.*without their creation time.*Log\.md/);
  expect(vault.files()).toEqual({ ...FILES, 'Log.md': GROWING_EDIT.newText });
  expect(fs.readFileSync(linkPath, 'utf8')).toBe(OLD_TEXT);
});

test('two hard links in one change stay linked, also after a crash at any step', () =>
  forEachStepIndex(async (stepIndex) => {
    const { vault, notePath, identity } = createLinkedVault();
    fs.linkSync(notePath, vault.path('Copy.md'));
    const change = ['move_note', { path: 'Oak', destination: 'Poplar' }];
    const { isSuccess, stepCount } = await callWithFaults(vault, change, (index) => {
      if (index >= stepIndex) throw createSystemError('EIO');
    });
    await recoverVault(vault);
    expect(vault.read('Log.md')).toBe(isSuccess ? 'one [[Poplar]]\ntwo\n' : OLD_TEXT);
    expect([getIdentity(notePath), getIdentity(vault.path('Copy.md'))]).toEqual([identity, identity]);
    return stepCount;
  }));

test('rejects a change that gives two hard links different content', async () => {
  const { vault, notePath } = createLinkedVault();
  fs.linkSync(notePath, vault.path('Copy.md'));
  const steps = ['Log', 'Copy'].map((path) => ({
    tool: 'update_note',
    arguments: { path, mode: 'append', content: path },
  }));
  expect(await vault.error('batch', { steps })).toMatch(/NOT_ALLOWED.*"Log.md" and "Copy.md" are hard links/);
  expect(vault.files()).toEqual({ ...FILES, 'Copy.md': OLD_TEXT });
});

test('without hard links, an in-place save that races with the rename is kept', async () => {
  const vault = makeVault(FILES);
  interceptUntilTestEnds(['linkSync', 'renameSync'], (name, source, target) => {
    if (name === 'linkSync') throw createSystemError('ENOTSUP');
    if (source.endsWith('.new')) fs.appendFileSync(target, 'saved\n');
  });
  expect(await vault.error(...GROWING_EDIT.change)).toMatch(/^error\[CONFLICT\]/);
  expect(vault.files()).toEqual({ ...FILES, 'Log.md': `${OLD_TEXT}saved\n` });
});

test('on macOS, the staged file receives the creation time as a temporary modification time', async () => {
  const vault = makeVault(FILES);
  const { birthtimeMs } = fs.statSync(vault.path('Log.md'));
  const modificationTimes = [];
  interceptUntilTestEnds(['futimesSync'], (_name, _descriptor, _accessTime, time) => modificationTimes.push(time));
  const spy = vi.spyOn(process, 'platform', 'get');
  onTestFinished(() => spy.mockRestore());
  await callWithFaults(vault, GROWING_EDIT.change, (_index, name, file) => {
    if (name === 'openSync' && file.endsWith('.new')) spy.mockReturnValue('darwin');
    if (name === 'fsync') spy.mockReset();
  });
  expect(modificationTimes).toEqual([birthtimeMs / 1000, expect.any(Date)]);
});
