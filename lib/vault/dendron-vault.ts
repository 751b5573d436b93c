import fs from 'node:fs';
import nodePath from 'node:path';

/** The first is in a workspace, and the second in each of its vaults. */
const MARKER_FILES = ['dendron.yml', 'root.schema.yml'];

/** True if the links in `directory` have Dendron's order. Obsidian's order applies once Obsidian has opened it. */
export function isDendronVault(directory: string): boolean {
  return (
    MARKER_FILES.some((name) => fs.existsSync(nodePath.join(directory, name))) &&
    !fs.readdirSync(directory).some((name) => name.startsWith('.obsidian'))
  );
}
