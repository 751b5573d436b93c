import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { saveRecoveryCopies } from '../../lib/vault/commit/recovery-copies.ts';
import { TransactionContext } from '../../lib/vault/commit/transaction-context.ts';

test('saves a copy if a rollback removes a non-ASCII line from binary content, and its source has lost it', async () => {
  const directory = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'vaultwright-')));
  onTestFinished(() => fs.rmSync(directory, { recursive: true }));
  const binaryText = '\0'.repeat(100);
  fs.writeFileSync(path.join(directory, 'Source.md'), 'rest\n');
  fs.writeFileSync(path.join(directory, 'Target.md'), binaryText);
  const steps = [
    { kind: 'replace', path: 'Target.md', before: Buffer.from(binaryText), bytes: Buffer.from(`${binaryText}\ncafé`) },
    { kind: 'replace', path: 'Source.md', before: Buffer.from('café\nrest\n'), bytes: Buffer.from('rest\n') },
  ];
  const root = { folder: directory, device: fs.statSync(directory).dev, hide: [] };
  const context = new TransactionContext(root, { id: '000000001-0000', steps }, () => undefined);

  const copies = [];
  for await (const copy of saveRecoveryCopies(context, { attemptedCount: 2, skippedIndexes: new Set() }))
    copies.push(copy);

  expect(copies).toEqual([{ path: 'Source.md', to: 'Source (recovered).md' }]);
  expect(fs.readFileSync(path.join(directory, 'Source (recovered).md'), 'utf8')).toBe('café\nrest\n');
});
