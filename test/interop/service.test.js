// Validates the output of `vaultwright service` with systemd and with plist and XML parsers.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { buildServiceFile } from '../../lib/cli/setup/service-files.ts';
import { runCli } from '../support/processes.js';
import { makeVaultDirectories } from '../support/vault.js';

const SPECIAL_CHARACTER_NAME = `Jo's "Nötes" & <100%> $HOME`;

test('systemd accepts the unit and parses a working directory with special characters', async () => {
  const directories = makeVaultDirectories({});
  const scratch = `${directories.scratch}/${SPECIAL_CHARACTER_NAME}`;
  fs.mkdirSync(scratch);
  const unit = `${directories.scratch}/vaultwright.service`;
  fs.writeFileSync(unit, (await runCli({ ...directories, scratch }, ['service', '--vault', scratch])).stdout);
  const verifyUnit = (env) =>
    spawnSync('systemd-analyze', ['verify', '--user', unit], {
      encoding: 'utf8',
      env: { PATH: process.env.PATH, HOME: directories.scratch, XDG_RUNTIME_DIR: directories.scratch, ...env },
    });
  const { status, stderr } = verifyUnit();
  expect([status, stderr.split('\n').filter((line) => line.includes('vaultwright.service'))]).toEqual([0, []]);
  expect(verifyUnit({ SYSTEMD_LOG_LEVEL: 'debug' }).stdout).toContain(`WorkingDirectory: ${scratch}\n`);
});

test('the launchd agent is a property list that contains the command', () => {
  const program = {
    workingDirectory: `/Users/${SPECIAL_CHARACTER_NAME}`,
    argv: ['/opt/node', SPECIAL_CHARACTER_NAME, 'serve'],
    home: '/Users/jo',
    user: 'jo',
  };
  const plistToJsonScript = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
  const agent = JSON.parse(
    execFileSync('python3', ['-c', plistToJsonScript], { input: buildServiceFile('darwin', program, '').content }),
  );
  expect(agent).toMatchObject({
    ProgramArguments: program.argv,
    WorkingDirectory: program.workingDirectory,
    KeepAlive: true,
  });
});

test.each(['utf8', 'utf16le'])('the Windows task is XML that contains the command, when saved as %s', (encoding) => {
  const directory = "C:\\Users\\Jo & Zoë's";
  const program = {
    workingDirectory: directory,
    argv: ['C:\\Program Files\\node.exe', `${directory}\\server.cjs`, 'serve'],
    home: directory,
    user: 'Zoë',
  };
  const input = Buffer.from(`\uFEFF${buildServiceFile('win32', program, '').content}`, encoding);
  const readXmlField = (name) =>
    execFileSync('xmllint', ['--xpath', `string(//*[local-name()="${name}"])`, '-'], {
      input,
      encoding: 'utf8',
    }).trim();
  expect(['Command', 'Arguments', 'WorkingDirectory', 'UserId'].map(readXmlField)).toEqual([
    '"C:\\Program Files\\node.exe"',
    `"${directory}\\server.cjs" serve`,
    directory,
    'Zoë',
  ]);
  // The task starts every minute indefinitely, unless it is already running.
  expect(['Repetition', 'Duration', 'MultipleInstancesPolicy'].map(readXmlField)).toEqual(['PT1M', '', 'IgnoreNew']);
});
