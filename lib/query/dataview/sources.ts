// Converts the FROM clause to a predicate on notes.
import { quote } from '../../core/errors.ts';
import { foldName, isWithin } from '../../core/paths.ts';
import { REFERENCES } from '../../index/records/references.ts';
import { isNoteFile, type NoteFile, type RecordedFile } from '../../index/vault-file.ts';
import { ExpressionError } from '../values/limits.ts';
import type { DataviewContext } from './functions/builtin.ts';
import type { PageIndex } from './pages.ts';
import type { QuerySource } from './parse-source.ts';
import type { DataviewLink } from './values.ts';

type NotePredicate = (file: NoteFile) => boolean;

function createPathPredicate(paths: Iterable<string | undefined>): NotePredicate {
  const pathSet = new Set(paths);
  return ({ path }) => pathSet.has(path);
}

/** Matches the notes under the directory `sourcePath` or, if there is no such directory, the note at that path. */
function createDirectoryPredicate(
  sourcePath: string,
  { snapshot }: PageIndex,
  { warnings }: DataviewContext,
): NotePredicate {
  if (sourcePath === '' || sourcePath === '/') return () => true;
  const matchesPath = ({ path }: { path: string }, extension: string = ''): boolean =>
    path.normalize() === sourcePath.normalize() + extension;
  const directory = snapshot.directories.find((candidate) => matchesPath(candidate));
  if (directory) return ({ path }) => isWithin(path, directory.path);
  const file = snapshot.files.find((candidate) => matchesPath(candidate) || matchesPath(candidate, '.md'));
  if (file === undefined)
    warnings.push(`FROM ${quote(sourcePath)} matches no directory or note. Use a full path without a trailing slash.`);
  return createPathPredicate([file?.path]);
}

function createInlinkPredicate({ parts: { target } }: DataviewLink, pages: PageIndex): NotePredicate {
  const { snapshot } = pages;
  const file = snapshot.getFile(target);
  if (file) return createPathPredicate(pages.getLinkingPaths(file));
  const hasDanglingLink = ({ path, record }: RecordedFile): boolean =>
    record
      .get(REFERENCES)
      .links.some((link) => foldName(link.target) === foldName(target) && !snapshot.resolve(link, path));
  const sources = snapshot.findReferencingFiles([target]).filter(hasDanglingLink);
  return createPathPredicate(sources.map(({ path }) => path));
}

function createOutlinkPredicate({ parts: { target } }: DataviewLink, { snapshot }: PageIndex): NotePredicate {
  const file = snapshot.getFile(target);
  if (!isNoteFile(file)) throw new ExpressionError(`outgoing() references ${quote(target)}, which is not a note`);
  return createPathPredicate(file.record.get(REFERENCES).links.map((link) => snapshot.resolve(link, file.path)));
}

function createTagPredicate(tag: string, pages: PageIndex): NotePredicate {
  const tagPrefix = `${foldName(tag)}/`;
  return (file) => pages.getTagPrefixes(file).some((noteTag) => noteTag.startsWith(tagPrefix));
}

export function createSourcePredicate(source: QuerySource, pages: PageIndex, context: DataviewContext): NotePredicate {
  switch (source.kind) {
    case 'path':
      return createDirectoryPredicate(source.text, pages, context);
    case 'tag':
      return createTagPredicate(source.text, pages);
    case 'incoming':
      return createInlinkPredicate(context.resolveLink(source.text), pages);
    case 'outgoing':
      return createOutlinkPredicate(context.resolveLink(source.text), pages);
    case 'not': {
      const predicate = createSourcePredicate(source.operand, pages, context);
      return (file) => !predicate(file);
    }
    case 'chain': {
      const terms = source.terms.map(({ isAnd, operand }) => ({
        isAnd,
        predicate: createSourcePredicate(operand, pages, context),
      }));
      return (file) =>
        terms.reduce(
          (isMatch, { isAnd, predicate }) => (isAnd ? isMatch && predicate(file) : isMatch || predicate(file)),
          true,
        );
    }
  }
}
