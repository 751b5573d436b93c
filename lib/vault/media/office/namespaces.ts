// The prefix that the extractors use for each XML namespace, whatever prefix a file declares for it.

/** Returns the Transitional and the Strict URI of an Office Open XML namespace. */
function getOoxmlUris(area: string, name: string): string[] {
  return [`http://schemas.openxmlformats.org/${area}/2006/${name}`, `http://purl.oclc.org/ooxml/${area}/${name}`];
}

function getOdfUris(name: string): string[] {
  return [`urn:oasis:names:tc:opendocument:xmlns:${name}:1.0`];
}

const URIS_BY_PREFIX: Record<string, string[]> = {
  w: getOoxmlUris('wordprocessingml', 'main'),
  p: getOoxmlUris('presentationml', 'main'),
  x: getOoxmlUris('spreadsheetml', 'main'),
  a: getOoxmlUris('drawingml', 'main'),
  c: getOoxmlUris('drawingml', 'chart'),
  dgm: getOoxmlUris('drawingml', 'diagram'),
  wp: getOoxmlUris('drawingml', 'wordprocessingDrawing'),
  xdr: getOoxmlUris('drawingml', 'spreadsheetDrawing'),
  m: getOoxmlUris('officeDocument', 'math'),
  r: getOoxmlUris('officeDocument', 'relationships'),
  rel: ['http://schemas.openxmlformats.org/package/2006/relationships'],
  mc: ['http://schemas.openxmlformats.org/markup-compatibility/2006'],
  a14: ['http://schemas.microsoft.com/office/drawing/2010/main'],
  w14: ['http://schemas.microsoft.com/office/word/2010/wordml'],
  wps: ['http://schemas.microsoft.com/office/word/2010/wordprocessingShape'],
  wpg: ['http://schemas.microsoft.com/office/word/2010/wordprocessingGroup'],
  v: ['urn:schemas-microsoft-com:vml'],
  office: getOdfUris('office'),
  text: getOdfUris('text'),
  table: getOdfUris('table'),
  style: getOdfUris('style'),
  draw: getOdfUris('drawing'),
  svg: getOdfUris('svg-compatible'),
  manifest: getOdfUris('manifest'),
  container: ['urn:oasis:names:tc:opendocument:xmlns:container'],
  opf: ['http://www.idpf.org/2007/opf'],
  enc: ['http://www.w3.org/2001/04/xmlenc#'],
  dc: ['http://purl.org/dc/elements/1.1/'],
  math: ['http://www.w3.org/1998/Math/MathML'],
  xlink: ['http://www.w3.org/1999/xlink'],
};

export const PREFIXES_BY_URI: ReadonlyMap<string, string> = new Map(
  Object.entries(URIS_BY_PREFIX).flatMap(([prefix, uris]) => uris.map((uri) => [uri, prefix] as const)),
);
