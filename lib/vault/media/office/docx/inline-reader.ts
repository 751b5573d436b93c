// Reads the content of Word paragraphs, with tracked changes accepted.
import { createEquation, type Inline } from '../content.ts';
import type { NoteKind } from '../notes.ts';
import { formatEquation } from '../omml.ts';
import type { Relationships } from '../relationships.ts';
import { findChild, findDescendants, getChildren, getText, type XmlElement } from '../xml.ts';
import { FieldStack, parseHyperlink } from './fields.ts';
import type { Styles } from './styles.ts';
import { getSymbolText } from './symbols.ts';

export interface InlineContext {
  styles: Styles;
  relationships: Relationships;
  /** Returns the reference to a note, or nothing if the file lacks it. */
  referenceNote: (kind: NoteKind, noteId: string | undefined) => Inline[];
  /** Receives a text box, chart or diagram that is anchored in the paragraph. */
  addAnchoredObject: (element: XmlElement) => void;
}

export class InlineReader {
  readonly #context: InlineContext;
  readonly #fields = new FieldStack();

  constructor(context: InlineContext) {
    this.#context = context;
  }

  readChildren(parent: XmlElement | undefined): Inline[] {
    return getChildren(parent).flatMap((child) => this.#readElement(child));
  }

  #readElement(element: XmlElement): Inline[] {
    switch (element.name) {
      case 'w:r':
        return this.#readRun(element);
      case 'w:pPr':
      case 'w:sdtPr':
      case 'w:del':
      case 'w:moveFrom':
        return [];
      case 'w:hyperlink': {
        const { 'r:id': relationshipId = '', 'w:anchor': anchor } = element.attributes;
        const target = this.#context.relationships.get(relationshipId);
        return this.#readLink(element, target?.isExternal ? target.target + (anchor ? `#${anchor}` : '') : undefined);
      }
      case 'w:fldSimple':
        return this.#readLink(element, parseHyperlink(element.attributes['w:instr'] ?? ''));
      case 'm:oMath':
      case 'm:oMathPara':
        return [createEquation(formatEquation(element))];
      default:
        return this.readChildren(element);
    }
  }

  #readLink(element: XmlElement, url: string | undefined): Inline[] {
    const content = this.readChildren(element);
    return url ? [{ kind: 'link', url, content }] : content;
  }

  #readRun(run: XmlElement): Inline[] {
    const { isHidden, textStyles } = this.#context.styles.getRunFormat(findChild(run, 'w:rPr'));
    return getChildren(run).flatMap((child) => {
      if (child.name === 'w:instrText') this.#fields.appendInstruction(getText(child));
      const formValue = child.name === 'w:fldChar' ? this.#fields.applyMarker(child) : '';
      if (isHidden || this.#fields.isHidden) return [];
      let content = formValue ? [formValue] : this.#readRunChild(child);
      if (content.length === 0) return content;
      for (const kind of textStyles) content = [{ kind, content }];
      const { url } = this.#fields;
      return url ? [{ kind: 'link', url, content }] : content;
    });
  }

  #readRunChild(element: XmlElement): Inline[] {
    switch (element.name) {
      case 'w:t':
        return [getText(element)];
      case 'w:tab':
      case 'w:ptab':
        return ['\t'];
      case 'w:br':
      case 'w:cr':
        return ['\n'];
      case 'w:noBreakHyphen':
        return ['-'];
      case 'w:sym':
        return [getSymbolText(element)];
      case 'w:ruby':
        return this.readChildren(findChild(element, 'w:rubyBase'));
      case 'w:footnoteReference':
        return this.#context.referenceNote('footnote', element.attributes['w:id']);
      case 'w:endnoteReference':
        return this.#context.referenceNote('endnote', element.attributes['w:id']);
      case 'w:commentReference':
        return this.#context.referenceNote('comment', element.attributes['w:id']);
      case 'w:drawing':
      case 'w:pict':
      case 'w:object':
        return this.#readDrawing(element);
      default:
        return [];
    }
  }

  #readDrawing(drawing: XmlElement): Inline[] {
    const objects = findDescendants(drawing, 'w:txbxContent', 'c:chart', 'dgm:relIds');
    for (const object of objects) this.#context.addAnchoredObject(object);
    if (objects.length > 0) return [];
    const { descr, title, alt } = findDescendants(drawing, 'wp:docPr', 'v:shape')[0]?.attributes ?? {};
    return [{ kind: 'image', description: descr || title || alt || '' }];
  }
}
