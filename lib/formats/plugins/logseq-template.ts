// Logseq's templates: outline blocks with the property `template`, and the `<% … %>` variables in them.
import { foldName } from '../../core/paths.ts';

const BULLET = /^[ \t]*-(?: |$)/;
const PROPERTY = /^[ \t]*(?:- )?([\w-]+):: (.*)$/;
/** These belong to the template's block, and not to its copies. */
const TEMPLATE_PROPERTIES = ['template', 'template-including-parent', 'id'];
const VARIABLE = /<%([^%].*?)%>/g;

interface OutlineBlock {
  /** The whitespace before the bullet. */
  indent: string;
  lines: string[];
}

function splitOutline(text: string): OutlineBlock[] {
  const blocks: OutlineBlock[] = [];
  for (const line of text.trimEnd().split('\n')) {
    if (BULLET.test(line)) blocks.push({ indent: line.slice(0, line.indexOf('-')), lines: [line] });
    else blocks.at(-1)?.lines.push(line);
  }
  return blocks;
}

function getProperty({ lines }: OutlineBlock, name: string): string | undefined {
  return lines
    .map((line) => PROPERTY.exec(line))
    .find((match) => match?.[1] === name)?.[2]
    ?.trim();
}

function removeTemplateProperties({ indent, lines }: OutlineBlock): string[] {
  const [firstLine = '', ...otherLines] = lines.filter(
    (line) => !TEMPLATE_PROPERTIES.includes(PROPERTY.exec(line)?.[1] ?? ''),
  );
  return [BULLET.test(firstLine) ? firstLine : `${indent}- ${firstLine.trimStart()}`.trimEnd(), ...otherLines];
}

/** Returns the blocks of the template `name` in the page `text`, at the top level, or undefined if it has none. */
export function extractLogseqTemplate(text: string, name: string): string | undefined {
  const blocks = splitOutline(text);
  const rootIndex = blocks.findIndex((block) => foldName(getProperty(block, 'template') ?? '') === foldName(name));
  const root = blocks[rootIndex];
  if (root === undefined) return undefined;
  const endIndex = blocks.findIndex(({ indent }, index) => index > rootIndex && indent.length <= root.indent.length);
  const includesRoot = getProperty(root, 'template-including-parent') !== 'false';
  const selection = blocks.slice(includesRoot ? rootIndex : rootIndex + 1, endIndex < 0 ? undefined : endIndex);
  const margin = selection[0]?.indent ?? '';
  return selection
    .flatMap(removeTemplateProperties)
    .map((line) => `${line.startsWith(margin) ? line.slice(margin.length) : line}\n`)
    .join('');
}

/** Substitutes the variables of `text` that `values` has. Its keys are in lower case. */
export function substituteLogseqVariables(text: string, values: ReadonlyMap<string, string>): string {
  return text.replace(VARIABLE, (variable, name: string) => values.get(name.trim().toLowerCase()) ?? variable);
}

export function findLogseqVariable(text: string): string | undefined {
  return text.match(VARIABLE)?.[0];
}
