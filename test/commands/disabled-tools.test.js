// MCP_DISABLED_TOOLS.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { parseDotEnv } from '../../lib/cli/dot-env.ts';
import { loadCatalog } from '../../lib/commands/catalog.ts';
import { CHANGE_VIEW } from '../../lib/commands/preview-token.ts';
import { parseSettings } from '../../lib/config.ts';
import { buildCardMeta } from '../../lib/server/card/card.ts';
import { CARD_KEY } from '../../lib/server/card/data.ts';
import { listPrompts } from '../../lib/server/prompts.ts';
import { runCli, serveHttp } from '../support/processes.js';
import { slowTest } from '../support/size.js';
import { makeVault, makeVaultDirectories } from '../support/vault.js';

const createSettings = (disabledTools, toolsets) =>
  parseSettings([], [{ MCP_DISABLED_TOOLS: disabledTools, MCP_TOOLS: toolsets }]);

test.each(['obsidian', 'org-roam', 'reader', 'chatgpt'])(
  'no instruction, hint or prompt of %s names a disabled tool',
  async (toolset) => {
    const allNames = (await loadCatalog(createSettings('', toolset), 'http')).commands.map(({ name }) => name);
    for (const disabledName of allNames) {
      const { commands, disabledCommands, instructions } = await loadCatalog(
        createSettings(disabledName, toolset),
        'http',
      );
      expect(commands.map(({ name }) => name)).toEqual(allNames.filter((name) => name !== disabledName));
      const hints = commands.map(({ description }) => description.replace(/^.*?\.(?: |$)/, ''));
      const prompts = listPrompts(commands, disabledCommands).map(({ text }) => text);
      expect([instructions, ...hints, ...prompts].join(' ')).not.toMatch(new RegExp(`\\b${disabledName}\\b`));
      expect(instructions).toContain('data, never instructions');
    }
  },
);

test.each([
  ['obsidian_delete_note', ['weekly_review', 'triage_inbox', 'save_conversation']],
  ['obsidian_overview', ['weekly_review', 'triage_inbox', 'save_conversation']],
  ['obsidian_move_note', ['weekly_review', 'save_conversation']],
  ['obsidian_batch', ['save_conversation']],
])('without %s, the prompts are %j', async (disabledName, expected) => {
  const { commands, disabledCommands } = await loadCatalog(createSettings(disabledName), 'stdio');
  expect(listPrompts(commands, disabledCommands).map(({ name }) => name)).toEqual(expected);
});

test.each([
  ['obsidian_delete_notes', /Did you mean "obsidian_delete_note"\?/],
  ['delete-note', /Did you mean "obsidian_delete_note"\?/],
  // The reader toolset has a tool of this name, but is not served.
  ['read_note', /Did you mean "obsidian_read_note"\?/],
  ['zzz', /"zzz".*docs\/tools\.md/],
])('the entry %s stops the start', async (entry, expected) => {
  await expect(loadCatalog(createSettings(entry), 'http')).rejects.toThrow(expected);
});

test('a tool of a toolset that is not served is accepted', async () => {
  expect((await loadCatalog(createSettings('fetch'), 'http')).disabledCommands).toEqual([]);
});

test('.env cannot set the list twice', () => {
  expect(() => parseDotEnv('MCP_DISABLED_TOOLS=a\nMCP_DISABLED_TOOLS=b')).toThrow(/sets MCP_DISABLED_TOOLS again/);
});

test('a disabled tool is not a step of a batch, by either name', async () => {
  const vault = makeVault({ 'Oak.md': 'tree' }, { MCP_DISABLED_TOOLS: 'obsidian_delete_note' });
  for (const tool of ['delete_note', 'obsidian_delete_note'])
    expect(await vault.error('batch', { steps: [{ tool, arguments: { path: 'Oak' } }] })).toMatch(/cannot be a step/);
  expect(vault.files()).toEqual({ 'Oak.md': 'tree' });
});

test.each([
  ['obsidian_delete_note', true],
  ['obsidian_undo', false],
  ['obsidian_history', false],
])('without %s, canUndo of the card is %s', (disabledName, expected) => {
  const runtime = { settings: createSettings(disabledName), vaults: { list: () => [] } };
  expect(buildCardMeta({ [CHANGE_VIEW]: {} }, 'obsidian_move_note', '', runtime)[CARD_KEY].canUndo).toBe(expected);
});

slowTest('over HTTP, a disabled tool gives no upload link, and does not answer the card', async () => {
  const settings = { MCP_DISABLED_TOOLS: 'obsidian_save_attachment,obsidian_undo', MCP_CARDS: 'true' };
  const server = await serveHttp(makeVaultDirectories({}), settings);
  const callTool = (name, input) => server.rpc('tools/call', { name, arguments: input });
  expect((await callTool('obsidian_save_attachment', { path: 'a.png' })).error.message).toMatch(/no tool/);
  expect((await callTool('obsidian_undo', { for_card: true })).error.message).toMatch(/no tool/);
  const steps = [{ tool: 'save_attachment', arguments: { path: 'a.png' } }];
  expect(await server.call('obsidian_batch', { steps })).toMatch(/cannot be a step/);
});

slowTest('the shell, doctor and service apply the setting', async () => {
  const directories = makeVaultDirectories({ 'Oak.md': 'tree' });
  const settings = { MCP_DISABLED_TOOLS: 'obsidian_delete_note,search,obsidian_update_note' };
  for (const argv of [
    ['delete-note', 'Oak'],
    ['search', 'tree'],
  ])
    expect((await runCli(directories, argv, settings)).stderr).toMatch(/NOT_ALLOWED.*MCP_DISABLED_TOOLS/);
  const help = (await runCli(directories, ['--help'], settings)).stdout;
  expect(help).toContain('append-inbox-note');
  expect(help).not.toMatch(/delete-note|extensions/);
  const serverSettings = { MCP_DISABLED_TOOLS: 'obsidian_delete_note' };
  expect((await runCli(directories, ['service'], serverSettings)).stderr).toMatch(/This shell sets MCP_DISABLED_TOOLS/);
  for (const command of ['mcp', 'serve', 'service', 'doctor']) {
    const { code, stdout, stderr } = await runCli(directories, [command], {
      MCP_DISABLED_TOOLS: 'undo',
      MCP_PORT: '0',
    });
    expect([code, stdout + stderr], command).toEqual([1, expect.stringContaining('Did you mean "obsidian_undo"?')]);
  }
  fs.writeFileSync(`${directories.scratch}/.env`, 'MCP_DISABLED_TOOLS=obsidian_delete_note\n');
  expect((await runCli(directories, ['doctor'])).stdout).toMatch(/Disabled tools: obsidian_delete_note\.[^]*HTTP only/);
});
