import { expect, test } from 'vitest';
import { TEXT_FILE_TYPES } from '../../lib/formats/attachment-types.ts';
import { JPEG, MIB, LEGACY_OFFICE_HEADER, PNG, buildPaddedPng } from '../support/attachments.js';
import { buildPdf } from '../support/pdf.js';
import { convertImages, buildPng } from '../support/images.js';
import { runCli, withFaults } from '../support/processes.js';
import { slowTest } from '../support/size.js';
import { makeVaultDirectories, makeVault, openVault, readFiles, withoutTrash } from '../support/vault.js';

const toBase64 = (bytes) => Buffer.from(bytes, 'latin1').toString('base64');
const PNG_INPUT = { path: 'leaf.png', base64: toBase64(PNG) };
const LARGE_PNG = buildPaddedPng(200_000);

test('an image is saved and embedded as one change, which can be undone and redone', async () => {
  const vault = makeVault({ 'Oak.md': 'acorn\r\n' });
  const saved = await vault.call('save_attachment', { ...PNG_INPUT, content: '', embed_in: 'oak' });
  const after = { 'Inbox/leaf.png': PNG.toString('latin1'), 'Oak.md': 'acorn\r\n\r\n![[leaf.png]]\r\n' };
  expect(saved).toEqual({ path: 'Inbox/leaf.png', size: 70, embeddedIn: 'Oak.md', changeId: expect.any(String) });
  expect(vault.files('latin1')).toEqual(after);
  const undo = await vault.call('undo', { change_id: saved.changeId });
  expect(vault.files('latin1')).toEqual({ '.trash/leaf.png': after['Inbox/leaf.png'], 'Oak.md': 'acorn\r\n' });
  await vault.call('undo', { change_id: undo.changeId });
  expect(withoutTrash(vault.files('latin1'))).toEqual(after);
});

test.each([
  ['beds.csv', '\uFEFFa;b\r\n1;é\r\n'],
  ['weights.CSV', 'BMI,weight\n'],
  ['day.ics', 'BEGIN:VCALENDAR\r\nEND:VCALENDAR\r\n'],
  ['Plans/bed.svg', '<?xml version="1.0"?>\n<svg><foreignObject><html/></foreignObject></svg>'],
  ['format.txt', 'A PDF starts with %PDF-1.4\n'],
  ['log.txt', '\u001b[1mbold\u001b[0m\f'],
])('%s is saved with exactly its content', async (path, content) => {
  const vault = makeVault({});
  await vault.call('save_attachment', { path, content, base64: '' });
  expect(vault.files()).toEqual({ [`Inbox/${path}`]: content });
});

test.each([
  ['a.JPEG', JPEG],
  ['a.pdf', '%PDF-1.4\n%%EOF\n'],
  ['text-prefix.pdf', 'Content-Type: application/pdf\r\n\r\n%PDF-1.4\n%%EOF\n'],
  ['binary-prefix.pdf', `${'\0'.repeat(1024)}%PDF-1.4\n%%EOF\n`],
  ['a.m4a', '\0\0\0\x14ftypmp42\0\0\0\0isom'],
  ['a.heic', '\0\0\0\x14ftypheic\0\0\0\0mif1'],
  ['a.wav', 'RIFF\x04\0\0\0WAVE'],
  ['a.xls', LEGACY_OFFICE_HEADER],
  ['a.svg', '\xef\xbb\xbf<svg/>'],
])('%s is accepted by its file signature', async (path, bytes) => {
  const vault = makeVault({});
  await vault.call('save_attachment', { path, base64: toBase64(bytes) });
  expect(vault.files('latin1')).toEqual({ [`Inbox/${path}`]: bytes.toString('latin1') });
});

test.each([
  ['as a data URL', `data:image/png;base64,${PNG_INPUT.base64}`],
  ['with line breaks', PNG_INPUT.base64.replace(/.{20}/g, '$&\r\n')],
  ['in the URL-safe alphabet', PNG.toString('base64url')],
])('accepts base64 %s', async (_name, encodedData) => {
  const vault = makeVault({});
  await vault.call('save_attachment', { ...PNG_INPUT, base64: encodedData });
  expect(vault.files('base64')).toEqual({ 'Inbox/leaf.png': PNG_INPUT.base64 });
});

