// Validates the Host, Origin and proxy headers, so that foreign web pages and unintended tunnels cannot reach the
// endpoint.
import { localhostAllowedHostnames, validateHostHeader } from '@modelcontextprotocol/server';
import type { RequestHandler } from 'express';
import type { HttpSettings } from '../../config.ts';
import { quote } from '../../core/errors.ts';
import { isLoopback, parseUrl } from '../../core/urls.ts';
import { requiresToken } from './security-status.ts';
import { sendError } from './error-response.ts';

const CLIENT_ORIGINS = ['https://claude.ai', 'https://chatgpt.com'];
const PROXY_HEADER = /^(?:forwarded|via|x-real-ip|true-client-ip|cf-connecting-ip|x-forwarded-.*|tailscale-.*)$/;
const PUBLISHING_HINT =
  'To publish the vault behind a password, run: vaultwright connect URL --vault PATH. ' +
  'If your proxy authenticates its users, set MCP_AUTH=proxy, and its host in MCP_ALLOWED_HOSTS.';

export function createRequestGuard(settings: HttpSettings): RequestHandler {
  const { allowedHosts, allowedOrigins, auth, publicUrl } = settings;
  const hosts = [...allowedHosts, ...(publicUrl === undefined ? [] : [new URL(publicUrl).hostname])];
  const origins = new Set([...CLIENT_ORIGINS, ...allowedOrigins, publicUrl]);
  const expectsProxy = requiresToken(settings) || auth === 'proxy';
  const hostHint = expectsProxy ? 'Correct MCP_PUBLIC_URL, or add the host to MCP_ALLOWED_HOSTS.' : PUBLISHING_HINT;
  const originHint = requiresToken(settings)
    ? 'Add it to MCP_ALLOWED_ORIGINS.'
    : 'Adding it to MCP_ALLOWED_ORIGINS would let any page of that site read and edit the notes.';

  function isHostAllowed(host: string): boolean {
    // The SDK parses the header as a URL, so it would accept `user@localhost`.
    return !/[@/\\?#]/.test(host) && validateHostHeader(host, [...localhostAllowedHostnames(), ...hosts]).ok;
  }

  /** The SDK's origin check compares only host names, so it would accept any scheme and port. */
  function isOriginAllowed(origin: string): boolean {
    const url = parseUrl(origin);
    return url !== undefined && (isLoopback(url.hostname) || origins.has(`${url.protocol}//${url.host}`));
  }

  return ({ headers }, response, next) => {
    if (!isHostAllowed(headers.host ?? ''))
      sendError(response, 403, `The Host ${quote(headers.host ?? '')} is not allowed. ${hostHint}`);
    else if (headers.origin !== undefined && !isOriginAllowed(headers.origin))
      sendError(response, 403, `The Origin ${quote(headers.origin)} is not allowed. ${originHint}`);
    else if (!expectsProxy && Object.keys(headers).some((name) => PROXY_HEADER.test(name))) {
      sendError(response, 403, `This request came through a proxy. ${PUBLISHING_HINT}`);
    } else next();
  };
}

/** Returns a handler that lets pages from `allowedOrigins` read responses. It never allows credentials. */
export function createCorsHandler(allowedOrigins: readonly string[]): RequestHandler {
  return ({ method, headers }, response, next) => {
    if (allowedOrigins.length > 0) response.vary('Origin');
    if (headers.origin === undefined || !allowedOrigins.includes(headers.origin)) return next();
    response.set({
      'Access-Control-Allow-Origin': headers.origin,
      'Access-Control-Expose-Headers': 'WWW-Authenticate, MCP-Protocol-Version, Retry-After',
    });
    if (method !== 'OPTIONS' || headers['access-control-request-method'] === undefined) return next();
    response.vary('Access-Control-Request-Headers').set({
      'Access-Control-Allow-Methods': 'GET, POST',
      // MCP lets a call carry headers named after its arguments, so a fixed list would be incomplete.
      'Access-Control-Allow-Headers': headers['access-control-request-headers'] ?? 'Authorization, Content-Type',
      'Access-Control-Max-Age': '600',
    });
    response.status(204).end();
  };
}
