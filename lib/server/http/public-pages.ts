// The pages that need no authentication. They read no vault data, and show the endpoint's URL only if the OAuth
// metadata does too.
import type { RequestHandler } from 'express';
import type { HttpSettings } from '../../config.ts';
import { markup, buildNoticePage, sendPage, prefersHtml, type Markup, type HtmlPage } from './page.ts';
import { getResourceUrl } from './security-status.ts';
import { logRejection, sendError } from './error-response.ts';

const NOT_FOUND_MESSAGE = 'There is nothing at this path. The endpoint is at MCP_PATH, which is /mcp unless it is set.';

function buildIntroduction(settings: HttpSettings): Markup {
  const hasSignIn = settings.auth === 'password' || settings.oauth !== undefined;
  const nextStep = hasSignIn
    ? markup`<p>If it is yours, add this URL to Claude or ChatGPT as a custom connector, and sign in when asked:</p>
<p><code class="address">${getResourceUrl(settings)}</code></p>`
    : markup`<p>If it is yours, give your assistant the endpoint that the server printed when it started.</p>`;
  return markup`<p>Vaultwright is an MCP server. It lets an AI assistant search and edit its owner’s notes, and shows none in a browser.</p>
${nextStep}`;
}

export function buildHomePage(settings: HttpSettings): HtmlPage {
  return buildNoticePage('done', 'This server is running', buildIntroduction(settings));
}

/** Returns a handler that sends the home page to a browser, and passes other clients on to the route's next handler. */
export function createBrowserHandler(settings: HttpSettings): RequestHandler {
  return (request, response, next) =>
    prefersHtml(request) ? sendPage(response, 200, buildHomePage(settings)) : next();
}

export function createNotFoundHandler(settings: HttpSettings): RequestHandler {
  const text = markup`<p>Check it for a typing mistake.</p>${buildIntroduction(settings)}`;
  return (request, response) => {
    if (!prefersHtml(request)) return sendError(response, 404, NOT_FOUND_MESSAGE);
    logRejection(response, 404, NOT_FOUND_MESSAGE);
    sendPage(response, 404, buildNoticePage('stopped', 'There is nothing at this URL', text));
  };
}

/** Redirects a citation link to Obsidian. Forwards only the `vault` and `file` parameters. */
export const openInObsidian: RequestHandler = (request, response) => {
  const { vault, file } = request.query;
  if (typeof vault !== 'string' || typeof file !== 'string' || vault === '' || file === '')
    return sendError(response, 400, 'The query must contain vault and file, once each.');
  const link = `obsidian://open?vault=${encodeURIComponent(vault)}&file=${encodeURIComponent(file)}`;
  if (!prefersHtml(request)) return void response.status(302).set('Location', link).end();
  const text = markup`<dl>
<dt>Note</dt><dd><bdi>${file}</bdi></dd>
<dt>Vault</dt><dd><bdi>${vault}</bdi></dd>
</dl>
<div class="actions"><a class="button main" href="${link}">Open in Obsidian</a></div>
<p class="quiet">If nothing opens, this device needs Obsidian, with that vault in it. Or ask your assistant to show you the note.</p>`;
  sendPage(response, 200, { ...buildNoticePage('onward', 'Opening your note', text), redirectUrl: link });
};
