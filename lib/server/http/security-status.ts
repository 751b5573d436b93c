// The endpoint's public URL, and the authentication that protects it.
import { SettingError, type HttpSettings } from '../../config.ts';
import { isLoopback, parseUrl } from '../../core/urls.ts';

export const METADATA_PATH = '/.well-known/oauth-protected-resource';

/** Returns the endpoint's public URL, which is the OAuth resource for which tokens must be issued. */
export function getResourceUrl({ publicUrl = '', path }: HttpSettings): string {
  return publicUrl + (path === '/' ? '' : path);
}

export function getMetadataPath({ path }: HttpSettings): string {
  return METADATA_PATH + (path === '/' ? '' : path);
}

export function requiresToken({ auth, oauth, token }: HttpSettings): boolean {
  return auth === 'password' || oauth !== undefined || token !== undefined;
}

export function isPublished({ auth, publicUrl, allowedHosts }: HttpSettings): boolean {
  return auth !== undefined || publicUrl !== undefined || allowedHosts.length > 0;
}

/** Throws if `http` names a public host, but nothing authenticates its callers. */
export function requireAuthentication(http: HttpSettings): void {
  if (!isPublished(http) || requiresToken(http) || http.auth === 'proxy') return;
  const settingName = http.publicUrl === undefined ? 'MCP_ALLOWED_HOSTS' : 'MCP_PUBLIC_URL';
  throw new SettingError(
    `${settingName} is set without authentication, so anyone who reaches the server could use the vault. ` +
      'For a password, run: vaultwright connect URL --vault PATH. ' +
      'Or set MCP_TOKEN or MCP_OAUTH_ISSUER, or MCP_AUTH=proxy if your proxy authenticates its users.',
  );
}

export function getPortWarning({ port, protocol }: URL): string | undefined {
  if (protocol === 'https:' && port === '') return undefined;
  return `Port: this URL uses port ${port || 80}, and Claude web connects only to port 443.`;
}

/**
 * Returns when Node `major` stops getting security fixes. Up to version 26 there were two releases a year, and the odd
 * one was short-lived.
 */
function getEndOfLifeTime(major: number): number {
  if (major > 26) return Date.UTC(2003 + major, 4);
  return major % 2 === 0 ? Date.UTC(2016 + major / 2, 4) : Date.UTC(2014 + (major - 1) / 2, 5);
}

export function getNodeVersionWarning(http: HttpSettings, version = process.versions.node): string | undefined {
  const major = Number.parseInt(version);
  const isLocal = isLoopback(parseUrl(http.publicUrl ?? '')?.hostname ?? '') && http.allowedHosts.length === 0;
  if (!isPublished(http) || isLocal || Date.now() < getEndOfLifeTime(major)) return undefined;
  return `WARNING: Node ${major} gets no more security fixes, and this server has a public URL. Install the current LTS version from nodejs.org.`;
}

/** Returns one line for the startup log and for `doctor`. `http` must have passed `requireAuthentication`. */
export function describeSecurityStatus(http: HttpSettings): string {
  const { allowedHosts, auth, oauth, publicUrl, token } = http;
  const hosts = allowedHosts.join(', ') || 'the proxy';
  const endpoint = publicUrl === undefined ? `${http.path} at ${hosts}` : getResourceUrl(http);
  const subject = isPublished(http) ? `The public endpoint, ${endpoint},` : 'The endpoint';
  const authMethods = [
    auth === 'password' && 'sign-in with your password',
    oauth && `tokens from ${oauth.issuer}`,
    token !== undefined && 'MCP_TOKEN',
  ].filter((authMethod) => typeof authMethod === 'string');
  if (authMethods.length > 0) return `${subject} is protected by ${authMethods.join(', or by ')}.`;
  if (auth === 'proxy') return `${subject} is protected only by your proxy. Check it with: vaultwright doctor URL`;
  return 'There is no public endpoint: only programs on this computer are served.';
}
