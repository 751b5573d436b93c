import fc from 'fast-check';
import { expect, test } from 'vitest';
import { VaultError } from '../../lib/core/errors.ts';
import { DATAVIEW_FUNCTIONS } from '../../lib/query/dataview/functions/index.ts';
import { parseDataviewQuery } from '../../lib/query/dataview/parse-query.ts';
import { ExpressionError } from '../../lib/query/values/limits.ts';
import { seeded, buildTextArbitrary } from '../support/property.js';
import { makeVault } from '../support/vault.js';

const NOTES = {
  'Garden/2031-03-02 Walk.md': [
    '---\nSky Colour: grey\nsown: 2031-02\nnested: {depth: [1, 2]}\ntags: bed/north, wet\nalias: Stroll, Amble\n---',
    '**Steps**:: 900\n> mood:: calm, mostly\nTook [time:: 90 min] with (friend:: [[Oak|her]]) and [sums:: [1] + (2)].',
    'sizes:: 1, 2\nseen:: wren\nseen:: jay\nempty::\n#walk',
    '## To do: soon\n- plain:: item\n- [x] dig 📅 2031-03-05. #soil [[Oak]]\n  and rake ^dig\n\t- [ ] water [Can:: 2]\n',
  ].join('\n'),
  'Oak.md': 'height:: 30\n',
  '.obsidian/bookmarks.json': { items: [{ type: 'group', items: [{ type: 'file', path: 'Oak.md' }] }] },
};

function buildRequest(expression) {
  return { language: 'dataview', query: `LIST WITHOUT ID ${expression} FROM "Garden"`, this_note: 'Oak' };
}

