// The JSON file that a capture writes beside its note. docs/storage.md defines the format.
import { isMapping, parseJson } from '../core/json.ts';
import { withoutExtension, type VaultPath } from '../core/paths.ts';

export const SIDECAR_VERSION = 1;

export interface Sidecar {
  title: string;
}

export function getSidecarPath(notePath: string): VaultPath {
  return `${withoutExtension(notePath)}.json` as VaultPath;
}

/** Returns undefined unless `text` is JSON with every required field of a sidecar. */
export function parseSidecar(text: string): Sidecar | undefined {
  const json = parseJson(text);
  if (!isMapping(json) || json.version !== SIDECAR_VERSION) return undefined;
  const hasRequiredFields = ['created', 'title', 'type', 'content'].every((key) => typeof json[key] === 'string');
  return hasRequiredFields ? { title: json.title as string } : undefined;
}
