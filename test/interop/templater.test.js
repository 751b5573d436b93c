// Compares new notes with the recorded output of Templater on real templates. The recordings are third-party content.
import fs from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { PROJECT } from '../support/processes.js';
import { makeVault } from '../support/vault.js';

const RECORDINGS_PATH = `${PROJECT}../shared/data/templater.json.gz`;
const normalizeOutput = (text) => text.replace(/<%\s*tp\.file\.cursor\(\d*\)\s*%>/g, '').trimEnd();

test.skipIf(!fs.existsSync(RECORDINGS_PATH))('real templates produce the same output as in Templater', async () => {
  const recordings = JSON.parse(gunzipSync(fs.readFileSync(RECORDINGS_PATH)));
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(2031, 2, 5, 9, 30) });
  const mismatches = [];
  for (const { source, template, files, folder, title, answers, expected, expectedPath } of recordings) {
    const vault = makeVault(
      {
        ...files,
        '.obsidian/community-plugins.json': ['templater-obsidian'],
        '.obsidian/plugins/templater-obsidian/data.json': { templates_folder: 'Forms' },
        'Forms/Form.md': template,
      },
      { INBOX_FOLDER: '.', VAULT_ALLOW_CODE: 'true' },
    );
    const path = `${folder && `${folder}/`}${title}.md`;
    const result = await vault.call('create_inbox_note', { path, template: 'Form', answers }).catch(String);
    if (
      result.path !== (expectedPath ?? path) ||
      normalizeOutput(vault.read(result.path)) !== normalizeOutput(expected)
    )
      mismatches.push(`${source}: ${result.warnings ?? result.path ?? result}`);
  }
  console.log([`${recordings.length - mismatches.length} of ${recordings.length} agree`, ...mismatches].join('\n'));
  expect(mismatches.length).toBeLessThanOrEqual(recordings.length * 0.04);
});
