// The card's connection to the MCP host, through which alone it reaches the server.
import { App } from '@modelcontextprotocol/ext-apps';
import type { ErrorCode } from '../../../core/errors.ts';
import { CARD_ARGUMENT, CARD_ERROR_KEY, CARD_KEY, type CardData, type CardError } from '../data.ts';

export type ToolResult = Awaited<ReturnType<App['callServerTool']>>;

/** An `error` without a `code` comes from the host, so the server may still have executed the call. */
export type ToolResponse<Result> =
  { result: Result; data: CardData | undefined; error?: undefined } | { error: CardError };

export const app = new App({ name: 'Vaultwright change card', version: '1' });

function getText({ content }: ToolResult, index: number): string {
  const block = content[index];
  return block?.type === 'text' ? block.text : '';
}

export function parseToolResult<Result>(toolResult: ToolResult, meta = toolResult._meta): ToolResponse<Result> {
  const text = getText(toolResult, 0);
  if (!toolResult.isError)
    return { result: JSON.parse(text || '{}') as Result, data: meta?.[CARD_KEY] as CardData | undefined };
  // Without `_meta`, the code is read from the documented prefix of the text.
  const code = /^error\[(\w+)\]/.exec(text)?.[1] as ErrorCode | undefined;
  return { error: (meta?.[CARD_ERROR_KEY] as CardError | undefined) ?? { message: text, code } };
}

export function canCallTools(): boolean {
  return app.getHostCapabilities()?.serverTools !== undefined;
}

/** Never rejects. */
export async function callTool<Result>(name: string, input: Record<string, unknown>): Promise<ToolResponse<Result>> {
  try {
    const toolResult = await app.callServerTool({ name, arguments: { ...input, [CARD_ARGUMENT]: true } });
    return parseToolResult(toolResult, JSON.parse(getText(toolResult, 1) || '{}') as ToolResult['_meta']);
  } catch (error) {
    return { error: { message: String(error) } };
  }
}

/** Adds `text` to the model's context. Ignores failures, since not every host supports this. */
export function notifyModel(text: string): void {
  app.updateModelContext({ content: [{ type: 'text', text }] }).catch(() => undefined);
}
