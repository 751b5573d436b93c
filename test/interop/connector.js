// The components between a connector and the server: the official client's OAuth state, and the example Caddyfile.
import { PROJECT, startProcess } from '../support/processes.js';

export async function startCaddy(directories, publicUrl, port) {
  const env = {
    PATH: process.env.PATH,
    HOME: directories.scratch,
    MCP_PUBLIC_URL: publicUrl,
    MCP_PORT: String(port),
    CADDY_BIND: '127.0.0.1',
  };
  const caddy = startProcess('caddy', ['run', '--adapter', 'caddyfile', '--config', `${PROJECT}examples/Caddyfile`], {
    env,
  });
  await caddy.printed('stderr', /serving initial configuration/);
}

/**
 * `kept` stores the values that the client saves. Its `authorization` is the URL to which the client redirects the
 * user.
 */
export function makeAuthProvider(redirectUrl, metadata) {
  const kept = {};
  const createSetter = (name) => (value) => void (kept[name] = value);
  const authProvider = {
    redirectUrl,
    clientMetadata: {
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      token_endpoint_auth_method: 'none',
      ...metadata,
    },
    clientInformation: () => kept.client,
    saveClientInformation: createSetter('client'),
    tokens: () => kept.tokens,
    saveTokens: createSetter('tokens'),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: createSetter('verifier'),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: createSetter('discovery'),
    redirectToAuthorization: createSetter('authorization'),
    invalidateCredentials: () => delete kept.tokens,
  };
  return { kept, authProvider };
}
