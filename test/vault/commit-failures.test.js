// Injects a failure into each file operation of a commit in turn. The change must be atomic.
import fs from 'node:fs';
import { beforeEach, expect, test, vi } from 'vitest';
import { silenceLog } from '../support/commit-faults.js';
import { commitInThisThread } from '../support/in-process-commit.js';
import { interceptCalls, onEachStep, createSystemError } from '../support/faults.cjs';
import { TEXT_MOVING_CHANGES, expectNoLostLines, INITIAL_FILES, EXTERNAL_EDITS } from '../support/external-edits.js';
import { selectBySize, slowTest } from '../support/size.js';
import { makeVault, openVault } from '../support/vault.js';

beforeEach(commitInThisThread);

const FILES = {
  'Wood/Oak.md': '[up](../Elm.md)',
  'Elm.md': '[[Wood/Oak]]',
  'Yew.md': '[x](Wood/Oak.md)',
  '.obsidian/bookmarks.json': '{"items":[{"type":"file","path":"Wood/Oak.md"}]}',
};
const MOVE = ['move_note', { path: 'Oak', destination: 'New/Deep/Ash' }];
const buildStep = (tool, input) => ({ tool, arguments: input });
const SWAP = [
  'batch',
  {
    steps: [
      buildStep('move_note', { path: 'Elm.md', destination: 'Spare.md' }),
      buildStep('move_note', { path: 'Yew.md', destination: 'Elm.md' }),
      buildStep('move_note', { path: 'Spare.md', destination: 'Yew.md' }),
      buildStep('update_note', { path: 'Elm.md', mode: 'append', content: 'more' }),
    ],
  },
];
const MOVE_AND_RECREATE = [
  'batch',
  {
    steps: [
      buildStep('move_note', { path: 'Wood', destination: 'Far/Forest' }),
      buildStep('move_note', { path: 'Yew.md', destination: 'Wood/Oak.md' }),
      buildStep('create_inbox_note', { path: 'Idea', content: '[[Wood/Oak]]' }),
    ],
  },
];
const CHANGES = [
  ['update_note', { path: 'Elm', mode: 'append', content: 'more' }],
  ['create_inbox_note', { path: 'Sub/Idea', content: 'new' }],
  ['delete_note', { path: 'Yew' }],
  ['move_note', { path: 'Wood', destination: 'Far/Forest' }],
  MOVE,
  SWAP,
  MOVE_AND_RECREATE,
];

/** The quick run tests a change of one note, and a batch with every kind of step. */
const TESTED_CHANGES = selectBySize([CHANGES[0], MOVE_AND_RECREATE], CHANGES);
const STRIDE = selectBySize(9, 1);

async function getFilesAfter(change) {
  const vault = makeVault(FILES);
  await vault.call(...change);
  return vault.files();
}

async function awaitWithCleanup(cleanup, promise) {
  try {
    return await promise;
  } finally {
    cleanup();
  }
}

/** Runs `change` once per file operation. `shouldFail(step, faultIndex)` selects the operations that fail. */
async function testFailureAtEveryStep(change, shouldFail) {
  silenceLog();
  const expectedFiles = await getFilesAfter(change);
  for (let faultIndex = 0; ; faultIndex += STRIDE) {
    const vault = makeVault(FILES);
    let stepCount = 0;
    const stopIntercepting = onEachStep(() => {
      if (shouldFail(stepCount++, faultIndex)) throw createSystemError('ENOSPC');
    });
    const response = await awaitWithCleanup(stopIntercepting, vault.error(...change));
    if (stepCount <= faultIndex) return expect(faultIndex).toBeGreaterThan(10);

    const { total } = await openVault(vault).call('history');
    const isSuccess = response.startsWith('no error');
    if (!isSuccess) expect(response).toMatch(/^error\[IO\]: (?!.*(?:host.path|vaultwright-test))/);
    expect([vault.files(), total], `step ${faultIndex}: ${response}`).toEqual(
      isSuccess ? [expectedFiles, 1] : [FILES, 0],
    );
  }
}

test.each(TESTED_CHANGES)('%s %j is atomic after one failure at any step', (...change) =>
  testFailureAtEveryStep(change, (step, faultIndex) => step === faultIndex),
);

slowTest.each(TESTED_CHANGES)('%s %j is atomic if all operations fail from any step until a restart', (...change) =>
  testFailureAtEveryStep(change, (step, faultIndex) => step >= faultIndex),
);

