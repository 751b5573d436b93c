// The paths of a Logseq graph. Its `logseq` directory contains settings, and backups of pages that look like notes.
import { isWithin, type VaultPath } from '../core/paths.ts';
import type { VaultFile } from './vault-file.ts';

export const LOGSEQ_CONFIG = 'logseq/config.edn' as VaultPath;

export function isInLogseqDirectory(path: string): boolean {
  return isWithin(path, 'logseq');
}

/** True if `file` is a Logseq backup. Only its exact path finds one: name lookups and note lists skip it. */
export function isLogseqBackup(file: VaultFile | undefined): boolean {
  return file?.excluded === true && isInLogseqDirectory(file.path);
}
