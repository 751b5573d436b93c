// Converts a command's arguments to JSON Schema, and coerces and validates the values that clients send.
import * as z from 'zod';
import { getOrCreate } from '../core/collections.ts';
import { createInvalidArgumentError, quote, type VaultError } from '../core/errors.ts';
import { isMapping, parseJson } from '../core/json.ts';
import type { Properties } from '../formats/yaml/document.ts';
import { getFullInputShape, type Command } from './command.ts';

export interface ArgumentSchema {
  type: string;
  description?: string;
  enum?: string[];
  default?: unknown;
  items?: ArgumentSchema;
  properties?: Record<string, ArgumentSchema>;
  required?: string[];
}

export type ObjectSchema = ArgumentSchema & { properties: Record<string, ArgumentSchema> };

interface CompiledSchema {
  parser: z.ZodObject;
  schema: ObjectSchema;
  noteTextNames: string[];
}

/** Caches each command's schema, since building one costs more than most calls. */
const compiledSchemas = new WeakMap<Command, CompiledSchema>();

/**
 * Returns `schema` with only the keywords that help a model call the tool. Bounds are omitted to save context, but are
 * still enforced.
 */
function minimizeSchema(schema: ArgumentSchema): ArgumentSchema {
  const { type, description, enum: choices, default: defaultValue, items, properties, required } = schema;
  const keywords = {
    type,
    enum: choices,
    items: items && minimizeSchema(items),
    properties:
      properties &&
      Object.fromEntries(Object.entries(properties).map(([name, property]) => [name, minimizeSchema(property)])),
    required,
    default: defaultValue === 0 || type === 'object' ? undefined : defaultValue,
    description,
  };
  // Drops the keywords that are undefined.
  return JSON.parse(JSON.stringify(keywords)) as ArgumentSchema;
}

function getCompiledSchema(command: Command): CompiledSchema {
  return getOrCreate(compiledSchemas, command, () => {
    const parser = z.object(getFullInputShape(command));
    const { properties, required } = z.toJSONSchema(parser, { io: 'input' }) as unknown as ObjectSchema;
    const noteTextNames = Object.entries(properties).flatMap(([name, property]) =>
      'noteText' in property ? name : [],
    );
    return { parser, schema: minimizeSchema({ type: 'object', properties, required }) as ObjectSchema, noteTextNames };
  });
}

export function getInputSchema(command: Command): ObjectSchema {
  return getCompiledSchema(command).schema;
}

export function isNoteText(command: Command, name: string): boolean {
  return getCompiledSchema(command).noteTextNames.includes(name);
}

export function getOutputSchema({ output }: Command): ObjectSchema | undefined {
  if (output === undefined) return undefined;
  const { $schema: _dialect, ...schema } = z.toJSONSchema(output);
  return schema as ObjectSchema;
}

function isEmptyCollection(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}

function coerceFields(fields: Properties, schemas: Record<string, ArgumentSchema>): Properties {
  const coerceField = (name: string, value: unknown): unknown =>
    Object.hasOwn(schemas, name) ? coerceValue(value, schemas[name] as ArgumentSchema) : value;
  const entries = Object.entries(fields).filter(([, value]) => value !== null);
  return Object.fromEntries(entries.map(([name, value]) => [name, coerceField(name, value)]));
}

/** Converts `value` to the type of `schema` where a client sent another type, such as JSON in a string. */
function coerceValue(value: unknown, schema: ArgumentSchema): unknown {
  if (schema.type === 'string') return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
  const text = typeof value === 'string' && schema.type === 'boolean' ? value.toLowerCase() : value;
  const json = typeof text === 'string' ? parseJson(text) : undefined;
  const parsed = json === undefined ? text : json;
  if (isEmptyCollection(parsed) && (schema.type === 'array' || schema.type === 'object'))
    return schema.type === 'array' ? [] : {};
  if (schema.properties && isMapping(parsed)) return coerceFields(parsed, schema.properties);
  if (schema.type !== 'array') return parsed;
  // A single item is wrapped in an array, unless `value` looks like a malformed JSON array.
  if (typeof value === 'string' && !Array.isArray(parsed)) return /^\s*\[(?!\[)/.test(value) ? value : [value];
  return Array.isArray(parsed) && schema.items
    ? parsed.map((item: unknown) => coerceValue(item, schema.items as ArgumentSchema))
    : parsed;
}

function createArgumentError(schema: ObjectSchema, reason: string): VaultError {
  const argumentNames = Object.keys(schema.properties).map((name) =>
    schema.required?.includes(name) ? `${name} (required)` : name,
  );
  return createInvalidArgumentError(`${reason}. The arguments are: ${argumentNames.join(', ') || 'none'}.`);
}

export function parseArguments(command: Command, rawInput: Record<string, unknown>): Record<string, unknown> {
  const { parser, schema, noteTextNames } = getCompiledSchema(command);
  const input: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(rawInput)) {
    const argumentSchema = Object.hasOwn(schema.properties, name) ? schema.properties[name] : undefined;
    if (value === null || value === undefined) continue;
    if (argumentSchema === undefined) throw createArgumentError(schema, `There is no argument ${quote(name)}`);
    const argument = coerceValue(value, argumentSchema);
    // Some models send a placeholder, such as `""`, 0 or `[]`, for every optional argument.
    const isPlaceholder =
      value === ''
        ? !noteTextNames.includes(name)
        : (argumentSchema.type === 'integer'
            ? argument === 0
            : argumentSchema.type !== 'string' && isEmptyCollection(argument)) &&
          !z.safeParse(parser.shape[name], argument).success;
    if (!isPlaceholder || schema.required?.includes(name)) input[name] = argument;
  }
  const missingNames = schema.required?.filter((name) => !(name in input)) ?? [];
  if (missingNames.length > 0) throw createArgumentError(schema, `${missingNames.join(' and ')} must be given`);
  const result = parser.safeParse(input);
  if (result.success) return result.data;
  const reasons = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => `${path.map(String).join('.').slice(0, 80)}: ${message}`);
  throw createArgumentError(schema, reasons.join('; '));
}
