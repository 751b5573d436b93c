// Tracks Word's fields, each of which is an instruction and the result that Word last computed for it.
import { findChild, getChildren, type XmlElement } from '../xml.ts';
import { getIntegerValue, isEnabled } from './styles.ts';

interface Field {
  instruction: string;
  isInResult: boolean;
  /** True inside the instruction of another field, where a result is not displayed. */
  isHidden: boolean;
  url: string | undefined;
}

/** Returns the URL of a HYPERLINK `instruction`, unless it links within the document. */
export function parseHyperlink(instruction: string): string | undefined {
  const match = /^\s*HYPERLINK\s+(?:"([^"]+)"|([^\s"\\]\S*))/i.exec(instruction);
  const url = match?.[1] ?? match?.[2];
  const anchor = /\\l\s+"([^"]+)"/.exec(instruction)?.[1];
  return url && anchor ? `${url}#${anchor}` : url;
}

/** Returns the value of a legacy check box or drop-down list, which has no result. */
function getFormValue(formData: XmlElement | undefined): string {
  const checkBox = findChild(formData, 'w:checkBox');
  if (checkBox) return isEnabled(findChild(checkBox, 'w:checked') ?? findChild(checkBox, 'w:default')) ? '☒' : '☐';
  const list = findChild(formData, 'w:ddList');
  const index = getIntegerValue(list, 'w:result') ?? getIntegerValue(list, 'w:default') ?? 0;
  return getChildren(list, 'w:listEntry')[index]?.attributes['w:val'] ?? '';
}

/** The fields that are open at the current position. A field may span paragraphs. */
export class FieldStack {
  readonly #fields: Field[] = [];

  get isHidden(): boolean {
    return this.#fields.at(-1)?.isHidden ?? false;
  }

  get url(): string | undefined {
    return this.#fields.at(-1)?.url;
  }

  appendInstruction(text: string): void {
    const field = this.#fields.at(-1);
    if (field) field.instruction += text;
  }

  /** Applies the `w:fldChar` element `marker`, and returns the text that it displays. */
  applyMarker(marker: XmlElement): string {
    const type = marker.attributes['w:fldCharType'];
    const field = this.#fields.at(-1);
    if (type === 'begin') {
      const isHidden = field !== undefined && (field.isHidden || !field.isInResult);
      this.#fields.push({ instruction: '', isInResult: false, isHidden, url: field?.url });
    } else if (type === 'end') this.#fields.pop();
    else if (field && !field.isInResult) {
      field.isInResult = true;
      field.url ??= parseHyperlink(field.instruction);
    }
    return getFormValue(findChild(marker, 'w:ffData'));
  }
}
