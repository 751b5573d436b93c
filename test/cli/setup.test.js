import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { parseDotEnv } from '../../lib/cli/dot-env.ts';
import { getNodeVersionWarning } from '../../lib/server/http/security-status.ts';
import { toStablePath, buildServiceFile } from '../../lib/cli/setup/service-files.ts';
import { PROJECT, SERVER, serveHttp, runCli } from '../support/processes.js';
import { limitCases, slowTest } from '../support/size.js';
import { makeVaultDirectories, writeFiles } from '../support/vault.js';
import { OAuthClient, PUBLIC_URL, startWithPassword } from '../server/oauth/support.js';

const TUNNEL_URL = 'https://desk.tail1234.ts.net';

function createUserEnvironment(files = {}) {
  const directories = makeVaultDirectories({ 'Oak.md': 'acorn' }, { VAULT_ROOT: '' });
  writeFiles(directories.scratch, files);
  return { directories, readEnvFile: (encoding = 'utf8') => fs.readFileSync(`${directories.scratch}/.env`, encoding) };
}

slowTest('connect enables password authentication, and is idempotent', async () => {
  const { directories, readEnvFile } = createUserEnvironment();
  const first = await runCli(directories, ['connect', `${TUNNEL_URL}./`, '--vault', '~/Notes', '--read-only']);
  expect([first.code, first.stderr.replace(/^WARNING: Node .*\n/, '')]).toEqual([0, '']);
  expect(first.stdout).toMatch(
    / {2}(?:[a-z]{4}-){5}[a-z]{4}\n[^]*tailscale funnel --bg 3001[^]* {2}https:\/\/desk\.tail1234\.ts\.net\/mcp\n/,
  );
  const savedEnv = readEnvFile();
  expect(parseDotEnv(savedEnv)).toEqual({
    VAULT_ROOT: directories.root,
    MCP_PUBLIC_URL: TUNNEL_URL,
    MCP_AUTH: 'password',
    MCP_TOOLS: 'obsidian,chatgpt',
    VAULT_READ_ONLY: 'true',
  });
  expect((await runCli(directories, ['connect', 'desk.tail1234.ts.net/mcp'])).stdout).toContain(
    'password is unchanged',
  );
  expect(readEnvFile()).toBe(savedEnv);
  for (const args of [['serve'], ['--demo']]) {
    const server = await serveHttp(directories, { TMPDIR: directories.scratch }, args);
    await server.printed('stderr', /ts\.net\/mcp, is protected by sign-in with your password/);
    expect(await server.status()).toBe(401);
  }
});

test('connect preserves the other lines, comments, encoding and line endings of .env', async () => {
  const initialEnv =
    '\uFEFF# Grün\r\nexport MCP_TOOLS="org-roam" # mine\r\nVAULT_ROOT=\r\nMCP_AUTH=proxy\r\nMCP_AUTH = proxy\r\nOTHER=$1';
  const { directories, readEnvFile } = createUserEnvironment({
    '.env': Buffer.from(initialEnv, 'utf16le'),
    "Jo's $& #1/": '',
  });
  const { stderr } = await runCli(directories, ['connect', `${TUNNEL_URL}:8443/notes/`, '--vault', "./Jo's $& #1"], {
    MCP_PATH: '/other',
  });
  expect(readEnvFile('utf16le').split('\r\n')).toEqual([
    '\uFEFF# Grün',
    'export MCP_TOOLS=org-roam,chatgpt # mine',
    `VAULT_ROOT="${directories.scratch}/Jo's $& #1"`,
    'MCP_AUTH=password',
    'MCP_AUTH =password',
    'OTHER=$1',
    `MCP_PUBLIC_URL=${TUNNEL_URL}:8443`,
    'MCP_PATH=/notes',
    '',
  ]);
  expect(stderr).toMatch(/port 443[^]*this shell sets MCP_PATH/);
});

