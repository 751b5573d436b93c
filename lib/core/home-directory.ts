import os from 'node:os';
import path from 'node:path';

/** Replaces a leading `~` in `rawPath` with the user's home directory. */
export function expandHome(rawPath: string): string {
  return /^~(?:$|[/\\])/.test(rawPath) ? path.join(os.homedir(), rawPath.slice(1)) : rawPath;
}
