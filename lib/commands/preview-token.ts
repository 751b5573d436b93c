// The change card's data for a write, and the token that ties a preview to the write that applies it. The data is sent
// in `_meta`, so it costs the model no context.
import { createHash, randomBytes } from 'node:crypto';
import type { ChangeSummary } from '../changes/summary.ts';
import type { ChangeReport } from '../changes/report.ts';
import type { FileDiff } from '../changes/preview.ts';
import { isSettingsStep, toStoredStep, getStepContents, type ChangeHeader, type Step } from '../changes/steps.ts';
import { createInvalidArgumentError, VaultError } from '../core/errors.ts';
import type { VaultView } from '../view/vault-view.ts';
import type { Context } from './command.ts';

export interface ChangeView {
  summaryData: ChangeSummary;
  files: FileDiff[];
  /** The number of files omitted from `files` because of the size limit. */
  filesOmitted: number;
  unchanged: boolean;
  report: ChangeReport;
  /** Set for a preview. A call that passes it as `if_diff` is rejected unless it makes exactly the previewed change. */
  token?: string;
}

/** The key of a result's `ChangeView`. A symbol, so that it is not serialized. */
export const CHANGE_VIEW = Symbol('change view');

/**
 * The nondeterministic inputs of a plan. A preview and the write that applies it share them, so that their steps are
 * identical.
 */
export interface PreviewSeed {
  now: Date;
  seed: string;
}

const TOKEN_PATTERN = /^(\d{1,15})\.([\da-f]{32})\.[\da-f]{32}$/;

/** Returns the seed encoded in the `if_diff` value `token`, or a new seed if `token` is undefined. */
export function getPreviewSeed(token: unknown): PreviewSeed {
  if (token === undefined) return { now: new Date(), seed: randomBytes(16).toString('hex') };
  const [, time, seed] = TOKEN_PATTERN.exec(typeof token === 'string' ? token : '') ?? [];
  if (seed !== undefined) return { now: new Date(Number(time)), seed };
  throw createInvalidArgumentError('if_diff is not a preview token. Omit it.');
}

/** Returns a generator of version 4 UUIDs, whose sequence is determined by `seed`. */
export function createIdGenerator({ seed }: PreviewSeed): () => string {
  let idCount = 0;
  return () =>
    createHash('sha256')
      .update(`${seed}.${idCount++}`)
      .digest('hex')
      .replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-a$4-$5');
}

export function computePreviewToken({ now, seed }: PreviewSeed, steps: readonly Step[]): string {
  const hash = createHash('sha256');
  // Settings follow from the other steps, and a hash of them would let a caller test guesses at their secrets.
  for (const step of steps.filter((candidate) => !isSettingsStep(candidate)).map(toStoredStep)) {
    const texts = getStepContents(step);
    hash.update(JSON.stringify({ ...step, before: undefined, bytes: texts.map(({ length }) => length) }));
    for (const bytes of texts) hash.update(bytes);
  }
  return `${now.getTime()}.${seed}.${hash.digest('hex').slice(0, 32)}`;
}

/** Returns the `steps` that may be disclosed to the caller. */
export function filterVisibleSteps(vault: VaultView, steps: readonly Step[]): Step[] {
  return steps.filter((step) => !vault.isHidden(step.path) && !(step.kind === 'replace' && step.undisclosed));
}

/**
 * Returns the change that applied the preview `token` of `tool`. The history stores no tokens, so each candidate's token
 * is recomputed from its steps.
 */
export function findAppliedChange(
  token: unknown,
  tool: string,
  { vault, visibleHistory }: Context,
): ChangeHeader | undefined {
  if (token === undefined) return undefined;
  const previewSeed = getPreviewSeed(token);
  const now = new Date();
  return visibleHistory
    .listChanges(now)
    .changes.filter((change) => change.tool === tool && new Date(change.time) >= previewSeed.now)
    .find(
      ({ id }) =>
        computePreviewToken(previewSeed, filterVisibleSteps(vault, visibleHistory.getChange(id, now).steps)) === token,
    );
}

/** Returns a CONFLICT error if the preview `token` was already applied. */
export function getAlreadyAppliedError(token: unknown, tool: string, context: Context): VaultError | undefined {
  const appliedChange = findAppliedChange(token, tool, context);
  if (appliedChange === undefined) return undefined;
  const message = `This preview has been applied already, as change ${appliedChange.id}.`;
  return new VaultError('CONFLICT', message).withDetails({ kind: 'previewApplied', changeId: appliedChange.id });
}
