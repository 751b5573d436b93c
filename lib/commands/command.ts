import * as z from 'zod';
import type { Draft } from '../changes/draft/draft.ts';
import type { Outcome, ToolResult } from '../changes/outcome.ts';
import type { Settings } from '../config.ts';
import type { VaultView } from '../view/vault-view.ts';
import type { VisibleHistory } from '../vault/visible-history.ts';
import type { DocumentIndexer } from '../vault/media/document-indexer.ts';
import type { ReturnedRevisions } from '../vault/returned-revisions.ts';
import type { Trash } from '../vault/trash.ts';
import type { VaultSet } from '../vault/vault-set.ts';

/** The caller's identity and permissions, as known to the front end (HTTP, stdio or shell). */
export interface Caller {
  via: 'http' | 'stdio' | 'shell';
  /** The name of a signed-in OAuth client. */
  client?: string;
  /** True if the connection is read-only. */
  readOnly?: boolean;
  /** For an OAuth client: returns false once its connection is revoked. */
  isConnected?: () => boolean;
  /** Over HTTP: returns a result with the URL to which the file for the call in `preview` can be uploaded. */
  offerUpload?: (vaultDirectory: string, preview: ToolResult) => ToolResult;
}

/** The per-call data that a front end supplies besides the arguments. */
export interface Call {
  caller: Caller;
  /** Aborted when the caller cancels. A write checks it until its commit begins. */
  signal: AbortSignal;
  /** True if the result of a write should include a `ChangeView`. */
  showsCard?: boolean;
  /** The file received at an upload URL, or `awaited` while the call is validated before the upload. */
  upload?: { bytes: Buffer; name: string } | 'awaited';
}

export interface Context extends Call {
  vault: VaultView;
  /** The real path of the vault on the host. It never appears in a result. */
  rootDirectory: string;
  visibleHistory: VisibleHistory;
  trash: Trash;
  documents: DocumentIndexer;
  returnedRevisions: ReturnedRevisions;
  settings: Settings;
  now: Date;
  /** Returns the commands that are served to this caller. */
  loadServedCommands: () => Promise<readonly Command[]>;
}

export interface EditContext extends Context {
  vault: Draft;
  /** Returns a new UUID. Applying a preview yields the same sequence as the preview did. */
  newId: () => string;
}

/** The vaults and settings of the process. */
export interface Runtime {
  vaults: VaultSet;
  settings: Settings;
}

type InputShape = Record<string, z.ZodType>;
type Arguments<Input extends InputShape> = z.output<z.ZodObject<Input>>;
type Awaitable<Value> = Value | Promise<Value>;

interface CommandDeclaration<Input extends InputShape> {
  name: string;
  title: string;
  description: string;
  /** Required arguments are the shell command's positional ones, in this order. */
  input: Input;
  /** The shell command's name. Defaults to `name` without its prefix. */
  shellName?: string;
  /** Gives the tool an output schema and structured content. */
  output?: z.ZodObject;
}

export interface ReadingCommand<Input extends InputShape = InputShape> extends CommandDeclaration<Input> {
  run: (input: Arguments<Input>, context: Context) => Awaitable<object>;
}

export interface WritingCommand<Input extends InputShape = InputShape> extends CommandDeclaration<Input> {
  /** True if the command can replace or remove existing content. */
  destructive: boolean | ((settings: Settings) => boolean);
  /** True if the command modifies one named note, and so accepts `if_revision`. */
  revisable?: boolean;
  /** Returns true if `input` has no file content, so that the result is an upload URL. */
  awaitsUpload?: (input: Arguments<Input>) => boolean;
  edit: (input: Arguments<Input>, context: EditContext) => Awaitable<Outcome>;
}

/** A read-only command over all served vaults, which therefore has no `vault` argument. */
export interface VaultsCommand<Input extends InputShape = InputShape> extends CommandDeclaration<Input> {
  survey: (input: Arguments<Input>, context: Runtime) => Awaitable<object>;
}

export type Command = ReadingCommand | WritingCommand | VaultsCommand;

/** A result that is sent to the model as an image, after its other fields. */
export class ImageResult {
  readonly mimeType: string;
  /** Base64-encoded. */
  readonly data: string;

  constructor(fields: object, { mimeType, bytes }: { mimeType: string; bytes: Uint8Array }) {
    Object.assign(this, fields);
    this.mimeType = mimeType;
    this.data = Buffer.from(bytes).toString('base64');
  }
}

/**
 * Declares a command for MCP, the shell and the reference page. A command with `edit` is a write, and automatically
 * supports previews, batches, undo, hidden paths and read-only mode.
 */
export function defineCommand<Input extends InputShape>(
  command: ReadingCommand<Input> | WritingCommand<Input> | VaultsCommand<Input>,
): Command {
  return command as unknown as Command;
}

export function isWritingCommand(command: Command): command is WritingCommand {
  return 'edit' in command;
}

const VAULT_ARGUMENT = { vault: z.string().optional().describe('Omit for the default') };
const DRY_RUN_ARGUMENT = { dry_run: z.boolean().optional().describe('Preview only') };
const IF_REVISION_ARGUMENT = { if_revision: z.string().optional().describe('Fail if the revision differs') };

/** Returns the `input` of `command`, plus the standard arguments for its kind. */
export function getFullInputShape(command: Command): InputShape {
  if ('survey' in command) return command.input;
  return {
    ...command.input,
    ...(isWritingCommand(command) && command.revisable ? IF_REVISION_ARGUMENT : {}),
    ...(isWritingCommand(command) ? DRY_RUN_ARGUMENT : {}),
    ...VAULT_ARGUMENT,
  };
}