test.each([
  ['[1 + 2 * 3 - -1, 7 % 4, "ab" * 2, 1 / 0, null + null]', [8, 3, 'abab', 'Infinity', null]],
  [
    '[true or false and false, !missing, !0 = true, null < 0, "a" < "B", 9 < "1"]',
    [false, true, true, true, true, true],
  ],
  [
    '[sky-colour, row["Sky Colour"], steps, Steps, mood, empty, plain]',
    ['grey', 'grey', 900, 900, 'calm, mostly', null, 'item'],
  ],
  [
    '[time, friend, sums, sizes, seen, can, due]',
    ['1 hour, 30 minutes', '[[Oak.md|her]]', '[1] + (2)', [1, 2], ['wren', 'jay'], null, null],
  ],
  [
    '[sown, nested.depth[1], friend.height, this.height, [[Oak]].file.starred, file.starred]',
    ['2031-02-01', 2, 30, 30, true, false],
  ],
  [
    '[file.tags, file.etags, file.aliases]',
    [
      ['#walk', '#soil', '#bed/north', '#bed', '#wet'],
      ['#walk', '#soil', '#bed/north', '#wet'],
      ['Stroll', 'Amble'],
    ],
  ],
  [
    '[file.day, file.folder, file.frontmatter.sown, this.file.inlinks.file.ext]',
    ['2031-03-02', 'Garden', '2031-02', ['md']],
  ],
  ['file.tasks.text', ['dig 📅 2031-03-05. #soil [[Oak]]\nand rake ^dig', 'water [Can:: 2]']],
  [
    'extract(file.tasks[0], "due", "completed", "fullyCompleted", "line", "lineCount", "tags", "outlinks", "link")',
    {
      due: '2031-03-05',
      completed: true,
      fullyCompleted: false,
      line: 17,
      lineCount: 2,
      tags: ['#soil'],
      outlinks: ['[[Oak.md|Oak]]'],
      link: '[[Garden/2031-03-02 Walk.md#^dig]]',
    },
  ],
  [
    '[file.lists.parent, file.lists.can, file.lists.task, meta(file.lists[0].section).subpath]',
    [[null, null, 17], [null, null, 2], [false, true, true], 'To do soon'],
  ],
  [
    '[file.day + dur(1 mo, 2d), date(2031-03-02T10:15) - file.day, file.day.weekday, time.hours]',
    ['2031-04-04', '10 hours, 15 minutes', 7, 1.5],
  ],
  ['[date(sow).weekday, date(eom) > date(now), date(tomorrow) - date(today) = dur(1 day)]', [1, true, true]],
  [
    '[date("02.03.31", "dd.MM.yy"), date("soon"), date("2031-02-30"), date(file.link)]',
    ['2031-03-02', null, null, '2031-03-02'],
  ],
  ['dateformat(date("2031-03-02T23:30+06:30"), "cccc HH:mm ZZ")', 'Sunday 23:30 +06:30'],
  [
    '[durationformat(time, "hh:mm"), "" + file.day, string([[Oak#Bark]]), "" + null]',
    ['01:30', 'March 02, 2031', '[[Oak#Bark|Oak > Bark]]', '\\-'],
  ],
  [
    '[link("oak") = friend, embed(link("Oak", "it")), elink("a.example", "A"), meta([[Oak#^x]]).type]',
    [true, '![[Oak.md|it]]', '[A](a.example)', 'block'],
  ],
  [
    '[number("about 1.5 kg"), round(2.346, 2), trunc(-1.5), floor(-1.5), ceil(1.1), currencyformat(5, "EUR")]',
    [1.5, 2.35, -1, -2, 2, '€5.00'],
  ],
  [
    '[min(2, null, 1), max(sizes), sum([]), product(sizes), average(sizes), reduce([9, 2], "-")]',
    [1, 2, null, 2, 1.5, 7],
  ],
  ['[minby(seen, (s) => length(s)), maxby(sizes, (n) => 0 - n), reduce(sizes, (a, b) => a * 10 + b)]', ['jay', 1, 12]],
  [
    '[contains(seen, "wre"), econtains(seen, "wre"), icontains("Oak", "oA"), containsword(seen, "JAY"), contains(file, "day")]',
    [true, false, true, [false, true], true],
  ],
  [
    '[sort(seen), reverse(sizes), unique([3, 1, 3]), nonnull([null, 0]), flat([1, [2, [3]]]), slice(sizes, -1), firstvalue([null, 4])]',
    [['jay', 'wren'], [2, 1], [1, 3], [0], [1, 2, [3]], [2], 4],
  ],
  [
    '[all(sizes, (n) => n > 1), any(0, 1), none([]), join(filter(map(sizes, (n) => n * 2), (n) => n > 2), "-")]',
    [false, true, true, '4'],
  ],
  [
    '[regextest("\\d", "a1"), regexmatch("\\d", "a1"), regexreplace("a12", "(\\d)", "<$1>"), replace(seen, "j", "$&")]',
    [true, false, 'a<1><2>', ['wren', '$&ay']],
  ],
  [
    '[split("a b", "( )(x)?"), upper(missing), padleft("7", 3, "0"), substring("garden", 1, 3), truncate("a long walk", 6)]',
    [['a', ' ', '', 'b'], null, '007', 'ar', 'a l...'],
  ],
  [
    '[default([1, null], 0), ldefault([null], 0), choice(steps > 5, "far", "near"), typeof({a: 1}), object("a", 1).a]',
    [[1, 0], [null], 'far', 'object', 1],
  ],
  [
    '[display("**a** [[b|c]] [d](e) f_g_h"), hash("a", "b") = hash("ab"), hash("a") = hash("a", 1)]',
    ['a c d f_g_h', true, false],
  ],
  [
    '[constructor, file["__proto__"], sizes.length, file.day.toISO, time.values, {"__proto__": 1}.a]',
    [null, null, [null, null], null, null, null],
  ],
])('evaluates %s to %j', async (expression, expected) => {
  expect((await makeVault(NOTES).call('run_query', buildRequest(expression))).items).toEqual([[expected]]);
});

