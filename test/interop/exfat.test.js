// A case-insensitive filesystem without hard links or permissions: exFAT on a loop device, through FUSE.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, beforeEach, describe } from 'vitest';
import { runCli } from '../support/processes.js';
import { makeVaultDirectories, readFiles, writeFiles } from '../support/vault.js';
import { testCommonScenarios, testCaseVariants, withCall } from './common-scenarios.js';

const IMAGE_BYTES = 32 * 2 ** 20;

let tempDirectory;
let device;
let mountPoint;
let skipReason;

/** Returns the stdout of `program`. Sets `skipReason` on a nonzero exit status, and throws if `program` is missing. */
function runPrivileged(program, ...args) {
  const { error, status, stdout, stderr } = spawnSync(program, args, { encoding: 'utf8' });
  if (error) throw error;
  if (status !== 0) skipReason = `${program}: ${stderr.trim()}`;
  return status === 0 ? stdout.trim() : undefined;
}

beforeAll(() => {
  if (process.getuid?.() !== 0) {
    skipReason = 'it needs root';
    return;
  }
  tempDirectory = fs.mkdtempSync(path.join(os.tmpdir(), 'vaultwright-exfat-'));
  const image = path.join(tempDirectory, 'image');
  const directory = path.join(tempDirectory, 'disk');
  fs.mkdirSync(directory);
  fs.writeFileSync(image, '');
  fs.truncateSync(image, IMAGE_BYTES);
  execFileSync('mkfs.exfat', [image]);
  device = runPrivileged('losetup', '--find', '--show', image);
  if (device !== undefined && runPrivileged('mount.exfat-fuse', device, directory) !== undefined)
    mountPoint = directory;
});

afterAll(() => {
  try {
    // A lazy unmount, so that a process that is still exiting cannot keep the filesystem mounted.
    if (mountPoint) execFileSync('umount', ['--lazy', mountPoint]);
  } finally {
    if (device) execFileSync('losetup', ['--detach', device]);
  }
  if (tempDirectory) fs.rmSync(tempDirectory, { recursive: true });
});

function makeVault(files) {
  const root = fs.mkdtempSync(path.join(mountPoint, 'Notes-'));
  writeFiles(root, files);
  const directories = makeVaultDirectories({}, { VAULT_ROOT: root });
  return withCall({ files: () => readFiles(root), run: (args) => runCli(directories, args) });
}

describe('exFAT', () => {
  beforeEach(({ skip }) => skip(mountPoint === undefined, `exFAT cannot be mounted here (${skipReason})`));
  testCommonScenarios(makeVault);
  testCaseVariants(makeVault);
});
