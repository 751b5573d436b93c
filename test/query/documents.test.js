// How the pages of documents are selected, labelled and searched, in each toolset.
import { expect, test } from 'vitest';
import { createDocumentText } from '../../lib/formats/document-text.ts';
import { readDocument, resolvePageRange } from '../../lib/query/files/read-document.ts';
import { buildPlainDocx } from '../support/documents.js';
import { PAGES, buildPdf } from '../support/pdf.js';
import { serveHttp } from '../support/processes.js';
import { slowTest } from '../support/size.js';
import { makeVault, makeVaultDirectories } from '../support/vault.js';

const WORKBOOK = { ...createDocumentText(['leek', '', 'kale', 'chard']), labels: [{ page: 3, label: 'North' }] };
const ESSAY = buildPlainDocx([...Array(400).fill('Tie the young shoots to the wires in summer.'), 'Espalier pears.']);
const readWorkbook = (input, subpath) => readDocument('Beds.xlsx', WORKBOOK, resolvePageRange(input, subpath), {});

test('selects pages by page, last_page or a link', () => {
  expect(readWorkbook({ last_page: 3 }).content).toBe('[Sheet 1]\nleek\n\n[Sheet 3: North]\nkale\n');
  expect(readWorkbook({}, 'page=3&selection=1,0,2,5')).toMatchObject({ page: 3, label: 'North', content: 'kale' });
  expect(readWorkbook({ last_page: 99 }, 'page=3').content).toBe('[Sheet 3: North]\nkale\n\n[Sheet 4]\nchard\n');
  expect(readWorkbook({}, 'height=400')).toEqual(readWorkbook({}));
  expect(readWorkbook({ page: 2 })).toMatchObject({ content: '', warnings: [expect.stringMatching(/has no text/)] });
});

test('rejects pages that do not exist or contradict each other', () => {
  expect(() => readWorkbook({ page: 5 })).toThrow('Pass a page from 1 to 4');
  expect(() => readWorkbook({ page: 3, last_page: 2 })).toThrow('last_page is 2');
  expect(() => readWorkbook({ page: 2 }, 'page=3')).toThrow('Pass only one');
});

test('names the limit that ended an extraction, instead of calling later pages missing', () => {
  const book = createDocumentText(['oak'], { code: 'TIMEOUT', reason: 'took over 30 s to read' });
  expect(() => readDocument('Book.epub', book, { first: 2, last: 2 }, {})).toThrow('read only to page 1: it took');
});

slowTest('a hit in a long document leads to its text', async () => {
  const vault = makeVault({ 'Essay.docx': ESSAY, '~$Essay.docx': 'x' });
  const { items, warnings } = await vault.call('search', { query: 'espalier', scope: 'files' });
  expect([items, warnings]).toEqual([[{ path: 'Essay.docx', offset: 795, text: expect.any(String) }], undefined]);
  expect((await vault.call('read_attachment', { path: 'Essay.docx', offset: 795 })).content).toContain('Espalier');
  expect(await vault.error('read_attachment', { path: 'Essay.docx', image: true })).toMatch(/Omit image/);
});

slowTest('scans that are no hits share one warning', async () => {
  const scan = buildPdf([PAGES.scan]);
  const vault = makeVault(Object.fromEntries(['A', 'B', 'C', 'D', 'Lease'].map((name) => [`${name}.pdf`, scan])));
  expect((await vault.call('search', { query: 'lease', scope: 'files' })).warnings).toEqual([
    expect.stringMatching(/^"Lease.pdf" is a scan/),
    expect.stringMatching(/^Scanned pages .* "C.pdf" and 1 more\.$/),
  ]);
});

slowTest('the chatgpt toolset finds and fetches the matching part of a document', async () => {
  const files = { 'Essay.docx': ESSAY, 'Lease.pdf': buildPdf(['Rent', 'Deposit']), 'secrets.yaml': 'deposit' };
  const server = await serveHttp(makeVaultDirectories(files), { MCP_TOOLS: 'chatgpt' });
  const callTool = async (tool, input) => JSON.parse(await server.call(tool, input));
  await expect
    .poll(async () => (await callTool('search', { query: 'x' })).warnings, { timeout: 20_000 })
    .toBeUndefined();
  for (const [query, id] of [
    ['Deposit', 'Notes/Lease.pdf#page=2'],
    ['Espalier', 'Notes/Essay.docx#offset=795'],
  ]) {
    expect((await callTool('search', { query })).results).toMatchObject([{ id }]);
    expect(await callTool('fetch', { id })).toMatchObject({ id, text: expect.stringContaining(query) });
  }
  expect(await server.call('fetch', { id: 'Notes/secrets.yaml' })).toMatch(/NOT_A_NOTE.*credentials/);
});

slowTest('the reader toolset reads a linked page, and names no tool of another toolset', async () => {
  const files = { 'Lease.pdf': buildPdf(['Rent', 'Deposit', PAGES.scan]), 'Leaf.png': 'x' };
  const server = await serveHttp(makeVaultDirectories(files), { MCP_TOOLS: 'reader' });
  expect(JSON.parse(await server.call('read_note', { path: '[[Lease.pdf#page=2]]' })).content).toBe('Deposit');
  for (const path of ['Lease.pdf#page=3', 'Leaf.png'])
    expect(await server.call('read_note', { path })).toMatch(/NOT_A_NOTE.*returns only text/);
});
