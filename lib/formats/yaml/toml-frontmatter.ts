// Finds the TOML frontmatter of static site generators, such as Hugo and Zola. Obsidian parses it as body text.
import { escapeRegExp } from '../../core/regexp.ts';

const OPENING_DELIMITER = /^\+\+\+[ \t]*\n/;

/** Returns the offset after the closing `+++` line, or undefined if `text` does not start with TOML frontmatter. */
export function findTomlFrontmatterEnd(text: string): number | undefined {
  if (!OPENING_DELIMITER.test(text)) return undefined;
  const closingDelimiter = /\n\+\+\+[ \t]*(?:\n|$)/.exec(text);
  return closingDelimiter ? closingDelimiter.index + closingDelimiter[0].length : undefined;
}

/** True if `tomlText` has a line that assigns the key `name`, in any letter case. */
export function hasTomlKey(tomlText: string | undefined, name: string): boolean {
  return tomlText !== undefined && new RegExp(`^[ \\t]*["']?${escapeRegExp(name)}["']?[ \\t]*=`, 'im').test(tomlText);
}
