// The exports of `import … from 'vaultwright'`. Experimental: see docs/extensions.md.
import {
  SAVE_ONE,
  type Command,
  type Draft,
  type HostDraft,
  type InputShape,
  type Note,
  type Outcome,
  type ReadingCommand,
  type WritingCommand,
} from './extension-types.ts';

export { z } from 'zod';
export { VaultError } from '../core/errors.ts';
export { pageOf } from '../view/pagination.ts';
export { notePath, noteText, pageArguments } from './arguments.ts';
export type { Command, Context, Draft, EditContext, Outcome } from './extension-types.ts';

/** Returns `command` unchanged. It exists so that the handler's `input` type is inferred from the schemas. */
export function defineCommand<Input extends InputShape>(
  command: ReadingCommand<Input> | WritingCommand<Input>,
): Command {
  return command as unknown as Command;
}

/** Writes `after` and returns an outcome summarized as `verb` and the path. `before` is undefined for a new note. */
export function saveOne(vault: Draft, verb: string, before: Note | undefined, after: Note): Promise<Outcome> {
  return (vault as HostDraft)[SAVE_ONE](verb, before, after);
}
