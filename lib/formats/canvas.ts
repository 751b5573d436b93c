import { parseJson } from '../core/json.ts';
import { loadJsonc } from '../core/lazy-imports.ts';
import { createLink, type Link } from './link.ts';
import { LinkedFile } from './linked-file.ts';
import { scanBlocks } from './markdown/blocks.ts';
import { scanInline } from './markdown/inline.ts';
import { findBodyMentions } from './embedded-references.ts';
import { mapLinksToSource, createRangeMapper, type QuotedString } from './quoted-string.ts';

type Card = Map<string, QuotedString>;

/**
 * Returns the string fields of each object in `nodes`, with their ranges. `json` must be valid. Uses the library's
 * tokenizer, since its recursive parser would overflow the stack on deep nesting.
 */
function parseCards(json: string): Card[] {
  const scanner = loadJsonc().createScanner(json, true);
  const cards: Card[] = [];
  /** The current key of each open object or array. */
  const keys: string[] = [];
  const isInCard = (): boolean => keys.length === 3 && keys[0] === 'nodes';
  let previous = '';
  for (scanner.scan(); scanner.getTokenOffset() < json.length; scanner.scan()) {
    const token = json.charAt(scanner.getTokenOffset());
    if (token === '{' || token === '[') {
      keys.push('');
      if (isInCard()) cards.push(new Map());
    } else if (token === '}' || token === ']') {
      keys.pop();
    } else if (token === '"' && previous !== ':') {
      keys[keys.length - 1] = scanner.getTokenValue();
    } else if (token === '"' && isInCard()) {
      const start = scanner.getTokenOffset() + 1;
      const end = scanner.getPosition() - 1;
      cards.at(-1)?.set(keys[2] ?? '', { value: scanner.getTokenValue(), quoting: 'double', start, end });
    }
    previous = token;
  }
  return cards;
}

/**
 * A JSON Canvas file. Link updates splice its strings instead of serializing it again, which preserves its formatting.
 */
export class Canvas extends LinkedFile {
  #parsed: { links: Link[]; mentions: Link[]; isValid: boolean } | undefined;

  get links(): readonly Link[] {
    return this.#parse().links;
  }

  get mentions(): readonly Link[] {
    return this.#parse().mentions;
  }

  get parseError(): string | undefined {
    return this.#parse().isValid ? undefined : 'is not valid JSON, so its links are ignored';
  }

  /** The Markdown of its text cards. */
  get cardTexts(): QuotedString[] {
    return this.parseError === undefined ? parseCards(this.text).flatMap((card) => card.get('text') ?? []) : [];
  }

  #parse(): { links: Link[]; mentions: Link[]; isValid: boolean } {
    if (this.#parsed) return this.#parsed;
    const isValid = parseJson(this.text.trim() || '{}') !== undefined;
    const cards = isValid ? parseCards(this.text) : [];
    const texts = cards.flatMap((card) => card.get('text') ?? []);
    const links = this.sortAndNumberLinks(cards.flatMap((card) => this.#findCardLinks(card)));
    const mentions = this.sortAndNumberLinks(
      texts.flatMap((text) => mapLinksToSource(this.text, text, findBodyMentions(text.value))),
    );
    return (this.#parsed = { links, mentions, isValid });
  }

  #findCardLinks(card: Card): Link[] {
    const text = card.get('text');
    if (text) return mapLinksToSource(this.text, text, scanInline(text.value, scanBlocks(text.value).spans).links);
    // A group may show an image as its background.
    const file = card.get('file') ?? card.get('background');
    if (!file?.value) return [];
    const link = createLink('path', { start: 0, end: file.value.length, text: file.value });
    link.embed = true;
    const links = mapLinksToSource(this.text, file, [link]);
    const subpath = card.get('subpath');
    if (subpath === undefined) return links;
    const start = subpath.value.startsWith('#') ? 1 : 0;
    const subpathRange = createRangeMapper(this.text, subpath)({ start, end: subpath.value.length });
    return links.map((mappedLink) => ({
      ...mappedLink,
      subpath: subpath.value.slice(start),
      subpathRange,
    }));
  }
}
