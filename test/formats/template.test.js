import fc from 'fast-check';
import moment from 'moment';
import { expect, test } from 'vitest';
import { Note } from '../../lib/formats/note.ts';
import { renderTemplate } from '../../lib/formats/template.ts';
import { seeded, buildTextArbitrary } from '../support/property.js';

const FORMATS = { dateFormat: 'YYYY-MM-DD', timeFormat: 'HH:mm', dayFormat: 'YYYY-MM-DD' };
const renderWithTitle = (template, title) =>
  renderTemplate(template, { ...FORMATS, title, date: moment('2031-03-02T12:30') });

test('a title stays one string in every frontmatter position', () => {
  const template = `---
whole: {{title}} # about {{title}}
part: On {{title}} and {{title}}
flow: [a, {{title}}, "{{title}}", {k: {{title}}}]
list:
  - {{title}}
  - '[[{{title}}]]'
text: |-
  See {{title}}.
---
# {{title}}`;
  const titles = buildTextArbitrary(
    ['a', ', ', ': ', ' #', '"', "'", '[', ']', '{', '}', '\\', '1', 'true', '- ', '*', '&', '%'],
    4,
  );
  fc.assert(
    fc.property(titles, fc.constantFrom('\n', '\r\n'), (title, lineEnding) => {
      const source = renderWithTitle(template.replaceAll('\n', lineEnding), title);
      expect(new Note('Note.md', { source, encoding: 'utf-8' }).properties).toEqual({
        whole: title,
        part: `On ${title} and ${title}`,
        flow: ['a', title, title, { k: title }],
        list: [title, `[[${title}]]`],
        text: `See ${title}.`,
      });
      expect(source.endsWith(`---${lineEnding}# ${title}`)).toBe(true);
    }),
    seeded(300),
  );
});

test.each([
  ['a: {{date}} {{time}}', 'a: 2031-03-02 12:30'],
  ['a: {{date:YYYY}}', 'a: 2031'],
  ['a: [{{date:MMM D, YYYY}}]', 'a: ["Mar 2, 2031"]'],
  ['a: {{date:[Week]: w}}', 'a: "Week: 10"'],
  ['a: <% f("{{title}}", {b: 1}) %>', 'a: <% f("Plums, pears", {b: 1}) %>'],
  ['a: [{{title}}, <% 1 %>]\nb: [{{title}}]', 'a: [Plums, pears, <% 1 %>]\nb: ["Plums, pears"]'],
  ['<%* if (x) { %>\na: [{{title}}]\n<%* } %>', '<%* if (x) { %>\na: ["Plums, pears"]\n<%* } %>'],
])('%j is quoted only if it must be', (yaml, expected) => {
  expect(renderWithTitle(`---\n${yaml}\n---\n`, 'Plums, pears')).toBe(`---\n${expected}\n---\n`);
});
