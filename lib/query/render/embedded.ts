// Extracts the text of an embed for insertion into another note, with unique footnote and link labels, and with links
// that still resolve to the same files.
import { getParentPath, getFileKind, withoutExtension, type VaultPath } from '../../core/paths.ts';
import { encodeLinkTarget, type Link } from '../../formats/link.ts';
import { Definitions } from '../../formats/markdown/definitions.ts';
import { extractRanges, extractDefinitions, generateDedentedVariants } from '../../formats/markdown/extract-blocks.ts';
import {
  selectBlockById,
  selectBody,
  selectSection,
  type BlockSelection,
} from '../../formats/markdown/block-selection.ts';
import { buildBlockIdRemovalEdits } from '../../formats/markdown/block-edits.ts';
import { requireSection } from '../../formats/markdown/sections.ts';
import { Tree } from '../../formats/markdown/tree.ts';
import { findBodyMentions } from '../../formats/embedded-references.ts';
import type { Note } from '../../formats/note.ts';
import { buildCalloutEdits, MAX_ADMONITION_DEPTH, mayContainAdmonition } from '../../formats/plugins/admonition.ts';
import { findRangeAt, subtractRanges, type Edit, type Range } from '../../formats/splice.ts';
import { resolveRelativePath } from '../../index/resolver.ts';
import type { Snapshot } from '../../index/snapshot.ts';

export type EmbeddedSelection = BlockSelection & { id?: Range };

export function selectEmbeddedBlocks(note: Note, subpath: string | undefined): EmbeddedSelection {
  if (!subpath) return selectBody(note);
  return subpath.startsWith('^')
    ? selectBlockById(note, subpath)
    : selectSection(note, requireSection(note, subpath, 1));
}

/** Extracts `selection` dedented to the top level, or unchanged if it cannot be dedented. */
export function extractStandalone(
  selection: BlockSelection,
  ranges: readonly Range[] = [selection],
  edits: readonly Edit[] = [],
): Note {
  const [standaloneNote] = generateDedentedVariants(selection, ranges, {}, edits);
  return standaloneNote ?? extractRanges(selection.note, ranges, edits);
}

/**
 * Returns the text of `selection` without its block id, and separately the definitions that it uses. Labels that are in
 * `usedLabels` are renamed, and the resulting labels are added to `usedLabels`.
 */
export function extractEmbeddedTexts(
  selection: EmbeddedSelection,
  usedLabels: Set<string>,
): { body: Note; definitions: Note } {
  const { note, tree, id } = selection;
  const definitions = new Definitions(tree);
  const usedKeys = definitions.findUsedKeys((offset) => findRangeAt([selection], offset) !== undefined);
  const requiredDefinitions = definitions.all.filter(({ key }) => usedKeys.has(key));
  const containedDefinitions = requiredDefinitions.filter(
    ({ start, isNested }) => !isNested && findRangeAt([selection], start),
  );
  const edits = definitions.buildRelabelEdits(usedLabels);
  const standaloneNote = extractStandalone(selection, subtractRanges(selection, containedDefinitions), edits);
  const idStart = id && standaloneNote.getOffsetMap(note).mapForward(id.start);
  const removals = idStart === undefined ? [] : buildBlockIdRemovalEdits(new Tree(standaloneNote.text));
  const body = standaloneNote.edited(removals.filter((removal) => findRangeAt([removal], idStart ?? -1)));
  const texts = { body, definitions: extractDefinitions(note, requiredDefinitions, edits) };
  for (const key of new Definitions(new Tree(`${body.text}\n\n${texts.definitions.text}`)).keys) usedLabels.add(key);
  return texts;
}

export function convertAdmonitions(excerpt: Note, getTree: (note: Note) => Tree): Note {
  let note = excerpt;
  for (let depth = 0; depth < MAX_ADMONITION_DEPTH && mayContainAdmonition(note.text); depth++) {
    const edits = buildCalloutEdits(getTree(note));
    if (edits.length === 0) break;
    note = note.edited(edits);
  }
  return note;
}

/** Returns edits that write the full path into each link that resolves differently from `hostPath` and `sourcePath`. */
export function buildRetargetEdits(tree: Tree, sourcePath: VaultPath, hostPath: VaultPath, snapshot: Snapshot): Edit[] {
  const { text, inline, scanResult } = tree;
  return [...inline.links, ...scanResult.definitions, ...findBodyMentions(text)].flatMap((link: Link) => {
    const resolvedPath = snapshot.resolve(link, sourcePath);
    if (resolvedPath === snapshot.resolve(link, hostPath)) return [];
    const path = resolvedPath ?? `/${resolveRelativePath(getParentPath(sourcePath), link.target)}`;
    const target = link.syntax === 'wiki' && getFileKind(path) === 'note' ? withoutExtension(path) : path;
    const linkText = encodeLinkTarget(link, text.slice(link.start, link.end), target);
    return linkText === undefined ? [] : [{ start: link.start, end: link.end, text: linkText }];
  });
}

/**
 * Returns the delimiters that close an unterminated fence or comment, which would otherwise extend into the host note.
 */
export function buildClosingDelimiters({ scanResult, comments }: Tree): string {
  const delimiters = [scanResult.openFence ?? [], comments.at(-1)?.end === Infinity ? '%%' : []].flat();
  return delimiters.map((delimiter) => `\n${delimiter}`).join('');
}
