// Serves the change card as an MCP App: its page resource, and the `_meta` of tool results.
import fs from 'node:fs/promises';
import {
  INVALID_PARAMS,
  ProtocolError,
  type CallToolResult,
  type Result,
  type Server,
} from '@modelcontextprotocol/server';
import { CHANGE_VIEW, type ChangeView } from '../../commands/preview-token.ts';
import type { Runtime } from '../../commands/command.ts';
import type { VaultError } from '../../core/errors.ts';
import type { VaultSet } from '../../vault/vault-set.ts';
import { getPackagePath } from '../package.ts';
import { CARD_ERROR_KEY, CARD_KEY, STATUS_TOOL, type CardData, type CardError } from './data.ts';

const RESOURCE = { uri: 'ui://vaultwright/change', name: 'Change card', mimeType: 'text/html;profile=mcp-app' };
/** The card calls both for its Undo button. */
const UNDO_TOOLS = ['obsidian_undo', STATUS_TOOL];

export const CARD_CAPABILITIES = {
  resources: {},
  extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: [RESOURCE.mimeType] } },
};
export const CARD_TOOL_META = { ui: { resourceUri: RESOURCE.uri } };

export function registerCardHandlers(server: Server): void {
  server.setRequestHandler('resources/list', () => ({ resources: [RESOURCE] }));
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
  server.setRequestHandler('resources/read', async ({ params }) => {
    if (params.uri !== RESOURCE.uri) throw new ProtocolError(INVALID_PARAMS, `The only resource is ${RESOURCE.uri}.`);
    const { uri, mimeType } = RESOURCE;
    const text = await fs.readFile(getPackagePath('dist', 'card.html'), 'utf8');
    return { contents: [{ uri, mimeType, text, _meta: { ui: { prefersBorder: true } } }] };
  });
}

/** Returns the name of the vault that `vaultArgument` selects, or undefined if only one vault is served. */
function getVaultDisplayName(vaults: VaultSet, vaultArgument: string | undefined): string | undefined {
  const servedVaults = vaults.list();
  const selectedVault =
    servedVaults.length > 1
      ? servedVaults.find(({ directory }) => directory === vaults.pick(vaultArgument).root.folder)
      : undefined;
  return selectedVault?.alias ?? selectedVault?.name;
}

/** Builds the `_meta` of `result`. Returns undefined unless it is the result of a write. */
export function buildCardMeta(result: object, tool: string, vaultArgument: unknown, runtime: Runtime): Result['_meta'] {
  const view = (result as { [CHANGE_VIEW]?: ChangeView })[CHANGE_VIEW];
  if (view === undefined) return undefined;
  const vault = typeof vaultArgument === 'string' && vaultArgument !== '' ? vaultArgument : undefined;
  const { toolsets, disabledTools } = runtime.settings;
  const canUndo = toolsets.includes('obsidian') && UNDO_TOOLS.every((name) => !disabledTools.includes(name));
  const { summaryData: summary, files, filesOmitted, unchanged, report, token } = view;
  const vaultName = getVaultDisplayName(runtime.vaults, vault);
  const data: CardData = { tool, vault, vaultName, canUndo, summary, files, filesOmitted, unchanged, report, token };
  return { [CARD_KEY]: data };
}

/** Builds the `_meta` of a failed write, so that the card need not parse the error's text. */
export function buildCardErrorMeta({ message, code, details }: VaultError): Result['_meta'] {
  return { [CARD_ERROR_KEY]: { message, code, details } satisfies CardError };
}

/** Moves the `_meta` of `result` into a second text block. */
export function moveMetaToContent({ _meta = {}, ...result }: CallToolResult): CallToolResult {
  return { ...result, content: [...result.content, { type: 'text', text: JSON.stringify(_meta) }] };
}
