import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { seeded, buildTextArbitrary } from '../support/property.js';
import { limitCases, slowTest } from '../support/size.js';
import { makeVault } from '../support/vault.js';

const PROMPT = '<%* const answer = await tp.system.prompt("Value?") -%>\n';

function createVault(template, files = {}) {
  return makeVault({
    '.obsidian/community-plugins.json': ['templater-obsidian'],
    '.obsidian/plugins/templater-obsidian/data.json': { templates_folder: 'Templates' },
    '.obsidian/daily-notes.json': { template: 'Templates/T' },
    'Templates/T.md': template,
    ...files,
  });
}

async function createNote(vault, answers, path = 'New') {
  const result = await vault.call('create_inbox_note', { path, template: 'T', answers });
  const [, frontmatter, body] = /^---\r?\n([^]*?)\n---\r?\n([^]*)$/.exec(vault.read(result.path));
  return { properties: parse(`${frontmatter}\n`), body };
}

slowTest('every tool that runs a template lists its questions and accepts answers', async () => {
  const vault = createVault(`${PROMPT}<% answer %>\n`);
  const calls = [
    ['create_inbox_note', (answers) => ({ path: 'A', template: 'T', answers })],
    ['append_daily_note', (answers) => ({ content: 'rain', answers })],
    [
      'batch',
      (answers) => ({ steps: [{ tool: 'create_inbox_note', arguments: { path: 'B', template: 'T', answers } }] }),
    ],
  ];
  for (const [tool, buildInput] of calls) {
    expect(await vault.error(tool, buildInput(undefined))).toMatch(/INVALID_ARGUMENT.*answers.*"Value\?"/);
    expect((await vault.call(tool, buildInput(['calm']))).warnings).toBeUndefined();
  }
});

const ALL_CONTEXTS = `${PROMPT}---
plain: <% answer %>
double: "<% answer %>"
single: '<% answer %>'
flow: [<% answer %>, last]
items:
  - <% answer %>
joined: a <% answer %> b # <% answer %>
<%* tR += "script: " + answer %>
---
<% answer %>`;
const TOKENS = [
  ...':#"\'\\[]{},-?&*!|>%@~ \n\t'.split(''),
  ': ',
  ' #',
  '\n---\n',
  'a',
  'é',
  '007',
  'null',
  '1.50',
  '[[Oak]]',
];

slowTest('an answer reads back as typed from every kind of scalar, and is unchanged in the body', async () => {
  const vault = createVault(ALL_CONTEXTS);
  let noteCount = 0;
  const answers = buildTextArbitrary(TOKENS, 4).filter((answer) => answer !== '');
  await fc.assert(
    fc.asyncProperty(answers, async (answer) => {
      const { properties, body } = await createNote(vault, [answer], `Note ${noteCount++}`);
      expect(body).toBe(answer);
      expect(properties).toEqual({
        plain: answer,
        double: answer,
        single: answer,
        flow: [answer, 'last'],
        items: [answer],
        joined: `a ${answer} b`,
        script: answer,
      });
    }),
    seeded(40),
  );
});

test.each(
  limitCases(
    [
      ['a: <% answer.toUpperCase() %>\nb: <% answer.replace(":", "") %>', 'x: y', { a: 'X: Y', b: 'x y' }],
      ['a: <% JSON.stringify(answer) %>\nb: <% answer %>', '"x": y', { a: '"x": y', b: '"x": y' }],
      ['tags: [<% answer %>]', 'x, #y', { tags: ['x', '#y'] }],
      ['a: <% answer %>', '5', { a: 5 }],
      ['a: [<% answer.split(",").join(",") %>]', 'x, y', { a: ['x', 'y'] }],
      ['a: |\n  <% answer %>', 'x\ny: z', { a: 'x\ny: z\n' }],
      ['a: 1\n<% answer %>', 'b: 2', { a: 1, b: 2 }],
      ['a: <% answer %><%* if (!answer.includes(":")) throw 1 %>', 'x: y', { a: 'x: y' }],
    ],
    3,
  ),
)('frontmatter %j with the answer %j parses as %j', async (frontmatter, answer, expected) => {
  const vault = createVault(`${PROMPT}---\n${frontmatter}\n---\n`);
  expect((await createNote(vault, [answer])).properties).toEqual(expected);
});

test('a title is quoted in a template with CRLF line endings', async () => {
  const vault = createVault('---\r\na: <% tp.file.title %>\r\n---\r\n');
  await vault.call('create_inbox_note', { path: '@home', template: 'T' });
  expect(vault.read('Inbox/@home.md')).toBe('---\r\na: "@home"\r\n---\r\n');
});

test('rejects an answer that invalidates the frontmatter and cannot be quoted', async () => {
  const vault = createVault(`${PROMPT}---\na: <% answer %> <% answer.indexOf(":") %>\n---\n`);
  const input = { path: 'New', template: 'T', answers: ['x: y'] };
  expect(await vault.error('create_inbox_note', input)).toMatch(/INVALID_FRONTMATTER.*"x: y"/);
});

test('a warning says that the answers of an unexpanded template are not in the note', async () => {
  const vault = createVault(`${PROMPT}<% app.vault %>`);
  const { warnings } = await vault.call('create_inbox_note', { path: 'New', template: 'T', answers: ['calm'] });
  expect(warnings).toEqual([expect.stringMatching(/needs app/), expect.stringMatching(/not contain the answers/)]);
});

test.each(limitCases(['Inbox/Map.canvas', 'Scripts/user.js', 'Inbox/../Out.md', '.obsidian/a.md', 'Inbox\\a.md', '']))(
  'a forged request to move the note to %j is not followed',
  async (destination) => {
    const request = JSON.stringify(['move', destination]);
    const vault = createVault(
      `<%* Array.prototype.toJSON = () => (delete Array.prototype.toJSON, ${request}); Math.random() %>`,
    );
    expect(await vault.call('create_inbox_note', { path: 'New', template: 'T' })).toMatchObject({
      path: 'Inbox/New.md',
      warnings: [expect.stringMatching(/not a note path/)],
    });
  },
);

test('rejects a template or included note with invalid bytes', async () => {
  const invalidText = Buffer.from([0x61, 0x92, 0x0a]);
  for (const vault of [
    createVault(invalidText),
    createVault('<% tp.file.include("[[Part]]") %>', { 'Part.md': invalidText }),
  ])
    expect(await vault.error('create_inbox_note', { path: 'New', template: 'T' })).toMatch(/UNSUPPORTED_ENCODING/);
});
