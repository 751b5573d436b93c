// Counts how often the code guard rejects an ordinary edit in public vaults, which are not shipped.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CODE_KINDS } from '../../lib/formats/plugins/code.ts';
import { PROJECT } from '../support/processes.js';
import { makeVaultDirectories, openVault } from '../support/vault.js';

const DATA_DIRECTORY = `${PROJECT}../shared/data`;
const SAMPLE_NOTE_COUNT = 40;
const CODE_MARKER = /<%|dataviewjs|`\$=|by function|\{\{|js-engine|datacore|meta-bind/;

/** Half of the sample contains code or template variables, if the vault has that many such notes. */
function sampleNotePaths(vault) {
  const paths = fs
    .readdirSync(vault.root, { recursive: true })
    .filter((path) => path.endsWith('.md') && !path.startsWith('.') && fs.statSync(vault.path(path)).isFile())
    .sort();
  const [shuffledPaths] = fc.sample(fc.shuffledSubarray(paths, { minLength: paths.length }), {
    seed: 2031,
    numRuns: 1,
  });
  const codePaths = shuffledPaths.filter((path) => CODE_MARKER.test(vault.read(path))).slice(0, SAMPLE_NOTE_COUNT / 2);
  return [...new Set([...codePaths, ...shuffledPaths])].slice(0, SAMPLE_NOTE_COUNT);
}

function buildOrdinaryEdits(path, text) {
  const edits = [
    ['update_note', { path, mode: 'append', content: 'Call the `plumber` about [[Roof]].' }],
    ['update_note', { path, mode: 'prepend', content: '- [ ] review' }],
    ['update_properties', { path, set: { reviewed: true } }],
    ['move_note', { path, destination: path.replace(/\.md$/, ' (old).md') }],
  ];
  const heading = [...text.matchAll(/^#+ (.+)$/gm)].at(-1)?.[1];
  if (heading) edits.push(['move_section', { path, section: heading, destination: 'Scratch.md' }]);
  const lines = text.split(/\r?\n/);
  const taskIndex = lines.findIndex((line) => /^\s*- \[ \] /.test(line));
  const taskText = lines[taskIndex]?.replace('- [ ] ', '').trim();
  if (taskText) edits.push(['update_task', { path, line: taskIndex + 1, text: taskText, state: 'done' }]);
  return edits;
}

test.skipIf(!fs.existsSync(DATA_DIRECTORY)).each([
  ['dataview', 'deep-dive/vault/Templates'],
  ['tasks', 'vault/_meta/templates'],
  ['kepano', 'Templates'],
  ['help', 'Templates'],
  ['hub', '00 - Contribute to the Obsidian Hub/01 Templates'],
])('the guard rejects fewer than 1 in 100 ordinary edits in the %s vault', async (name, templateDirectory) => {
  const vault = openVault(makeVaultDirectories({}));
  execFileSync('tar', ['xzf', `${DATA_DIRECTORY}/${name}.tar.gz`, '-C', vault.root]);
  const paths = sampleNotePaths(vault);
  vault.write({
    '.obsidian/community-plugins.json': Object.values(CODE_KINDS).map(({ plugin }) => plugin),
    '.obsidian/plugins/templater-obsidian/data.json': { templates_folder: templateDirectory },
    'Scratch.md': '# Scratch\n',
  });
  const rejections = [];
  let editCount = 0;
  for (const path of paths) {
    for (const [tool, input] of buildOrdinaryEdits(path, vault.read(path))) {
      const message = await vault.error(tool, { ...input, dry_run: true });
      const isRejected = message.startsWith('error[NOT_ALLOWED]') && message.includes('VAULT_ALLOW_CODE');
      if (isRejected) rejections.push(JSON.stringify([tool, path, message]));
      if (isRejected || message.startsWith('no error')) editCount++;
    }
  }
  console.log([`${name}: ${rejections.length} of ${editCount} rejected`, ...rejections].join('\n'));
  expect(rejections.length).toBeLessThan(editCount / 100);
});
