// Packages that most calls do not need are loaded on first use, since each would delay the first response.
import { createRequire } from 'node:module';
import type * as Entities from 'entities/decode';
import type GrayMatter from 'gray-matter';
import type * as Jsonc from 'jsonc-parser';
import type * as Luxon from 'luxon';
import type Moment from 'moment';
import type * as Yaml from 'yaml';

const require = createRequire(import.meta.url);

export function createLazyLoader<Module>(specifier: string): () => Module {
  let module: Module | undefined;
  return () => (module ??= require(specifier) as Module);
}

export const loadYaml = createLazyLoader<typeof Yaml>('#yaml');
export const loadGrayMatter = createLazyLoader<typeof GrayMatter>('#gray-matter');
export const loadEntities = createLazyLoader<typeof Entities>('#entities');
export const loadJsonc = createLazyLoader<typeof Jsonc>('jsonc-parser');
export const loadLuxon = createLazyLoader<typeof Luxon>('luxon');
export const loadMoment = createLazyLoader<typeof Moment>('moment');
export const loadMomentLocales = createLazyLoader<unknown>('moment/min/locales');
