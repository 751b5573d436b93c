// Writes a MathML equation on one line.
import { formatFraction, formatMatrix, formatRoot, formatScripts, joinTerms } from './linear-math.ts';
import { getChildren, getText, type XmlElement } from './xml.ts';

/** Returns the text of `element`, which is `math` or any element inside it. Prefixes are ignored. */
export function formatMathMl(element: XmlElement): string {
  const name = element.name.slice(element.name.lastIndexOf(':') + 1);
  if (['annotation', 'annotation-xml', 'mphantom'].includes(name)) return '';
  const children = getChildren(element);
  if (children.length === 0) {
    // Invisible operators are removed, and a function's name is separated from its argument.
    const text = getText(element).replace(/[\s\u2061-\u2064]+/g, ' ');
    return name === 'mtext' ? text : text.trim().replace(/^\p{L}{2,}$/u, '$& ');
  }
  if (name === 'mtable') return formatMatrix(children.map((row) => getChildren(row).map(formatMathMl)));
  const terms = children.map(formatMathMl);
  const [first = '', second = '', third = ''] = terms.map((term) => term.trim());
  switch (name) {
    case 'mfrac':
      return formatFraction(first, second);
    case 'msub':
    case 'munder':
      return formatScripts(first, second, '');
    case 'msup':
    case 'mover':
      return formatScripts(first, '', second);
    case 'msubsup':
    case 'munderover':
      return formatScripts(first, second, third);
    case 'msqrt':
      return formatRoot(joinTerms(terms), '');
    case 'mroot':
      return formatRoot(first, second);
    case 'mfenced': {
      const { open = '(', close = ')', separators = ',' } = element.attributes;
      return open + terms.join(separators.trim().charAt(0)) + close;
    }
    default:
      return joinTerms(terms);
  }
}
