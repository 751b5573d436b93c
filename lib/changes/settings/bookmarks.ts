// Repairs the bookmarks of files, directories and headings.
import { buildStringEdit, findString, getNodeString, getParentObject, type JsonNode } from '../../formats/json-tree.ts';
import { buildSubpath, findAnchor, getHeadingKey } from '../../formats/markdown/anchors.ts';
import { Note } from '../../formats/note.ts';
import { getMovedAnchor, getRenamedPath, type Rename } from '../../formats/renames.ts';
import type { Edit } from '../../formats/splice.ts';
import type { RepairContext } from './repair-context.ts';

/** Returns the new address of the bookmark that contains `node`, if its heading or block is in text that moved. */
function findMovedAnchor(node: JsonNode, renames: readonly Rename[]): ReturnType<typeof getMovedAnchor> {
  const [path = '', subpath] = ['path', 'subpath'].map((key) => findString(getParentObject(node), key));
  return getMovedAnchor(renames, path, subpath?.replace(/^#/, ''));
}

/** Unlike the other settings, a bookmark also follows a merge. */
export function repairBookmarkPath(node: JsonNode, { renames }: RepairContext): Edit[] {
  const path = getNodeString(node) ?? '';
  const newPath = findMovedAnchor(node, renames)?.path ?? getRenamedPath(renames, path) ?? path;
  return newPath.normalize() === path.normalize() ? [] : [buildStringEdit(node, newPath)];
}

export async function repairBookmarkSubpath(node: JsonNode, { draft, renames }: RepairContext): Promise<Edit[]> {
  const subpath = (getNodeString(node) ?? '').replace(/^#/, '');
  const movedSubpath = findMovedAnchor(node, renames)?.subpath;
  if (movedSubpath !== undefined) return movedSubpath === subpath ? [] : [buildStringEdit(node, `#${movedSubpath}`)];
  const oldPath = findString(getParentObject(node), 'path') ?? '';
  const path = getRenamedPath(renames, oldPath) ?? oldPath;
  const headingRenames = renames
    .filter((rename) => rename.kind === 'heading')
    .filter((rename) => rename.path.normalize() === path.normalize());
  const note = headingRenames[0] && (await draft.load(headingRenames[0].path)).content;
  // If the subpath still resolves, another heading with that name was renamed.
  if (!(note instanceof Note) || findAnchor(note, subpath) !== undefined) return [];
  const segments = subpath.split('#').map((segment) => {
    const rename = headingRenames.find(({ from }) => getHeadingKey(from) === getHeadingKey(segment));
    return rename?.to.replaceAll('#', ' ') ?? segment;
  });
  const anchor = findAnchor(note, segments.join('#'));
  const newSubpath = anchor === undefined ? undefined : buildSubpath(note, anchor);
  return newSubpath === undefined ? [] : [buildStringEdit(node, `#${newSubpath}`)];
}