slowTest('rejects a truncated file, and accepts one with trailing data', async () => {
  const image = buildPng(24, 24, (x, y) => [10 * x, 10 * y, 0, 255]);
  const photo = await convertImages('JPEG', image);
  const thumbnail = Buffer.concat([Buffer.from([0xff, 0xe1, 0, JPEG.length + 2]), JPEG]);
  const files = {
    'a.png': image,
    'a.jpg': Buffer.concat([photo.subarray(0, 2), thumbnail, photo.subarray(2)]),
    'a.gif': await convertImages('GIF', image, image),
    'a.webp': await convertImages('WEBP', image),
    'a.pdf': buildPdf(['oak']),
    'web.pdf': Buffer.concat([Buffer.from('%PDF-1.4\n1 0 obj 1 endobj %%EOF 2 0 obj 2 endobj\n'), buildPdf(['oak'])]),
  };
  const vault = makeVault({});
  for (const [path, bytes] of Object.entries(files)) {
    for (const length of [60, bytes.length >> 1, bytes.length - (path === 'a.webp' ? 9 : 2)]) {
      const input = { path, base64: toBase64(bytes.subarray(0, length)) };
      expect.soft(await vault.error('save_attachment', input), `${path} ${length}`).toMatch(/is truncated/);
    }
    await vault.call('save_attachment', {
      path,
      base64: toBase64(Buffer.concat([bytes, Buffer.alloc(3000, 'video')])),
    });
  }
  await vault.call('save_attachment', { path: 'streamed.wav', base64: toBase64('RIFF\xff\xff\xff\xffWAVE\0\0') });
  expect(Object.keys(vault.files())).toHaveLength(7);
});

slowTest('every supported text type, and a JPEG with an alternative extension, can be saved and read', async () => {
  const vault = makeVault({});
  for (const extension of TEXT_FILE_TYPES) {
    await vault.call('save_attachment', { path: `a.${extension}`, content: '<svg/>' });
    expect((await vault.call('read_attachment', { path: `a.${extension}` })).content).toBe('<svg/>');
  }
  await vault.call('save_attachment', {
    path: 'a.jfif',
    base64: toBase64(await convertImages('JPEG', buildPng(4, 4))),
  });
  expect((await vault.call('read_attachment', { path: 'a.jfif' })).mimeType).toBe('image/jpeg');
});

test.each([
  ['Att/z.csv', 'Att/z.csv'],
  ['./att\\z.csv', 'Att/z.csv'],
  ['Att/Old/z.csv', 'Att/Old/z.csv'],
  ['z.csv', 'Art/z.csv'],
  ['New/z.csv', 'Art/z.csv'],
  ['Inbox/z.csv', 'Art/z.csv'],
  ['Private/z.csv', 'Art/z.csv'],
])('for %s, %s is suggested', async (path, suggestedPath) => {
  const files = { '.obsidian/app.json': { attachmentFolderPath: 'Art' }, 'Att/Old/': '', 'Inbox/': '', 'Private/': '' };
  const vault = makeVault(files, { VAULT_HIDE: 'Private' });
  expect(await vault.call('save_attachment', { path, content: 'a' })).toMatchObject({ suggestedPath });
});

slowTest('rejects invalid input with its cause, and writes nothing', async () => {
  const files = { 'Inbox/Beds.csv': 'old', 'Inbox/Closed/a.md': 'a', 'Private/Diary.md': 'a', 'Oak.md': 'a' };
  const vault = makeVault(files, { VAULT_HIDE: 'Private,Inbox/Closed', VAULT_WRITABLE: 'Inbox' });
  for (const [input, error] of [
    [{ path: 'run.sh', content: 'ls' }, /INVALID_ARGUMENT.*no supported extension/],
    [{ path: 'a.md', content: 'a' }, /obsidian_create_inbox_note/],
    [{ path: 'a.png', content: 'a' }, /as base64/],
    [{ path: 'a.csv', base64: 'YQ==' }, /as content/],
    [{ path: 'a.svg', content: '<html><svg/></html>' }, /is not a \.svg file/],
    [{ path: 'a.txt', content: 'a\0b' }, /is not a \.txt file/],
    [{ path: 'a.txt', content: '\ud83c' }, /unpaired surrogate/],
    [{ path: 'a.png', base64: toBase64(JPEG) }, /It is \.jpg/],
    [{ path: 'a.pdf', base64: toBase64(`${' '.repeat(1025)}%PDF-1.4\n%%EOF`) }, /is not a \.pdf file/],
    [{ path: 'a.bmp', base64: toBase64('BMI,weight') }, /is not a \.bmp file/],
    [{ path: 'a.docx', base64: toBase64(LEGACY_OFFICE_HEADER) }, /is not a \.docx file\. Check/],
    [{ ...PNG_INPUT, base64: `${PNG_INPUT.base64.slice(0, 60)}...` }, /not valid base 64/],
    [{ ...PNG_INPUT, base64: toBase64(buildPaddedPng(25 * MIB + 1)) }, /TOO_LARGE/],
    [{ ...PNG_INPUT, content: 'a' }, /not both/],
    [{ path: 'a.png', content: '', base64: '' }, /must be given/],
    [{ path: 'beds.csv', content: 'new' }, /ALREADY_EXISTS/],
    [{ ...PNG_INPUT, path: '../a.png' }, /PATH_OUTSIDE_VAULT/],
    [{ ...PNG_INPUT, path: 'Closed/a.png' }, /NOT_ALLOWED/],
    [{ ...PNG_INPUT, embed_in: 'Diary' }, /FILE_NOT_FOUND/],
    [{ ...PNG_INPUT, embed_in: 'Oak' }, /VAULT_WRITABLE/],
  ])
    expect(await vault.error('save_attachment', input)).toMatch(error);
  expect(vault.files()).toEqual(files);
});

