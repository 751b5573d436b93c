// Checks the features that require the media worker's modules and packages in an installed build.
import { expect } from 'vitest';
import { buildPlainDocx, buildPlainXlsx } from '../support/documents.js';
import { PAGES, buildPdf } from '../support/pdf.js';
import { buildPng } from '../support/images.js';
import { startProcess } from '../support/processes.js';
import { makeVaultDirectories } from '../support/vault.js';

/** `program` and `args` form the command that runs the server script. */
export async function expectMediaSupport(program, ...args) {
  const { scratch, env } = makeVaultDirectories({
    'Lease.pdf': buildPdf(['Deposit', PAGES.scan]),
    'Essay.docx': buildPlainDocx(['Espalier']),
    'Beds.xlsx': buildPlainXlsx('North', 'scorzonera'),
    'Leaf.png': buildPng(2, 2),
  });
  const readAttachment = async (...readArgs) => {
    const options = { cwd: scratch, env: { ...env, PATH: process.env.PATH } };
    const { stdout, stderr } = await startProcess(program, [...args, 'read-attachment', ...readArgs, '--json'], options)
      .ended;
    expect(stderr).toBe('');
    return JSON.parse(stdout);
  };
  expect((await readAttachment('Lease.pdf', '--page', '1')).content).toBe('Deposit');
  expect((await readAttachment('Lease.pdf', '--page', '2')).mimeType).toBe('image/jpeg');
  expect((await readAttachment('Essay.docx')).content).toContain('Espalier');
  expect((await readAttachment('Beds.xlsx')).content).toMatch(/North[^]*scorzonera/);
  expect((await readAttachment('Leaf.png')).mimeType).toBe('image/png');
}
