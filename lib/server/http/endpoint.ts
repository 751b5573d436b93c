import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  isJSONRPCRequest,
  isLegacyRequest,
  PerRequestHTTPServerTransport,
  WebStandardStreamableHTTPServerTransport,
  type JSONRPCRequest,
  type McpHandlerRequestOptions,
} from '@modelcontextprotocol/server';
import type { RequestHandler } from 'express';
import type { ServerFactory } from '../mcp.ts';
import { trackCalls } from './calls-in-flight.ts';
import { sendError } from './error-response.ts';
import type { Uploads } from './uploads.ts';

/** Creates the MCP server for one request. */
type RequestServerFactory = () => ReturnType<ServerFactory>;

function isCallWithProgressToken(body: unknown): body is JSONRPCRequest {
  return isJSONRPCRequest(body) && body.method === 'tools/call' && body.params?._meta?.progressToken !== undefined;
}

/**
 * Returns the handler of the MCP endpoint. It serves every protocol version statelessly. It responds with JSON, unless a
 * progress notification precedes the result.
 */
export function createMcpEndpoint(createServer: ServerFactory, getCaller: Uploads['getCaller']): RequestHandler {
  const factoriesByRequest = new WeakMap<Request, RequestServerFactory>();
  const modernHandler = createMcpHandler(
    ({ requestInfo }) => {
      const createRequestServer = requestInfo && factoriesByRequest.get(requestInfo);
      if (createRequestServer === undefined) throw new Error('The caller of a request is unknown.');
      return createRequestServer();
    },
    { legacy: 'reject' },
  );

  // The SDK's fallback for the 2025 protocol versions responds with an event stream, which some clients do not accept.
  async function handleRequest(
    request: Request,
    createRequestServer: RequestServerFactory,
    options?: McpHandlerRequestOptions,
  ): Promise<Response> {
    factoriesByRequest.set(request, createRequestServer);
    if (!(await isLegacyRequest(request, options?.parsedBody))) return modernHandler.fetch(request, options);
    const server = createRequestServer();
    if (isCallWithProgressToken(options?.parsedBody)) {
      // This transport switches to an event stream at the first notification, and closes itself after the response.
      const callTransport = new PerRequestHTTPServerTransport({ classification: { era: 'legacy' } });
      await server.connect(callTransport);
      return callTransport.handleMessage(options.parsedBody, { request });
    }
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    try {
      return await transport.handleRequest(request, options);
    } finally {
      await server.close();
    }
  }

  return async (request, response) => {
    if (request.method !== 'POST') {
      response.set('Allow', 'POST');
      return sendError(response, 405, 'This endpoint supports no sessions or streams. Send requests by POST.');
    }
    if (!request.accepts(['application/json']))
      return sendError(response, 406, 'This endpoint responds with JSON. Add application/json to Accept.');
    if (request.body === undefined) {
      const status = request.is('json') === false ? 415 : 400;
      return sendError(response, status, 'Send a JSON body, with Content-Type: application/json.', -32700);
    }
    if (isCallWithProgressToken(request.body) && !request.accepts(['text/event-stream']))
      delete request.body.params?._meta?.progressToken;
    request.headers.accept = 'application/json, text/event-stream';
    delete request.headers['mcp-session-id'];
    const caller = getCaller(request);
    const signals = trackCalls(request, response);
    const createRequestServer: RequestServerFactory = () => createServer(caller, signals);
    const nodeHandler = toNodeHandler({
      fetch: (webRequest, options) => handleRequest(webRequest, createRequestServer, options),
    });
    await nodeHandler(request, response, request.body);
  };
}
