// Suggests the destination of a broken link, if exactly one visible file or heading is clearly meant.
import { getOrCreate } from '../../core/collections.ts';
import {
  foldName,
  getFileKind,
  getFileName,
  getFileTitle,
  getParentPath,
  isInTrash,
  type VaultPath,
} from '../../core/paths.ts';
import { isOneEditApart } from '../../core/suggestions.ts';
import { splitSubpath } from '../../formats/markdown/anchor-index.ts';
import { findAnchor, findAnchorOrSlug, toSubpathSegment, type Outline } from '../../formats/markdown/anchors.ts';
import { OUTLINE } from '../../index/records/outline.ts';
import type { Snapshot } from '../../index/snapshot.ts';
import { getFileNameMatcher, type FileName } from './file-names.ts';
import { NameMatcher, parseName, type WordCounter } from './name-matcher.ts';
import { createWordCounter } from './vocabulary.ts';

/** Returns the final paths of the files that a link to `target` reached before they were renamed, merged or deleted. */
export type FormerNameLookup = (target: string) => VaultPath[];

/** These names identify a file only together with its directory. */
const GENERIC_NAME_PATTERN = /^(?:index|readme)$/;

function getOnlyValue<Value>(values: readonly Value[]): Value | undefined {
  return new Set(values).size === 1 ? values[0] : undefined;
}

/** A file name takes precedence over an equal alias. */
function selectPaths(names: readonly FileName[]): VaultPath[] {
  const fileNameKeys = new Set(names.filter(({ isAlias }) => !isAlias).map(({ key }) => key));
  return names.filter(({ key, isAlias }) => !isAlias || !fileNameKeys.has(key)).map(({ path }) => path);
}

/** Selects the one of `paths` that a link with the directory prefix of `target` means. */
function selectByDirectory(target: string, paths: readonly VaultPath[]): VaultPath | undefined {
  const directory = foldName(getParentPath(target)).replace(/^(?:\.{0,2}(?:\/|$))+/, '');
  if (directory === '') return getOnlyValue(paths);
  const segmentCount = directory.split('/').length;
  const getDirectorySuffix = (path: VaultPath): string =>
    foldName(getParentPath(path)).split('/').slice(-segmentCount).join('/');
  const exactPaths = paths.filter((path) => getDirectorySuffix(path) === directory);
  if (exactPaths.length > 0) return getOnlyValue(exactPaths);
  // `2030/Budget` does not mean `2031/Budget`.
  const { signature } = parseName(directory);
  const compatiblePaths = paths.filter(
    (path) => signature === '' || ['', signature].includes(parseName(getDirectorySuffix(path)).signature),
  );
  const similarPaths = compatiblePaths.filter((path) => isOneEditApart(getDirectorySuffix(path), directory));
  if (similarPaths.length > 0) return getOnlyValue(similarPaths);
  return GENERIC_NAME_PATTERN.test(foldName(getFileTitle(target))) || compatiblePaths.length < paths.length
    ? undefined
    : getOnlyValue(paths);
}

/** If all `paths` have one file name, a bare link reaches the one in its own directory. */
function selectSibling(
  target: string,
  paths: readonly VaultPath[],
  sources: readonly VaultPath[],
): VaultPath | undefined {
  if (target.includes('/') || getOnlyValue(paths.map(getFileName)) === undefined) return undefined;
  const directory = getOnlyValue(sources.map(getParentPath));
  return paths.find((path) => getParentPath(path) === directory);
}

function createHeadingMatcher({ headings }: Outline): NameMatcher<string> {
  return new NameMatcher(headings.map(([, text]) => ({ name: parseName(text), value: toSubpathSegment({ text }) })));
}

export class LinkSuggester {
  readonly #snapshot: Snapshot;
  readonly #findByFormerName: FormerNameLookup;
  readonly #countNotes: WordCounter;
  readonly #headingMatchers = new Map<VaultPath, NameMatcher<string>>();

  /** `storedSnapshot` supplies the vocabulary. It differs from `snapshot` for a draft, whose text is not indexed. */
  constructor(snapshot: Snapshot, findByFormerName: FormerNameLookup, storedSnapshot: Snapshot = snapshot) {
    this.#snapshot = snapshot;
    this.#findByFormerName = findByFormerName;
    this.#countNotes = createWordCounter(storedSnapshot);
  }

  /** Returns the file that the unresolved link target `target` means in the files at `sources`. */
  suggestFile(target: string, sources: readonly VaultPath[]): VaultPath | undefined {
    const finalPaths = this.#findByFormerName(target);
    const renamedPaths = finalPaths.filter((path) => this.#snapshot.getFile(path));
    if (renamedPaths.length > 0) return getOnlyValue(renamedPaths);
    const matcher = getFileNameMatcher(this.#snapshot);
    const name = parseName(getFileKind(target) === 'note' ? getFileTitle(target) : getFileName(target));
    const equivalents = matcher.findEquivalents(name);
    // The name of a deleted file is no typo.
    const isSpelledCorrectly = equivalents.length > 0 || finalPaths.some(isInTrash);
    const names = isSpelledCorrectly ? equivalents : matcher.findCorrections(name, this.#countNotes);
    const paths = selectPaths(names);
    return selectByDirectory(target, paths) ?? selectSibling(target, paths, sources);
  }

  /** Returns `path#Heading` for the heading that `subpath`, which the note at `path` lacks, means. */
  suggestAnchor(path: VaultPath, subpath: string): string | undefined {
    const outline = this.#snapshot.getFile(path)?.record?.get(OUTLINE);
    // Block ids are arbitrary, so a similar one is another block.
    if (outline === undefined || /^\[?\^/.test(subpath)) return undefined;
    const slugAnchor = findAnchorOrSlug(outline, subpath);
    const slugHeading = slugAnchor === undefined ? undefined : outline.headings[slugAnchor];
    const segments = slugHeading
      ? [toSubpathSegment({ text: slugHeading[1] })]
      : splitSubpath(subpath).map((segment) => this.#correctHeading(path, outline, segment));
    if (segments.includes(undefined)) return undefined;
    const correctedSubpath = segments.join('#');
    const anchor = findAnchor(outline, correctedSubpath);
    return anchor !== undefined && anchor === (slugAnchor ?? anchor) ? `${path}#${correctedSubpath}` : undefined;
  }

  #correctHeading(path: VaultPath, outline: Outline, segment: string): string | undefined {
    if (findAnchor(outline, segment) !== undefined) return segment;
    const matcher = getOrCreate(this.#headingMatchers, path, () => createHeadingMatcher(outline));
    const name = parseName(segment);
    const equivalents = matcher.findEquivalents(name);
    return getOnlyValue(equivalents.length > 0 ? equivalents : matcher.findCorrections(name, this.#countNotes));
  }
}
