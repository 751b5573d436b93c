// Runs the validated steps of a batch on a draft, and collects their results and warnings.
import { getResultWarnings, type Outcome, type ToolResult } from '../../changes/outcome.ts';
import { appendToGroup } from '../../core/collections.ts';
import { quote, VaultError } from '../../core/errors.ts';
import type { VaultPath } from '../../core/paths.ts';
import type { EditContext, WritingCommand } from '../command.ts';
import {
  countResults,
  MAX_SELECTED_NOTE_COUNT,
  omitNotesAtDestination,
  resolveSelection,
  type StepSelection,
} from './batch-select.ts';

/** One tool call. A step with `paths` or `select` has one run per path. */
interface BatchRun {
  /** Identifies the run in an error or warning. */
  label: string;
  input: ToolResult;
}

/** If `select` is set, `runs` has one run, whose paths are filled in when the step starts. */
export interface BatchStep {
  command: WritingCommand;
  runs: [BatchRun, ...BatchRun[]];
  select?: StepSelection;
}

/** What the steps so far have done. */
export interface BatchProgress {
  outcomes: Pick<Outcome, 'summary' | 'subjects'>[];
  results: ToolResult[];
  /** Maps each warning to its labelled form. */
  warnings: Map<string, string>;
  /** Maps each path to the label of the first run that modified it. */
  runLabelsByPath: Map<VaultPath, string>;
}

/** Limits the runs of all steps together, including those of `select`. */
const MAX_TOTAL_RUN_COUNT = 5 * MAX_SELECTED_NOTE_COUNT;
const MAX_SELECT_WARNING_COUNT = 3;

export function labelError(label: string, error: unknown, suffix: string = ' Nothing was written.'): unknown {
  if (!(error instanceof VaultError)) return error;
  return new VaultError(error.code, `${label}: ${error.message}${suffix}`).withDetails(error.details);
}

function addWarning({ warnings }: BatchProgress, label: string, warning: string): void {
  if (!warnings.has(warning)) warnings.set(warning, `${label}: ${warning}`);
}

async function executeRun(
  context: EditContext,
  progress: BatchProgress,
  command: WritingCommand,
  { label, input }: BatchRun,
): Promise<ToolResult> {
  const { vault: draft } = context;
  const { outcomes, runLabelsByPath } = progress;
  const { editDraft } = await import('../write-pipeline.ts');
  const { summary, subjects, result } = await editDraft(command, input, context).catch((error: unknown) => {
    throw labelError(label, error);
  });
  outcomes.push({ summary, subjects });
  for (const path of draft.takeModifiedPaths()) if (!runLabelsByPath.has(path)) runLabelsByPath.set(path, label);
  await draft.scheduler.yieldIfDue();
  return result;
}

/** Returns the selected notes of a step, and those among them for which its tool must run. */
async function selectRunPaths(
  context: EditContext,
  progress: BatchProgress,
  { command, runs: [{ label, input }] }: BatchStep,
  select: StepSelection,
): Promise<{ selectedCount: number; paths: readonly VaultPath[] }> {
  const { paths, warnings } = await resolveSelection(context, select);
  if (progress.outcomes.length + paths.length > MAX_TOTAL_RUN_COUNT)
    throw new VaultError(
      'TOO_LARGE',
      `The steps select more than ${MAX_TOTAL_RUN_COUNT} notes in all. Split the batch.`,
    );
  for (const warning of warnings) addWarning(progress, label, warning);
  const isMove = command.name === 'obsidian_move_note' && !input.copy;
  return {
    selectedCount: paths.length,
    paths: isMove ? await omitNotesAtDestination(context.vault, paths, input.destination as string) : paths,
  };
}

/** Runs `step` over the notes that `select` matches now. It adds one result, and a bounded number of warnings. */
async function executeSelectStep(
  context: EditContext,
  progress: BatchProgress,
  step: BatchStep,
  select: StepSelection,
): Promise<void> {
  const { vault: draft } = context;
  const {
    command,
    runs: [{ label, input }],
  } = step;
  const { selectedCount, paths } = await selectRunPaths(context, progress, step, select).catch((error: unknown) => {
    throw labelError(label, error);
  });
  await draft.prefetchNotes(paths);
  const origins = paths.map((path) => draft.getOrigin(path));
  function* generateRuns(): Generator<BatchRun> {
    if (!('path' in command.input)) {
      yield { label, input: { ...input, paths } };
      return;
    }
    for (const [index, selectedPath] of paths.entries()) {
      // An earlier run may have moved the note, as when a folder note takes its directory along.
      const origin = origins[index];
      const path = (origin && draft.getCurrentPath(origin)) ?? selectedPath;
      yield { label: `${label}, for ${quote(path)}`, input: { ...input, path } };
    }
  }
  const results: ToolResult[] = [];
  const labelsByWarning = new Map<string, string[]>();
  for (const run of generateRuns()) {
    const result = await executeRun(context, progress, command, run);
    results.push(result);
    for (const warning of getResultWarnings(result)) appendToGroup(labelsByWarning, warning, run.label);
  }
  for (const [warning, labels] of [...labelsByWarning].slice(0, MAX_SELECT_WARNING_COUNT))
    addWarning(progress, labels.length > 1 ? `${labels[0]} and ${labels.length - 1} more` : `${labels[0]}`, warning);
  if (labelsByWarning.size > MAX_SELECT_WARNING_COUNT)
    addWarning(progress, label, `${labelsByWarning.size - MAX_SELECT_WARNING_COUNT} more warning(s) are omitted.`);
  progress.results.push(countResults(selectedCount, results));
}

async function executeStep(context: EditContext, progress: BatchProgress, step: BatchStep): Promise<void> {
  if (step.select) return executeSelectStep(context, progress, step, step.select);
  for (const run of step.runs) {
    const result = await executeRun(context, progress, step.command, run);
    progress.results.push(result);
    for (const warning of getResultWarnings(result)) addWarning(progress, run.label, warning);
  }
}

export async function executeSteps(context: EditContext, steps: readonly BatchStep[]): Promise<BatchProgress> {
  const progress: BatchProgress = { outcomes: [], results: [], warnings: new Map(), runLabelsByPath: new Map() };
  for (const step of steps) await executeStep(context, progress, step);
  return progress;
}
