// The pipeline of every write: edit a draft, validate it, then preview or commit it.
import { formatSummary } from '../changes/summary.ts';
import { validateDraft } from '../changes/validation/validate-draft.ts';
import type { Draft } from '../changes/draft/draft.ts';
import { updateLinks } from '../changes/links/update-links.ts';
import { getResultWarnings, type Outcome, type ToolResult } from '../changes/outcome.ts';
import { diffByFile, previewSteps } from '../changes/preview.ts';
import type { ChangeReport } from '../changes/report.ts';
import { isSettingsStep, type Step } from '../changes/steps.ts';
import { VaultError } from '../core/errors.ts';
import type { Vault } from '../vault/vault.ts';
import { omitIfEmpty } from '../view/pagination.ts';
import { checkAttachmentsStayHidden } from './attachment-disclosure.ts';
import { toStoredReport } from './change-report.ts';
import {
  getAlreadyAppliedError,
  CHANGE_VIEW,
  createIdGenerator,
  getPreviewSeed,
  filterVisibleSteps,
  computePreviewToken,
  type ChangeView,
} from './preview-token.ts';
import { reportUnresolvedLinks } from './unresolved-links.ts';
import type { Context, EditContext, WritingCommand } from './command.ts';

type WriteContext = Omit<Context, 'vault' | 'now' | 'newId'>;

interface PlannedWrite {
  outcome: Outcome;
  steps: Step[];
  /** The steps that may be disclosed to the caller. */
  visibleSteps: Step[];
  result: ToolResult;
  report: ChangeReport;
}

const MAX_REPORTED_WARNING_COUNT = 50;
const PREVIEW_OUTDATED_MESSAGE =
  'The notes have changed since this preview. Nothing was written; ask for a new preview.';
/** With any other error code, a call whose preview succeeded can fail only because the notes have changed. */
const CONTENT_INDEPENDENT_CODES = ['IO', 'TIMEOUT', 'NOT_ALLOWED'];

/**
 * Throws CONFLICT unless `expectedRevision` is the file's revision before the draft, which is the one that the caller
 * can have read.
 */
function checkRevision(draft: Draft, { revisionTarget: found }: Outcome, expectedRevision: unknown): void {
  if (expectedRevision === undefined) return;
  const initialRevision = found && draft.getInitialRevision(found.path);
  const actualRevision = initialRevision === undefined ? found?.revision : initialRevision;
  if (expectedRevision === actualRevision) return;
  const cause = actualRevision
    ? 'has changed since that revision was read'
    : 'has no revision: it does not exist, or is a directory';
  throw new VaultError('CONFLICT', `The note ${cause}. Read it again, and redo the edit on its current text.`);
}

/** Runs the `edit` of a single call or of one batch step, checks `if_revision`, and repairs links. */
export async function editDraft(command: WritingCommand, input: ToolResult, context: EditContext): Promise<Outcome> {
  const outcome = await command.edit(input, context);
  checkRevision(context.vault, outcome, input.if_revision);
  return updateLinks(context.vault, outcome);
}

/** Returns the steps of `draft`, or none if they only move files away and back. */
function getEffectiveSteps(draft: Draft): Step[] {
  const steps = draft.getSteps();
  const isRoundTrip =
    draft.moved.length > 0 &&
    draft.moved.every(({ origin }) => draft.getCurrentPath(origin) === origin) &&
    steps.every(({ kind }) => kind !== 'create' && kind !== 'replace');
  return isRoundTrip ? [] : steps;
}

