import type { Check } from './check.ts';

/** Two pages and no cross-reference table, which a reader rebuilds. */
const PDF = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R 4 0 R]/Count 2/MediaBox[0 0 300 300]/Resources<</Font<</F 7 0 R>>>>>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/Contents 5 0 R>> endobj
4 0 obj <</Type/Page/Parent 2 0 R/Contents 6 0 R>> endobj
5 0 obj <</Length 34>> stream\nBT /F 12 Tf 20 200 Td (Rent) Tj ET\nendstream endobj
6 0 obj <</Length 37>> stream\nBT /F 12 Tf 20 200 Td (Deposit) Tj ET\nendstream endobj
7 0 obj <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> endobj
trailer <</Root 1 0 R>>
%%EOF
`;

export async function checkSearchTools(check: Check): Promise<void> {
  await check(
    'obsidian_search',
    { query: 'when should I prune plums?' },
    /^\{"items":\[\{"path":"Garden\/Plum tree.md"/,
  );
  await check('obsidian_search', { query: 'file:"Plum jam" OR file:"Plum tree"' }, /"total":2/);
  await check('obsidian_read_notes', { paths: ['Garden/'], section: 'Pruning' }, /midsummer.*"total":1/);
  await check('obsidian_query_notes', { folder: 'Garden', fields: ['file.words'] }, /"file.words":\d+/);
  await check('obsidian_related_notes', { path: 'Plum tree' }, /"similar":\{"items":\[\{"path"/);
  await check('obsidian_read_attachment', { path: 'Harvests.csv' }, /2030,17/);
  await check('obsidian_search', { query: '2030,17', mode: 'text' }, /"files":\[\{"path":"[^"]*Harvests.csv"/);
  await check('obsidian_save_attachment', { path: 'Lease.pdf', base64: btoa(PDF) }, /Inbox\/Lease.pdf/);
  await check('obsidian_search', { query: 'deposit', scope: 'files' }, /"path":"Inbox\/Lease.pdf","page":2/);
  await check('obsidian_read_attachment', { path: '[[Lease.pdf#page=2]]' }, /"content":"Deposit"/);
  await check('obsidian_read_attachment', { path: 'Lease.pdf', last_page: 1 }, /"content":"Rent"/);
}
