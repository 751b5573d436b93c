import { posix } from 'node:path';
import {
  compareText,
  getFileName,
  getParentPath,
  foldName,
  getExtension,
  getFileKind,
  NOTE_EXTENSIONS,
  type VaultPath,
} from '../core/paths.ts';
import type { Link } from '../formats/link.ts';
import { getPageDirectory, isOutsideVault, joinRelativePath, toFilePath } from '../formats/url-path.ts';
import type { FileSet } from './file-set.ts';
import type { LinkCandidates } from './link-candidates.ts';

/** The parts of a link that decide which file it resolves to. */
export type LinkTarget = Pick<Link, 'target' | 'syntax'>;

const RELATIVE_PATH_PATTERN = /^\.\.?\//;
const OPTIONAL_NOTE_EXTENSIONS = ['', ...NOTE_EXTENSIONS];

/** Returns the extensions to try appending to `name`, in order. A name with a dot may already be complete. */
function getCandidateExtensions(name: string): readonly string[] {
  return name.includes('.') ? OPTIONAL_NOTE_EXTENSIONS : NOTE_EXTENSIONS;
}

/** Resolves `relativePath` against `directory` to a path from the vault root. Excess `../` segments are ignored. */
export function resolveRelativePath(directory: VaultPath, relativePath: string): string {
  return posix.join('/', directory, relativePath).slice(1);
}

function selectCandidate(target: string, directory: VaultPath, candidates: LinkCandidates): VaultPath | undefined {
  if (RELATIVE_PATH_PATTERN.test(target)) return candidates.findByPath(resolveRelativePath(directory, target));
  if (target.startsWith('/')) return candidates.findByPath(target.slice(1));
  const sibling = target.includes('/') ? undefined : candidates.findByPath(`${directory}/${target}`);
  return candidates.findByPath(target) ?? sibling ?? candidates.findNearest(`/${foldName(target)}`, directory);
}

/** Resolves link targets to files by Obsidian's rules. All link resolution goes through this class. */
export class LinkResolver {
  readonly #files: Pick<FileSet, 'getLinkCandidates'>;
  /**
   * True for a directory without Obsidian's settings. Other programs read it, so a Markdown link or an HTML attribute
   * is first tried as a relative URL.
   */
  readonly prefersRelativeUrls: boolean;

  constructor(files: Pick<FileSet, 'getLinkCandidates'>, { prefersRelativeUrls = false } = {}) {
    this.#files = files;
    this.prefersRelativeUrls = prefersRelativeUrls;
  }

  resolveLink(link: LinkTarget, source: VaultPath): VaultPath | undefined {
    const { syntax, target } = link;
    if (syntax === 'wiki' || target === '') return this.resolve(target, source);
    if (syntax === 'path') return this.resolve(`/${target}`, source);
    if (syntax === 'html') return this.#resolveAttribute(target, source);
    if (syntax === 'module') return this.#resolveUrl(target, getParentPath(source));
    if (syntax !== 'bare') return this.#resolveMarkdownLink(target, source);
    const path = this.resolve(target, source);
    // A bare property value such as `Node.js` is plain text, even if a note has that name.
    return getFileKind(path ?? '') === 'note' ? undefined : path;
  }

  resolve(target: string, source: VaultPath): VaultPath | undefined {
    if (target === '') return source;
    const name = foldName(getFileName(target));
    for (const extension of getCandidateExtensions(name)) {
      const candidates = this.#files.getLinkCandidates(name + extension);
      if (candidates === undefined) continue;
      const uniquePath = target.includes('/') ? undefined : candidates.uniquePath;
      const resolvedPath = uniquePath ?? selectCandidate(target + extension, getParentPath(source), candidates);
      if (resolvedPath !== undefined) return resolvedPath;
    }
    return undefined;
  }

  /** Returns every path that `target` could resolve to from any directory, in path order. */
  findMatches(target: string): VaultPath[] {
    const foldedTarget = foldName(target);
    for (const extension of getCandidateExtensions(getFileName(foldedTarget))) {
      const paths =
        this.#files
          .getLinkCandidates(getFileName(foldedTarget) + extension)
          ?.findBySuffix(`/${foldedTarget}${extension}`) ?? [];
      if (paths.length > 0) return paths.sort(compareText);
    }
    return [];
  }

  /** True if exactly one file has the file name `name`, including the extension. */
  isUnique(name: string): boolean {
    return this.#files.getLinkCandidates(foldName(name))?.count === 1;
  }

  #resolveUrl(target: string, directory: string): VaultPath | undefined {
    if (target.startsWith('/')) return undefined;
    return this.resolve(`/${joinRelativePath(directory, target)}`, '' as VaultPath);
  }

  /** A target without an extension is not a file's relative path, so Obsidian's reading of it comes first. */
  #resolveUrlOrName(
    target: string,
    source: VaultPath,
    resolveAsUrl: () => VaultPath | undefined,
  ): VaultPath | undefined {
    return this.prefersRelativeUrls && getExtension(target) !== ''
      ? (resolveAsUrl() ?? this.resolve(target, source))
      : (this.resolve(target, source) ?? resolveAsUrl());
  }

  #resolveMarkdownLink(target: string, source: VaultPath): VaultPath | undefined {
    if (!this.prefersRelativeUrls) return this.resolve(target, source);
    const directory = getParentPath(source);
    if (target.startsWith('../') && isOutsideVault(joinRelativePath(directory, target))) return undefined;
    return this.#resolveUrlOrName(
      target,
      source,
      () => this.#resolveUrl(target, directory) ?? this.#resolveUrl(toFilePath(target), directory),
    );
  }

  #resolveAttribute(target: string, source: VaultPath): VaultPath | undefined {
    return this.#resolveUrlOrName(
      target,
      source,
      () => this.#resolveUrl(target, getParentPath(source)) ?? this.#resolveUrl(target, getPageDirectory(source)),
    );
  }
}
