// Writes an Office equation on one line.
import { formatFraction, formatMatrix, formatRoot, formatScripts, groupOperand, joinTerms } from './linear-math.ts';
import { findChild, getChildren, getText, type XmlElement } from './xml.ts';

/** Returns the text of `element`, which is `m:oMath`, `m:oMathPara` or any element inside them. */
export function formatEquation(element: XmlElement | undefined): string {
  if (!element) return '';
  const formatArgument = (name: string): string => formatEquation(findChild(element, name));
  const formatAll = (parent: XmlElement, name: string): string[] => getChildren(parent, name).map(formatEquation);
  const getProperty = (name: string): string | undefined =>
    findChild(element, `${element.name}Pr`, name)?.attributes['m:val'];
  switch (element.name) {
    case 'm:t':
    case 'w:t':
      // Invisible operators would only cost tokens.
      return getText(element).replace(/[\u2061-\u2064]/g, '');
    case 'w:del':
    case 'w:moveFrom':
      return '';
    case 'm:oMathPara':
      return formatAll(element, 'm:oMath').join('\n');
    case 'm:f':
      return getProperty('m:type') === 'noBar'
        ? formatMatrix([[formatArgument('m:num')], [formatArgument('m:den')]])
        : formatFraction(formatArgument('m:num'), formatArgument('m:den'));
    case 'm:sSub':
    case 'm:sSup':
    case 'm:sSubSup':
      return formatScripts(formatArgument('m:e'), formatArgument('m:sub'), formatArgument('m:sup'));
    case 'm:sPre':
      return `${formatScripts('', formatArgument('m:sub'), formatArgument('m:sup'))} ${formatArgument('m:e')}`;
    case 'm:limLow':
      return formatScripts(formatArgument('m:e'), formatArgument('m:lim'), '');
    case 'm:limUpp':
      return formatScripts(formatArgument('m:e'), '', formatArgument('m:lim'));
    case 'm:rad':
      return formatRoot(formatArgument('m:e'), formatArgument('m:deg'));
    case 'm:nary': {
      const operator = formatScripts(getProperty('m:chr') ?? '∫', formatArgument('m:sub'), formatArgument('m:sup'));
      return `${operator} ${formatArgument('m:e')}`;
    }
    case 'm:func':
      return `${formatArgument('m:fName')} ${groupOperand(formatArgument('m:e'))}`;
    case 'm:d': {
      const content = formatAll(element, 'm:e').join(getProperty('m:sepChr') ?? '|');
      return (getProperty('m:begChr') ?? '(') + content + (getProperty('m:endChr') ?? ')');
    }
    case 'm:acc':
      return groupOperand(formatArgument('m:e')) + (getProperty('m:chr') ?? '\u0302');
    case 'm:bar':
      return groupOperand(formatArgument('m:e')) + (getProperty('m:pos') === 'top' ? '\u0305' : '\u0332');
    case 'm:m':
      return formatMatrix(getChildren(element, 'm:mr').map((row) => formatAll(row, 'm:e')));
    case 'm:eqArr':
      return formatAll(element, 'm:e').join('; ');
    default:
      return joinTerms(getChildren(element).map(formatEquation));
  }
}
