// Cancellation over HTTP. Each request gets its own MCP server, so the SDK cannot match a cancellation to its call.
import { isJSONRPCNotification, isJSONRPCRequest } from '@modelcontextprotocol/server';
import type { Request, Response } from 'express';
import { getOrCreate } from '../../core/collections.ts';
import type { CallSignals } from '../mcp.ts';
import { hashSecret } from './secrets.ts';

/**
 * Returns a hash that identifies the client. Without sessions, only these headers distinguish two clients' request ids.
 */
function getClientKey({ headers }: Request): string {
  return hashSecret(JSON.stringify([headers.authorization, headers['user-agent']]));
}

function buildCallKey(clientKey: string, id: unknown): string {
  return `${clientKey} ${typeof id === 'string' || typeof id === 'number' ? JSON.stringify(id) : ''}`;
}

const controllersByKey = new Map<string, Set<AbortController>>();

/** Applies the cancellation notifications in the body of `request`, and returns an abort signal for each call in it. */
export function trackCalls(request: Request, response: Response): CallSignals {
  const clientKey = getClientKey(request);
  const signals: CallSignals = new Map();
  const keysByController = new Map<AbortController, string>();
  // Protocol 2025-03-26 allows several messages in one body.
  const messages: unknown[] = Array.isArray(request.body) ? request.body : [request.body];
  for (const message of messages) {
    if (isJSONRPCRequest(message)) {
      const key = buildCallKey(clientKey, message.id);
      const controller = new AbortController();
      getOrCreate(controllersByKey, key, () => new Set<AbortController>()).add(controller);
      keysByController.set(controller, key);
      signals.set(message.id, controller.signal);
    } else if (isJSONRPCNotification(message) && message.method === 'notifications/cancelled') {
      const [controller, otherController] =
        controllersByKey.get(buildCallKey(clientKey, message.params?.requestId)) ?? [];
      // If two calls match, either could belong to another client, so neither is aborted.
      if (otherController === undefined) controller?.abort();
    }
  }
  function releaseCalls(): void {
    for (const [controller, key] of keysByController) {
      controllersByKey.get(key)?.delete(controller);
      if (controllersByKey.get(key)?.size === 0) controllersByKey.delete(key);
      if (!response.writableEnded) controller.abort();
    }
  }
  // The client may have disconnected while its token was being verified.
  if (response.destroyed) releaseCalls();
  else response.once('close', releaseCalls);
  return signals;
}
