import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  addMissingHeadings,
  addText,
  replaceSection as replaceNoteSection,
} from '../../lib/formats/markdown/add-text.ts';
import { findPluginDataStart } from '../../lib/formats/plugins/plugin-data.ts';
import { findHeadingTarget, requireSection } from '../../lib/formats/markdown/sections.ts';
import { Note } from '../../lib/formats/note.ts';
import { seeded } from '../support/property.js';

const parseNote = (source) => new Note('Note.md', { source, encoding: 'utf-8' });
const appendText = (text, content) => addText(parseNote(text), content).after.text;
const prependText = (text, content) => addText(parseNote(text), content, { position: 'start' }).after.text;

function insertUnderHeading(text, heading, content, position) {
  const original = parseNote(text);
  const { note, section } = addMissingHeadings(original, findHeadingTarget(original, heading, {}), false);
  return addText(note, content, { section, position }).after.source;
}

function replaceSection(text, heading, content) {
  const note = parseNote(text);
  return replaceNoteSection(note, requireSection(note, heading), content).after.text;
}

const TABLE = '| a | b |\n|-|-|\n| c | d |';

test.each([
  ['Water daily. ^rule', 'Also weed.'],
  ['- peas ^id', 'text'],
  ['- peas', 'text'],
  ['- peas\n  ```\n  code\n  ```', 'text'],
  ['> # Title', 'text'],
  [TABLE, 'text'],
  [`${TABLE}\n\n^id`, 'text'],
  ['> [!tip] Mulch\n> early', '> [!warning] Frost'],
  ['> quote', '> [!tip]'],
  ['> [!tip] Mulch', 'text'],
  ['text', '---'],
  ['text', '==='],
  ['text', 'Title\n---'],
  ['<div>\n</div>', 'text'],
  ['<img src="a.png">', '## Beds'],
  [TABLE, 'see [[Oak|the oak]]'],
  [TABLE, TABLE],
  ['text', TABLE],
  ['text', '2. second'],
  ['text', '[r]: Oak.md'],
  ['[^n]: A footnote.', 'text'],
  ['a ` [[Oak]]', 'b `'],
])('a blank line separates %j from %j, whichever is inserted', (upper, lower) => {
  expect(appendText(upper, lower)).toBe(`${upper}\n\n${lower}\n`);
  expect(prependText(`${lower}\n`, upper)).toBe(`${upper}\n\n${lower}\n`);
});

test.each([
  ['text', 'more'],
  ['text', '## Beds'],
  ['text', '- peas'],
  ['text', '> [!tip]'],
  ['text ^id', '- peas'],
  ['text ^id', '## Beds'],
  ['text', '```\ncode\n```'],
  ['## Beds', 'text'],
  ['## Beds', TABLE],
  ['- peas ^id', '- kale'],
  ['- peas', '---'],
  ['1. peas', '2. kale'],
  ['> [!tip]', '> more'],
  ['> [!tip]', '> > [!note] Nested'],
  [TABLE, '| e | f |'],
  ['<div>', '</div>'],
  ['<!-- note -->', 'text'],
  ['[^a]: One.', '[^b]: Two.'],
  ['```\ncode\n```', 'text'],
])('%j needs no blank line above %j', (upper, lower) => {
  expect(appendText(upper, lower)).toBe(`${upper}\n${lower}\n`);
  expect(prependText(`${lower}\n`, upper)).toBe(`${upper}\n${lower}\n`);
});

test.each([
  ['text', 'marked ^id'],
  ['text', '    code'],
])('prepending %j does not change how %j parses', (upper, lower) => {
  expect(prependText(`${lower}\n`, upper)).toBe(`${upper}\n\n${lower}\n`);
});

test('two thematic breaks do not form frontmatter, but frontmatter can be prepended', () => {
  expect(prependText('a\n\n---\n', '---')).toBe('\n---\na\n\n---\n');
  expect(prependText('a\n', '---\nMotto\n\n---')).toBe('\n---\nMotto\n\n---\na\n');
  expect(appendText('---\n# a\n', '---')).toBe('\n---\n# a\n---\n');
  expect(parseNote(prependText('a\n', '---\nk: 1\n---')).properties).toEqual({ k: 1 });
});