test.each(
  limitCases(
    [
      [['http://notes.example', '--vault', '~/Notes'], '', /not a plain https URL/],
      [[TUNNEL_URL], '', /--vault PATH/],
      [[TUNNEL_URL, '--vault', '~/Gone'], '', /not a directory/],
      [[`${TUNNEL_URL}/sign-in`, '--vault', '~/Notes'], '', /MCP_PATH/],
      [['--vault', '~/Notes'], '', /Usage/],
      [[TUNNEL_URL, '--vault', '~/Notes'], 'MCP_OAUTH_ISSUER=https://login.example\n', /Remove MCP_OAUTH_ISSUER/],
    ],
    3,
  ),
)('connect %j fails with the cause, and changes nothing', async (args, initialEnv, cause) => {
  const { directories, readEnvFile } = createUserEnvironment({ '.env': initialEnv });
  const { code, stderr } = await runCli(directories, ['connect', ...args]);
  expect([code > 0, stderr, readEnvFile(), fs.existsSync(directories.state)]).toEqual([
    true,
    expect.stringMatching(cause),
    initialEnv,
    false,
  ]);
});

slowTest('password prints its store path, and reports no sign-out when run outside the .env directory', async () => {
  const oauthServer = await startWithPassword();
  const tokens = await new OAuthClient(oauthServer).signIn();
  const { scratch, state } = oauthServer.directories;
  writeFiles(scratch, { 'server/.env': `VAULT_STATE_DIR=${state}\nMCP_AUTH=password\nMCP_PUBLIC_URL=${PUBLIC_URL}\n` });
  const env = { HOME: scratch };
  const outside = await runCli({ scratch, env }, ['password']);
  expect(outside.stdout).toMatch(/uses \/.*store\.json\nConnections signed out there: 0\./);
  expect(outside.stdout).not.toContain(oauthServer.storeFile);
  expect(outside.stderr).toMatch(/run this in that directory.*still work/);
  expect(await oauthServer.getStatus(tokens)).toBe(200);
  const inside = await runCli({ scratch: `${scratch}/server`, env }, ['password']);
  expect(inside.stdout).toContain(`${oauthServer.storeFile}\nConnections signed out there: 1.`);
  expect([inside.stderr, await oauthServer.getStatus(tokens)]).toEqual(['', 401]);
});

slowTest(
  'connect with a new URL warns that clients must sign in again, and marks their connections as stale',
  async () => {
    const oauthServer = await startWithPassword();
    await new OAuthClient(oauthServer).signIn('read');
    const { MCP_PUBLIC_URL: _fromDotEnv, ...env } = oauthServer.directories.env;
    const runSetupCommand = (...args) => runCli({ ...oauthServer.directories, env }, args);
    expect((await runSetupCommand('connect', PUBLIC_URL)).stderr).not.toContain('sign in again');
    expect(JSON.parse((await runSetupCommand('connections', '--json')).stdout).items).toMatchObject([{ stale: false }]);
    expect((await runSetupCommand('connect', TUNNEL_URL)).stderr).toContain('must sign in again');
    expect((await runSetupCommand('connections')).stdout).toMatch(/read \(old address\) .*Pruner/);
    expect(JSON.parse((await runSetupCommand('connections', '--json')).stdout).items).toMatchObject([{ stale: true }]);
    expect((await runSetupCommand('doctor')).stdout).toContain('Connections: 0.');
  },
);

test.each([
  ['20.19.0', '2026-05-01'],
  ['22.1.0', '2027-05-01'],
  ['23.0.0', '2025-06-01'],
  ['25.9.0', '2026-06-01'],
  ['26.0.0', '2029-05-01'],
  ['27.0.0', '2030-05-01'],
])('warns about Node %s from %s on, and only with a public URL', (version, day) => {
  const getWarningAt = (time, publicUrl) => {
    vi.spyOn(Date, 'now').mockReturnValue(time);
    return getNodeVersionWarning({ publicUrl, allowedHosts: [] }, version);
  };
  const end = Date.parse(day);
  expect(getWarningAt(end, TUNNEL_URL)).toContain('no more security fixes');
  const absentWarnings = [
    getWarningAt(end - 1, TUNNEL_URL),
    getWarningAt(end),
    getWarningAt(end, 'http://localhost:3001'),
  ];
  expect(absentWarnings).toEqual([undefined, undefined, undefined]);
});

