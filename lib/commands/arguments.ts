// Argument schemas that several commands share.
import * as z from 'zod';
import { LIMITS } from '../core/limits.ts';
import { TASK_STATUSES } from '../query/tasks.ts';

type IntegerSchema = z.ZodType<number>;

/** A tag, name, heading or path. An empty string is treated as absent. */
export const shortText = z.string().max(LIMITS.nameCharacters);
/** Like `shortText`, but never empty. */
export const name = shortText.min(1);
export const notePath = name.describe('Path or note name');
export const directoryArgument = shortText.optional();
export const flag = z.boolean().optional();
export const count = z.number().int().min(0);
export const names = z.array(shortText).max(LIMITS.listEntries);
export const mapping = z.record(z.string(), z.unknown());
export const occurrence = count.min(1).optional().describe('Which of several such headings, from 1');
export const contextLines = createClampedInteger(0, 20, count).describe('Lines around each match');
export const position = z.enum(['end', 'start']).optional();
export const day = z.string().optional().describe('YYYY-MM-DD, today (default), yesterday or tomorrow');
export const time = z.string().optional().describe('ISO date or time');
export const taskStatus = z.enum(TASK_STATUSES).default('open');

/** Text to write into a note. Unlike other arguments, `""` is a value and not treated as absent. */
export const noteText = z.string().meta({ noteText: true });

/** Returns an integer schema that clamps a value above `maxValue` instead of rejecting it. */
export function createClampedInteger(
  defaultValue: number,
  maxValue: number,
  schema: z.ZodNumber = count.min(1),
): IntegerSchema {
  return schema.default(defaultValue).overwrite((value) => Math.min(value, maxValue));
}

export function pageArguments(
  defaultLimit: number = 50,
  maxLimit: number = 1000,
): Record<'limit' | 'offset', IntegerSchema> {
  return { limit: createClampedInteger(defaultLimit, maxLimit), offset: count.default(0) };
}

export const readWindow = {
  offset: count.optional().describe('Lines to skip'),
  limit: count.min(1).optional().describe('Maximum lines'),
  column: count.optional().describe('From nextColumn'),
};
