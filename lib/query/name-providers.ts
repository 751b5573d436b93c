// Maps each query language to the function that finds the names in its queries.
import type { NameProvider, QueryNames } from '../formats/name-reference.ts';
import type { QueryText } from '../formats/plugins/queries.ts';
import type { Properties } from '../formats/yaml/document.ts';
import { parseBaseNames } from './bases/names.ts';
import { findDataviewNames, findInlineDataviewNames } from './dataview/names/find-names.ts';
import { parseSearchNames } from './search/names.ts';
import { parseTasksNames } from './tasks/names.ts';

const NAME_PROVIDERS: Partial<Record<QueryText['language'], NameProvider>> = {
  base: parseBaseNames,
  dataview: findDataviewNames,
  query: parseSearchNames,
  tasks: parseTasksNames,
};

/** A language without a provider is treated as unparsed text. */
export function parseQueryNames({ language, source, isInline }: QueryText, properties?: Properties): QueryNames {
  if (language === 'dataview' && isInline) return findInlineDataviewNames(source);
  return NAME_PROVIDERS[language]?.(source, properties) ?? { references: [], unparsedTexts: [source] };
}