test.each([
  ['## A\n- peas\n---\n## B\n', '## A\n- peas\n- kale\n---\n## B\n'],
  ['## A\n- peas\n\n* * *\n\n## B\n', '## A\n- peas\n- kale\n\n* * *\n\n## B\n'],
  ['## A\n\n___', '## A\n- kale\n\n___'],
  ['## A\n---\n- peas\n', '## A\n---\n- peas\n- kale\n'],
  ['## A\n> ---\n', '## A\n> ---\n- kale\n'],
])('a list item is inserted above the trailing thematic break of %j', (text, expected) => {
  expect(insertUnderHeading(text, 'A', '- kale')).toBe(expected);
});

test('a line inserted above a trailing thematic break does not become a heading', () => {
  expect(insertUnderHeading('## A\n---\n', 'A', 'text')).toBe('## A\ntext\n\n---\n');
});

test.each([
  ['## Use\nnew', 'new\n'],
  ['\r\n## use ##\r\nnew', 'new\n'],
  ['Use\n---\nnew', 'new\n'],
  ['## Use', ''],
  ['### Use\nnew', '### Use\nnew\n'],
  ['new\n## Use', 'new\n## Use\n'],
])('a section replaced by %j has its heading once', (content, body) => {
  expect(replaceSection('## Use\nold\n## Next\n', 'Use', content)).toBe(`## Use\n${body}## Next\n`);
});

describe.each([
  ['settings', ''],
  ['an archive', '***\n\n## Archive\n\n- [x] oats\n\n'],
  ['an archive in German', '***\n\n## Archiv\n\n- [x] oats\n\n'],
])('a board with %s', (_name, archive) => {
  const data = `${archive}%% kanban:settings\n\`\`\`\n{"kanban-plugin":"board"}\n\`\`\`\n%%`;
  const board = `---\nkanban-plugin: board\n---\n\n## Sow\n\n- [ ] peas\n\n\n## Reap\n\n**Complete**\n- [ ] beans\n\n\n${data}`;

  test('inserts cards into the list of a lane', () => {
    expect(board.slice(findPluginDataStart(parseNote(board)))).toBe(data);
    const expected = board.replace('beans\n', 'beans\n- [ ] leeks\n');
    expect(appendText(board, '- [ ] leeks')).toBe(expected);
    expect(insertUnderHeading(board, 'Reap', '* [ ] leeks')).toBe(expected);
    expect(prependText(board, '1. [ ] leeks')).toBe(board.replace('- [ ] peas', '- [ ] leeks\n- [ ] peas'));
  });

  test('preserves the complete marker and the plugin data when the last lane is replaced', () => {
    expect(replaceSection(board, 'Reap', '- [ ] leeks')).toBe(board.replace('beans', 'leeks'));
    const { start, end } = requireSection(parseNote(board), 'Reap');
    expect(replaceSection(board, 'Reap', board.slice(start, end))).toBe(board);
    expect(replaceSection(board, parseNote(board).headings.at(-1).text, '')).toMatch(/\n\n%% kanban:settings[^]*%%$/);
  });
});

const SCENE = '```json\n{"type":"excalidraw"}\n```\n';
const buildDrawing = (data) => `---\nexcalidraw-plugin: parsed\n---\n# Notes\n%%\nprivate\n%%\n\n${data}`;
const DEFAULT_DRAWING_DATA = `# Excalidraw Data\n\n## Text Elements\npond ^aB3dE6gH\n\n%%\n## Drawing\n${SCENE}%%`;

test.each([
  DEFAULT_DRAWING_DATA,
  `%%\n# Excalidraw Data\n## Text Elements\n## Drawing\n${SCENE}%%`,
  `#\n%%\n# Excalidraw Data\n## Text Elements\n## Drawing\n${SCENE}%%`,
  `# Text Elements\npond ^aB3dE6gH\n\n%%\n# Drawing\n${SCENE}%%`,
  `%%\n# Text Elements\n# Drawing\n${SCENE}%%`,
  `## Text Elements\n## Drawing\n${SCENE}`,
  `%%\n## Drawing\n${SCENE}%%`,
])('text is inserted above the plugin data of drawing %#', (data) => {
  const text = buildDrawing(data);
  const expected = text.replace('private\n%%\n', 'private\n%%\ndig\n');
  expect(appendText(text, 'dig')).toBe(expected);
  expect(insertUnderHeading(text, 'Notes', 'dig')).toBe(expected);
  expect(replaceSection(text, 'Notes', 'dig')).toBe(text.replace('%%\nprivate\n%%', 'dig'));
});

