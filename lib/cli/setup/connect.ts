// `vaultwright connect URL`: configures the server for password sign-in at a public URL. It makes no network request.
import fs from 'node:fs';
import path from 'node:path';
import { loadSettings, findEnvironmentOverrides, SettingError, type Settings, type Variables } from '../../config.ts';
import { createInvalidArgumentError, quote } from '../../core/errors.ts';
import { expandHome } from '../../core/home-directory.ts';
import { isSecureUrl, parseUrl } from '../../core/urls.ts';
import { VaultSet } from '../../vault/vault-set.ts';
import { getNodeVersionWarning, getPortWarning, getResourceUrl } from '../../server/http/security-status.ts';
import type { Invocation } from '../parse-arguments.ts';
import { isStaleConnection, listConnections } from '../../server/oauth/connections.ts';
import { renewPassword } from '../../server/oauth/password.ts';
import { SignInStore } from '../../server/oauth/store.ts';
import { SAVE_PASSWORD_HINT, SIGN_IN_AGAIN_HINT } from './access.ts';
import { updateDotEnv } from './edit-dot-env.ts';
import type { Output } from './output.ts';

function parsePublicUrl(rawUrl: string): URL {
  const urlText = rawUrl.includes('://') ? rawUrl.trim() : `https://${rawUrl.trim()}`;
  const url = isSecureUrl(urlText) ? new URL(urlText) : undefined;
  if (url === undefined || url.username || url.password || url.search || url.hash)
    throw createInvalidArgumentError(
      `${quote(rawUrl)} is not a plain https URL. Pass the URL of your tunnel or proxy, such as https://NAME.ts.net.`,
    );
  // Tailscale prints host names with a trailing dot, which a client would not send.
  url.hostname = url.hostname.replace(/\.$/, '');
  return url;
}

/** Returns the absolute path of the single configured vault. Symlinks in the path are preserved. */
function resolveVaultRoot(settings: Settings): string {
  const [vault, secondVault] = new VaultSet(settings, 'http').list();
  if (vault === undefined) throw createInvalidArgumentError('No vault is named. Add --vault PATH.');
  if (secondVault !== undefined)
    throw createInvalidArgumentError(
      '.env supports one vault. Pass one here, and pass every --vault when you start the server.',
    );
  const requestedPath = path.resolve(expandHome(settings.vaults[0] ?? settings.vaultRoot ?? ''));
  return fs.existsSync(requestedPath) && fs.realpathSync(requestedPath) === vault.directory
    ? requestedPath
    : vault.directory;
}

function formatInstructions({ http }: Settings, password: string | undefined): string {
  const endpoint = getResourceUrl(http);
  const tunnelStep = new URL(endpoint).hostname.endsWith('.ts.net')
    ? `Start the tunnel:  tailscale funnel --bg ${http.port}`
    : `Point your tunnel or proxy at http://127.0.0.1:${http.port}`;
  return `The settings are in ${path.resolve('.env')}

${password === undefined ? 'The password is unchanged. For a new one, run: vaultwright password' : `Your password is:\n\n  ${password}\n\n${SAVE_PASSWORD_HINT}`}

Next:
  1. Start the server in this directory, or restart it:  vaultwright serve
  2. ${tunnelStep}
  3. Check both:  vaultwright doctor ${endpoint}
  4. Paste this URL into Claude (Customize, Connectors, Add custom connector)
     or ChatGPT (Plugins, Add custom MCP server), and type the password when asked:

  ${endpoint}

To keep the server running, see: vaultwright service`;
}

export async function runConnect(
  rawUrl: string,
  { vaults, variables }: Invocation,
  dotEnv: Variables,
): Promise<Output> {
  const url = parsePublicUrl(rawUrl);
  const overrides: Record<string, string> = { MCP_PUBLIC_URL: url.origin, MCP_AUTH: 'password' };
  for (const [name, value] of Object.entries(variables)) if (value) overrides[name] = value;
  const endpointPath = url.pathname.replace(/\/$/, '');
  if (endpointPath !== '' && endpointPath !== (dotEnv.MCP_PATH || '/mcp')) overrides.MCP_PATH = endpointPath;
  const settings = loadSettings(vaults, overrides, dotEnv);
  const stderrMessages = [getPortWarning(url) ?? [], getNodeVersionWarning(settings.http) ?? []].flat();
  if (settings.toolsets.includes('reader'))
    stderrMessages.push(
      "The chatgpt toolset was not added, since it conflicts with reader. ChatGPT's research needs it.",
    );
  else overrides.MCP_TOOLS = [...new Set([...settings.toolsets, 'chatgpt'])].join(',');
  const newVariables = { VAULT_ROOT: resolveVaultRoot(settings), ...overrides };

  const overriddenNames = findEnvironmentOverrides({ ...dotEnv, ...newVariables }).filter(
    (name) => name in newVariables,
  );
  if (overriddenNames.includes('MCP_AUTH'))
    throw new SettingError('This shell sets MCP_AUTH, which would turn the password off. Unset it, and retry.');

  // Reading the store first makes a corrupt one fail before any change. The password is generated last, so that no
  // later error can hide it.
  const store = new SignInStore(settings.signInDirectory);
  const hasStale = listConnections(store.read()).some((connection) => isStaleConnection(connection, settings.http));
  const previousUrl = parseUrl(dotEnv.MCP_PUBLIC_URL ?? '') ?? url;
  if (hasStale || previousUrl.origin !== url.origin) stderrMessages.push(SIGN_IN_AGAIN_HINT);
  await updateDotEnv(newVariables);
  const password = await store.update((data) => (data.passwordHash === undefined ? renewPassword(data) : undefined));

  if (overriddenNames.length > 0)
    stderrMessages.push(
      `WARNING: this shell sets ${overriddenNames.join(', ')}, which overrides .env. Unset that before you start the server.`,
    );
  return {
    text: formatInstructions(settings, password),
    result: { url: getResourceUrl(settings.http), password },
    stderrMessages,
  };
}
