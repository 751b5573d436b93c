// History retention with correct and skewed clocks.
import { expect, onTestFinished, vi } from 'vitest';
import { makeVault, openVault, readFiles } from '../support/vault.js';
import { slowTest } from '../support/size.js';

const DAY_MS = 86_400_000;
const START_TIME_MS = Date.parse('2031-03-01');

function createVaultWithFakeClock() {
  vi.useFakeTimers({ toFake: ['Date'], now: START_TIME_MS, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const vault = makeVault({ 'Log.md': 'start\n' });
  return {
    ...vault,
    /** Sets the clock to `day`, appends `count` times, and returns the change ids, newest first. */
    async appendOnDay(day, count, writer = vault) {
      vi.setSystemTime(START_TIME_MS + day * DAY_MS);
      const ids = [];
      while (ids.length < count)
        ids.unshift((await writer.call('update_note', { path: 'Log', mode: 'append', content: 'x' })).changeId);
      return ids;
    },
    listChangeIds: async () => (await vault.call('history', { limit: 100 })).items.map(({ changeId }) => changeId),
    countStoredChanges: () => Object.keys(readFiles(vault.state)).filter((name) => name.endsWith('.change')).length,
  };
}

slowTest('after 30 days, only the last 20 changes are listed and can be undone', async () => {
  const vault = createVaultWithFakeClock();
  const ids = await vault.appendOnDay(0, 22);
  await vault.appendOnDay(31, 0);
  expect(await vault.listChangeIds()).toEqual(ids.slice(0, 20));
  expect(await vault.error('undo', { change_id: ids[20] })).toMatch(/NO_MATCH/);
  await vault.call('undo', { change_id: ids[0] });
});

slowTest('expired changes are deleted once 20 later changes confirm their age', async () => {
  const vault = createVaultWithFakeClock();
  await vault.appendOnDay(0, 5);
  await vault.appendOnDay(31, 19);
  expect(vault.countStoredChanges()).toBe(24);
  await vault.appendOnDay(31, 1);
  expect(vault.countStoredChanges()).toBe(20);
});

slowTest.each([40, 2_000_000, -22_000])(
  'a write with a clock skew of %i days deletes and reorders no change',
  async (days) => {
    const vault = createVaultWithFakeClock();
    const earlierIds = await vault.appendOnDay(0, 25);
    const skewedIds = await vault.appendOnDay(days, 1, openVault(vault));
    const laterIds = await vault.appendOnDay(1, 2);
    expect(await vault.listChangeIds()).toEqual([...laterIds, ...skewedIds, ...earlierIds]);
    for (const id of [...laterIds, ...skewedIds, earlierIds[0]]) await vault.call('undo', { change_id: id });
  },
);

slowTest('changes made after a clock skew still expire, and ids return to the current time', async () => {
  const vault = createVaultWithFakeClock();
  await vault.appendOnDay(0, 1);
  const skewedIds = await vault.appendOnDay(9000, 1);
  await vault.appendOnDay(1, 3);
  const recentIds = await vault.appendOnDay(40, 20);
  expect(await vault.listChangeIds()).toEqual([...recentIds, ...skewedIds]);
  expect(vault.countStoredChanges()).toBe(21);
  expect(Number.parseInt(recentIds[0], 36) - START_TIME_MS).toBeLessThan(41 * DAY_MS);
});
