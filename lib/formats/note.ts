import { countLines } from './lines.ts';
import type { Link } from './link.ts';
import { LinkedFile } from './linked-file.ts';
import { buildBlockIndex, updateBlockIndex, type BlockIndex, type IndexedVersion } from './markdown/block-index.ts';
import { findBlockIds, type BlockId } from './markdown/block-ids.ts';
import type { Blocks, Heading, Task } from './markdown/block-types.ts';
import { scanBlocks } from './markdown/blocks.ts';
import { scanInline, parseEntireLink } from './markdown/inline.ts';
import { Tree } from './markdown/tree.ts';
import { findBodyMentions, findPropertyMentions } from './embedded-references.ts';
import { mapLinksToSource } from './quoted-string.ts';
import type { Edit } from './splice.ts';
import type { Properties } from './yaml/document.ts';
import {
  findFrontmatter,
  parseFrontmatter,
  getPropertyAliases,
  getPropertyTags,
  type Frontmatter,
  type FrontmatterBlock,
} from './yaml/frontmatter.ts';

interface ParsedFrontmatter {
  properties: Properties;
  parseError: Frontmatter['parseError'];
  links: Link[];
  mentions: readonly Link[];
}

interface ParsedBody {
  headings: Heading[];
  tasks: Task[];
  tags: string[];
  mentions: readonly Link[];
  links: Link[];
}

/** Shared to save memory, since most notes have no mentions. */
const NO_LINKS: readonly Link[] = [];

/** A Markdown note. Its parts are parsed on first use. */
export class Note extends LinkedFile {
  /** Undefined until parsed, and null if the note has no frontmatter. */
  #frontmatterBlock: FrontmatterBlock | null | undefined;
  #frontmatter: ParsedFrontmatter | undefined;
  #headings: Heading[] | undefined;
  #body: ParsedBody | undefined;
  #blockIds: BlockId[] | undefined;
  #blockIndex: BlockIndex | undefined;
  /** The latest earlier version with a block index, until this note has its own. */
  #indexedVersion: IndexedVersion | undefined;

  get frontmatterBlock(): FrontmatterBlock | undefined {
    if (this.#frontmatterBlock === undefined) this.#frontmatterBlock = findFrontmatter(this.text) ?? null;
    return this.#frontmatterBlock ?? undefined;
  }

  get bodyStart(): number {
    return this.frontmatterBlock?.bodyStart ?? 0;
  }

  get bodyLine(): number {
    return countLines(this.text.slice(0, this.bodyStart)) + 1;
  }

  get properties(): Properties {
    return this.#getFrontmatter().properties;
  }

  get propertyLinks(): readonly Link[] {
    return this.#getFrontmatter().links;
  }

  /** The links and mentions in its properties. */
  get propertyReferences(): readonly Link[] {
    const { links, mentions } = this.#getFrontmatter();
    return [...links, ...mentions];
  }

  get aliases(): string[] {
    return getPropertyAliases(this.properties);
  }

  get frontmatterError(): Frontmatter['parseError'] {
    return this.#getFrontmatter().parseError;
  }

  get parseError(): string | undefined {
    const error = this.frontmatterError;
    return error && `has frontmatter that ${error.message}, so its properties are ignored`;
  }

  /** Needs only the block scan, not the slower inline scan. */
  get headings(): readonly Heading[] {
    const blockIndex = this.#indexedVersion ? this.blockIndex : this.#blockIndex;
    return (this.#headings ??= this.#body?.headings ?? blockIndex?.headings ?? this.scanBlocks().headings.slice());
  }

  /** Built on first use. An edited note updates the index of the note that it was edited from. */
  get blockIndex(): BlockIndex {
    this.#blockIndex ??=
      (this.#indexedVersion && updateBlockIndex(this.#indexedVersion, this.text, this.bodyStart)) ??
      buildBlockIndex(this.scanTree(), this.bodyStart, this.bodyLine);
    this.#indexedVersion = undefined;
    return this.#blockIndex;
  }

  get blockIds(): readonly BlockId[] {
    return (this.#blockIds ??= this.text.includes('^') ? findBlockIds(this.text, this.scanBlocks().spans) : []);
  }

  get tasks(): readonly Task[] {
    return this.#getBody().tasks;
  }

  get links(): readonly Link[] {
    return this.#getBody().links;
  }

  get mentions(): readonly Link[] {
    return this.#getBody().mentions;
  }

  /** Every occurrence, in properties and body, without `#`. */
  get tags(): readonly string[] {
    return this.#getBody().tags;
  }

  override edited(edits: readonly Edit[]): this {
    const note = super.edited(edits);
    const { text } = this;
    const version = this.#blockIndex
      ? { text, index: this.#blockIndex, prefixLength: text.length, suffixLength: text.length }
      : this.#indexedVersion;
    note.#indexedVersion = version && {
      ...version,
      prefixLength: edits.reduce((length, { start }) => Math.min(length, start), version.prefixLength),
      suffixLength: edits.reduce((length, { end }) => Math.min(length, text.length - end), version.suffixLength),
    };
    return note;
  }

  /** True if `other` has the same body text, and thus the same headings, blocks and footnotes. */
  hasSameBody(other: Note): boolean {
    return this.text.slice(this.bodyStart) === other.text.slice(other.bodyStart);
  }

  /** Builds the block tree. It is not cached, since it is larger than the text. */
  scanTree(): Tree {
    return new Tree(this.text, this.bodyStart, this.bodyLine);
  }

  /** Runs the block scan without building a tree. */
  scanBlocks(): Blocks {
    return scanBlocks(this.text, this.bodyStart, this.bodyLine);
  }

  #getFrontmatter(): ParsedFrontmatter {
    if (this.#frontmatter) return this.#frontmatter;
    const { properties, strings, parseError } = parseFrontmatter(this.text, this.frontmatterBlock);
    const links: Link[] = [];
    const mentions: Link[] = [];
    for (const string of strings) {
      const link = parseEntireLink(string.value);
      if (link) links.push(...mapLinksToSource(this.text, string, [link]));
      else for (const mention of findPropertyMentions(this.text, string)) mentions.push(mention);
    }
    return (this.#frontmatter = {
      properties,
      parseError,
      links: links.slice(),
      mentions: mentions.length > 0 ? mentions : NO_LINKS,
    });
  }

  #getBody(): ParsedBody {
    if (this.#body) return this.#body;
    const frontmatter = this.#getFrontmatter();
    const { headings, tasks, definitions, spans } = this.scanBlocks();
    const inline = scanInline(this.text, spans);
    const links = this.sortAndNumberLinks(frontmatter.links.concat(inline.links));
    const tags = getPropertyTags(frontmatter.properties).concat(inline.tags.map(({ name }) => name));
    const allMentions = [...frontmatter.mentions, ...definitions, ...findBodyMentions(this.text, this.bodyStart)];
    const mentions = allMentions.length > 0 ? this.sortAndNumberLinks(allMentions) : NO_LINKS;
    return (this.#body = { headings: this.#headings ?? headings, tasks, tags, mentions, links });
  }
}
