// Runs a command. Every front end calls through this module.
import { getSystemErrorCode, VaultError } from '../core/errors.ts';
import type { Properties } from '../formats/yaml/document.ts';
import { log } from '../core/log.ts';
import { MAX_RESULT_BYTES, truncateToBytes } from '../core/result-size.ts';
import { toIoError } from '../vault/io-errors.ts';
import { loadCatalog } from './catalog.ts';
import { isWritingCommand, type Call, type Command, type Runtime } from './command.ts';
import { resolveObsidianUrls } from './obsidian-urls.ts';
import { CHANGE_VIEW, type ChangeView } from './preview-token.ts';
import { limitResult } from './result-limit.ts';
import { parseArguments } from './schema.ts';

async function executeCommand(command: Command, rawInput: Properties, runtime: Runtime, call: Call): Promise<object> {
  const { vaults } = runtime;
  // Only the change card sends `if_diff`, so no schema declares it.
  const { if_diff, ...declaredInput } = rawInput;
  const parsedInput = parseArguments(command, isWritingCommand(command) ? declaredInput : rawInput);
  await vaults.refresh(typeof parsedInput.vault === 'string' ? parsedInput.vault : undefined);
  await vaults.enforcePolicies();
  const input = resolveObsidianUrls(parsedInput, vaults);
  if (isWritingCommand(command))
    return dispatchCommand(command, { ...input, if_diff: if_diff ?? undefined }, runtime, call);
  try {
    return await dispatchCommand(command, input, runtime, call);
  } finally {
    // A hidden directory that was renamed during the call may have been read under its new path.
    await vaults.recheckHideEntries();
  }
}

async function dispatchCommand(command: Command, input: Properties, runtime: Runtime, call: Call): Promise<object> {
  if ('survey' in command) return command.survey(input, runtime);
  const vault = runtime.vaults.pick(input.vault as string | undefined);
  await vault.open();
  const loadServedCommands = async (): Promise<Command[]> =>
    (await loadCatalog(runtime.settings, call.caller.via)).commands;
  const result = await vault.retryOnIndexError(async () => {
    // A change of the policy replaces `documents` and `settings`, so each attempt reads them again.
    const { past: visibleHistory, trash, documents, returnedRevisions, settings } = vault;
    const rootDirectory = vault.root.folder;
    const context = {
      ...call,
      rootDirectory,
      visibleHistory,
      trash,
      documents,
      returnedRevisions,
      settings,
      loadServedCommands,
    };
    if (!isWritingCommand(command))
      return command.run(input, { ...context, vault: await vault.createView(), now: new Date() });
    // Imported lazily, like the planners, so that startup does not delay the first response.
    const { runWrite } = await import('./write-pipeline.ts');
    return runWrite(vault, command, input, context);
  });
  return limitResult(result, () => {
    const notices = vault.takeNotices();
    const report = (result as { [CHANGE_VIEW]?: ChangeView })[CHANGE_VIEW]?.report;
    if (report && notices.length > 0) report.warnings = [...(report.warnings ?? []), ...notices];
    return notices;
  });
}

/**
 * Returns the error's name and top stack frame. The message is omitted because it could quote a note, even in lines
 * that look like frames.
 */
function describeErrorLocation({ name, stack }: Error): string {
  const isFrame = (line: string = ''): boolean => /^\s+at /.test(line);
  const topFrame = stack?.split('\n').findLast((line, index, lines) => isFrame(line) && !isFrame(lines[index - 1]));
  return `${name} ${topFrame?.trim()}`;
}

/** Runs `command` with the unvalidated `rawInput`. Every failure is thrown as a `VaultError`. */
export async function runCommand(
  command: Command,
  rawInput: Properties,
  runtime: Runtime,
  call: Call,
): Promise<object> {
  try {
    return await executeCommand(command, rawInput, runtime, call);
  } catch (error) {
    if (error instanceof VaultError) throw error;
    if (/^E[A-Z]+$/.test(getSystemErrorCode(error) ?? '')) throw toIoError(error, 'A file system operation failed');
    log(`${command.name} failed unexpectedly: ${error instanceof Error ? describeErrorLocation(error) : 'unknown'}`);
    throw new VaultError(
      'IO',
      'The call failed because of a fault in the server or an extension. Its log says where; please report it.',
    );
  }
}

export function formatError({ code, message }: VaultError): string {
  return truncateToBytes(`error[${code}]: ${message}`, MAX_RESULT_BYTES);
}