test.each(['ENOTSUP', 'UNKNOWN'])(
  'if hard links fail with %s, a move is still atomic after a failure at any step',
  async (code) => {
    const restoreHardLinks = interceptCalls(['linkSync'], () => {
      throw createSystemError(code);
    });
    await awaitWithCleanup(
      restoreHardLinks,
      testFailureAtEveryStep(MOVE, (step, faultIndex) => step === faultIndex),
    );
  },
);

test('an edit preserves the file mode, and succeeds on a filesystem without modes', async () => {
  const vault = makeVault(FILES);
  fs.chmodSync(vault.path('Elm.md'), 0o666);
  await vault.call(...CHANGES[0]);
  expect(fs.statSync(vault.path('Elm.md')).mode & 0o777).toBe(0o666);
  const stopIntercepting = interceptCalls(['fchmodSync', 'fchownSync'], () => {
    throw createSystemError('ENOTSUP');
  });
  await awaitWithCleanup(stopIntercepting, vault.call(...CHANGES[0]));
  expect(vault.read('Elm.md')).toBe('[[Wood/Oak]]\nmore\nmore\n');
});

test.each([
  ['the state directory', (state) => state],
  ['only the lock', (state) => `${state}/${fs.readdirSync(state)[0]}/lock`],
])(
  'when %s is deleted at any step, the response is accurate and no temporary file remains',
  async (_description, getDirectory) => {
    silenceLog();
    for (const change of TESTED_CHANGES) {
      const expectedFiles = await getFilesAfter(change);
      for (let faultIndex = 0, stepCount = 1; faultIndex <= stepCount; faultIndex += STRIDE) {
        const vault = makeVault(FILES);
        stepCount = 0;
        const stopIntercepting = onEachStep(
          () => stepCount++ === faultIndex && fs.rmSync(getDirectory(vault.state), { recursive: true }),
        );
        const response = await awaitWithCleanup(stopIntercepting, vault.error(...change));
        expect(response).toMatch(/^no error|Nothing was changed\.$/);
        expect(vault.files(), `step ${faultIndex}: ${response}`).toEqual(
          response.startsWith('no error') ? expectedFiles : FILES,
        );
      }
    }
  },
);

test('a failed change names the note that it could not roll back', async () => {
  const vault = makeVault(FILES);
  const stopIntercepting = interceptCalls(['linkSync'], (_name, from) => {
    if (from !== vault.path('Yew.md')) return;
    for (const name of ['Elm.md', 'Yew.md']) fs.appendFileSync(vault.path(name), ' typed');
  });
  expect(await awaitWithCleanup(stopIntercepting, vault.error(...MOVE))).toMatch(
    /CONFLICT\]: "Yew.md".* keep this change.*"Elm.md"/,
  );
  expect(vault.files()).toEqual({ ...FILES, 'Elm.md': '[[Ash]] typed', 'Yew.md': `${FILES['Yew.md']} typed` });
});

test('a failed rollback names its notes, and the next write completes it', async () => {
  const vault = makeVault(FILES);
  let isBroken = false;
  const stopIntercepting = interceptCalls(['renameSync'], (_name, _from, to) => {
    isBroken ||= to === vault.path('Yew.md');
    if (isBroken) throw createSystemError('EIO');
  });
  expect(await awaitWithCleanup(stopIntercepting, vault.error(...MOVE))).toMatch(
    /at "Yew.md".*may still hold this change.*"Elm.md"/,
  );
  await vault.call('create_inbox_note', { path: 'Idea', content: 'x' });
  expect(vault.files()).toEqual({ ...FILES, 'Inbox/Idea.md': expect.any(String) });
});

test('preserves a write through a descriptor opened before the swap', async () => {
  const vault = makeVault(FILES);
  const descriptor = fs.openSync(vault.path('Elm.md'), 'r+');
  const stopIntercepting = interceptCalls(
    ['fsync'],
    () => vault.read('Elm.md').includes('more') && fs.writeSync(descriptor, 'saved', 0),
  );
  expect(await awaitWithCleanup(stopIntercepting, vault.error(...CHANGES[0]))).toMatch(/CONFLICT/);
  fs.closeSync(descriptor);
  expect(vault.files()).toEqual({ ...FILES, 'Elm.md': 'savedd/Oak]]' });
});

