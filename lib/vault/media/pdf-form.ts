// Reads the fields of a PDF form through PDFium's form-fill environment.
import type { FormField } from './form-text.ts';
import {
  FORM_TYPE,
  SUBTYPE,
  api,
  getAnnotationBox,
  listIndexes,
  mapAnnotations,
  readString,
  withPage,
  type PdfDocument,
} from './pdfium-api.ts';

/** From PDFium's headers. */
const FIELD_TYPE = { CHECKBOX: 2, RADIO_BUTTON: 3, COMBO_BOX: 4, LIST_BOX: 5, TEXT: 6 };
const ANNOTATION_FLAG = { HIDDEN: 1 << 1, NO_VIEW: 1 << 5 };
const PASSWORD_FIELD_FLAG = 1 << 13;
/** The export values that say no more than that a button is checked. */
const DEFAULT_EXPORT_PATTERN = /^(?:Yes|On|1|)$/;

const isWidget = (annotation: number): boolean => api.FPDFAnnot_GetSubtype(annotation) === SUBTYPE.WIDGET;
const hasWidgets = (page: number): boolean => mapAnnotations(page, isWidget).includes(true);

/** True if `document` has fields only in its XFA data, which this build of PDFium cannot read. */
export function hasOnlyXfaFields(document: PdfDocument): boolean {
  return (
    api.FPDF_GetFormType(document.handle) === FORM_TYPE.XFA_FOREGROUND &&
    !listIndexes(document.pageCount).some((pageIndex) => withPage(document, pageIndex, hasWidgets))
  );
}

/**
 * Calls `use` while the widgets of `page` are loaded, or returns undefined if it has none. Password fields are hidden,
 * since their value and their appearance may both hold the password.
 */
export function withWidgets<Result>(form: number, page: number, use: () => Result): Result | undefined {
  if (!hasWidgets(page)) return undefined;
  api.FORM_OnAfterLoadPage(page, form);
  mapAnnotations(page, (annotation) => {
    const isText = api.FPDFAnnot_GetFormFieldType(form, annotation) === FIELD_TYPE.TEXT;
    if (isText && api.FPDFAnnot_GetFormFieldFlags(form, annotation) & PASSWORD_FIELD_FLAG)
      api.FPDFAnnot_SetFlags(annotation, ANNOTATION_FLAG.HIDDEN);
  });
  const result = use();
  api.FORM_OnBeforeClosePage(page, form);
  return result;
}

/** Returns the field's tooltip, or else its name. Of an XFA path such as `form[0].city[0]`, only `city` is returned. */
function readFieldName(form: number, widget: number): string {
  const tooltip = readString((...buffer) => api.FPDFAnnot_GetFormFieldAlternateName(form, widget, ...buffer));
  const name = readString((...buffer) => api.FPDFAnnot_GetFormFieldName(form, widget, ...buffer));
  return tooltip || (name.endsWith(']') ? name.replace(/^.*\]\.|\[0\]$/g, '') : name);
}

/** Returns the displayed text of the selected options, which may differ from the values that the field stores. */
function readSelectedOptions(form: number, widget: number): string {
  return listIndexes(api.FPDFAnnot_GetOptionCount(form, widget))
    .filter((index) => api.FPDFAnnot_IsOptionSelected(form, widget, index))
    .map((index) => readString((...buffer) => api.FPDFAnnot_GetOptionLabel(form, widget, index, ...buffer)))
    .join(', ');
}

function readFieldState(form: number, widget: number): Pick<FormField, 'value' | 'isChecked'> | undefined {
  const readValue = (): string => readString((...buffer) => api.FPDFAnnot_GetFormFieldValue(form, widget, ...buffer));
  const fieldType = api.FPDFAnnot_GetFormFieldType(form, widget);
  switch (fieldType) {
    case FIELD_TYPE.TEXT:
      return { value: readValue() };
    case FIELD_TYPE.COMBO_BOX:
    case FIELD_TYPE.LIST_BOX:
      return { value: readSelectedOptions(form, widget) || readValue() };
    case FIELD_TYPE.CHECKBOX:
    case FIELD_TYPE.RADIO_BUTTON: {
      const value = readString((...buffer) => api.FPDFAnnot_GetFormFieldExportValue(form, widget, ...buffer));
      const isDefault = fieldType === FIELD_TYPE.CHECKBOX && DEFAULT_EXPORT_PATTERN.test(value);
      return { value: isDefault ? '' : value, isChecked: api.FPDFAnnot_IsChecked(form, widget) };
    }
    default:
      return undefined;
  }
}

/** Returns the visible fields of `page`, with their boxes rotated by `angle`. Push buttons and signatures are omitted. */
export function readFormFields(form: number, page: number, angle: number): FormField[] {
  const readField = (widget: number): FormField[] => {
    const isHidden = api.FPDFAnnot_GetFlags(widget) & (ANNOTATION_FLAG.HIDDEN | ANNOTATION_FLAG.NO_VIEW);
    const state = isWidget(widget) && !isHidden && readFieldState(form, widget);
    return state ? [{ ...state, name: readFieldName(form, widget), box: getAnnotationBox(widget, angle) }] : [];
  };
  return withWidgets(form, page, () => mapAnnotations(page, readField).flat()) ?? [];
}
