import fs from 'node:fs';
import { expect, test } from 'vitest';
import { serveHttp, runCli, withFaults } from '../support/processes.js';
import { selectBySize, slowTest } from '../support/size.js';
import { makeVaultDirectories, makeVault } from '../support/vault.js';

const hurry = selectBySize(4, 1);

test('a cloud placeholder counts as an existing note that cannot be read', async () => {
  const files = { 'Inbox/.Away.md.icloud': 'stub', 'Home.md': '[[Away]]' };
  const vault = makeVault(files);
  expect((await vault.call('get_backlinks', { path: 'Home' })).outgoing.items[0].path).toBe('Inbox/Away.md');
  expect((await vault.call('search', { query: 'stub' })).warnings).toEqual([expect.stringContaining('Inbox/Away.md')]);
  expect(await vault.error('append_inbox_note', { path: 'Away', content: 'x' })).toMatch(/placeholder/);
  expect(await vault.error('create_inbox_note', { path: 'Away', content: 'x' })).toMatch(/ALREADY_EXISTS/);
  expect(vault.files()).toEqual(files);
});

slowTest('an unreadable note or directory causes a warning, and is never treated as empty', async () => {
  const files = { 'Shut.md': 'plum', 'Locked/Note.md': 'plum', 'Open.md': 'plum' };
  const directories = makeVaultDirectories(files);
  const server = await serveHttp(directories, withFaults({ unreadable: ['Shut.md', 'Locked'] }));
  expect(await server.call('obsidian_search', { query: 'plum' })).toMatch(
    /"total":1,.*Locked.*EACCES.*Shut.md.*EACCES/,
  );
  expect(await server.call('obsidian_update_note', { path: 'Shut', mode: 'append', content: 'x' })).toMatch(
    /^error\[IO\][^/]*$/,
  );
  expect(directories.files()).toEqual(files);
});

slowTest('a hanging read times out without blocking other calls', async () => {
  const directories = makeVaultDirectories({ 'Stuck.md': 'plum', 'Open.md': 'plum' });
  const server = await serveHttp(directories, withFaults({ hanging: ['Stuck.md'], hurry }));
  const pendingRead = server.call('obsidian_read_note', { path: 'Stuck' });
  expect(await Promise.race([pendingRead, server.call('obsidian_read_note', { path: 'Open' })])).toContain(
    '"content":"plum"',
  );
  expect(await pendingRead).toMatch(/^error\[TIMEOUT\]/);
  expect(await server.call('obsidian_search', { query: 'plum' })).toMatch(/"total":1,.*Stuck.md.*over 5 s/);
});

slowTest('repeated reads of a hanging file do not block reads of other notes', async () => {
  const directories = makeVaultDirectories({ 'Stuck.md': 'plum', 'Mount/Far.md': 'plum', 'Open.md': 'plum' });
  const server = await serveHttp(directories, withFaults({ hanging: ['Stuck.md', 'Mount'] }));
  const retries = Array.from({ length: 60 }, () => server.call('obsidian_read_note', { path: 'Stuck.md' }));
  expect(new Set(await Promise.all(retries)).size).toBe(1);
  expect(await server.call('obsidian_search', { query: 'plum' })).toMatch(/"total":1,.*Mount.*Stuck.md/);
});

