import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parseSettings, SettingError } from '../../lib/config.ts';
import { readDotEnv } from '../../lib/cli/dot-env.ts';
import { serveHttp, runCli } from '../support/processes.js';
import { makeVaultDirectories, writeFiles } from '../support/vault.js';
import { slowTest } from '../support/size.js';

function parseDotEnvSettings(text) {
  const readSpy = vi.spyOn(fs, 'readFileSync').mockReturnValueOnce(Buffer.from(text));
  onTestFinished(() => readSpy.mockRestore());
  return parseSettings([], [readDotEnv()]);
}

test('an earlier source takes precedence, and an empty value counts as unset', () => {
  const settings = parseSettings(
    [],
    [
      { MCP_PORT: '1', INBOX_FOLDER: '' },
      { MCP_PORT: '2', INBOX_FOLDER: 'New\\Ideas/' },
    ],
  );
  expect(settings).toMatchObject({ inbox: 'New/Ideas', http: { port: 1, path: '/mcp' }, toolsets: ['obsidian'] });
});

test.each([
  ['MCP_PORT', '70000'],
  ['MCP_PATH', '/health'],
  ['MCP_TOOLS', 'everything'],
  ['MCP_PUBLIC_URL', 'http://notes.example'],
  ['MCP_PUBLIC_URL', 'https://notes.example/mcp'],
  ['MCP_OAUTH_ISSUER', 'https://login.example'],
  ['MCP_OAUTH_SUBJECTS', 'owner'],
  ['MCP_ALLOWED_HOSTS', '*'],
  ['INBOX_FOLDER', '../Inbox'],
  ['INBOX_FOLDER', '.git'],
  ['VAULT_HIDE', '/Private'],
  ['VAULT_HIDE', '**'],
  ['VAULT_HIDE', '"Work" "Private"'],
  ['VAULT_HIDE', 'Work,"Private'],
  ['VAULT_WRITABLE', ' , '],
  ['VAULT_WRITABLE', '""'],
  ['VAULT_WRITABLE', '../Work'],
  ['VAULT_READ_ONLY', 'ture'],
  ['VAULT_TIMEZONE', 'Mars/Olympus'],
  ['VAULT_LOCALE', 'xx'],
  ['CAPTURE_COLLISION_BEHAVIOR', 'merge'],
])('rejects %s=%s with an error that names the variable', (name, value) => {
  expect(() => parseSettings([], [{ [name]: value }])).toThrow(name);
});

test.each([
  [{ VAULT_WATCH: 'Ture' }, 'VAULT_WATCH cannot be "Ture": use true or false.'],
  [{ MCP_ALLOWED_HOSTS: 'a.example, *' }, 'MCP_ALLOWED_HOSTS cannot be "*": use host names, such as notes.example.'],
  [{ MCP_TOKEN: 'top secret' }, 'MCP_TOKEN cannot be sent in a header: use ASCII without spaces.'],
])('the error for %j quotes the invalid value, unless it is a secret', (variables, message) => {
  expect(() => parseSettings([], [variables])).toThrow(new SettingError(message));
});

test.each([
  ['A/, B/*, C/**, D\\**\\*, E/f.md', ['A', 'B', 'C', 'D', 'E/f.md']],
  ['"A","B"', ['A', 'B']],
  [`'A' , "B, C/*",D`, ['A', 'B, C', 'D']],
  ['A,"B #1",C#', ['A', 'B #1', 'C#']],
  [`A,'90s,Mum's`, ['A', "'90s", "Mum's"]],
  ['"Work\\notes"', ['Work/notes']],
])('the list %s parses identically in the environment and in .env', (list, entries) => {
  const expected = { hide: entries, writable: entries };
  expect(parseSettings([], [{ VAULT_HIDE: list, VAULT_WRITABLE: list }])).toMatchObject(expected);
  expect(parseDotEnvSettings(`VAULT_HIDE=${list}\nVAULT_WRITABLE=${list} # "Not", this`)).toMatchObject(expected);
});

