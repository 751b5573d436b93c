// Extracts a Word document as one page of Markdown: its body, then its headers and footers, then its notes.
import type { Extractor } from '../extractor.ts';
import { openArchive, type Archive } from '../office/archive.ts';
import { readChart } from '../office/chart.ts';
import { createParagraph, type Block, type Inline } from '../office/content.ts';
import { readDiagram } from '../office/diagram.ts';
import { readBlocks, type BlockContext } from '../office/docx/block-reader.ts';
import { Numbering } from '../office/docx/numbering.ts';
import { Styles } from '../office/docx/styles.ts';
import { parseHtml, readHtmlBlocks } from '../office/html.ts';
import { formatMarkdown } from '../office/markdown.ts';
import { addPrefix, mergePageMargins, NoteList, type NoteKind, type PageMargin } from '../office/notes.ts';
import { findRelatedPart, readMainPart, readRelationships, type Relationships } from '../office/relationships.ts';
import { findChild, getChildren, type XmlElement } from '../office/xml.ts';

/** The notes of one kind, by id. */
interface NotePart {
  context: BlockContext;
  elements: Map<string | undefined, XmlElement>;
  references: Map<string | undefined, Inline>;
}

class DocumentReader {
  readonly #archive: Archive;
  readonly #relationships: Relationships;
  readonly #styles: Styles;
  readonly #numbering: Numbering;
  readonly #notes = new NoteList();
  readonly #noteParts = new Map<NoteKind, NotePart>();
  readonly #pendingNoteReads: (() => void)[] = [];

  /** `relationships` are those of the main part. */
  constructor(archive: Archive, relationships: Relationships) {
    this.#archive = archive;
    this.#relationships = relationships;
    this.#styles = new Styles(archive.readOptionalXml(findRelatedPart(relationships, 'styles')));
    this.#numbering = new Numbering(archive.readOptionalXml(findRelatedPart(relationships, 'numbering')), this.#styles);
  }

  readDocument(root: XmlElement): Block[] {
    const body = readBlocks(findChild(root, 'w:body'), this.#createContext(this.#relationships));
    const margins = mergePageMargins(this.#readPageMargins());
    // Reading a note may add to the array, since a note can have a comment.
    for (const readNote of this.#pendingNoteReads) readNote();
    return [...body, ...margins, ...this.#notes.getBlocks()];
  }

  #createContext(relationships: Relationships): BlockContext {
    return {
      styles: this.#styles,
      numbering: this.#numbering,
      relationships,
      referenceNote: (kind, noteId) => this.#referenceNote(kind, noteId),
      readEmbeddedPart: (reference) => this.#readEmbeddedPart(reference, relationships),
    };
  }

  #readPageMargins(): PageMargin[] {
    return [...this.#relationships.values()].flatMap(({ type, target }) => {
      if (type !== 'header' && type !== 'footer') return [];
      const context = this.#createContext(readRelationships(this.#archive, target));
      return { kind: type, blocks: readBlocks(this.#archive.readOptionalXml(target), context) };
    });
  }

  #getNotePart(kind: NoteKind): NotePart {
    let part = this.#noteParts.get(kind);
    if (part) return part;
    const partName = findRelatedPart(this.#relationships, `${kind}s`);
    const elements = getChildren(this.#archive.readOptionalXml(partName), `w:${kind}`);
    part = {
      context: this.#createContext(partName ? readRelationships(this.#archive, partName) : new Map()),
      elements: new Map(elements.map((element) => [element.attributes['w:id'], element])),
      references: new Map(),
    };
    this.#noteParts.set(kind, part);
    return part;
  }

  /** Only referenced notes are read, so the note of a deleted reference is omitted. */
  #referenceNote(kind: NoteKind, noteId: string | undefined): Inline[] {
    const { context, elements, references } = this.#getNotePart(kind);
    const element = elements.get(noteId);
    if (!element) return [];
    let reference = references.get(noteId);
    if (!reference) {
      const blocks: Block[] = [];
      reference = this.#notes.addNote(kind, blocks);
      references.set(noteId, reference);
      this.#pendingNoteReads.push(() => {
        for (const block of addPrefix(element.attributes['w:author'], readBlocks(element, context))) blocks.push(block);
      });
    }
    return [reference];
  }

  #readEmbeddedPart({ name, attributes }: XmlElement, relationships: Relationships): Block[] {
    const partName = relationships.get(attributes['r:id'] ?? attributes['r:dm'] ?? '')?.target;
    if (partName === undefined || !this.#archive.hasPart(partName)) return [];
    if (name === 'c:chart') return readChart(this.#archive.readXml(partName));
    if (name === 'dgm:relIds') return readDiagram(this.#archive.readXml(partName));
    if (/\.x?html?$/i.test(partName)) return readHtmlBlocks(parseHtml(this.#archive.readText(partName)));
    return [createParagraph('[An imported file is not shown. Save the document in Word to convert it.]')];
  }
}

export const extractPages: Extractor = async (bytes, sink) => {
  const archive = await openArchive(bytes);
  const { root, relationships } = readMainPart(archive, 'w:document', 'a Word document');
  sink.addPage({ text: formatMarkdown(new DocumentReader(archive, relationships).readDocument(root)) });
};