slowTest('a call on an unresponsive mount fails with TIMEOUT without blocking other calls', async () => {
  const directories = makeVaultDirectories({ 'Mount/Far.md': 'plum', 'Open.md': 'plum' });
  const server = await serveHttp(directories, withFaults({ dead: ['Mount'], hurry }));
  const pendingMove = server.call('obsidian_move_note', { path: 'Open.md', destination: 'Mount/Open.md' });
  expect(await Promise.race([pendingMove, server.call('obsidian_read_note', { path: 'Open.md' })])).toContain('"plum"');
  expect(await pendingMove).toMatch(/^error\[TIMEOUT\]: "Mount/);
  expect(await server.call('obsidian_update_note', { path: 'Open.md', mode: 'append', content: 'x' })).toMatch(
    /changeId/,
  );
});

slowTest('a vault argument on an unresponsive mount does not block other calls', async () => {
  const directories = makeVaultDirectories({ 'Open.md': 'plum' });
  const server = await serveHttp(directories, withFaults({ dead: ['Mount'] }));
  const pendingRead = server.call('obsidian_read_note', { path: 'Open.md', vault: `${directories.scratch}/Mount` });
  expect(await Promise.race([pendingRead, server.call('obsidian_read_note', { path: 'Open.md' })])).toContain('"plum"');
  expect(await pendingRead).toMatch(/VAULT_NOT_FOUND/);
});

slowTest('a batch over many hanging notes fails without blocking reads of other notes', async () => {
  const paths = Array.from({ length: 60 }, (_, index) => `Stuck ${index}.md`);
  const directories = makeVaultDirectories({ 'Open.md': 'plum' });
  const server = await serveHttp(directories, withFaults({ hanging: paths }));
  await server.call('obsidian_list_notes', {});
  directories.write(Object.fromEntries(paths.map((path) => [path, 'plum'])));
  const steps = [{ tool: 'update_properties', arguments: { set: { ripe: true } }, paths }];
  expect(await server.call('obsidian_batch', { steps })).toMatch(/TIMEOUT.*Stuck 0/);
  expect(await server.call('obsidian_read_note', { path: 'Open.md' })).toMatch(/plum/);
});

slowTest('hanging files time out concurrently, and a read by path does not wait for them', async () => {
  const hanging = Array.from({ length: 14 }, (_, index) => `${index}.md`);
  const directories = makeVaultDirectories(Object.fromEntries([...hanging, 'Open.md'].map((name) => [name, 'plum'])));
  const server = await serveHttp(directories, withFaults({ hanging }));
  // With sequential timeouts of 5 s, the search would exceed the test timeout.
  const search = server.call('obsidian_search', { query: 'plum' });
  expect(await Promise.race([search, server.call('obsidian_read_note', { path: 'Open.md' })])).toContain('"content"');
  expect(await search).toContain('"total":1,');
});

test('reading a note evicted by iCloud fails with a hint to download it', async () => {
  const result = await runCli(
    makeVaultDirectories({ 'Far.md': 'plum' }),
    ['read', 'Far.md'],
    withFaults({ evicted: ['Far.md'] }),
  );
  expect(result.stderr).toMatch(/^error\[IO\]: "Far.md".*download it/);
});

slowTest('reads every note on a slow filesystem if each read is within the timeout', async () => {
  const names = Array.from({ length: 9 }, (_, index) => `Far/${index}.md`);
  const directories = makeVaultDirectories(Object.fromEntries(names.map((name) => [name, 'plum'])));
  const server = await serveHttp(directories, withFaults({ slow: ['Far', ...names] }));
  expect(await server.call('obsidian_search', { query: 'plum' })).toMatch(/"total":9,"truncated":false}$/);
});

slowTest('a shell command exits normally after a slow read', async () => {
  const result = await runCli(
    makeVaultDirectories({ 'Far.md': 'plum' }),
    ['read', 'Far.md'],
    withFaults({ slow: ['Far.md'] }),
  );
  expect(result).toMatchObject({ code: 0, stdout: 'plum\n' });
});

test('a missing vault root fails with VAULT_NOT_FOUND, is not recreated, and works again once restored', async () => {
  const vault = makeVault({ 'Oak.md': 'oak' });
  await vault.call('list_notes');
  fs.renameSync(vault.root, `${vault.root} away`);
  expect(await vault.error('create_inbox_note', { path: 'Idea', content: 'x' })).toMatch(/VAULT_NOT_FOUND/);
  expect(await vault.error('read_note', { path: 'Oak' })).toMatch(/VAULT_NOT_FOUND/);
  expect(fs.existsSync(vault.root)).toBe(false);
  fs.renameSync(`${vault.root} away`, vault.root);
  expect(await vault.paths('search', { query: 'oak' })).toEqual(['Oak.md']);
});

test('files over the size limits are rejected or skipped, with the limit in the message', async () => {
  const vault = makeVault({ 'Huge.md': '', 'huge.png': '', 'Wide.md': `---\na: ${'x'.repeat(300_000)}\n---\n#kept` });
  fs.truncateSync(vault.path('Huge.md'), 33 * 2 ** 20);
  fs.truncateSync(vault.path('huge.png'), 51 * 2 ** 20);
  expect(await vault.error('read_note', { path: 'Huge' })).toMatch(/TOO_LARGE.*32 MiB/);
  expect(await vault.error('read_attachment', { path: 'huge.png' })).toMatch(/TOO_LARGE.*50 MiB/);
  expect(await vault.call('list_tags')).toMatchObject({
    items: [{ tag: 'kept' }],
    warnings: [expect.stringMatching(/Huge.md.*32 MiB/), expect.stringMatching(/Wide.md.*256 KiB/)],
  });
});

test('existing files with unusual names can be searched and read', async () => {
  const names = ['C# [old].md', 'Cafe\u0301.MD', 'line\nbreak.markdown', '__proto__.md'];
  const vault = makeVault(Object.fromEntries(names.map((name) => [name, 'plum'])));
  expect(await vault.paths('search', { query: 'plum', mode: 'text' })).toEqual(names.toSorted());
  for (const name of names) expect((await vault.call('read_note', { path: name.normalize() })).path).toBe(name);
});
