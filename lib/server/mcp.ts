// Exposes commands as MCP tools, over both HTTP and stdio.
import { INVALID_PARAMS, ProtocolError, Server, type CallToolResult, type Tool } from '@modelcontextprotocol/server';
import { loadCatalog } from '../commands/catalog.ts';
import {
  ImageResult,
  isWritingCommand,
  type Call,
  type Caller,
  type Command,
  type Runtime,
} from '../commands/command.ts';
import { formatIndexProgress, withIndexProgress } from '../commands/index-progress.ts';
import { formatError, runCommand } from '../commands/runner.ts';
import { getInputSchema, getOutputSchema } from '../commands/schema.ts';
import type { Settings } from '../config.ts';
import { getOrCreate } from '../core/collections.ts';
import { quote, type VaultError } from '../core/errors.ts';
import type { Properties } from '../formats/yaml/document.ts';
import {
  buildCardErrorMeta,
  CARD_CAPABILITIES,
  CARD_TOOL_META,
  buildCardMeta,
  moveMetaToContent,
  registerCardHandlers,
} from './card/card.ts';
import { CARD_ARGUMENT, STATUS_TOOL } from './card/data.ts';
import { VERSION } from './package.ts';
import { listPrompts, registerPromptHandlers } from './prompts.ts';

/** The abort signals by request id, for a transport that tracks cancellation itself. */
export type CallSignals = Map<string | number, AbortSignal>;
export type ServerFactory = (caller: Caller, signals?: CallSignals) => Server;

const SERVER_INFO = { name: 'vaultwright', title: 'Vaultwright', version: VERSION };
const READ_ONLY_NOTICE = '\n\nThis server is read-only: the tools that write are turned off.';

/**
 * Returns the input schema for `tools/list`. With one vault it omits `vault` to save context; calls may still pass it.
 */
function getListedSchema(command: Command, { vaults, vaultRoot }: Settings): object {
  const schema = getInputSchema(command);
  const { vault: _vault, ...properties } = schema.properties;
  return (vaults.length || Number(vaultRoot !== undefined)) === 1 ? { ...schema, properties } : schema;
}

function toMcpTool(command: Command, settings: Settings): Tool {
  const { name, title, description } = command;
  const destructive = isWritingCommand(command) && command.destructive;
  const annotations = {
    readOnlyHint: !isWritingCommand(command),
    destructiveHint: typeof destructive === 'function' ? destructive(settings) : destructive,
    openWorldHint: false,
  };
  return {
    name,
    title,
    description,
    inputSchema: getListedSchema(command, settings),
    outputSchema: getOutputSchema(command),
    annotations,
    _meta: settings.cards && isWritingCommand(command) ? CARD_TOOL_META : undefined,
  } as unknown as Tool;
}

async function callTool(command: Command, input: Properties, runtime: Runtime, call: Call): Promise<CallToolResult> {
  try {
    const result = await runCommand(command, input, runtime, call);
    if (result instanceof ImageResult) {
      const { data, ...metadata } = result;
      return {
        content: [
          { type: 'text', text: JSON.stringify(metadata) },
          { type: 'image', mimeType: metadata.mimeType, data },
        ],
      };
    }
    return {
      content: [{ type: 'text', text: JSON.stringify(result ?? {}) }],
      ...(command.output && { structuredContent: result as Record<string, unknown> }),
      ...(call.showsCard && { _meta: buildCardMeta(result, command.name, input.vault, runtime) }),
    };
  } catch (error) {
    return {
      isError: true,
      content: [{ type: 'text', text: formatError(error as VaultError) }],
      ...(call.showsCard && { _meta: buildCardErrorMeta(error as VaultError) }),
    };
  }
}

/** Answers a call that the change card makes itself, whose result the model does not receive. */
async function callToolForCard(
  command: Command,
  input: Properties,
  runtime: Runtime,
  call: Call,
): Promise<CallToolResult> {
  const { [CARD_ARGUMENT]: _marker, ...toolInput } = input;
  const cardCommand =
    command.name === STATUS_TOOL ? (await import('../commands/change-status.ts')).changeStatus : command;
  return moveMetaToContent(await callTool(cardCommand, toolInput, runtime, call));
}

/**
 * Returns a factory of MCP servers. HTTP creates a server for each request, so the shared state is built once, here.
 */
export async function createServerFactory(runtime: Runtime, via: Caller['via']): Promise<ServerFactory> {
  const { settings } = runtime;
  const { commands, disabledCommands, instructions } = await loadCatalog(settings, via);
  const tools = new Map<Command, Tool>();
  return (caller, signals) => {
    const readOnly = settings.readOnly || caller.readOnly;
    const availableCommands = readOnly ? commands.filter((command) => !isWritingCommand(command)) : commands;
    const prompts = listPrompts(availableCommands, disabledCommands);
    const capabilities = {
      tools: {},
      ...(prompts.length > 0 && { prompts: {} }),
      ...(settings.cards && CARD_CAPABILITIES),
    };
    const server = new Server(SERVER_INFO, {
      capabilities,
      instructions: instructions + (readOnly ? READ_ONLY_NOTICE : ''),
    });
    server.setRequestHandler('tools/list', () => ({
      tools: availableCommands.map((command) => getOrCreate(tools, command, () => toMcpTool(command, settings))),
    }));
    server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => {
      const command = availableCommands.find(({ name }) => name === params.name);
      if (!command) throw new ProtocolError(INVALID_PARAMS, `There is no tool ${quote(params.name)}. List the tools.`);
      const input = params.arguments ?? {};
      const handleCall = settings.cards && input[CARD_ARGUMENT] === true ? callToolForCard : callTool;
      const result = handleCall(command, input, runtime, {
        caller,
        showsCard: settings.cards && isWritingCommand(command),
        signal: signals?.get(mcpReq.id) ?? mcpReq.signal,
      });
      const progressToken = params._meta?.progressToken;
      if (progressToken === undefined) return result;
      return withIndexProgress(runtime.vaults, result, (progress) => {
        const { indexedCount, totalCount } = progress;
        const details = {
          progressToken,
          progress: indexedCount,
          total: totalCount,
          message: formatIndexProgress(progress),
        };
        // It fails only if the client has disconnected.
        mcpReq.notify({ method: 'notifications/progress', params: details }).catch(() => undefined);
      });
    });
    if (prompts.length > 0) registerPromptHandlers(server, prompts);
    if (settings.cards) registerCardHandlers(server);
    return server;
  };
}
