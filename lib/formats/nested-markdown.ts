// Lists the Markdown texts in a file, and maps edits of each back through the quoting and prefixes around it.
import { Canvas } from './canvas.ts';
import { findLineStart } from './lines.ts';
import type { LinkedFile } from './linked-file.ts';
import type { Block } from './markdown/block-types.ts';
import { Tree } from './markdown/tree.ts';
import { Note } from './note.ts';
import { isAdmonition, MAX_ADMONITION_DEPTH } from './plugins/admonition.ts';
import { createRangeMapper, escapeForQuoting, type QuotedString } from './quoted-string.ts';
import { findRangeAt, type Edit } from './splice.ts';
import { parseFrontmatter } from './yaml/frontmatter.ts';

export type EditMapper = (edit: Edit) => Edit;

export interface NestedMarkdown {
  container: 'body' | 'property' | 'card' | 'admonition';
  tree: Tree;
  /** Converts an edit of `tree.text` to an edit of the file. */
  toFileEdit: EditMapper;
}

/** Returns a function that converts an edit of `tree.getCode(block)` to an edit of the file. */
export function createCodeEditMapper({ tree, toFileEdit }: NestedMarkdown, block: Block): EditMapper {
  let length = 0;
  const lines = tree.getCodeLines(block).map((codeLine) => {
    const start = length;
    length += codeLine.pad + codeLine.end - codeLine.start + 1;
    return { start, end: length, codeLine };
  });
  function toOuterOffset(offset: number): number {
    const line = findRangeAt(lines, offset);
    if (line === undefined) return (lines.at(-1)?.codeLine.end ?? block.end) + 1;
    return line.codeLine.start + Math.max(offset - line.start - line.codeLine.pad, 0);
  }
  return ({ start, end, text }) => {
    const contentStart = findRangeAt(lines, start)?.codeLine.start ?? 0;
    const prefix = tree.text.slice(findLineStart(tree.text, contentStart), contentStart);
    return toFileEdit({
      start: toOuterOffset(start),
      end: toOuterOffset(end),
      text: text.replaceAll('\n', `\n${prefix}`),
    });
  };
}

function parseString(file: LinkedFile, string: QuotedString, container: NestedMarkdown['container']): NestedMarkdown {
  let mapRange: ReturnType<typeof createRangeMapper> | undefined;
  return {
    container,
    tree: new Tree(string.value),
    toFileEdit(edit) {
      mapRange ??= createRangeMapper(file.text, string);
      return { ...mapRange(edit), text: escapeForQuoting([string.quoting], edit.text) };
    },
  };
}

function listOutermostTexts(file: LinkedFile): NestedMarkdown[] {
  if (file instanceof Canvas) return file.cardTexts.map((card) => parseString(file, card, 'card'));
  if (!(file instanceof Note)) return [];
  // Dataview renders a property's value as Markdown, and so runs the inline queries in it.
  const hasCode = file.text.slice(0, file.bodyStart).includes('`');
  const strings = hasCode ? parseFrontmatter(file.text, file.frontmatterBlock).strings : [];
  return [
    ...strings.filter(({ value }) => value.includes('`')).map((string) => parseString(file, string, 'property')),
    { container: 'body', tree: file.scanTree(), toFileEdit: (edit) => edit },
  ];
}

/** Returns a note's body and its properties that contain code, or a canvas's cards, and then their admonitions. */
export function listNestedMarkdown(file: LinkedFile): NestedMarkdown[] {
  let level = listOutermostTexts(file);
  let texts = level;
  for (let depth = 0; depth < MAX_ADMONITION_DEPTH; depth++) {
    level = level.flatMap((outer) =>
      outer.tree.blocks.filter(isAdmonition).map((block): NestedMarkdown => ({
        container: 'admonition',
        tree: new Tree(outer.tree.getCode(block)),
        toFileEdit: createCodeEditMapper(outer, block),
      })),
    );
    texts = texts.concat(level);
  }
  return texts;
}
