import fs from 'node:fs';
import { createRequire } from 'node:module';

let version: string | undefined;

/**
 * Returns the hash of the index worker's bundle, which scripts/bundle.ts has stored. The bundle has all code that
 * determines a segment's bytes, so a change to the format or to any parser gives another version.
 */
export function getIndexVersion(): string {
  return (version ??= fs.readFileSync(createRequire(import.meta.url).resolve('#index-version'), 'utf8'));
}
