// Compares note metadata with dumps of Obsidian's metadata cache, in the format of the Tasks plugin's test data.
import fs from 'node:fs';
import path from 'node:path';
import { call } from '../launch.ts';
import { fetchAllRows, readJson, withTemporaryVault, type Replay } from './session.ts';

interface Positioned {
  position: { start: { line: number } };
}

interface MetadataDump {
  filePath: string;
  fileContents: string;
  getAllTags: string[];
  resolveLinkToPath: Record<string, string | null>;
  cachedMetadata: {
    frontmatter?: object;
    headings?: (Positioned & { level: number; heading: string })[];
    listItems?: (Positioned & { task?: string })[];
  } & Partial<Record<'links' | 'embeds' | 'frontmatterLinks', { link: string }[]>>;
}

interface Metadata {
  frontmatter: object;
  tags: string[];
  headings: { level: number; text: string; line: number }[];
}

function normalizeTags(tags: string[]): string[] {
  return [...new Set(tags.map((tag) => tag.replace(/^#/, '').toLowerCase()))].sort();
}

function getExpectedMetadata({ cachedMetadata: cache, getAllTags }: MetadataDump): object {
  const { frontmatter = {}, headings = [], listItems = [], links = [], embeds = [], frontmatterLinks = [] } = cache;
  return {
    frontmatter,
    tags: normalizeTags(getAllTags),
    headings: headings.map(({ level, heading, position }) => [level, heading, position.start.line + 1]),
    tasks: listItems.filter(({ task }) => task !== undefined).map(({ position }) => position.start.line + 1),
    links: links.length + embeds.length + frontmatterLinks.length,
    missingTargets: [],
  };
}

function getLinkTargets({ resolveLinkToPath }: MetadataDump): string[] {
  return Object.values(resolveLinkToPath).flatMap((target) => target || []);
}

export const replayMetadata: Replay = (directory, compare) => {
  const dumps = fs
    .readdirSync(directory)
    .filter((name) => name.endsWith('.json'))
    .map((name) => readJson<MetadataDump>(path.join(directory, name)));
  const files: Record<string, string> = Object.fromEntries(dumps.flatMap(getLinkTargets).map((target) => [target, '']));
  for (const { filePath, fileContents } of dumps) files[filePath] = fileContents;
  return withTemporaryVault({ files }, async (client) => {
    for (const dump of dumps) {
      const note = { path: dump.filePath };
      const [{ metadata }, tasks, { outgoing }] = await Promise.all([
        call<{ metadata: Metadata }>(client, 'obsidian_read_note', { ...note, include_metadata: true }),
        fetchAllRows<{ line: number }>(client, 'obsidian_list_tasks', { ...note, status: 'all' }),
        call<{ outgoing: { items: { path: string }[] } }>(client, 'obsidian_get_backlinks', { ...note, limit: 1000 }),
      ]);
      const actual = {
        frontmatter: metadata.frontmatter,
        tags: normalizeTags(metadata.tags),
        headings: metadata.headings.map(({ level, text, line }) => [level, text, line]),
        tasks: tasks?.map(({ line }) => line),
        links: outgoing.items.length,
        missingTargets: getLinkTargets(dump).filter((target) => !outgoing.items.some((link) => link.path === target)),
      };
      compare(dump.filePath, actual, getExpectedMetadata(dump));
    }
  });
};
