// Dendron puts a wikilink's label first, as in `[[label|note#heading]]`, and may prefix the note with its vault.
import { parseWikilink, type Link } from '../link.ts';
import { Note } from '../note.ts';

const VAULT_PREFIX = /^\s*dendron:\/\/[^/]+\//;

/** Reads again `link`, which was parsed from `text` in Obsidian's order. */
function reparseLink(text: string, link: Link): Link {
  const { label: afterPipe, embed, line } = link;
  const pipeOffset = afterPipe === undefined ? undefined : text.indexOf('|', link.linkTargetEnd);
  const start = pipeOffset === undefined ? link.start : pipeOffset + 1;
  const linkTarget = afterPipe ?? text.slice(start, link.linkTargetEnd);
  const prefixLength = VAULT_PREFIX.exec(linkTarget)?.[0].length ?? 0;
  const reparsed = parseWikilink(linkTarget.slice(prefixLength), start + prefixLength);
  const label = afterPipe === undefined ? undefined : text.slice(link.start, link.linkTargetEnd);
  return reparsed ? { ...reparsed, label, embed, line } : link;
}

/** A note in a Dendron vault. */
export class DendronNote extends Note {
  #links: readonly Link[] | undefined;

  override get links(): readonly Link[] {
    return (this.#links ??= super.links.map((link) =>
      link.syntax === 'wiki' && link.start >= this.bodyStart ? reparseLink(this.text, link) : link,
    ));
  }
}
