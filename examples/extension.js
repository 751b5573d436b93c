// Two example tools. Load them with MCP_EXTENSIONS=examples/extension.js.
import { defineCommand, notePath, pageArguments, pageOf, saveOne } from 'vaultwright';

export default [
  defineCommand({
    name: 'longest_notes',
    title: 'List the longest notes',
    description: 'Lists notes by their length, longest first.',
    input: pageArguments(10),
    async run(input, { vault }) {
      const notes = (await vault.snapshot()).notes().toSorted((first, second) => second.size - first.size);
      return pageOf(notes, input, ({ path, size }) => ({ path, size }));
    },
  }),
  defineCommand({
    name: 'shout_headings',
    title: 'Put headings in capitals',
    description: "Rewrites a note's headings in capital letters.",
    destructive: true,
    revisable: true,
    input: { path: notePath },
    async edit({ path }, { vault }) {
      const note = await vault.note(path);
      const edits = note.headings.map(({ start, end }) => ({
        start,
        end,
        text: note.text.slice(start, end).toUpperCase(),
      }));
      return saveOne(vault, 'Capitalised the headings of', note, note.edited(edits));
    },
  }),
];
