// An extension whose `wait` tool logs to stderr when it starts and when its signal is aborted.
import { setTimeout as sleep } from 'node:timers/promises';
import { defineCommand, notePath } from 'vaultwright';

const pendingLabels = new Set();

export default [
  defineCommand({
    name: 'wait',
    title: 'Wait',
    description: 'Waits until it is cancelled or released.',
    input: { label: notePath },
    async run({ label }, { signal }) {
      signal.addEventListener('abort', () => console.error(`aborted ${label}`));
      pendingLabels.add(label);
      console.error(`waiting ${label}`);
      while (pendingLabels.has(label) && !signal.aborted) await sleep(5);
      return { aborted: signal.aborted };
    },
  }),
  defineCommand({
    name: 'release',
    title: 'Release',
    description: 'Ends every wait.',
    input: {},
    run() {
      pendingLabels.clear();
      return {};
    },
  }),
];