test("only the text elements of a drawing's data can be replaced", () => {
  const text = buildDrawing(DEFAULT_DRAWING_DATA);
  expect(replaceSection(text, 'Text Elements', 'lake ^aB3dE6gH')).toBe(text.replace('pond', 'lake'));
  expect(() => replaceSection(text, 'Excalidraw Data', 'x')).toThrow(/drawing's data/);
  expect(() => insertUnderHeading(text, 'Text Elements', 'x')).toThrow(/drawing's data/);
});

test("a note without a plugin's property has no plugin data", () => {
  const text = `${DEFAULT_DRAWING_DATA}\n%% kanban:settings\n%%\n`;
  expect(findPluginDataStart(parseNote(text))).toBe(text.length);
});

test('an insertion preserves every heading, block ID, link and task, and turns no existing text into a heading', () => {
  // prettier-ignore
  const block = fc.constantFrom('', '', 'text [[@]]', 'text ^@', '^@', '# @', '## @', '@\n===', '@\n---', '---', '***', '===', '- [ ] @',
    '2. [ ] @', '- item ^@', '    [[@]]', '> [[@]] ^@', '> [!tip] @', '<div>', '<b>', '| a |\n|-|\n| [[@]] |', '```\n[[@]]\n```', '$$\nx\n$$',
    '- a\n  ```\nx\n  ```', '[^@]: [[@]]', '[@]: @.md', 'a ` b', '$a', 'b$', '%%\n[[@]]\n%%');
  const buildBlocksArbitrary = (prefix, maxBlockCount) =>
    fc.array(block, { minLength: 1, maxLength: maxBlockCount }).map((parts) => {
      let count = 0;
      return parts.join('\n').replaceAll('@', () => `${prefix}${count++}`);
    });
  const extractElements = ({ headings, blockIds, references, tasks, text }) => ({
    headings: headings.map((heading) => heading.text).filter((name) => name.includes('old')),
    others: [...blockIds, ...references, ...tasks].map(({ start, end }) => text.slice(start, end)),
  });
  fc.assert(
    fc.property(buildBlocksArbitrary('old', 8), buildBlocksArbitrary('new', 3), (text, content) => {
      const before = parseNote(text);
      // Excludes content that is frontmatter, and maths or code that opens inside HTML and so stays unclosed.
      fc.pre(!/^---\n[^]*^---/m.test(content) && !/<[^]*(?:```|\$\$|%%)/.test(`${text}${content}`));
      // Excludes leading indented code, which a blank line cannot separate from a list item above it.
      fc.pre(!/^\n* {4}/.test(text.slice(before.bodyStart)));
      const sections = before.headings
        .filter((heading) => /^old\d+$/.test(heading.text))
        .map((heading) => requireSection(before, heading.text));
      const placements = [{}, { position: 'start' }, ...sections.map((section) => ({ section }))];
      const expected = extractElements(before);
      for (const placement of placements) {
        const actual = extractElements(addText(before, content, placement).after);
        expect(actual.headings).toEqual(expected.headings);
        expect(actual.others).toEqual(expect.arrayContaining(expected.others));
      }
    }),
    seeded(1500),
  );
});

describe('unclosed blocks', () => {
  test.each([
    ['a\n````js\ncode', 2, '````'],
    ['---\nk: 1\n---\n# A\n~~~\n', 5, '~~~'],
    ['%%\n# Hidden\ntext\n', 1, '%%'],
    ['# A\n\n<!-- draft\n\ntext\n', 3, '-->'],
    ['<pre class="a">\n', 1, '</pre>'],
  ])('an append to %j is rejected until the block is closed', (text, line, delimiter) => {
    expect(() => appendText(text, '- [ ] sow')).toThrow(`from line ${line} on`);
    expect(() => appendText(text, '- [ ] sow')).toThrow(`"${delimiter}"`);
    expect(parseNote(appendText(appendText(text, delimiter), '- [ ] sow')).tasks).toHaveLength(1);
    expect(parseNote(appendText(text, `more\n${delimiter}\n- [ ] sow`)).tasks).toHaveLength(1);
  });

  test.each(['```js\ncode\n```', '```\ncode\n```'])(
    'the code block %j does not count as closing a fence',
    (content) => {
      expect(() => appendText('```\nopen\n', content)).toThrow(/unclosed/);
    },
  );

  test('a fence inside a comment is closed first', () => {
    expect(appendText(appendText('%%\n```\n', '```'), '%%')).toBe('%%\n```\n```\n%%\n');
  });

  test.each(['<div>\ntext', '- a\n  ```\n  code', 'a `%%` b', '%% a %%'])(
    '%j does not contain appended text',
    (text) => {
      expect(parseNote(appendText(text, '- [ ] sow')).tasks).toHaveLength(1);
    },
  );

  test.each(['```', '%%', '<!--'])('content %j is rejected only if text follows it', (content) => {
    expect(() => prependText('text\n', content)).toThrow(/would contain the rest/);
    expect(appendText('text\n\n', content)).toBe(`text\n\n${content}\n`);
  });
});

test('a prepended item does not become the parent of indented text', () => {
  expect(prependText('  - a\n  - b\n', '- new')).toBe('  - new\n  - a\n  - b\n');
  expect(() => prependText('    code\n', '- new')).toThrow(/indented code on line 1/);
});

test.each([
  ['Log#New', '## Log\na\n### Old\nb\n### New\nx\n\n## End\n'],
  ['Log#New#Deep', '## Log\na\n### Old\nb\n### New\n#### Deep\nx\n\n## End\n'],
  ['Log#Old#New', '## Log\na\n### Old\nb\n#### New\nx\n\n## End\n'],
  ['C#Sharp', '## Log\na\n### Old\nb\n\n## End\n## C#Sharp\nx\n'],
])('the missing heading %j is added under its parent, if that exists', (name, expected) => {
  const text = '## Log\na\n### Old\nb\n\n## End\n';
  expect(insertUnderHeading(text, name, 'x')).toBe(expected);
});

describe('list items', () => {
  test.each([
    ['* a', '- b\n- c', '* a\n* b\n* c\n'],
    ['8. a\n', '- b\n- c\n  - d\n', '8. a\n9. b\n10. c\n    - d\n'],
    ['1) a\n1) b\n', '1. c', '1) a\n1) b\n1) c\n'],
    ['01. a\n', '- b', '01. a\n02. b\n'],
    ['- a\n', '1. b\n   more', '- a\n- b\n  more\n'],
    ['  - a\n', '- b\n\t- c', '  - a\n  - b\n  \t- c\n'],
    ['  1. a\n', '- b\n\t- c', '  1. a\n  2. b\n       - c\n'],
    ['- a\n\t* b\n', '  - c', '- a\n\t* b\n\t* c\n'],
    ['- a\n\t1. b\n', '\t- c', '- a\n\t1. b\n\t2. c\n'],
    ['* a\n', '  - b', '* a\n  - b\n'],
    ['* a\n', '  more', '* a\n  more\n'],
    ['* a\n\n', '- b', '* a\n\n* b\n'],
    ['* a\n', '\n1. b', '* a\n\n1. b\n'],
    ['* a\n', '- b\n\ntext\n\n- c', '* a\n* b\n\ntext\n\n- c\n'],
  ])('appended to %j, %j continues the list', (text, content, expected) => {
    expect(appendText(text, content)).toBe(expected);
  });

  test.each([
    ['* a\n', 'text\n- b', 'text\n* b\n* a\n'],
    ['1. a\n', '- b', '1. b\n1. a\n'],
    ['5. a\n', 'text\n- b', 'text\n\n5. b\n5. a\n'],
    ['+++\ntitle = "A"\n+++\n* a\n', '- b', '+++\ntitle = "A"\n+++\n* b\n* a\n'],
    ['+++\ntitle = "A"\n+++', '# B', '+++\ntitle = "A"\n+++\n# B\n'],
  ])('prepended to %j, %j starts the list or body', (text, content, expected) => {
    expect(prependText(text, content)).toBe(expected);
  });

  test.each([
    ['- ## A\n\t- a\n', '* b\n\t- c', 'end', '- ## A\n\t- a\n\t- b\n\t\t- c\n'],
    ['- ## A\n\t- a\n', '\t- b', 'end', '- ## A\n\t- a\n\t- b\n'],
    ['- ## A\n', '- b', 'end', '- ## A\n\t- b\n'],
    ['- ## A\n  id:: 1\n\t- a\n', '- b', 'start', '- ## A\n  id:: 1\n\t- b\n\t- a\n'],
    ['- ## A\n\t- a\n', 'text', 'end', '- ## A\n\t- a\n\n  text\n'],
    ['- x\n\t- ## A\n\t\t1. a\n', '- b', 'end', '- x\n\t- ## A\n\t\t1. a\n\t\t2. b\n'],
    ['- ## A\n\t- a\n\t\t- ### S\n', '- b', 'end', '- ## A\n\t- a\n\t\t- ### S\n\t- b\n'],
  ])('under the heading in the item %j, %j goes inside that item at its %s', (text, content, position, expected) => {
    const rest = '- ## B\n\t- z\n';
    expect(insertUnderHeading(text + rest, 'A', content, position)).toBe(expected + rest);
  });

  test('a section in a list item can be written back unchanged', () => {
    const section = '- ## A\n  id:: 1\n\t- a\n';
    expect(replaceSection(`${section}- b\n`, 'A', section)).toBe(`${section}- b\n`);
  });

  test('an item has the line endings of the note', () => {
    expect(insertUnderHeading('# A\r\n1. a', 'A', '- b')).toBe('# A\r\n1. a\r\n2. b\r\n');
  });
});

describe('table rows', () => {
  test.each([
    [`${TABLE}\n\n`, 'end', `${TABLE}\n| e | f |\n\n`],
    [`${TABLE}\n\nTotal: 1\n`, 'end', `${TABLE}\n| e | f |\n\nTotal: 1\n`],
    [`${TABLE}\n\n^id\n`, 'end', `${TABLE}\n| e | f |\n\n^id\n`],
    [`\n${TABLE}\n`, 'start', '\n| a | b |\n|-|-|\n| e | f |\n| c | d |\n'],
    ['| a |\n|-|\n\ntext\n', 'end', '| a |\n|-|\n\ntext\n| e | f |\n'],
  ])('a row joins the table of %j at its %s', (text, position, expected) => {
    expect(insertUnderHeading(`# A\n${text}`, 'A', '| e | f |', position)).toBe(`# A\n${expected}`);
  });

  test.each([
    [TABLE, '| [[Oak|the oak]] | ![a|9](a.png) |', '| [[Oak\\|the oak]] | ![a\\|9](a.png) |'],
    [TABLE, '| [[Oak\\|the oak]] | [x] |', '| [[Oak\\|the oak]] | [x] |'],
    ['# A', '| [[A|b]] |\n|-|\n\n[[A|b]]', '| [[A\\|b]] |\n|-|\n\n[[A|b]]'],
    ['| [[A|old]] |\n|-|', '| new |', '| new |'],
  ])('after %j, the bars of the links in the cells of %j are escaped', (text, content, expected) => {
    expect(appendText(text, content)).toBe(`${text}\n${expected}\n`);
  });
});

describe('heading names', () => {
  const findHeadingText = (text, name) => findHeadingTarget(parseNote(text), name, {}).heading?.text;

  test.each([
    ['📝 Log', 'Log'],
    ['Log', '📝 log'],
    ['👩🏽‍🌾 Log 🇩🇪', '## Log'],
    ['1️⃣ Log', 'Log'],
    ['<span style="color: #f00">Log</span>', 'Log'],
    ['<b>🗒️ Daily</b><br>log:', 'Daily log'],
    ['Log', 'Day#Log'],
  ])('the heading %j is found as %j', (heading, name) => {
    expect(findHeadingText(`# 🌞 Day\n## ${heading}\n## Other\n`, name)).toBe(heading);
  });

  test('an exact match wins, and other ambiguous matches are listed', () => {
    expect(findHeadingText('# 📝 Log\n# Log\n', 'Log')).toBe('Log');
    expect(findHeadingText('# 🔴 Bugs\n# 🟢 Bugs\n# Bugs\n', 'Bugs 🟢')).toBe('🟢 Bugs');
    expect(() => findHeadingText('# 🔴 Bugs\n# 🟢 Bugs\n', 'Bugs')).toThrow('"🔴 Bugs" on line 1, "🟢 Bugs" on line 2');
  });

  test('a heading with another emoji is neither edited nor duplicated', () => {
    expect(() => replaceSection('# 🔴 Bugs\n', '🟢 Bugs', '')).toThrow(/no heading/);
    expect(() => insertUnderHeading('# 🔴 Bugs\n', '🟢 Bugs', 'x')).toThrow(/only in its emoji from "🔴 Bugs"/);
  });

  test('a number in parentheses is ignored only in the title of a lane', () => {
    expect(findHeadingText('---\nkanban-plugin: board\n---\n## 🚧 Doing (3)\n', 'Doing')).toBe('🚧 Doing (3)');
    expect(findHeadingText('## Budget (2031)\n', 'Budget')).toBeUndefined();
  });
});
