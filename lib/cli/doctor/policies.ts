// The part of `vaultwright doctor` that reports what each vault hides and allows to be written.
import fs from 'node:fs';
import nodePath from 'node:path';
import { quote, quoteAll } from '../../core/errors.ts';
import { POLICY_FILE } from '../../vault/policy/policy-file.ts';
import type { AccessPolicy } from '../../vault/policy/policy-monitor.ts';
import type { VaultSet } from '../../vault/vault-set.ts';
import type { Report } from './report.ts';

/** The names that a policy file gets if an editor drops the leading dot or appends an extension. */
const MISNAMED_FILES = ['vaultwright.json', `${POLICY_FILE}.txt`, `${POLICY_FILE}.rtf`];

function describeRestrictions({ hideEntries, writable, readOnly }: AccessPolicy): string[] {
  const quoteEntries = (entries: readonly string[]): string =>
    quoteAll(
      entries.map((entry) => entry || '.'),
      Infinity,
    );
  return [
    ...(hideEntries.length > 0 ? [`hides ${quoteEntries(hideEntries)}`] : []),
    ...writable.map(({ source, entries }) => `allows writes to ${quoteEntries(entries) || 'no path'} (${source})`),
    ...(readOnly ? [`is read-only (${POLICY_FILE})`] : []),
  ];
}

/** Reports the access policy of each vault. Returns the directories of the vaults whose policy file is invalid. */
export async function checkPolicies(report: Report, vaults: VaultSet): Promise<string[]> {
  const { policies, invalidFiles, unmatchedHideEntries, unmatchedWritableEntries } = await vaults.inspectPolicies();
  for (const message of [...invalidFiles.values(), ...unmatchedHideEntries]) report.fail(message);
  for (const message of unmatchedWritableEntries) report.note(message);
  for (const [directory, policy] of policies) {
    const subject = `Vault ${quote(nodePath.basename(directory))}`;
    for (const restriction of describeRestrictions(policy)) report.ok(`${subject} ${restriction}.`);
    for (const name of MISNAMED_FILES.filter((misnamed) => fs.existsSync(nodePath.join(directory, misnamed))))
      report.fail(`${subject} has a file ${quote(name)}, which is ignored. Rename it to ${POLICY_FILE}.`);
  }
  return [...invalidFiles.keys()];
}
