// Formats a link that the server adds to a note, in the style of the vault.
import { createInvalidArgumentError, quote } from '../../core/errors.ts';
import { getFileTitle, type VaultPath } from '../../core/paths.ts';
import { parseDestination, parseWikilink, type Link } from '../../formats/link.ts';
import { findAnchorOrSlug, getSlug } from '../../formats/markdown/anchors.ts';
import type { Note } from '../../formats/note.ts';
import { DendronNote } from '../../formats/plugins/dendron.ts';
import { splice } from '../../formats/splice.ts';
import { REFERENCES, type LinkSummary } from '../../index/records/references.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { readSettingsObject } from '../../obsidian-config/obsidian.ts';
import type { Draft } from '../draft/draft.ts';
import { buildSubpathEdit, buildTargetEdit, findValidTargets, type LinkDestination } from './format-link.ts';

export interface NewLinkOptions {
  isEmbed?: boolean;
  /** The destination's text, if the link has a subpath. */
  targetNote?: Note;
}

function hasOnlyMarkdownLinks(snapshot: Snapshot): boolean {
  let hasMarkdownLink = false;
  for (const { path, record } of snapshot.notes()) {
    const { links, mentions } = record.get(REFERENCES);
    // `[[1]](url)` is a Markdown link with a bracketed label.
    const isCitation = (link: LinkSummary): boolean => /^\d+$/.test(link.target) && !snapshot.resolve(link, path);
    if (links.some((link) => link.syntax === 'wiki' && !isCitation(link))) return false;
    hasMarkdownLink ||= [...links, ...mentions].some(({ syntax }) => syntax === 'markdown' || syntax === 'angle');
  }
  return hasMarkdownLink;
}

async function usesMarkdownLinks(draft: Draft): Promise<boolean> {
  const settings = await readSettingsObject(draft, 'app.json');
  if (settings !== undefined) return settings.useMarkdownLinks === true;
  return (await draft.getBaseSnapshot()).derive(hasOnlyMarkdownLinks);
}

/** Returns a link with a placeholder target, and its text. */
function createTemplateLink(isMarkdown: boolean, path: VaultPath): { link: Link; text: string } {
  if (!isMarkdown) return { link: parseWikilink('x', 2) as Link, text: '[[x]]' };
  const prefix = `[${getFileTitle(path).replace(/[[\]\\]/g, '\\$&')}](`;
  return { link: parseDestination('x.md', prefix.length, false) as Link, text: `${prefix}x.md)` };
}

/** Formats a link from `source` to `destination`, whose file must exist in `draft`. */
export async function formatNewLink(
  draft: Draft,
  source: VaultPath,
  destination: LinkDestination,
  { isEmbed = false, targetNote }: NewLinkOptions = {},
): Promise<string> {
  const snapshot = (await draft.snapshot()).withHidden;
  const isMarkdown = await usesMarkdownLinks(draft);
  const { link, text } = createTemplateLink(isMarkdown, destination.path);
  const [target] = findValidTargets(
    snapshot,
    { link, destination, previous: { source, target: undefined } },
    source,
    '',
  );
  if (target === undefined)
    throw createInvalidArgumentError(
      `No link syntax can express the name ${quote(destination.path)}. Rename that note, or leave nothing.`,
    );
  // Only Obsidian embeds a section through a Markdown link, and it does not follow slugs.
  const usesSlug =
    targetNote instanceof DendronNote || (isMarkdown && !isEmbed && snapshot.resolver.prefersRelativeUrls);
  const slug =
    usesSlug && targetNote ? getSlug(targetNote, findAnchorOrSlug(targetNote, destination.subpath)) : undefined;
  const edits = [buildTargetEdit(text, link, target), buildSubpathEdit(text, link, slug ?? destination.subpath) ?? []];
  return `${isEmbed ? '!' : ''}${splice(text, edits.flat())}`;
}