test('a short write is continued', async () => {
  const vault = makeVault(FILES);
  const write = fs.writeSync;
  const writeSpy = vi.spyOn(fs, 'writeSync').mockImplementation((file, bytes, start) => write(file, bytes, start, 1));
  await awaitWithCleanup(() => writeSpy.mockRestore(), vault.call(...MOVE));
  expect(vault.files()).toEqual(await getFilesAfter(MOVE));
});

test.each(['EPERM', 'EACCES', 'EBUSY'])(
  'retries a rename after %s, which Windows returns for an open file',
  async (code) => {
    const [vault, expectedFiles] = [makeVault(FILES), await getFilesAfter(MOVE)];
    const failedPaths = new Set();
    const stopIntercepting = interceptCalls(['renameSync', 'unlinkSync'], (_name, from) => {
      if (!from.startsWith(vault.root) || failedPaths.has(from)) return;
      failedPaths.add(from);
      throw createSystemError(code);
    });
    await awaitWithCleanup(stopIntercepting, vault.call(...MOVE));
    expect(vault.files()).toEqual(expectedFiles);
  },
);

test.each([
  ['in place', (file) => fs.appendFileSync(file, ' saved')],
  [
    'by rename',
    (file) => {
      fs.writeFileSync(`${file}.tmp`, `${fs.readFileSync(file, 'utf8')} saved`);
      fs.renameSync(`${file}.tmp`, file);
    },
  ],
])('never overwrites an external save %s during a commit', async (saveMethod, save) => {
  silenceLog();
  const expectedFiles = await getFilesAfter(MOVE);
  let conflictCount = 0;
  for (let faultIndex = 0, stepCount = 1; faultIndex < stepCount; faultIndex += STRIDE) {
    const vault = makeVault(FILES);
    const file = vault.path('Elm.md');
    let isSaved = false;
    stepCount = 0;
    const stopIntercepting = onEachStep((name, _from, to) => {
      // No system call compares and renames atomically; docs/safety.md states this limit.
      if (stepCount++ !== faultIndex || (saveMethod === 'by rename' && name === 'renameSync' && to === file)) return;
      save(file);
      isSaved = true;
    });
    const response = await awaitWithCleanup(stopIntercepting, vault.error(...MOVE));
    const expected = response.startsWith('no error') ? expectedFiles : FILES;
    conflictCount += Number(response.startsWith('error[CONFLICT]'));
    expect(vault.files()).toEqual({ ...expected, 'Elm.md': expected['Elm.md'] + (isSaved ? ' saved' : '') });
  }
  expect(conflictCount).toBeGreaterThan(selectBySize(1, 5));
});

test('without hard links, preserves a save just before the swap', async () => {
  const vault = makeVault(FILES);
  const stopIntercepting = interceptCalls(['linkSync'], (_name, from) => {
    if (from === vault.path('Elm.md')) fs.appendFileSync(from, ' saved');
    throw createSystemError('ENOTSUP');
  });
  expect(await awaitWithCleanup(stopIntercepting, vault.error(...CHANGES[0]))).toMatch(/^error\[CONFLICT\]/);
  expect(vault.files()).toEqual({ ...FILES, 'Elm.md': '[[Wood/Oak]] saved' });
});

test('preserves a file that appears at the destination during a commit', async () => {
  const vault = makeVault(FILES);
  const stopIntercepting = interceptCalls(
    ['linkSync'],
    (_name, _from, to) => to.endsWith('Ash.md') && fs.writeFileSync(to, 'theirs'),
  );
  expect(await awaitWithCleanup(stopIntercepting, vault.error(...MOVE))).toMatch(/CONFLICT/);
  expect(vault.files()).toEqual({ ...FILES, 'New/Deep/Ash.md': 'theirs' });
});

const EDIT_AND_CHANGE_CASES = TEXT_MOVING_CHANGES.flatMap((change) =>
  Object.keys(EXTERNAL_EDITS).map((edit) => [edit, ...change]),
);