async function planWrite(
  draft: Draft,
  command: WritingCommand,
  input: ToolResult,
  context: WriteContext,
): Promise<PlannedWrite> {
  const previewSeed = getPreviewSeed(input.if_diff);
  const editContext = { ...context, vault: draft, now: previewSeed.now, newId: createIdGenerator(previewSeed) };
  const createOutdatedError = (): VaultError =>
    getAlreadyAppliedError(input.if_diff, command.name, editContext) ??
    new VaultError('CONFLICT', PREVIEW_OUTDATED_MESSAGE).withDetails({ kind: 'previewOutdated' });
  await draft.protectRulesNote(context.settings);
  const outcome = await editDraft(command, input, editContext).catch((error: unknown) => {
    const dependsOnContent = error instanceof VaultError && !CONTENT_INDEPENDENT_CODES.includes(error.code);
    throw input.if_diff !== undefined && dependsOnContent ? createOutdatedError() : error;
  });
  await checkAttachmentsStayHidden(draft, editContext);
  const { brokenLinks, warnings } = await validateDraft(draft, context.settings, outcome);
  const ownerWarnings = [...warnings, ...getResultWarnings(outcome.result)];
  const report: ChangeReport = {
    warnings: omitIfEmpty(ownerWarnings.slice(0, MAX_REPORTED_WARNING_COUNT)),
    brokenLinks,
    skipped: outcome.undoPart && (outcome.result.skipped as string[] | undefined),
  };
  if (ownerWarnings.length > MAX_REPORTED_WARNING_COUNT)
    report.warnings?.push(`And ${ownerWarnings.length - MAX_REPORTED_WARNING_COUNT} more.`);
  const unresolvedLinkFields = outcome.undoes === undefined ? await reportUnresolvedLinks(editContext) : {};
  const result = { ...outcome.result, brokenLinks, ...unresolvedLinkFields };
  if (warnings.length + draft.hints.size > 0) Object.assign(result, { warnings: [...ownerWarnings, ...draft.hints] });
  const steps = getEffectiveSteps(draft);
  if (steps.length === 0) Object.assign(result, { unchanged: true });
  const visibleSteps = filterVisibleSteps(draft, steps);
  Object.assign(result, { settingsUpdated: omitIfEmpty(visibleSteps.filter(isSettingsStep).map(({ path }) => path)) });
  if (input.if_diff !== undefined && input.if_diff !== computePreviewToken(previewSeed, visibleSteps))
    throw createOutdatedError();
  const truncatedResult = outcome.truncateResult?.(result) ?? result;
  if (context.showsCard) {
    const token = input.dry_run ? computePreviewToken(previewSeed, visibleSteps) : undefined;
    const files = await diffByFile(draft, visibleSteps);
    const view: ChangeView = {
      summaryData: outcome.summary,
      ...files,
      unchanged: steps.length === 0,
      report,
      token,
    };
    Object.assign(truncatedResult, { [CHANGE_VIEW]: view });
  }
  return { outcome, steps, visibleSteps, result: truncatedResult, report };
}

/**
 * Rethrows `error`, labelled with its batch step if it has a `stepPath`. Some errors, such as for a read-only file, are
 * detected only on disk.
 */
function throwLabelledError({ labelStepError }: Outcome, error: unknown): never {
  throw labelStepError && error instanceof VaultError && error.stepPath !== undefined
    ? labelStepError(error.stepPath, error)
    : error;
}

async function previewWrite(
  vault: Vault,
  command: WritingCommand,
  input: ToolResult,
  context: WriteContext,
): Promise<ToolResult> {
  const draft = await vault.createDraft(context.signal);
  const plannedWrite = await planWrite(draft, command, input, context);
  await vault.check(plannedWrite.steps).catch((error: unknown) => throwLabelledError(plannedWrite.outcome, error));
  const diff = await previewSteps(plannedWrite.visibleSteps, (origin) => draft.getCurrentPath(origin) ?? origin);
  return { dryRun: true, ...plannedWrite.result, revision: undefined, ...diff };
}

export function runWrite(
  vault: Vault,
  command: WritingCommand,
  input: ToolResult,
  context: WriteContext,
): Promise<ToolResult> {
  if (context.caller.readOnly)
    throw new VaultError('NOT_ALLOWED', 'This connection may only read. Sign in again, and allow editing.');
  const { offerUpload } = context.caller;
  if (offerUpload && !context.upload && command.awaitsUpload?.(input)) {
    const previewPromise = previewWrite(
      vault,
      command,
      { ...input, if_diff: undefined },
      { ...context, upload: 'awaited' },
    );
    return input.dry_run ? previewPromise : previewPromise.then((result) => offerUpload(vault.root.folder, result));
  }
  if (input.dry_run) return previewWrite(vault, command, input, context);
  return vault.edit(async (draft, commit) => {
    const { outcome, steps, result, report } = await planWrite(draft, command, input, context);
    if (steps.length === 0) return result;
    const { subjects, undoes, undoPart } = outcome;
    const summary = formatSummary(outcome.summary);
    const change = {
      tool: command.name,
      client: context.caller.client,
      summary,
      subjects,
      undoes,
      undoPart,
      renames: draft.recordedRenames.length > 0 ? draft.recordedRenames : undefined,
      report: await toStoredReport(draft, report),
      steps,
    };
    const changeId = await commit(change).catch((error: unknown) => throwLabelledError(outcome, error));
    vault.returnedRevisions.recordCommit(steps);
    return { ...result, changeId };
  }, context.signal);
}