slowTest('connect and doctor warn about an end-of-life Node version', async () => {
  const { directories } = createUserEnvironment({ clock: String(20 * 365 * 86_400) });
  const futureClockEnv = { NODE_OPTIONS: `--require "${PROJECT}test/server/clock.cjs"`, CLOCK_FILE: 'clock' };
  expect((await runCli(directories, ['connect', TUNNEL_URL, '--vault', '~/Notes'], futureClockEnv)).stderr).toContain(
    'security fixes',
  );
  expect(await runCli(directories, ['doctor'], futureClockEnv)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('security fixes'),
  });
});

slowTest('MCP_AUTH=password requires MCP_PUBLIC_URL and a generated password', async () => {
  const directories = makeVaultDirectories({}, { MCP_AUTH: 'password', MCP_PORT: '0' });
  expect(await runCli(directories, [])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs MCP_PUBLIC_URL'),
  });
  expect(await runCli(directories, [], { MCP_PUBLIC_URL: TUNNEL_URL })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('vaultwright password'),
  });
});

slowTest(
  'service prints the working directory, Node path and flags, and warns about variables that it would lose',
  async () => {
    const { directories } = createUserEnvironment();
    expect((await runCli(directories, ['service'])).code).toBe(2);
    const { stdout, stderr } = await runCli(directories, ['service', '--vault', directories.root, '--read-only'], {
      VAULT_LOCALE: 'de',
    });
    for (const expectedText of [directories.scratch, process.execPath, SERVER, directories.root, '--read-only=true'])
      expect(stdout).toContain(expectedText);
    expect(stderr).toMatch(/To install it[^]*VAULT_LOCALE/);
  },
);

slowTest('service and connect fail if an environment variable would change access control', async () => {
  const { directories } = createUserEnvironment();
  expect(await runCli(directories, ['service', '--vault', directories.root], { VAULT_HIDE: 'Private' })).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('This shell sets VAULT_HIDE'),
  });
  expect(
    await runCli(directories, ['connect', TUNNEL_URL, '--vault', directories.root], { MCP_AUTH: 'proxy' }),
  ).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('This shell sets MCP_AUTH'),
  });
});

test('a service file uses a Homebrew Node path that is stable across upgrades', () => {
  const paths = [
    '/opt/homebrew/Cellar/node/24.1.0/bin/node',
    '/usr/local/Cellar/node@22/22.3.0_1/bin/node',
    '/usr/bin/node',
  ];
  expect(paths.map(toStablePath)).toEqual([
    '/opt/homebrew/opt/node/bin/node',
    '/usr/local/opt/node@22/bin/node',
    '/usr/bin/node',
  ]);
});

test('each service file format escapes paths and arguments', () => {
  const program = { workingDirectory: '/a 100%', argv: ['/bin/node', '$HOME "x" <é>\\'], home: '/home', user: 'jo' };
  expect(buildServiceFile('linux', program, '').content).toContain(
    'WorkingDirectory=/a 100%%\nExecStart="/bin/node" "$$HOME \\"x\\" <é>\\\\"\n',
  );
  expect(buildServiceFile('darwin', program, '').content).toContain(
    '<string>$HOME &#34;x&#34; &#60;&#233;&#62;\\</string>',
  );
  expect(buildServiceFile('win32', program, '').content).toContain(
    '>&#34;$HOME \\&#34;x\\&#34; &#60;&#233;&#62;\\\\&#34;</Arguments>',
  );
});
