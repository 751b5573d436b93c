// Reads which files are open in Obsidian, from the layout that it saves.
import { isMapping } from '../core/json.ts';
import { readSettingsObject, type SettingsSource } from './obsidian.ts';

interface Leaf {
  id: unknown;
  file: string;
}

/** The views that edit a file in a sidebar. Others, such as the backlinks, only name the file that they describe. */
const EDITOR_VIEW_TYPES = new Set<unknown>(['markdown', 'kanban', 'excalidraw']);
const DESCRIPTION_VIEW_TYPES = new Set<unknown>([
  'backlink',
  'outgoing-link',
  'outline',
  'localgraph',
  'file-properties',
]);

/** Returns the leaves under `root` that show a file, in a view whose type satisfies `isEditor`. */
function listLeaves(root: unknown, isEditor: (viewType: unknown) => boolean): Leaf[] {
  if (!isMapping(root)) return [];
  if (Array.isArray(root.children)) return root.children.flatMap((child) => listLeaves(child, isEditor));
  const view = isMapping(root.state) ? root.state : {};
  const file = isMapping(view.state) ? view.state.file : undefined;
  return typeof file === 'string' && isEditor(view.type) ? [{ id: root.id, file }] : [];
}

/** Returns the paths of the open files, the active one first. They may be hidden, or no longer exist. */
export async function listOpenPaths(source: SettingsSource): Promise<string[]> {
  const { main, floating, left, right, active } = (await readSettingsObject(source, 'workspace.json')) ?? {};
  const leaves = [
    ...[main, floating].flatMap((root) => listLeaves(root, (type) => !DESCRIPTION_VIEW_TYPES.has(type))),
    ...[left, right].flatMap((root) => listLeaves(root, (type) => EDITOR_VIEW_TYPES.has(type))),
  ];
  const paths = leaves.map(({ file }) => file);
  const activePath = leaves.find(({ id }) => id === active)?.file;
  return [...new Set(activePath === undefined ? paths : [activePath, ...paths])];
}
