import { createInvalidArgumentError, quote } from '../core/errors.ts';
import { foldName } from '../core/paths.ts';

/** A tag runs up to white space, ASCII punctuation other than `_-/`, or a general punctuation mark. */
export const TAG_CHARACTERS = String.raw`[^\s!-,.:-@[-^\x60{-~\u2000-\u206f\u2e00-\u2e7f]+`;
const TAG_NAME = new RegExp(`^${TAG_CHARACTERS}$`);

export function isTag(name: string): boolean {
  return TAG_NAME.test(name) && !/^\d+$/.test(name);
}

export function withoutHash(tag: string): string {
  return tag.trim().replace(/^#/, '');
}

/** Returns `input` without its `#`. Throws if it is not a valid tag to write. */
export function validateTag(input: string): string {
  const tag = withoutHash(input);
  if (isTag(tag) && !tag.split('/').includes('') && !/\p{Cc}/u.test(tag)) return tag;
  throw createInvalidArgumentError(
    `${quote(input)} is not a valid tag. Use letters, digits, _, - and / for nesting, with no spaces and not digits alone.`,
  );
}

/** True if `tag` is `requestedTag` or is nested under it, ignoring case. */
export function matchesTag(tag: string, requestedTag: string): boolean {
  return `${foldName(tag)}/`.startsWith(`${foldName(withoutHash(requestedTag))}/`);
}

/** Removes case-insensitive duplicates, keeping the first occurrence. */
export function deduplicateTags(tags: readonly string[]): string[] {
  const tagsByKey = new Map<string, string>();
  for (const tag of tags) if (!tagsByKey.has(foldName(tag))) tagsByKey.set(foldName(tag), tag);
  return [...tagsByKey.values()];
}