test.each([
  [{ attachmentFolderPath: 'Art/' }, 'Art/a leaf.png', '![[a leaf.png]]'],
  [{ attachmentFolderPath: './', newLinkFormat: 'absolute' }, 'Wood/a leaf.png', '![[Inbox/a leaf.png]]'],
  [{ attachmentFolderPath: './Art', useMarkdownLinks: true }, 'Wood/Art/a leaf.png', '![a leaf](a%20leaf.png)'],
  [{ attachmentFolderPath: '/' }, undefined, '![[a leaf.png]]'],
  [{ attachmentFolderPath: 'Inbox' }, undefined, '![[a leaf.png]]'],
  [{ attachmentFolderPath: 'Private' }, undefined, '![[a leaf.png]]'],
])("applies Obsidian's settings %j", async (appSettings, suggestedPath, embed) => {
  const vault = makeVault(
    { '.obsidian/app.json': appSettings, 'Wood/Oak.md': 'a\n', 'Private/': '' },
    { VAULT_HIDE: 'Private' },
  );
  const result = await vault.call('save_attachment', { ...PNG_INPUT, path: 'a leaf.png', embed_in: 'Oak' });
  expect([result.suggestedPath, vault.read('Wood/Oak.md')]).toEqual([suggestedPath, `a\n\n${embed}\n`]);
});

test('with a duplicate file name, the embed resolves to the new file, and existing links retain their target', async () => {
  const vault = makeVault({
    'Far/Art/leaf.png': PNG,
    'Inbox/Elm.md': '![[leaf.png]]',
    'Oak.md': '![[Art/leaf.png]]\n',
  });
  const files = vault.files();
  const result = await vault.call('save_attachment', { ...PNG_INPUT, embed_in: 'Elm' });
  expect(vault.read('Inbox/Elm.md')).toBe('![[Far/Art/leaf.png]]\n\n![[Inbox/leaf.png]]\n');
  expect([vault.read('Oak.md'), result.linksUpdated, result.brokenLinks]).toEqual([files['Oak.md'], 1, undefined]);
  await vault.call('undo', { change_id: result.changeId });
  expect(vault.files()).toMatchObject(files);
});

const BOARD = '---\nkanban-plugin: board\n---\n\n## Ideas\n\n- [ ] sow\n';
const BOARD_END = '\n\n%% kanban:settings\n```\n{}\n```\n%%';

test.each([
  ['', '![[leaf.png]]\n'],
  ['---\na: 1\n---\n', '---\na: 1\n---\n![[leaf.png]]\n'],
  ['- [ ] sow', '- [ ] sow\n\n![[leaf.png]]\n'],
  ['a\n\n', 'a\n\n![[leaf.png]]\n'],
  [BOARD + BOARD_END, `${BOARD}- [ ] ![[leaf.png]]\n${BOARD_END}`],
])('the embed is a separate block after %j', async (before, after) => {
  const vault = makeVault({ 'Oak.md': before });
  const result = await vault.call('save_attachment', { ...PNG_INPUT, embed_in: 'Oak' });
  expect([vault.read('Oak.md'), result.warnings]).toEqual([after, undefined]);
});

