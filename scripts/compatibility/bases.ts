// Bases checks: the values that obsidian-bases-expression recorded from Obsidian, and the views of a real vault.
import fs from 'node:fs';
import { parse } from 'yaml';
import { callForText } from '../launch.ts';
import { fetchAllRows, readJson, ERROR_RESULT, withTemporaryVault, type Replay } from './session.ts';

interface RecordedLink {
  path: string;
  display: string;
}

interface RecordedFile {
  path: string;
  ext: string;
  size: number;
  properties: Record<string, unknown>;
  tags: string[];
  /** Links in properties, then links in the body, then embeds. */
  links: RecordedLink[];
  embeds: RecordedLink[];
}

interface Recording {
  context: { now: string; timezone: string; file: RecordedFile; files: RecordedFile[]; formulas: object };
  cases: { expression: string; expected: unknown; assertion?: string; knownDivergence?: string }[];
}

/** A `JSON.stringify` replacer that converts a link, which the recording stores as an object, to a wikilink. */
function serializeLink(_key: string, value: unknown): unknown {
  const link = value as { type?: string; value: { path: string; display?: { value: string } } } | null;
  if (link?.type !== 'Link') return value;
  return `[[${link.value.path}${link.value.display ? `|${link.value.display.value}` : ''}]]`;
}

/** The recording omits file contents, so this builds content with the same size, properties, tags and links. */
function reconstructFileContent({ ext, size, properties, tags, links, embeds }: RecordedFile): string {
  const frontmatter = JSON.stringify(properties, serializeLink);
  const propertyLinkCount = frontmatter.match(/\]\]"|\)"/g)?.length ?? 0;
  const lines = [
    `---\n${frontmatter}\n---`,
    ...tags.filter((tag) => !frontmatter.includes(`"${tag}"`)).map((tag) => `#${tag}`),
    ...links
      .slice(propertyLinkCount, links.length - embeds.length)
      .map(({ path, display }) => `[[${path}|${display}]]`),
    ...embeds.map(({ path, display }) => `![[${path}|${display}]]`),
  ];
  const text = ext === 'md' ? lines.join('\n').replace(/\[\[([^|\]]+)\|([^\]]+)\]\]$/gm, stripDefaultLabel) : '';
  return text + '\n'.repeat(Math.max(0, size - Buffer.byteLength(text)));
}

/** Removes `label` if it is Obsidian's default display text, which is recorded for a link that has no label. */
function stripDefaultLabel(link: string, target: string, label: string): string {
  return label === target.replaceAll('#', ' > ') ? `[[${target}]]` : link;
}

export const replayExpressions: Replay = (file, compare) => {
  const { context, cases } = readJson<Recording>(file);
  const files = Object.fromEntries(
    context.files.map((recordedFile) => [recordedFile.path, reconstructFileContent(recordedFile)]),
  );
  return withTemporaryVault({ files, now: context.now, timeZone: context.timezone }, async (client) => {
    for (const { expression, expected, assertion } of cases.filter(({ knownDivergence }) => !knownDivergence)) {
      const query = JSON.stringify({
        filters: `file.path == ${JSON.stringify(context.file.path)}`,
        formulas: { ...context.formulas, result: expression },
        views: [{ type: 'table', name: 'Result', order: ['formula.result'] }],
      });
      const { text, isError } = await callForText(client, 'obsidian_run_query', { language: 'base', query });
      const page = isError ? undefined : (JSON.parse(text) as { items: { values: object }[]; warnings?: string[] });
      // A formula that fails yields null and a warning.
      const [value] =
        page && !page.warnings ? (Object.values(page.items[0]?.values ?? {}) as unknown[]) : [ERROR_RESULT];
      if (assertion === 'range01') compare(expression, typeof value === 'number' && value >= 0 && value < 1, true);
      else compare(expression, value, Object.hasOwn(expected ?? {}, 'error') ? ERROR_RESULT : expected);
    }
  });
};

/** Runs every view in the vault. There are no recorded results, so a view passes if it returns no error. */
export const replayViews: Replay = (sourceDirectory, compare) =>
  withTemporaryVault({ sourceDirectory }, async (client, vaultDirectory) => {
    const files = await fetchAllRows<{ path: string }>(client, 'obsidian_list_notes', { recursive: true });
    for (const { path } of files?.filter((file) => file.path.endsWith('.base')) ?? []) {
      const { views } = parse(fs.readFileSync(`${vaultDirectory}/${path}`, 'utf8')) as { views: { name: string }[] };
      for (const { name: view } of views) {
        const { text, isError } = await callForText(client, 'obsidian_query_base', { path, view });
        compare(`${path}#${view}`, isError ? text : 'rows', 'rows');
      }
    }
  });