test.each([
  ['lenght(seen)', /INVALID_ARGUMENT.*"lenght".*did you mean "length"/],
  ['toString(1)', /INVALID_ARGUMENT.*unknown function "toString"/],
  ['lower()', /INVALID_ARGUMENT.*"lower" does not take 0/],
  ['seen.join(",")', /INVALID_ARGUMENT.*method/],
  ['mood - 1', /INVALID_ARGUMENT.*every row.*Walk\.md.*string - number/],
  ['date(2031-02-30)', /INVALID_ARGUMENT.*is not a valid date/],
  ['regextest("(", "a")', /INVALID_ARGUMENT.*regular expression/],
  ['file.day + dur(999999 years)', /INVALID_ARGUMENT.*date is out of range/],
  ['time / 0', /INVALID_ARGUMENT.*duration is out of range/],
  ['('.repeat(300), /INVALID_ARGUMENT.*deeper than 200/],
  ['"ab" * 9999999', /TOO_LARGE/],
  ['padleft("", 9999999)', /TOO_LARGE/],
  ['map(split("a" * 9999, ""), (a) => a * 999999)', /TOO_LARGE.*too much data/],
  ['((f) => (f)(f))((f) => (f)(f))', /TOO_LARGE.*too deeply/],
])('rejects %s', async (expression, expectedError) => {
  expect(await makeVault(NOTES).error('run_query', buildRequest(expression))).toMatch(expectedError);
});

test('parses arbitrary text or throws ExpressionError', () => {
  const tokens = [
    ...'TABLE LIST TASK FROM WHERE SORT FLATTEN LIMIT AS DESC and or a-b date( dur( outgoing( today 1 2d 2031-03 => // #t'.split(
      ' ',
    ),
    ...'()[]{}",.:!-+*=<\\\n '.split(''),
    'GROUP BY',
    'WITHOUT ID',
    '[[',
    ']]',
    '🌳',
    '\ud800',
  ];
  fc.assert(
    fc.property(
      fc.constantFrom('', 'TABLE ', 'LIST FROM ', 'TASK WHERE '),
      buildTextArbitrary(tokens, 12, ' '),
      buildTextArbitrary(tokens, 8),
      (...parts) => {
        try {
          expect(parseDataviewQuery(parts.join('')).kind).toMatch(/table|list|task/);
        } catch (error) {
          expect(error).toBeInstanceOf(ExpressionError);
        }
      },
    ),
    seeded(3000),
  );
});

test('evaluates an arbitrary expression or rejects it with INVALID_ARGUMENT or TOO_LARGE', async () => {
  const atoms = fc.constantFrom(
    ...'null true 0 -1 2.5 (1/0) (0/0) 99999999999999999999 "" "a(" "x" "+" time file.day friend seen sizes file this file.lists'.split(
      ' ',
    ),
    '(v) => v',
    'dur(-1.5 y)',
    '[]',
    '"yyyy-kkkk"',
  );
  const signatures = [...DATAVIEW_FUNCTIONS].flatMap(([name, { overloads }]) =>
    overloads.map(({ types }) => [name, types?.length ?? 2]),
  );
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 2 },
      atoms,
      fc
        .tuple(tie('expression'), fc.constantFrom(...'+-*/%<=&'.split('')), tie('expression'))
        .map((parts) => `(${parts.join(' ')})`),
      fc.tuple(tie('expression'), atoms).map(([object, key]) => `(${object})[${key}]`),
      fc
        .tuple(fc.constantFrom(...signatures), fc.array(tie('expression'), { minLength: 3, maxLength: 3 }))
        .map(([[name, count], values]) => `${name}(${values.slice(0, count).join(', ')})`),
    ),
  }));
  const vault = makeVault(NOTES);
  await fc.assert(
    fc.asyncProperty(expression, async (source) => {
      const result = await vault.call('run_query', buildRequest(source)).catch((error) => error);
      if (result instanceof VaultError) expect(result.code).toMatch(/INVALID_ARGUMENT|TOO_LARGE/);
      else expect(result).toMatchObject({ total: 1 });
    }),
    seeded(300),
  );
});
