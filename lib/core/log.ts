/** Escapes control and bidirectional formatting characters in `text`, which a terminal would otherwise interpret. */
export function escapeControlCharacters(text: string): string {
  return text.replace(
    /[^\P{Cc}\n\t]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Writes `message` to stderr as one line. It must not contain note text or tokens. */
export function log(message: string): void {
  process.stderr.write(`vaultwright: ${escapeControlCharacters(message).replaceAll('\n', '\\n')}\n`);
}
