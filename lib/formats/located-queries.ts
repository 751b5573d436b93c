// Finds every query in a file, with the means to edit it in place.
import { Base } from './base.ts';
import type { LinkedFile } from './linked-file.ts';
import { createCodeEditMapper, listNestedMarkdown, type EditMapper, type NestedMarkdown } from './nested-markdown.ts';
import { findQueries, type DataviewMarkers, type Query, type QueryText } from './plugins/queries.ts';

export interface LocatedQuery extends QueryText {
  /** Converts an edit of `source` to an edit of the file. */
  toFileEdit: EditMapper;
}

function createEditMapper(markdown: NestedMarkdown, { block, source, start, end }: Query): EditMapper {
  if (block) {
    let toFileEdit: EditMapper | undefined;
    return (edit) => (toFileEdit ??= createCodeEditMapper(markdown, block))(edit);
  }
  const offset = start + markdown.tree.text.slice(start, end).trimEnd().length - source.length;
  return (edit) => markdown.toFileEdit({ ...edit, start: offset + edit.start, end: offset + edit.end });
}

export function findNestedQueries(texts: readonly NestedMarkdown[], markers: DataviewMarkers): LocatedQuery[] {
  return texts.flatMap((markdown) =>
    findQueries(markdown.tree, markers).map((query) => {
      const { language, source, isInline } = query;
      return { language, source, isInline, toFileEdit: createEditMapper(markdown, query) };
    }),
  );
}

/** A base file is one query. */
export function findLocatedQueries(file: LinkedFile, markers: DataviewMarkers): LocatedQuery[] {
  if (file instanceof Base) return [{ language: 'base', source: file.text, toFileEdit: (edit) => edit }];
  return findNestedQueries(listNestedMarkdown(file), markers);
}
