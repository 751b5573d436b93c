// Each recording has one case that matches the server's result and one that does not.
import { expect, test } from 'vitest';
import { PROJECT, startProcess } from '../support/processes.js';
import { limitCases } from '../support/size.js';
import { createTempDirectory, writeFiles } from '../support/vault.js';

const NOW = '2031-03-05T12:00:00Z';
const OAK_FILE = { path: 'Oak.md', ext: 'md', size: 99, properties: { age: 3 }, tags: [], links: [], embeds: [] };
const WATER_TASK = '- [ ] Water 📅 2031-03-02';

function createMetadataDump(filePath, getAllTags) {
  return { filePath, fileContents: '#tree', getAllTags, resolveLinkToPath: {}, cachedMetadata: {} };
}

const RECORDINGS = {
  dataview: {
    'vault/Oak.md': '',
    'queries.json': {
      now: NOW,
      queries: [
        { path: 'Oak.md', query: 'TABLE date(today)', rows: [['Oak.md', '2031-03-05']] },
        { path: 'Oak.md', query: 'LIST WHERE "wrong"', error: 'parse' },
      ],
    },
  },
  tasks: {
    'vault/Oak.md': WATER_TASK,
    'queries.json': {
      today: '2031-03-05',
      queries: [
        { path: 'Oak.md', query: 'due before today', tasks: ['Oak.md:1'] },
        { path: 'Oak.md', query: 'path includes wrong', tasks: ['Oak.md:1'] },
      ],
    },
  },
  completions: {
    'cases.json': {
      today: '2031-03-05',
      cases: [
        { line: WATER_TASK, result: ['- [x] Water ✅ 2031-03-05 📅 2031-03-02'] },
        { line: '- [ ] wrong', result: ['- [x] wrong ✅ 2031-03-06'] },
      ],
    },
  },
  bases: {
    'cases.json': {
      context: { now: NOW, timezone: 'UTC', file: OAK_FILE, files: [OAK_FILE], formulas: {} },
      cases: [
        { expression: 'age + file.size', expected: 102 },
        { expression: 'wrong()', expected: null },
      ],
    },
  },
  views: {
    'Trees.base': 'views:\n  - { type: table, name: All }\n  - { type: table, name: wrong, filters: "wrong()" }\n',
  },
  metadata: { 'a.json': createMetadataDump('Oak.md', ['#Tree']), 'b.json': createMetadataDump('wrong.md', []) },
};

test.each(limitCases(Object.keys(RECORDINGS), 1))(
  'replaying a %s recording reports the mismatched case',
  async (kind) => {
    const directory = createTempDirectory();
    writeFiles(directory, RECORDINGS[kind]);
    const recordingPath = 'cases.json' in RECORDINGS[kind] ? `${directory}/cases.json` : directory;
    const { stdout } = await startProcess(
      process.execPath,
      [`${PROJECT}build/scripts/compatibility.js`, kind, recordingPath],
      {},
    ).ended;
    expect(stdout).toMatch(/^.*wrong.*\n {2}recorded: .*\n {2}here: .*\n1 of 2 agree\n$/);
  },
);
