// Decides which OAuth clients may request a sign-in, and which of their metadata is retained.
import type { ClientMetadata } from 'oidc-provider';
import type { HttpSettings } from '../../config.ts';
import { quote } from '../../core/errors.ts';
import { isLoopback, isSecureUrl, parseUrl } from '../../core/urls.ts';
import { SIGN_IN_LIMITS } from './limits.ts';

const DEFAULT_REDIRECT_HOSTS = ['claude.ai', 'claude.com', 'chatgpt.com'];
/** Other fields are unused, or would make the issuer fetch a URL chosen by an unauthenticated client. */
const RETAINED_FIELDS = new Set([
  'client_id',
  'client_id_issued_at',
  'client_name',
  'client_secret',
  'client_secret_expires_at',
  'redirect_uris',
  'token_endpoint_auth_method',
]);

function defineBuiltInClient(client_name: string, client_id: string, redirect_uris: string[]): ClientMetadata {
  return { client_id, client_name, redirect_uris, token_endpoint_auth_method: 'none' };
}

const CLAUDE_CALLBACKS = ['https://claude.ai/api/mcp/auth_callback', 'https://claude.com/api/mcp/auth_callback'];
const CHATGPT_CALLBACKS = ['https://chatgpt.com/connector_platform_oauth_redirect'];
const TERMINAL_CALLBACKS = ['http://localhost/callback', 'http://127.0.0.1/callback'];
const VS_CODE_CALLBACKS = ['http://127.0.0.1/', 'https://vscode.dev/redirect'];

/** The hosts of these clients block some IP addresses, so their metadata documents are never fetched. */
export const BUILT_IN_CLIENTS = [
  defineBuiltInClient('Claude', 'https://claude.ai/oauth/mcp-oauth-client-metadata', CLAUDE_CALLBACKS),
  defineBuiltInClient('Claude Code', 'https://claude.ai/oauth/claude-code-client-metadata', TERMINAL_CALLBACKS),
  defineBuiltInClient('ChatGPT', 'https://chatgpt.com/oauth/client.json', CHATGPT_CALLBACKS),
  defineBuiltInClient('Codex', 'https://chatgpt.com/oauth/codex/client.json', TERMINAL_CALLBACKS),
  defineBuiltInClient('VS Code', 'https://vscode.dev/oauth/client-metadata.json', VS_CODE_CALLBACKS),
];

/** True if `clientId` is the URL of a client metadata document. */
export function hasMetadataDocument(clientId: string): boolean {
  return /^https:/i.test(clientId);
}

function isAllowedHost({ hostname }: URL, { allowedRedirects }: HttpSettings): boolean {
  return DEFAULT_REDIRECT_HOSTS.includes(hostname) || allowedRedirects.includes(hostname);
}

/**
 * True if the server may fetch `documentUrl`. To prevent SSRF, a loopback URL is allowed only if the settings name a
 * loopback host.
 */
export function canFetchDocument(documentUrl: string, settings: HttpSettings): boolean {
  const url = parseUrl(documentUrl);
  if (url === undefined || documentUrl.length > SIGN_IN_LIMITS.addressCharacters) return false;
  if (!isLoopback(url.hostname)) return isAllowedHost(url, settings) && url.port === '';
  return isAllowedHost(url, settings) || isLoopback(parseUrl(settings.publicUrl ?? '')?.hostname ?? '');
}

/** Returns the reason why `redirectUri` is not allowed, or undefined if it is. */
export function getRedirectError(redirectUri: unknown, settings: HttpSettings): string | undefined {
  const { addressCharacters } = SIGN_IN_LIMITS;
  if (!isSecureUrl(redirectUri) || redirectUri.length > addressCharacters)
    return `a redirect URI must be an https or loopback URL of at most ${addressCharacters} characters`;
  const url = new URL(redirectUri);
  if (url.username || url.password || redirectUri.includes('#'))
    return 'a redirect URI must not contain a user name, a password or a #';
  if (!isLoopback(url.hostname) && !isAllowedHost(url, settings))
    return `the host ${quote(url.hostname)} is not an allowed redirect host. If the owner trusts it with the notes, it can be added to MCP_ALLOWED_REDIRECTS`;
  return undefined;
}

/** Returns `name` as one short line, without invisible or bidirectional control characters. */
function sanitizeClientName(name: unknown): string | undefined {
  if (typeof name !== 'string') return undefined;
  const line = name
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/\p{Cf}/gu, '')
    .trim();
  const maxLength = SIGN_IN_LIMITS.clientNameCharacters;
  return (line.length > maxLength ? `${line.slice(0, maxLength - 1)}…` : line).toWellFormed() || undefined;
}

/** Mutates `metadata`, as the library expects. The library's defaults replace the removed fields. */
export function sanitizeMetadata(metadata: ClientMetadata): void {
  const methods = metadata.token_endpoint_auth_methods_supported;
  if (hasMetadataDocument(metadata.client_id) && Array.isArray(methods) && methods.includes('none'))
    metadata.token_endpoint_auth_method = 'none';
  for (const field of Object.keys(metadata)) if (!RETAINED_FIELDS.has(field)) delete metadata[field];
  metadata.client_name = sanitizeClientName(metadata.client_name);
  // Only a native client may vary its loopback port between sign-ins.
  const isNative = metadata.redirect_uris?.some((redirectUri) => new URL(redirectUri).protocol === 'http:');
  metadata.application_type = isNative ? 'native' : 'web';
}
