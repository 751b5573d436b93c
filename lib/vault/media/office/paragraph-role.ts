// Turns the paragraphs of a word processor, whose structure is in their styles, into blocks.
import { getPlainText, type Block, type Inline } from './content.ts';

/** Word and LibreOffice store the English name in any language, but other programs store the one they display. */
const HEADING_STYLE_NAME =
  /^(?:heading|überschrift|titre|t[ií]tulo|titolo|kop|rubrik|overskrift|otsikko|nagłówek|nadpis|заголовок|标题|標題|見出し|제목) ?([1-9]|10)$/i;

export interface ParagraphRole {
  /** From 1. */
  headingLevel?: number | undefined;
  container?: 'quote' | 'code' | undefined;
}

/** Returns the role of a built-in style. */
export function getBuiltInRole(styleName: string): ParagraphRole | undefined {
  const level = HEADING_STYLE_NAME.exec(styleName)?.[1];
  if (level) return { headingLevel: Number(level) };
  if (/^title$/i.test(styleName)) return { headingLevel: 1 };
  if (/^(?:quote|intense quote|block text|quotations)$/i.test(styleName)) return { container: 'quote' };
  if (/^(?:source code|html preformatted|preformatted text)$/i.test(styleName)) return { container: 'code' };
  // Word bases this style on `heading 1`, although it is no heading.
  return /^toc heading$/i.test(styleName) ? {} : undefined;
}

/** Appends a paragraph to `blocks`. Consecutive paragraphs of a quote, or of code, share one block. */
export function appendParagraph(blocks: Block[], content: Inline[], { headingLevel, container }: ParagraphRole): void {
  const last = blocks.at(-1);
  if (headingLevel) blocks.push({ kind: 'heading', level: headingLevel, content });
  else if (container === 'code' && content.every((inline) => typeof inline === 'string')) {
    if (last?.kind === 'code') last.text += `\n${getPlainText(content)}`;
    else blocks.push({ kind: 'code', text: getPlainText(content) });
  } else if (container !== 'quote') blocks.push({ kind: 'paragraph', content });
  else if (last?.kind === 'quote') last.blocks.push({ kind: 'paragraph', content });
  else blocks.push({ kind: 'quote', blocks: [{ kind: 'paragraph', content }] });
}
