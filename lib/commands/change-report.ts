// Stores a change's report in its record, and returns it later unless that would disclose a hidden file.
import type { ChangeReport, StoredReport } from '../changes/report.ts';
import { onVaultError } from '../core/errors.ts';
import { parseJson } from '../core/json.ts';
import type { VaultPath } from '../core/paths.ts';
import type { VaultView } from '../view/vault-view.ts';
import type { Context } from './command.ts';
import { isPossiblyHidden } from './history-visibility.ts';

/** A string as `quote` formats it. */
const QUOTED_TEXT = /"(?:[^"\\]|\\.)*"/g;
const WITHHELD_REPORT = { warnings: ['The warnings of this change name a file that is missing, and are not shown.'] };

async function isExistingPath(vault: VaultView, text: string): Promise<boolean> {
  const path = await vault.checkPath(text).catch(onVaultError(() => undefined));
  return path !== undefined && path !== '' && (await vault.getPathType(path)) !== 'missing';
}

/** Returns `report` as a record stores it, or undefined if it is empty. */
export async function toStoredReport(vault: VaultView, report: ChangeReport): Promise<StoredReport | undefined> {
  const { warnings = [], brokenLinks, skipped = [] } = report;
  if (warnings.length + skipped.length === 0 && brokenLinks === undefined) return undefined;
  const paths = new Set([...skipped, ...(brokenLinks?.items ?? []).map(({ path }) => path)]);
  for (const quotedText of new Set(warnings.flatMap((warning) => warning.match(QUOTED_TEXT) ?? []))) {
    const text = parseJson(quotedText);
    if (typeof text === 'string' && (await isExistingPath(vault, text))) paths.add(text);
  }
  return { ...report, paths: [...paths] };
}

export async function readVisibleReport(
  context: Context,
  storedReport: StoredReport | undefined,
): Promise<ChangeReport> {
  const { paths = [], ...report } = storedReport ?? {};
  for (const path of paths as VaultPath[])
    if (context.vault.visibility.isFormerPathHidden(path) || (await isPossiblyHidden(context, path)))
      return WITHHELD_REPORT;
  return report;
}
