import * as z from 'zod';
import { MAX_RESULT_BYTES, measureJsonBytes } from '../../core/result-size.ts';
import { buildBacklinkWarnings, readBacklinkPage } from '../../query/backlink-page.ts';
import {
  findDuplicateNotes,
  findEmptyNotes,
  findInvalidFrontmatter,
  findUnusedAttachments,
} from '../../query/maintenance-reports.ts';
import { findBrokenAnchors, buildNoteGraph, findUnresolvedTargets } from '../../query/link-reports.ts';
import { findIncomingReferences } from '../../query/links.ts';
import { toSameRow, pageOf, omitIfEmpty, truncateWarnings } from '../../view/pagination.ts';
import { buildScopeWarnings } from '../../query/warnings.ts';
import { contextLines, directoryArgument, notePath, pageArguments } from '../arguments.ts';
import { defineCommand } from '../command.ts';
import { resolveLinkSubject, getOutgoingLinkPage } from '../shared-queries.ts';

export const getBacklinks = defineCommand({
  name: 'obsidian_get_backlinks',
  title: 'Show the links of a note',
  description:
    'Lists the links to a note, with their lines, the links from it, and its mentions in properties and HTML. The note need not exist yet.',
  input: { path: notePath, context_lines: contextLines, ...pageArguments() },
  async run(input, { vault }) {
    const subject = await resolveLinkSubject(vault, input.path);
    const outgoing = await getOutgoingLinkPage(vault, subject, input, MAX_RESULT_BYTES / 2);
    const snapshot = await vault.snapshot();
    const incoming = findIncomingReferences(snapshot, subject.path);
    const mentions = await readBacklinkPage(vault, incoming.mentions, input, { budget: MAX_RESULT_BYTES / 4 });
    const byteBudget = MAX_RESULT_BYTES - measureJsonBytes([subject.path, outgoing, mentions]);
    const backlinks = await readBacklinkPage(vault, incoming.links, input, {
      warnings: buildBacklinkWarnings(snapshot, subject.path),
      budget: byteBudget,
    });
    const warnings = omitIfEmpty([...new Set([...(backlinks.warnings ?? []), ...(outgoing.warnings ?? [])])]);
    return {
      path: subject.path,
      exists: subject.exists ? undefined : false,
      backlinks: { ...backlinks, warnings: undefined },
      outgoing: { ...outgoing, warnings: undefined },
      mentions,
      warnings,
    };
  },
});

/** The maintenance reports, whose result is a list of rows. */
const LIST_REPORTS = {
  unused_attachments: findUnusedAttachments,
  duplicates: findDuplicateNotes,
  empty: findEmptyNotes,
  invalid_frontmatter: findInvalidFrontmatter,
};
const LIST_REPORT_NAMES = Object.keys(LIST_REPORTS) as (keyof typeof LIST_REPORTS)[];

export const graph = defineCommand({
  name: 'obsidian_graph',
  title: "Check a vault's links and health",
  description:
    'Reports on the link graph and on what needs cleaning up. Orphans have no links, hubs the most, and removing a bridge splits the graph. A finding is a signal, not an order to add links.',
  input: {
    report: z.enum(['stats', 'orphans', 'hubs', 'bridges', 'unresolved', 'broken_anchors', ...LIST_REPORT_NAMES]),
    folder: directoryArgument,
    ...pageArguments(),
  },
  async run(input, context) {
    const { vault } = context;
    const { report } = input;
    const directory = await vault.resolveDirectory(input.folder);
    const snapshot = (await vault.snapshot()).includeDirectory(directory);
    const followsLinks = report !== 'duplicates' && report !== 'empty' && report !== 'invalid_frontmatter';
    const warnings = buildScopeWarnings(snapshot, { folder: directory, parsed: followsLinks && 'links' });
    if (report === 'stats')
      return { ...buildNoteGraph(snapshot, directory).computeStatistics(), warnings: omitIfEmpty(warnings) };
    if (report === 'orphans' || report === 'hubs' || report === 'bridges')
      return pageOf(
        buildNoteGraph(snapshot, directory).buildReport(report),
        input,
        ({ node, degree }) => ({ path: node, degree }),
        {
          warnings,
        },
      );
    if (report === 'unresolved' || report === 'broken_anchors') {
      const { createLinkSuggester } = await import('../link-suggestions.ts');
      const suggester = await createLinkSuggester(context);
      if (report === 'unresolved')
        return pageOf(
          findUnresolvedTargets(snapshot, directory),
          input,
          (row) => ({ ...row, suggestion: suggester.suggestFile(row.target, row.sources) }),
          { warnings },
        );
      return pageOf(
        findBrokenAnchors(snapshot, directory),
        input,
        ({ row, targetPath, subpath }) => ({ ...row, suggestion: suggester.suggestAnchor(targetPath, subpath) }),
        { warnings },
      );
    }
    if (report !== 'unused_attachments')
      return pageOf<object, object>(await LIST_REPORTS[report](snapshot, directory, vault), input, toSameRow, {
        warnings,
      });
    // A file in any directory could reference the attachment.
    const unreadFileWarnings = buildScopeWarnings(snapshot, { kinds: ['note', 'canvas', 'base'], excluded: true });
    const bookmarks = JSON.stringify((await vault.readSettings('bookmarks.json')) ?? '');
    return pageOf(await LIST_REPORTS[report](snapshot, directory, vault, bookmarks), input, toSameRow, {
      warnings: unreadFileWarnings,
    });
  },
});

export const relatedNotes = defineCommand({
  name: 'obsidian_related_notes',
  title: 'Find related notes',
  description:
    'Suggests links for a note: the most similar notes not yet linked either way, and the lines that mention its name or an alias without a link.',
  input: { path: notePath, ...pageArguments(10) },
  async run(input, { vault }) {
    const { findUnlinkedMentions } = await import('../../query/related/unlinked-mentions.ts');
    const { findSimilarNotes } = await import('../../query/related/similar.ts');
    const note = await vault.note(input.path);
    const snapshot = await vault.snapshot();
    const warnings = truncateWarnings(buildScopeWarnings(snapshot));
    const budget = (MAX_RESULT_BYTES - measureJsonBytes([note.path, warnings])) / 2;
    const { best, total } = findSimilarNotes(snapshot, note, input.offset + input.limit);
    const paths = best.map((path) => ({ path }));
    return {
      path: note.path,
      similar: pageOf(paths, input, toSameRow, { total, budget }),
      mentions: await findUnlinkedMentions(vault, snapshot, note, input, budget),
      warnings: omitIfEmpty(warnings),
    };
  },
});
