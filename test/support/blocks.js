// Generates notes with edge-case block structure, and parses them with remark as an oracle. Every text line contains a
// unique marker, such as `w12`.
import fc from 'fast-check';
import remarkParse from 'remark-parse';
import { unified } from 'unified';

const FENCE = '```';
const parser = unified().use(remarkParse);
const buildBiasedChoice = (commonValue, rareValue) => fc.constantFrom(commonValue, commonValue, commonValue, rareValue);

const paragraph = fc.record({
  kind: fc.constant('paragraph'),
  more: fc.constantFrom('', '', 'line', 'lazy'),
  hasId: buildBiasedChoice(false, true),
});
const fence = fc.record({ kind: fc.constant('fence'), isStray: buildBiasedChoice(false, true) });
const { item, callout } = fc.letrec((tie) => ({
  item: fc.record({
    kind: fc.constant('item'),
    marker: fc.constantFrom('-', '-', '*', '1.', '1)'),
    uneven: buildBiasedChoice('', ' '),
    usesTabs: fc.boolean(),
    checkbox: fc.constantFrom('', '[ ] ', '[x] '),
    text: paragraph,
    children: fc.array(fc.oneof({ maxDepth: 2, withCrossShrink: true }, paragraph, fence, tie('item'), tie('item')), {
      maxLength: 2,
    }),
  }),
  callout: fc.record({
    kind: fc.constant('callout'),
    children: fc.array(
      fc.oneof(tie('item'), tie('item'), paragraph, fence, fc.constant({ kind: 'heading', level: 2 })),
      {
        maxLength: 3,
      },
    ),
  }),
}));
const heading = fc.record({
  kind: fc.constant('heading'),
  level: fc.constantFrom(1, 2, 2, 3),
  isUnderlined: buildBiasedChoice(false, true),
});
const anyBlock = fc.oneof(
  { weight: 12, arbitrary: item },
  { weight: 8, arbitrary: heading },
  { weight: 3, arbitrary: paragraph },
  { weight: 3, arbitrary: callout },
  { weight: 2, arbitrary: fence },
  fc.constant({ kind: 'indented' }),
);

export const edgeCaseNote = fc.record({
  blocks: fc.array(fc.tuple(anyBlock, fc.boolean()), { minLength: 4, maxLength: 9 }),
  ending: buildBiasedChoice('\n', '\r\n'),
  last: fc.constantFrom('\n', '\n', '\n', '\n', '\n', '', '\n\n', `\n\n${FENCE}\n@\n`),
});

/** Adds `prefix` to `lines`, except to lazy continuation lines and under-indented ("stray") code lines. */
const prefixLines = (lines, prefix) =>
  lines.map((line) => (/^(?:lazy|stray)/.test(line) ? line : (prefix + line).trimEnd()));

function renderBlock(block, createMarker) {
  const { kind, children = [] } = block;
  const renderChildren = () =>
    children.flatMap((child, index) => {
      const isTight = child.kind === 'fence' || (child.kind === 'item' && children[index - 1]?.kind !== 'fence');
      return [...(isTight ? [] : ['']), ...renderBlock({ ...child, isNested: true }, createMarker)];
    });
  if (kind === 'paragraph') {
    const lines = [createMarker(), ...(block.more ? [`${block.more} ${createMarker()}`] : [])];
    return block.hasId ? lines.with(-1, `${lines.at(-1)} ^id-${createMarker()}`) : lines;
  }
  if (kind === 'fence')
    return [
      FENCE,
      `- ${createMarker()}`,
      `  deeper ${createMarker()}`,
      ...(block.isStray && block.isNested ? [`stray ${createMarker()}`] : []),
      FENCE,
    ];
  if (kind === 'indented') return ['', createMarker(), '', `    ${createMarker()}`];
  if (kind === 'callout') return prefixLines([`[!tip] ${createMarker()}`, ...renderChildren()], '> ');
  if (kind === 'heading')
    return block.isUnderlined
      ? ['', createMarker(), block.level > 1 ? '---' : '===']
      : [`${'#'.repeat(block.level)} ${createMarker()}`];
  const linePrefix = `${block.uneven}${block.marker} `;
  const [first, ...rest] = renderBlock(block.text, createMarker);
  // After another block's prefix a tab spans fewer columns, so only items with a two-column prefix use tabs.
  const indent = block.usesTabs && linePrefix.length === 2 ? '\t' : ' '.repeat(linePrefix.length);
  return [linePrefix + block.checkbox + first, ...prefixLines([...rest, ...renderChildren()], indent)];
}

/** Renders an `edgeCaseNote` value as Markdown. `createMarker` returns a new marker at each call. */
export function renderNote({ blocks, ending, last }, createMarker) {
  const lines = blocks.flatMap(([block, hasBlankLineAfter]) => [
    ...renderBlock(block, createMarker),
    ...(hasBlankLineAfter ? [''] : []),
  ]);
  return (lines.join('\n').trimEnd() + last.replace('@', createMarker)).replaceAll('\n', ending);
}

/** Indents each "stray" line into the code block above it, so that remark parses it as Obsidian does. */
function indentStrayLines(text) {
  return text
    .replaceAll('\r', '')
    .replace(/^(.*?) {0,2}(deeper w\d+\n)[ \t>]*(?=stray)/gm, (match, linePrefix) =>
      match.replace(/[ \t>]*$/, linePrefix),
    );
}

/** Returns each leaf block and list item in `text`, with its type, markers, line and `path` of containers. */
export function parseBlocks(text) {
  const source = indentStrayLines(text);
  const collectBlocks = (node, path) => {
    const { type, children = [], position, depth } = node;
    const sourceText = source.slice(position.start.offset, position.end.offset);
    const markers = sourceText.replace(/ \^id-w\d+/g, '').match(/w\d+/g) ?? [];
    const block = { type, name: markers[0], path, line: position.start.line, depth };
    if (type === 'root' || type === 'list') return children.flatMap((child) => collectBlocks(child, path));
    if (type === 'blockquote') return children.flatMap((child) => collectBlocks(child, [...path, '>']));
    if (type === 'listItem')
      return [{ ...block, words: '' }, ...children.flatMap((child) => collectBlocks(child, [...path, markers[0]]))];
    return [
      { ...block, words: type === 'code' ? node.value.trimEnd().replace(/[ \t]*stray/, 'stray') : markers.join(' ') },
    ];
  };
  return collectBlocks(parser.parse(source), []);
}
