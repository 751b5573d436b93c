// The consent page, and the status and error pages of a sign-in.
import type { errors } from 'oidc-provider';
import { isLoopback } from '../../core/urls.ts';
import { markup, buildNoticePage, type Markup, type HtmlPage } from '../http/page.ts';
import { LIFETIME_SECONDS } from './limits.ts';
import type { Connection } from './store-format.ts';

export interface ConsentRequest {
  action: string;
  /** The path that redirects to the client with the decision. */
  resume: string;
  client: string;
  callback: URL;
  vaults: string[];
  canWrite: boolean;
}

/** The error with which the form is displayed again, and the access level that was selected. */
export interface Retry {
  error: keyof typeof FORM_ERRORS;
  access?: Connection['access'] | undefined;
}

const MAX_REASON_LENGTH = 300;

export const FORM_ERRORS = {
  wrong: 'That password is wrong. Try again.',
  busy: 'Too many passwords are being tried. Wait a few seconds, and try again.',
  access: 'Choose what the app may do, and enter the password again.',
};

function buildAccessOption(
  value: Connection['access'],
  selectedAccess: string | undefined,
  title: string,
  description: string,
): Markup {
  return markup`<label class="choice"><input type="radio" name="access" value="${value}"${value === selectedAccess && markup` checked`} required>
<span><b>${title}</b> <small>${description}</small></span></label>`;
}

export function buildConsentPage(request: ConsentRequest, { error, access }: Partial<Retry> = {}): HtmlPage {
  const { action, client, callback, vaults, canWrite } = request;
  const { hostname } = callback;
  const selectedAccess = canWrite ? access : 'read';
  const body = markup`<h1>Let this app use your notes?</h1>
<p class="quiet">Go on only if you just began this yourself.</p>
<dl>
<dt>App</dt><dd><bdi>${client}</bdi> <span class="badge">Unverified name</span></dd>
<dt>Access goes to</dt><dd>${hostname}${isLoopback(hostname) && markup` <small>A program on this device</small>`}</dd>
<dt>${vaults.length === 1 ? 'Vault' : 'Vaults'}</dt><dd><bdi>${vaults.join(', ')}</bdi></dd>
</dl>
<form method="post" action="${action}">
<fieldset>
<legend>It may</legend>
${canWrite && buildAccessOption('write', selectedAccess, 'Read and edit', 'Also add, move and delete.')}
${buildAccessOption('read', selectedAccess, 'Only read', canWrite ? 'Search, but change nothing.' : 'This server is read-only.')}
</fieldset>
<input id="username" autocomplete="username" value="Vaultwright" hidden>
<label class="label" for="password">Vaultwright password</label>
<input id="password" name="password" type="password" autocomplete="current-password" autocapitalize="none" spellcheck="false" maxlength="200" required
 aria-describedby="${error ? 'problem hint' : 'hint'}"${error && markup` autofocus`}${error === 'wrong' && markup` aria-invalid="true"`}>
${error && markup`<p id="problem" role="alert">${FORM_ERRORS[error]}</p>`}
<p id="hint" class="quiet">Lost it? In the server’s directory, <code class="command">vaultwright password</code> makes a new one, and signs every app out.</p>
<div class="actions">
<button class="button main">Allow</button>
<button class="button" name="refuse" value="yes" formnovalidate>Refuse</button>
</div>
</form>`;
  // A browser applies `form-action` to every redirect after a submission, and a callback may redirect to any URL.
  return { title: error === 'wrong' ? 'Wrong password' : 'Allow access', body, formTargets: "'self' https: http:" };
}

export function buildRedirectPage({ hostname, href }: URL): HtmlPage {
  const text = markup`<p>Your answer is on its way to ${hostname}. If nothing happens, <a href="${href}">go on</a>.</p>`;
  return { ...buildNoticePage('onward', 'Returning to the app', text), redirectUrl: href };
}

const STATUS_NOTICES = {
  refused: [
    'stopped',
    'You refused access',
    'The app cannot see your notes through this request. To allow it, connect again there.',
  ],
  allowed: ['late', 'You allowed access', 'The app has not finished connecting.'],
  connected: ['done', 'You allowed access', 'The app is connected. You can close this page.'],
  ended: ['stopped', 'This access has ended', 'You allowed it, and the app has since been signed out.'],
} as const;

export type ConsentStatus = keyof typeof STATUS_NOTICES;

export function buildStatusPage(status: ConsentStatus, { resume }: ConsentRequest): HtmlPage {
  const [icon, title, description] = STATUS_NOTICES[status];
  const text = markup`<p>${description}</p>
${status === 'allowed' && markup`<div class="actions"><a class="button main" href="${resume}">Return to the app</a></div>`}
<p class="quiet detail">Your first answer stands. <code class="command">vaultwright connections</code> shows who is signed in, and <code class="command">vaultwright disconnect</code> signs an app out.</p>`;
  return buildNoticePage(icon, title, text);
}

const EXPIRED_PAGE = buildNoticePage(
  'late',
  'This page has expired',
  markup`<p>Go back to the app, and choose to connect again.</p>
<p class="quiet detail">A sign-in page lasts ${String(LIFETIME_SECONDS.consentPage / 60)} minutes, or until the server restarts. It works only in the browser and at the address where it was opened, with cookies on.</p>`,
);

const UNAVAILABLE_PAGE = buildNoticePage(
  'stopped',
  'Sign-in is not available',
  markup`<p>The server could not handle this sign-in, so no access was given.</p>
<p class="quiet detail">If it is yours, its log names the cause, and <code class="command">vaultwright doctor</code> checks its setup.</p>`,
);

export function buildRejectedRequestPage(reason: string): HtmlPage {
  const text = markup`<p>Its request was rejected, and no access was given. Remove the connector in the app, and add it again.</p>
<p class="quiet detail">Reason: ${reason.slice(0, MAX_REASON_LENGTH)}.</p>`;
  return buildNoticePage('stopped', 'This app cannot sign in', text);
}

type ProviderError = Error & Partial<errors.OIDCProviderError>;

export function formatProviderError({ message, error_description, error_detail }: ProviderError): string {
  return [message, error_description, error_detail].filter(Boolean).join(': ');
}

/**
 * Builds the page for `error`. Only the library's exposable errors are described; any other message goes only to the
 * log.
 */
export function buildErrorPage(error: ProviderError): HtmlPage {
  if (error.name === 'SessionNotFound' || error instanceof URIError) return EXPIRED_PAGE;
  if (error.error_detail === 'client not found')
    return buildRejectedRequestPage('this app is not registered, or its registration was evicted');
  return error.expose && error.error_description ? buildRejectedRequestPage(error.error_description) : UNAVAILABLE_PAGE;
}