test('an embed after an unclosed fence is rejected, and the file is not saved', async () => {
  const files = { 'Oak.md': '```\nopen\n' };
  const vault = makeVault(files);
  expect(await vault.error('save_attachment', { ...PNG_INPUT, embed_in: 'Oak' })).toMatch(/unclosed code block/);
  expect(vault.files()).toEqual(files);
});

test('a file name cannot inject code into a note', async () => {
  const files = { '.obsidian/community-plugins.json': '["dataview"]', 'Oak.md': 'a\n' };
  const vault = makeVault(files, { VAULT_ALLOW_CODE: 'false' });
  const input = { ...PNG_INPUT, path: '`$= dv.span(1)`.png', embed_in: 'Oak' };
  expect(await vault.error('save_attachment', input)).toMatch(/VAULT_ALLOW_CODE/);
  expect(vault.files()).toEqual(files);
});

test('a batch saves and moves a file, and its preview shows the size instead of the bytes', async () => {
  const vault = makeVault({ 'Oak.md': 'a\n', '.obsidian/app.json': { newLinkFormat: 'absolute' } });
  const steps = [
    { tool: 'save_attachment', arguments: { ...PNG_INPUT, embed_in: 'Oak' } },
    { tool: 'move_note', arguments: { path: 'Inbox/leaf.png', destination: 'Art/leaf.png' } },
    { tool: 'save_attachment', arguments: { path: 'beds.csv', content: 'a,b\n' } },
  ];
  const { diff } = await vault.call('batch', { steps, dry_run: true });
  expect(diff).toMatch(
    /\+!\[\[Art\/leaf.png\]\]\nBinary file b\/Art\/leaf.png is new, and has 70 bytes\n---[^]*\+a,b\n$/,
  );
  await vault.call('batch', { steps });
  expect(vault.files('base64')['Art/leaf.png']).toBe(PNG_INPUT.base64);
});

test('the history stores no large file, and undoes its save unless the file has changed', async () => {
  const vault = makeVault({ 'Oak.md': 'a\n' });
  const saveLargeImage = (path, extraInput) =>
    vault.call('save_attachment', { path, base64: toBase64(LARGE_PNG), ...extraInput });
  const [first, second, third] = [
    await saveLargeImage('1.png', { embed_in: 'Oak' }),
    await saveLargeImage('2.png'),
    await saveLargeImage('3.png'),
  ];
  expect(Object.values(readFiles(vault.state)).join('').length).toBeLessThan(3000);
  expect((await vault.call('read_note', { path: 'Oak', before_change: first.changeId })).content).toBe('a\n');
  vault.write({ 'Inbox/3.png': Buffer.from(LARGE_PNG).fill(1, 100), 'Oak.md': `top\n\n${vault.read('Oak.md')}` });
  expect(await vault.error('undo', { change_id: third.changeId })).toMatch(/CONFLICT/);
  await vault.call('undo', { change_id: second.changeId });
  await vault.call('undo', { change_id: first.changeId, keep_later: true });
  expect(Object.keys(vault.files()).sort()).toEqual(['.trash/1.png', '.trash/2.png', 'Inbox/3.png', 'Oak.md']);
  expect(vault.read('Oak.md')).toBe('top\n\na\n');
});

test.each([
  ['base 64', `${PNG_INPUT.base64}\n`],
  ['the file itself', PNG],
])('the CLI reads %s from stdin', async (_name, input) => {
  const directories = makeVaultDirectories({});
  expect(await runCli(directories, ['save-attachment', 'leaf.png', '--base64', '-'], {}, input)).toMatchObject({
    code: 0,
  });
  expect(directories.files('base64')).toEqual({ 'Inbox/leaf.png': PNG_INPUT.base64 });
});

slowTest('after SIGKILL at any step, a large file and its embed are both there or both absent', async () => {
  const after = { 'Inbox/leaf.png': LARGE_PNG.toString('latin1'), 'Oak.md': 'a\n\n![[leaf.png]]\n' };
  const argv = ['save-attachment', 'leaf.png', '--base64', '-', '--embed-in', 'Oak'];
  for (let step = 0; ; step++) {
    const directories = makeVaultDirectories({ 'Oak.md': 'a\n' });
    const { code, signal } = await runCli(directories, argv, withFaults({ killAtStep: step }), LARGE_PNG);
    const { total } = await openVault(directories).call('history');
    expect(directories.files('latin1'), `step ${step}`).toEqual(total === 1 ? after : { 'Oak.md': 'a\n' });
    if (signal === null) return expect([code, step > 15]).toEqual([0, true]);
  }
});
