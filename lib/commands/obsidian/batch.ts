import * as z from 'zod';
import type { BatchSummary } from '../../changes/summary.ts';
import { getResultWarnings, type ToolResult } from '../../changes/outcome.ts';
import { createInvalidArgumentError, quote, quoteAll, VaultError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { measureJsonBytes } from '../../core/result-size.ts';
import { takeWithinBudget, truncateToBudget, truncateWarnings, omitIfEmpty } from '../../view/pagination.ts';
import { mapping, name } from '../arguments.ts';
import { defineCommand, isWritingCommand, type Command, type WritingCommand } from '../command.ts';
import { parseArguments } from '../schema.ts';
import { executeSteps, labelError, type BatchProgress, type BatchStep } from './batch-run.ts';
import { MAX_SELECTED_NOTE_COUNT, omitEmptyConditions, selectSchema } from './batch-select.ts';

const stepSchema = z.strictObject({
  tool: name,
  arguments: mapping.default({}),
  paths: z.array(z.string()).optional().describe('Runs the step once for each, as its path'),
  select: selectSchema.describe(`In place of paths, as in query_notes; up to ${MAX_SELECTED_NOTE_COUNT}`),
});

const NON_BATCHABLE_TOOLS = ['obsidian_batch', 'obsidian_undo'];
const BATCH_LEVEL_ARGUMENTS = ['vault', 'dry_run'];
const MAX_STEP_SUMMARY_COUNT = 2;
/** 8,000 bytes, less 200 for `changeId` and a notice. */
const MAX_BATCH_RESULT_BYTES = 7800;

function getStepCommand(tool: string, servedCommands: readonly Command[]): WritingCommand {
  const batchableCommands = servedCommands
    .filter(isWritingCommand)
    .filter((command) => !NON_BATCHABLE_TOOLS.includes(command.name));
  const command =
    batchableCommands.find((candidate) => candidate.name === tool) ??
    batchableCommands.find((candidate) => candidate.name === `obsidian_${tool}`);
  if (command) return command;
  const names = batchableCommands.map((candidate) => candidate.name.replace(/^obsidian_/, ''));
  throw createInvalidArgumentError(`${quote(tool)} cannot be a step. Use one of: ${quoteAll(names, 40)}.`);
}

function parseSelectInput(command: WritingCommand, rawInput: ToolResult, paths: readonly string[]): ToolResult {
  const pathArgument = ['path', 'paths'].find((argumentName) => argumentName in command.input);
  if (pathArgument === undefined)
    throw createInvalidArgumentError(`${command.name} takes no path, so its step cannot have select. Remove select.`);
  if (paths.length > 0 || [rawInput[pathArgument] ?? []].flat().some((path) => path !== ''))
    throw createInvalidArgumentError('Pass either select or path or paths, not several.');
  // Any path validates the other arguments.
  return parseArguments(command, { ...rawInput, [pathArgument]: 'note' });
}

function parseStep(step: z.output<typeof stepSchema>, label: string, servedCommands: readonly Command[]): BatchStep {
  const { tool, arguments: rawInput, paths = [] } = step;
  const command = getStepCommand(tool, servedCommands);
  const misplacedArgument = BATCH_LEVEL_ARGUMENTS.find(
    (argumentName) => Boolean(rawInput[argumentName]) && rawInput[argumentName] !== 'false',
  );
  if (misplacedArgument !== undefined)
    throw createInvalidArgumentError(`${misplacedArgument} belongs to the batch, not to a step. Move it there.`);
  const select = omitEmptyConditions(step.select);
  if (select) return { command, select, runs: [{ label, input: parseSelectInput(command, rawInput, paths) }] };
  if (paths.length === 0) {
    const input = parseArguments(command, rawInput);
    if (step.select && 'paths' in command.input && (input.paths ?? input.folder) === undefined)
      throw createInvalidArgumentError('select is empty. Add a condition, or omit select for all notes.');
    return { command, runs: [{ label, input }] };
  }
  if ((rawInput.path ?? '') !== '') throw createInvalidArgumentError('Pass either path or paths, not both.');
  const runs = paths.map((path) => ({
    label: `${label}, for ${quote(path)}`,
    input: parseArguments(command, { ...rawInput, path }),
  }));
  return { command, runs: runs as BatchStep['runs'] };
}

/** Expands `steps` into runs, and validates the arguments of all of them before any is executed. */
function parseSteps(steps: readonly z.output<typeof stepSchema>[], servedCommands: readonly Command[]): BatchStep[] {
  const runCount = steps.reduce((sum, { paths }) => sum + (paths?.length || 1), 0);
  if (runCount > LIMITS.batchRuns)
    throw new VaultError(
      'TOO_LARGE',
      `The steps make ${runCount} runs, and the maximum is ${LIMITS.batchRuns}. Split it.`,
    );
  if (steps.length === 0) throw createInvalidArgumentError('steps is empty. Pass at least one {tool, arguments}.');
  return steps.map((step, index) => {
    const label = `Step ${index + 1}`;
    try {
      return parseStep(step, label, servedCommands);
    } catch (error) {
      throw labelError(label, error);
    }
  });
}

/**
 * Truncates a batch's result to `MAX_BATCH_RESULT_BYTES`. Warnings and broken links take priority over the steps' results,
 * since the user must see them.
 */
function truncateResult({ results, ...result }: ToolResult): ToolResult {
  const allWarnings = getResultWarnings(result);
  const brokenLinks = result.brokenLinks ? truncateToBudget(result.brokenLinks, MAX_BATCH_RESULT_BYTES / 2) : undefined;
  const warnings = truncateWarnings(allWarnings, MAX_BATCH_RESULT_BYTES * 0.8 - measureJsonBytes(brokenLinks ?? null));
  const diagnostics = { brokenLinks, warnings: omitIfEmpty(warnings) };
  const stepResults = results as ToolResult[];
  const includedResults = takeWithinBudget(
    stepResults.map((stepResult) => truncateToBudget(stepResult, MAX_BATCH_RESULT_BYTES / 4)),
    MAX_BATCH_RESULT_BYTES - measureJsonBytes({ ...result, ...diagnostics }),
  );
  return {
    ...result,
    results: includedResults,
    resultsOmitted: stepResults.length - includedResults.length || undefined,
    ...diagnostics,
  };
}

function buildBatchSummary(outcomes: BatchProgress['outcomes']): BatchSummary {
  const steps = outcomes.slice(0, MAX_STEP_SUMMARY_COUNT).map(({ summary }) => summary);
  return { kind: 'batch', steps, omittedStepCount: outcomes.length - steps.length };
}

export const batch = defineCommand({
  name: 'obsidian_batch',
  title: 'Make several changes at once',
  description:
    'Runs writing tools in order as one change, with one diff and one undo. Use it whenever a job takes more than one write. ' +
    'Each step sees what the earlier ones did; if one fails, nothing is written.',
  destructive: true,
  input: { steps: z.array(stepSchema).describe(`At most ${LIMITS.batchRuns} runs`) },
  async edit(input, context) {
    const { vault: draft } = context;
    const steps = parseSteps(input.steps, await context.loadServedCommands());
    await draft.prefetchNotes(input.steps.flatMap(({ paths = [] }) => paths));
    const { outcomes, warnings, runLabelsByPath, results: runResults } = await executeSteps(context, steps);
    const isPreview = 'dry_run' in input && input.dry_run === true;
    const results = runResults.map((result) => ({
      ...result,
      warnings: undefined,
      revision: isPreview ? undefined : result.revision,
    }));
    return {
      summary: buildBatchSummary(outcomes),
      subjects: [...new Set(outcomes.flatMap(({ subjects }) => subjects))],
      result: { filesChanged: draft.getChanges().length, results, warnings: [...warnings.values()] },
      truncateResult,
      // No suffix, since the commit's error already states what was written.
      labelStepError: (path, error) => labelError(runLabelsByPath.get(path) ?? 'The batch', error, ''),
    };
  },
});