test.each(selectBySize([EDIT_AND_CHANGE_CASES[0]], EDIT_AND_CHANGE_CASES))(
  'no line is lost when another program %s at any step of %s %j, which then fails',
  async (edit, ...change) => {
    silenceLog();
    let copyCount = 0;
    // The filesystem fails once, or fails until the next start, which simulates a crash.
    for (const [delay, failureCount] of selectBySize(
      [[2, Infinity]],
      [
        [0, 1],
        [3, 1],
        [2, Infinity],
      ],
    )) {
      for (let faultIndex = 0; ; faultIndex += selectBySize(3, 1)) {
        const vault = makeVault(INITIAL_FILES);
        let externalLines = [];
        let stepCount = 0;
        const stopIntercepting = onEachStep(() => {
          const step = stepCount++;
          if (step === faultIndex) externalLines = EXTERNAL_EDITS[edit](vault);
          if (step >= faultIndex + delay && step < faultIndex + delay + failureCount) throw createSystemError('EIO');
        });
        const response = await awaitWithCleanup(stopIntercepting, vault.error(...change));
        if (stepCount <= faultIndex) break;
        const { warnings } = await openVault(vault).call('history');
        const newCopyCount = expectNoLostLines(
          vault,
          externalLines,
          `step ${faultIndex}: ${response} ${String(warnings)}`,
        );
        // A change that stands can also make a copy: of a save that coincides with a failure of the second swap.
        if (response.startsWith('error')) copyCount += newCopyCount;
      }
    }
    if (change[0] === 'move_section') expect(copyCount > 0).toBe(edit !== 'types in the other notes');
  },
);

/** Calls `beforeFailure` just before the last note of a split is swapped, then fails that swap. */
function runFailingSplit(vault, beforeFailure, change = TEXT_MOVING_CHANGES[0]) {
  let hasFailed = false;
  const stopIntercepting = interceptCalls(['renameSync'], (_name, _from, to) => {
    if (hasFailed || to !== vault.path('Shed.md')) return;
    hasFailed = true;
    beforeFailure();
    throw createSystemError('EIO');
  });
  return awaitWithCleanup(stopIntercepting, vault.error(...change));
}

test('a recovery copy gets an unused name, and goes to the trash if its directory was deleted', async () => {
  const vault = makeVault({ ...INITIAL_FILES, 'a/Plot (recovered).md': 'older' });
  expect(await runFailingSplit(vault, () => vault.write({ 'a/Plot.md': 'new' }))).toContain(
    '"a/Plot (recovered 1).md"',
  );
  expect(vault.files()).toEqual({
    ...INITIAL_FILES,
    'a/Plot.md': 'new',
    'a/Plot (recovered).md': 'older',
    'a/Plot (recovered 1).md': INITIAL_FILES['a/Plot.md'],
  });
  const otherVault = makeVault(INITIAL_FILES);
  expect(await runFailingSplit(otherVault, () => fs.rmSync(otherVault.path('a'), { recursive: true }))).toContain(
    '".trash/Plot',
  );
  expect(otherVault.read('.trash/Plot (recovered).md')).toBe(INITIAL_FILES['a/Plot.md']);
});

test('a rollback preserves a moved line whose duplicate was deleted externally', async () => {
  const vault = makeVault({ ...INITIAL_FILES, 'Shed.md': 'Oil the shears.\n' });
  const steps = [
    buildStep('update_note', { path: 'Beds', mode: 'append', content: 'Oil the shears.' }),
    buildStep('update_note', { path: 'Shed', mode: 'replace', content: 'Empty.' }),
  ];
  const response = await runFailingSplit(vault, () => vault.write({ 'Shed.md': 'Mine.' }), ['batch', { steps }]);
  expect(response).toContain('is in "Shed (recovered).md"');
  expect(vault.read('Shed (recovered).md')).toBe('Oil the shears.\n');
});

test('a batch reports that nothing was written only if no file changed', async () => {
  const vault = makeVault(FILES);
  const batch = ['batch', { steps: [buildStep(...MOVE)] }];
  const stopIntercepting = interceptCalls(['linkSync'], (_name, from) => {
    if (from === vault.path('Yew.md'))
      for (const name of ['Elm.md', 'Yew.md']) fs.appendFileSync(vault.path(name), '!');
  });
  expect(await awaitWithCleanup(stopIntercepting, vault.error(...batch))).toMatch(
    /Step 1: .*keep this change.*Nothing else was changed\.$/,
  );
  fs.chmodSync(vault.path('Yew.md'), 0o444);
  expect(await vault.error(...batch)).toMatch(/Step 1: .*read-only.*Nothing was written\.$/);
});
