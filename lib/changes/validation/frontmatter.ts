// Rejects an edit that would make a note lose its properties by breaking its frontmatter.
import { quote, VaultError } from '../../core/errors.ts';
import { Note } from '../../formats/note.ts';
import type { FrontmatterBlock } from '../../formats/yaml/frontmatter.ts';
import { isTemplate } from '../../query/warnings.ts';
import type { Draft, FileChange } from '../draft/draft.ts';

/** An opening delimiter followed by a key. It also matches where indentation or blank lines make it ineffective. */
const INTENDED_OPENER = /^\s*-{3,}[ \t]*\n\s*[^\s#][^\n:]{0,200}:(?:\s|$)/;
const TEMPLATE_PLACEHOLDER = /\{\{|<%/;

/** True if `after` still contains `block`, the frontmatter of `before`, but no longer parses all of it as frontmatter. */
function isDisplaced(before: Note, block: FrontmatterBlock, after: Note): boolean {
  const yaml = before.text.slice(block.start, block.end);
  const newBlock = after.frontmatterBlock;
  if (newBlock && after.text.slice(newBlock.start, newBlock.end) === yaml) return false;
  const offsetMap = after.getOffsetMap(before);
  if (newBlock) return (offsetMap.mapForward(block.end) ?? -1) >= newBlock.bodyStart && !after.hasSameBody(before);
  if (INTENDED_OPENER.test(after.text)) return true;
  if (Object.keys(before.properties).length === 0) return false;
  return offsetMap.mapForward(block.start) !== undefined || after.text.includes(`---\n${yaml}---`);
}

/** A template's placeholders, such as `date: {{date}}`, are not YAML until they are expanded. */
async function hasTemplatePlaceholders(draft: Draft, note: Note): Promise<boolean> {
  return TEMPLATE_PLACEHOLDER.test(note.text.slice(0, note.bodyStart)) && isTemplate(await draft.snapshot(), note.path);
}

/** True if the frontmatter of `note` is that of an earlier version, which a step of the draft has restored. */
function hasRestoredFrontmatter(draft: Draft, note: Note): boolean {
  return draft.trusted.some(({ text }) => text.startsWith(note.text.slice(0, note.bodyStart)));
}

/** Throws `INVALID_FRONTMATTER` if `before` has valid frontmatter that is invalid, unclosed or displaced in `after`. */
export async function checkFrontmatter(draft: Draft, { path, before, after }: FileChange): Promise<void> {
  if (!(before instanceof Note && after instanceof Note) || before.frontmatterBlock === undefined) return;
  const parseError = after.frontmatterError;
  if (parseError === undefined && !isDisplaced(before, before.frontmatterBlock, after)) return;
  if (before.frontmatterError !== undefined) return;
  if (parseError && (hasRestoredFrontmatter(draft, after) || (await hasTemplatePlaceholders(draft, after)))) return;
  const cause = parseError
    ? `would have frontmatter that ${parseError.message}. Quote any value that contains ": " or starts with punctuation`
    : 'would no longer start with its frontmatter between two lines of ---. Keep both lines, and put new text below them';
  throw new VaultError(
    'INVALID_FRONTMATTER',
    `${quote(path)} ${cause}, or set and remove properties with obsidian_update_properties.`,
  ).withReasons([
    parseError
      ? `${quote(path)} would lose its properties: it would have frontmatter that ${parseError.message}.`
      : `${quote(path)} would lose its properties: it would no longer start with its frontmatter.`,
  ]);
}