test.each([
  ['VAULT_HIDDEN', 'VAULT_HIDE'],
  ['VAULT_HDIE', 'VAULT_HIDE'],
  ['VAULT_HIDING', 'VAULT_HIDE'],
  ['VAULT_HIDE_FOLDERS', 'VAULT_HIDE'],
  ['VAULTWRIGHT_HIDE', 'VAULT_HIDE'],
  ['vault_hide', 'VAULT_HIDE'],
  ['VAULT_READONLY', 'VAULT_READ_ONLY'],
  ['VAULT_WRITEABLE', 'VAULT_WRITABLE'],
  ['VAULT_WRITE', 'VAULT_WRITABLE'],
  ['VAULT_ALLOWED_CODE', 'VAULT_ALLOW_CODE'],
  ['MCP_TOKENS', 'MCP_TOKEN'],
  ['Mcp_Token', 'MCP_TOKEN'],
  ['MCP_PUBLIC_URI', 'MCP_PUBLIC_URL'],
  ['MCP_ALLOW_HOST', 'MCP_ALLOWED_HOSTS'],
])('the unknown variable %s is rejected as a misspelling of %s', (name, intendedName) => {
  const expectedError = new SettingError(`${name} is not a setting. Rename it to ${intendedName}, or unset it.`);
  expect(() => parseSettings([], [{ [name]: 'secret' }])).toThrow(expectedError);
  expect(() => parseDotEnvSettings(`${name}=secret`)).toThrow(expectedError);
});

test('variables of other programs, and empty ones, are ignored', () => {
  const names = `VAULT_ADDR VAULT_TOKEN VAULT_NAMESPACE VAULT_ROLE VAULT_ROLES VAULT_ROLE_ID VAULT_ROOT_TOKEN VAULT_PATH
    VAULT_HOME VAULT_PORT VAULT_HOST VAULT_FORMAT VAULT_CACERT VAULT_READONLY_TOKEN VAULT_CLIENT_TIMEOUT MCP_TIMEOUT
    MCP_TOOL_TIMEOUT MCP_HOST MCP_URL MCP_CLIENT_SECRET MCP_OAUTH_CALLBACK_PORT MAX_MCP_OUTPUT_TOKENS CLAUDE_PROJECT_ID`;
  const variables = Object.fromEntries(names.split(/\s+/).map((name) => [name, 'x']));
  expect(parseSettings([], [{ ...variables, VAULT_HIDDEN: '' }])).toEqual(parseSettings([], []));
});

test('VAULT_WRITABLE is undefined when unset, and "." means the entire vault', () => {
  expect(parseSettings([], [{}]).writable).toBeUndefined();
  expect(parseSettings([], [{ VAULT_WRITABLE: '.' }]).writable).toEqual(['']);
});

test('quotes around an entire list in .env do not join its entries', () => {
  expect(parseDotEnvSettings(`VAULT_HIDE="A,B"\nVAULT_WRITABLE='"A,B"'`)).toMatchObject({
    hide: ['A', 'B'],
    writable: ['A,B'],
  });
});

test('a second VAULT_HIDE line in .env is rejected', () => {
  expect(() => parseDotEnvSettings('VAULT_HIDE=Private\nVAULT_HIDE=Health')).toThrow(
    /Line 2 of .env sets VAULT_HIDE again/,
  );
});

test('text after a closing quote in .env is parsed or rejected, never dropped', () => {
  expect(parseDotEnvSettings('MCP_TOOLS="reader","org-roam"\nOTHER="a"b').toolsets).toEqual(['reader', 'org-roam']);
  for (const line of ['VAULT_ROOT="My"/Notes', `VAULT_HIDE='A' 'B'`, 'VAULT_HIDE="A";"B"', 'INBOX_FOLDER="A","B"'])
    expect(() => parseDotEnvSettings(line)).toThrow(/Line 1 of .env has text after the closing quote/);
});

slowTest('reads a .env with UTF-16, CRLF line endings, export and comments', async () => {
  const directories = makeVaultDirectories({ 'C#/Secret.md': '', 'Open.md': '' });
  writeFiles(directories.scratch, {
    '.env': Buffer.from('\uFEFF# Mine\r\nexport VAULT_HIDE = C# # not for models\r\nMCP_PATH="/notes"\r\n', 'utf16le'),
  });
  const server = await serveHttp(directories);
  expect(server.url).toMatch(/\/notes$/);
  expect(JSON.parse(await server.call('obsidian_list_notes')).items).toEqual([{ path: 'Open.md', type: 'note' }]);
});

test('an unparsable line in .env aborts startup, since it might hide notes', async () => {
  const directories = makeVaultDirectories({});
  writeFiles(directories.scratch, { '.env': 'MCP_PORT=0\nVAULT_HIDE="Private\n' });
  expect(await runCli(directories, [])).toMatchObject({ code: 1, stderr: expect.stringContaining('Line 2 of .env') });
});
