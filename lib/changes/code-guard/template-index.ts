// Which notes are templates before a draft and after it.
import { getOrCreate } from '../../core/collections.ts';
import { isInTrash, isPathListed, type VaultPath } from '../../core/paths.ts';
import {
  findTemplatePaths,
  readTemplateLocations,
  type TemplateLocations,
} from '../../obsidian-config/code-locations.ts';
import type { Draft } from '../draft/draft.ts';

/** The templates on disk, which do not change while a draft is edited. */
interface InitialTemplates {
  locations: TemplateLocations;
  paths: ReadonlySet<VaultPath>;
}

export interface TemplateIndex {
  /** Whether the file at `origin` on disk is a template. A trashed file counts if it is restored to a template path. */
  wasTemplate(origin: VaultPath): boolean;
  /** Whether `path` is a template in the draft. A file that the draft trashed has the path that a restore would use. */
  isTemplate(path: VaultPath): boolean;
  /** The templates in the draft whose files are on disk, but are not templates there. */
  addedPaths: VaultPath[];
}

const initialTemplatesByDraft = new WeakMap<Draft, Promise<InitialTemplates>>();

export function loadInitialTemplates(draft: Draft): Promise<InitialTemplates> {
  return getOrCreate(initialTemplatesByDraft, draft, async () => {
    const locations = await readTemplateLocations(draft.base);
    if (locations.entries.length === 0) return { locations, paths: new Set<VaultPath>() };
    return { locations, paths: await findTemplatePaths(draft, (await draft.getBaseSnapshot()).withHidden, locations) };
  });
}

/** Adds the locations in the draft's settings. The old ones still count, since Obsidian may not notice a repair. */
async function addRepairedLocations(draft: Draft, initial: TemplateLocations): Promise<TemplateLocations> {
  if (draft.settingsFiles.isUnchanged) return initial;
  const { entries, names } = await readTemplateLocations(draft);
  return { entries: [...new Set([...initial.entries, ...entries])], names: [...new Set([...initial.names, ...names])] };
}

export async function loadTemplateIndex(draft: Draft): Promise<TemplateIndex> {
  const { locations: initialLocations, paths: initialPaths } = await loadInitialTemplates(draft);
  const locations = await addRepairedLocations(draft, initialLocations);
  const { entries } = locations;
  const paths =
    entries.length === 0
      ? initialPaths
      : await findTemplatePaths(draft, (await draft.snapshot()).withHidden, locations);

  function wasTemplate(origin: VaultPath): boolean {
    return isInTrash(origin) ? isPathListed(entries, draft.getCurrentPath(origin) ?? origin) : initialPaths.has(origin);
  }

  function isTemplate(path: VaultPath): boolean {
    return paths.has(path) || isPathListed(entries, draft.getPathBeforeTrash(path) ?? path);
  }

  const addedPaths = [...paths].filter((path) => {
    const origin = draft.getOrigin(path);
    return origin !== undefined && !wasTemplate(origin);
  });
  return { wasTemplate, isTemplate, addedPaths };
}
