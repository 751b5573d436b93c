// Builds the edits that keep one query's rows after a step's renames.
import { appendToGroup } from '../../core/collections.ts';
import { createInvalidArgumentError, quote, type VaultError } from '../../core/errors.ts';
import type { EnclosingString, NameReference } from '../../formats/name-reference.ts';
import { sortRanges, type Edit } from '../../formats/splice.ts';
import { decideHeading } from './decide-heading.ts';
import { decideLinkText } from './decide-link-text.ts';
import { decideLink } from './decide-link.ts';
import { decidePath } from './decide-path.ts';
import { decideProperty } from './decide-property.ts';
import { decideTag } from './decide-tag.ts';
import { MASK_CHARACTER, type ParsedQuery } from './parse-names.ts';
import type { Decision, QueryScope, RenameContext } from './rename-context.ts';

/** `cause` completes "has a query". `path` is undefined for a query in a setting. */
export function createRefusal(
  path: string | undefined,
  cause: string,
  hint: string = 'Choose another name',
): VaultError {
  const subject = path === undefined ? "One of Obsidian's settings" : quote(path);
  return createInvalidArgumentError(`${subject} has a query ${cause}. ${hint}, or edit that query first.`);
}

function decideReference(
  context: RenameContext,
  reference: NameReference,
  queryScope: QueryScope,
): Decision | undefined {
  switch (reference.kind) {
    case 'link':
      return decideLink(context, reference, queryScope);
    case 'linkText':
      return decideLinkText(context, reference, queryScope);
    case 'path':
      return decidePath(context, reference, queryScope);
    case 'tag':
      return decideTag(context, reference, queryScope);
    case 'heading':
      return decideHeading(context, reference, queryScope);
    case 'property':
      return decideProperty(context, reference, queryScope);
  }
}

function buildReferenceEdits(reference: NameReference, decision: Decision, { path }: QueryScope): Edit[] {
  if (decision.action === 'refuse') throw createRefusal(path, decision.cause);
  const { action, newName } = decision;
  const replacement = reference.rename(newName);
  const edits = action === 'replace' ? replacement : reference.widen?.(newName);
  if (edits) return edits;
  const name = quote(reference.name);
  if (replacement === undefined)
    throw createRefusal(
      path,
      `in which ${name} cannot become ${quote(newName)}: that name is reserved or cannot be written there`,
    );
  throw createRefusal(
    path,
    `in which ${name} also stands for something that keeps that name, and which cannot take both names`,
    'Rename all of them in one call',
  );
}

/** Replaces each masked template tag that `edit` rewrites with its text. Returns undefined if it copies one. */
function unmaskEdit({ source, maskedSource }: ParsedQuery, edit: Edit): Edit | undefined {
  if (!edit.text.includes(MASK_CHARACTER)) return edit;
  const maskPattern = new RegExp(`${MASK_CHARACTER}+`, 'g');
  const tags = [...maskedSource.slice(edit.start, edit.end).matchAll(maskPattern)].map(({ 0: mask, index }) =>
    source.slice(edit.start + index, edit.start + index + mask.length),
  );
  if (tags.length !== edit.text.match(maskPattern)?.length) return undefined;
  return { ...edit, text: edit.text.replace(maskPattern, () => tags.shift() ?? '') };
}

/** Returns the edits of the query's source. Throws if no edit keeps its rows. */
export function buildQueryEdits(context: RenameContext, query: ParsedQuery, queryScope: QueryScope): Edit[] {
  const editsByString = new Map<EnclosingString | undefined, Edit[]>();
  for (const reference of query.references) {
    const decision = decideReference(context, reference, queryScope);
    for (const edit of decision ? buildReferenceEdits(reference, decision, queryScope) : [])
      appendToGroup(editsByString, reference.enclosing, edit);
  }
  const requireDisjoint = (edits: readonly Edit[]): Edit[] => {
    const sortedEdits = sortRanges(edits);
    if (sortedEdits.every(({ start }, index) => start >= (sortedEdits[index - 1]?.end ?? 0))) return sortedEdits;
    throw createRefusal(
      queryScope.path,
      'with two names in one condition that would both change',
      'Rename one at a time',
    );
  };
  const edits = [...editsByString].flatMap(([enclosing, stringEdits]) => {
    const encodedEdits = enclosing ? enclosing.encodeEdits(requireDisjoint(stringEdits)) : stringEdits;
    if (encodedEdits === undefined) throw createRefusal(queryScope.path, 'whose YAML cannot contain the new name');
    return encodedEdits;
  });
  return requireDisjoint(edits).map((edit) => {
    const unmaskedEdit = unmaskEdit(query, edit);
    if (unmaskedEdit === undefined)
      throw createRefusal(queryScope.path, 'whose template tag would have to be repeated');
    return unmaskedEdit;
  });
}
