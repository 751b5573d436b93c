// The syntax of a path in a setting or in a vault's policy file.

/** Splits `rawPath` at slashes and backslashes, and drops empty and `.` segments. */
export function splitSegments(rawPath: string): string[] {
  return rawPath.split(/[/\\]/).filter((segment) => segment !== '' && segment !== '.');
}

/** Returns false if `rawPath` is absolute, starts at the home directory, or has a `..` segment. */
export function isVaultRelative(rawPath: string): boolean {
  return !/^(?:[/\\]|~[/\\]|[a-z]:[/\\])/i.test(rawPath) && !splitSegments(rawPath).includes('..');
}

/** Normalizes `Private/`, `Private/*` and `Private/**` to `Private`. The vault root becomes `''`. */
export function normalizeEntry(rawEntry: string): string {
  const segments = splitSegments(rawEntry);
  return segments.slice(0, segments.findLastIndex((segment) => segment !== '*' && segment !== '**') + 1).join('/');
}
