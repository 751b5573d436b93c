// The journals of a Logseq graph.
import { escapeFormat } from '../../formats/date-names.ts';
import type { Note } from '../../formats/note.ts';
import {
  extractLogseqTemplate,
  findLogseqVariable,
  substituteLogseqVariables,
} from '../../formats/plugins/logseq-template.ts';
import { LOGSEQ_CONFIG } from '../../index/logseq-paths.ts';
import { isNoteFile } from '../../index/vault-file.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { isLogseqGraph } from '../logseq.ts';
import type { NewNoteValues, Period, Series } from './series.ts';

/** Maps Logseq's date tokens to Moment's, where they differ. */
const MOMENT_TOKENS: Record<string, string> = {
  yyyy: 'YYYY',
  yy: 'YY',
  dd: 'DD',
  do: 'Do',
  d: 'D',
  EEEE: 'dddd',
  EEE: 'ddd',
  EE: 'ddd',
  E: 'ddd',
};

function toMomentFormat(format: string): string {
  return format.replace(
    /'[^']*'|y+|do|d+|E+/g,
    (token) => MOMENT_TOKENS[token] ?? escapeFormat(token.replaceAll("'", '')),
  );
}

/** Returns undefined if no page has the template `name`. Logseq then also leaves the journal empty. */
async function renderJournalTemplate(
  vault: VaultView,
  name: string,
  titleFormat: string,
  { date, now }: NewNoteValues,
): Promise<{ note: Note; text: string } | undefined> {
  const formatLink = (dayOffset: number): string => `[[${date.clone().add(dayOffset, 'day').format(titleFormat)}]]`;
  const values = new Map([
    ['yesterday', formatLink(-1)],
    ['today', formatLink(0)],
    ['current page', formatLink(0)],
    ['tomorrow', formatLink(1)],
    ['time', now.format('HH:mm')],
  ]);
  // The index has no property of a block's later lines, so the pages are read until one has the template.
  for await (const notes of vault.scanContents((await vault.snapshot()).files.filter(isNoteFile))) {
    for (const note of notes.filter(({ text }) => text.includes('template::'))) {
      const text = extractLogseqTemplate(note.text, name);
      if (text !== undefined) return { note, text: substituteLogseqVariables(text, values) };
    }
  }
  return undefined;
}

export async function readLogseqSeries(vault: VaultView, period: Period): Promise<Series[]> {
  if (period !== 'daily' || !(await isLogseqGraph(vault))) return [];
  const config = (await vault.load(LOGSEQ_CONFIG, true)).content?.text ?? '';
  // Skips comments, which start with a semicolon: the default file has a commented example of each setting.
  const getSetting = (keyPattern: string): string | undefined =>
    new RegExp(`^[^;\\n]*:${keyPattern}\\s+"([^"]+)"`, 'm').exec(config)?.[1];
  const templateName = getSetting(String.raw`default-templates\s*\{\s*:journals`);
  const titleFormat = toMomentFormat(getSetting('journal/page-title-format') ?? 'MMM do, yyyy');
  return [
    {
      period,
      source: `Logseq's settings (${LOGSEQ_CONFIG})`,
      origin: 'core',
      directory: getSetting('journals-directory') ?? 'journals',
      format: toMomentFormat(getSetting('journal/file-name-format') ?? 'yyyy_MM_dd'),
      templates: [],
      ...(templateName !== undefined && {
        renderOwnTemplate: (note) => renderJournalTemplate(vault, templateName, titleFormat, note),
        findUnsupportedVariable: findLogseqVariable,
      }),
    },
  ];
}
