// Builds PowerPoint and Excel files from fragments of their XML.
import { buildZip } from './zip.js';

const SCHEMAS = 'http://schemas.openxmlformats.org';
const NAMESPACES = Object.entries({
  xmlns: 'spreadsheetml/2006/main',
  'xmlns:p': 'presentationml/2006/main',
  'xmlns:a': 'drawingml/2006/main',
  'xmlns:c': 'drawingml/2006/chart',
  'xmlns:dgm': 'drawingml/2006/diagram',
  'xmlns:xdr': 'drawingml/2006/spreadsheetDrawing',
  'xmlns:m': 'officeDocument/2006/math',
  'xmlns:r': 'officeDocument/2006/relationships',
})
  .map(([attribute, path]) => `${attribute}="${SCHEMAS}/${path}"`)
  .join(' ');

export function buildPart(rootName, content, attributes = '') {
  return `<${rootName} ${NAMESPACES} ${attributes}>${content}</${rootName}>`;
}

/** `relationships` are `[type, target, id]`. The default id is the type. */
function buildRelationships(relationships) {
  const elements = relationships.map(
    ([type, target, id = type]) =>
      `<Relationship Id="${id}" Type="${SCHEMAS}/officeDocument/2006/relationships/${type}" Target="${target}"${type === 'hyperlink' ? ' TargetMode="External"' : ''}/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${elements.join('')}</Relationships>`;
}

/** Returns the parts for the page `name`. `related` maps a relationship type to the XML of its part, or to a URL. */
function buildPageParts(name, xml, related = {}) {
  const entries = Object.entries(related);
  return [
    [`pages/${name}.xml`, xml],
    ...entries.filter(([type]) => type !== 'hyperlink').map(([type, part]) => [`${type}/${name}.xml`, part]),
    ...(related.slideLayout
      ? [[`slideLayout/_rels/${name}.xml.rels`, buildRelationships([['slideMaster', '/master.xml']])]]
      : []),
    [
      `pages/_rels/${name}.xml.rels`,
      buildRelationships(entries.map(([type, url]) => [type, type === 'hyperlink' ? url : `../${type}/${name}.xml`])),
    ],
  ];
}

export function buildSlidePart(rootName, shapes, attributes) {
  return buildPart(rootName, `<p:cSld><p:spTree>${shapes}</p:spTree></p:cSld>`, attributes);
}

/** `slides` are `{shapes, attributes?, related?}`. Their parts are numbered and stored in reverse order. */
export function buildDeckParts(slides) {
  const getName = (index) => `slide${slides.length - index}`;
  const slideIds = slides.map((_, index) => `<p:sldId r:id="${getName(index)}"/>`).join('');
  const bodyStyle = [1, 2].map((level) => `<a:lvl${level}pPr><a:buChar char="•"/></a:lvl${level}pPr>`).join('');
  return {
    '_rels/.rels': buildRelationships([['officeDocument', 'main.xml']]),
    'main.xml': buildPart('p:presentation', `<p:sldIdLst>${slideIds}</p:sldIdLst>`),
    'master.xml': buildPart('p:sldMaster', `<p:txStyles><p:bodyStyle>${bodyStyle}</p:bodyStyle></p:txStyles>`),
    '_rels/main.xml.rels': buildRelationships(
      slides.map((_, index) => ['slide', `pages/${getName(index)}.xml`, getName(index)]).reverse(),
    ),
    ...Object.fromEntries(
      slides
        .flatMap(({ shapes, attributes, related }, index) =>
          buildPageParts(getName(index), buildSlidePart('p:sld', shapes, attributes), related),
        )
        .reverse(),
    ),
  };
}

/** `sheets` are `{rows, name?, state?, trailer?, related?}`. Style N has `formats[N - 1]`, a built-in id or a pattern. */
export function buildWorkbookParts(sheets, { strings = '', formats = [], properties = '' } = {}) {
  const sheetElements = sheets.map(
    ({ name = 'Sheet', state = 'visible' }, index) => `<sheet name="${name}" state="${state}" r:id="sheet${index}"/>`,
  );
  const definitions = formats.map((pattern, index) => `<numFmt numFmtId="${164 + index}" formatCode='${pattern}'/>`);
  const styles = formats.map((id, index) => `<xf numFmtId="${typeof id === 'number' ? id : 164 + index}"/>`);
  return {
    '_rels/.rels': buildRelationships([['officeDocument', 'main.xml']]),
    'main.xml': buildPart('workbook', `<workbookPr ${properties}/><sheets>${sheetElements.join('')}</sheets>`),
    '_rels/main.xml.rels': buildRelationships([
      ['sharedStrings', 'strings.xml'],
      ['styles', 'styles.xml'],
      ...sheets.map((_, index) => ['worksheet', `/pages/sheet${index}.xml`, `sheet${index}`]),
    ]),
    'strings.xml': buildPart('sst', strings),
    'styles.xml': buildPart(
      'styleSheet',
      `<numFmts>${definitions.join('')}</numFmts><cellXfs><xf/>${styles.join('')}</cellXfs>`,
    ),
    ...Object.fromEntries(
      sheets.flatMap(({ rows, trailer = '', related }, index) =>
        buildPageParts(`sheet${index}`, buildPart('worksheet', `<sheetData>${rows}</sheetData>${trailer}`), related),
      ),
    ),
  };
}

/** Returns the pages that the provider's function `extractPages` gives for an archive of `parts`. */
export async function collectPages(extractPages, parts) {
  const pages = [];
  await extractPages(buildZip(parts), { setPageCount() {}, addPage: (page) => pages.push(page) });
  return pages;
}

/** Returns `parts` after `mutations`. Each replaces one attribute value or text, so the XML stays well-formed. */
export function mutateParts(parts, mutations) {
  const mutatedParts = { ...parts };
  const names = Object.keys(parts);
  for (const [partIndex, valueIndex, value] of mutations) {
    const name = names[partIndex % names.length];
    const xml = mutatedParts[name];
    const matches = [...xml.matchAll(/(?<== *")(?!http)[^"]*(?=")|(?<=>)[^<>]+(?=<)/g)];
    const match = matches[valueIndex % matches.length];
    if (match) mutatedParts[name] = xml.slice(0, match.index) + value + xml.slice(match.index + match[0].length);
  }
  return mutatedParts;
}
