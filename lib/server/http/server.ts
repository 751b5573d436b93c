import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import express, { type ErrorRequestHandler, type Express } from 'express';
import type { Runtime } from '../../commands/command.ts';
import { SettingError } from '../../config.ts';
import { getSystemErrorCode } from '../../core/errors.ts';
import { formatByteLimit, LIMITS } from '../../core/limits.ts';
import { log } from '../../core/log.ts';
import { registerStopSignals } from '../exit.ts';
import { createServerFactory } from '../mcp.ts';
import { createAuthGuard } from './auth.ts';
import { createMcpEndpoint } from './endpoint.ts';
import { createCorsHandler, createRequestGuard } from './guards.ts';
import { createExternalIssuer } from './issuer.ts';
import { sendPage } from './page.ts';
import { describeSecurityStatus, METADATA_PATH, getMetadataPath, getResourceUrl } from './security-status.ts';
import { createBrowserHandler, buildHomePage, createNotFoundHandler, openInObsidian } from './public-pages.ts';
import { logRemainingRejections, sendError, rejectMalformedRequest } from './error-response.ts';
import { UPLOAD_TIMEOUT_MS } from './upload-body.ts';
import { Uploads } from './uploads.ts';

const SHUTDOWN_TIMEOUT_MS = 5000;
const RESPONSE_TIMEOUT_MS = 200;
/** Bounds memory: before authentication, each connection can buffer a request's headers and a small sign-in body. */
const MAX_CONNECTION_COUNT = 4096;

/** Replaces Express's default error handler, which responds with HTML and a stack trace. */
const handleError: ErrorRequestHandler = ({ status }: { status?: number }, _request, response, _next) => {
  if (response.headersSent) response.end();
  else if (status === 413)
    sendError(
      response,
      413,
      `The request is larger than ${formatByteLimit(LIMITS.requestBytes)}. Send the text in several appends.`,
      -32600,
    );
  else if (status !== undefined && status < 500)
    sendError(response, status, 'The body is not valid JSON in UTF-8. Send one JSON-RPC message.', -32700);
  else sendError(response, 500, 'The server failed to handle the request. Try again.', -32603);
};

async function createApp(runtime: Runtime): Promise<Express> {
  const { http } = runtime.settings;
  const app = express().disable('x-powered-by').disable('etag');
  const browserHandler = createBrowserHandler(http);
  app.use(logRemainingRejections, createCorsHandler(http.allowedOrigins));
  app.get('/health', browserHandler, (_request, response) => response.json({ ok: true }));
  app.get(http.path, browserHandler);
  if (http.path !== '/') app.get('/', (_request, response) => sendPage(response, 200, buildHomePage(http)));
  if (http.publicUrl !== undefined) app.get('/open', openInObsidian);
  const signIn = http.auth === 'password' ? await (await import('../oauth/routes.ts')).startSignIn(runtime) : undefined;
  if (signIn) app.use(signIn.routes);
  const issuer = signIn?.issuer ?? (http.oauth && createExternalIssuer(http.oauth, getResourceUrl(http)));
  if (issuer) {
    const metadata = {
      resource: getResourceUrl(http),
      authorization_servers: [issuer.url],
      scopes_supported: issuer.scope && [issuer.scope],
      bearer_methods_supported: ['header'],
      resource_name: 'Vaultwright',
    };
    app.get([METADATA_PATH, getMetadataPath(http)], browserHandler, (_request, response) => response.json(metadata));
  }
  const authenticate = createAuthGuard(http, issuer);
  const uploads = new Uploads(runtime);
  // The body is parsed after authentication, so that an unauthenticated client cannot make the server buffer one.
  app.all(
    http.path,
    createRequestGuard(http),
    authenticate,
    express.json({ limit: LIMITS.requestBytes }),
    // Authenticates again, since the client may have been signed out while the body was being received.
    signIn ? [authenticate] : [],
    createMcpEndpoint(await createServerFactory(runtime, 'http'), uploads.getCaller),
  );
  app.all('/upload/:secret', uploads.handleRequest);
  app.use(createNotFoundHandler(http));
  return app.use(handleError);
}

export async function serveOverHttp(runtime: Runtime): Promise<void> {
  const { port, path } = runtime.settings.http;
  const server = (await createApp(runtime)).listen(port, '127.0.0.1');
  // Exceeds the idle timeout of proxies, so that a proxy never reuses a connection that is closing.
  server.keepAliveTimeout = 130_000;
  // Node's timeout sends no page, so an upload's own must expire first. That one starts after the headers.
  server.requestTimeout = server.headersTimeout + UPLOAD_TIMEOUT_MS + 30_000;
  server.maxConnections = MAX_CONNECTION_COUNT;
  server.on('clientError', rejectMalformedRequest);
  try {
    await once(server, 'listening');
  } catch (error) {
    const cause =
      getSystemErrorCode(error) === 'EADDRINUSE'
        ? 'is already in use'
        : `cannot be opened (${getSystemErrorCode(error)})`;
    throw new SettingError(`Port ${port} ${cause}. Set MCP_PORT to another.`);
  }
  registerStopSignals(async () => {
    const closed = once(server.close(), 'close');
    setInterval(() => server.closeIdleConnections(), 20);
    runtime.vaults.abortIndexBuilds();
    // Closing the vaults closes their indexes, which the pending calls still read.
    await Promise.race([closed, sleep(SHUTDOWN_TIMEOUT_MS)]);
    await runtime.vaults.close();
    // A write that outlasted the timeout has only now ended, and still has to send its response.
    await Promise.race([closed, sleep(RESPONSE_TIMEOUT_MS)]);
  });
  log(`Serving http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`);
  log(describeSecurityStatus(runtime.settings.http));
}
