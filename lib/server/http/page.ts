// The shared layout of the HTML pages. They have no script, and load no other resource.
import { createHash } from 'node:crypto';
import type { Request, Response } from 'express';
import { PAGE_STYLE } from './page-style.ts';

export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export interface HtmlPage {
  title: string;
  body: Markup;
  /** The `form-action` sources of the Content Security Policy. */
  formTargets?: string;
  /** An encoded URL to which the browser is redirected by a `Refresh` header. */
  redirectUrl?: string;
}

type TemplateValue = string | Markup | false | undefined;

function toHtml(value: TemplateValue): string {
  if (value instanceof Markup) return value.source;
  return (value || '').replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template tag for HTML. It escapes every interpolated string, and inserts `Markup` unchanged. */
export function markup(literals: TemplateStringsArray, ...values: TemplateValue[]): Markup {
  return new Markup(literals.map((literal, index) => literal + toHtml(values[index])).join(''));
}

const ICON_PATHS = {
  done: 'm5 12.5 4.5 4.5L19 7.5',
  onward: 'M5 12h14m-6-6 6 6-6 6',
  late: 'M12 7.5V12l3 2M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0',
  stopped: 'm5.7 5.7 12.6 12.6M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0',
};

/** Builds a page with an icon, a heading and `text`. */
export function buildNoticePage(icon: keyof typeof ICON_PATHS, title: string, text: Markup): HtmlPage {
  const body = markup`<svg class="sign ${icon}" viewBox="0 0 24 24" aria-hidden="true"><path d="${ICON_PATHS[icon]}"/></svg>
<h1>${title}</h1>
${text}`;
  return { title, body };
}

export function renderPage(page: HtmlPage): { headers: Record<string, string>; html: string } {
  const { title, body, formTargets = "'none'", redirectUrl } = page;
  const styleHash = createHash('sha256').update(PAGE_STYLE).digest('base64');
  const headers = {
    'Content-Type': 'text/html; charset=utf-8',
    'Content-Security-Policy': `default-src 'none'; style-src 'sha256-${styleHash}'; img-src data:; base-uri 'none'; form-action ${formTargets}; frame-ancestors 'none'`,
    'X-Frame-Options': 'DENY',
    'X-Content-Type-Options': 'nosniff',
    // With `no-referrer`, a browser would submit forms with `Origin: null`.
    'Referrer-Policy': 'same-origin',
    'Cache-Control': 'no-store',
    ...(redirectUrl && { Refresh: `0; url=${redirectUrl}` }),
  };
  const { source } = markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<link rel="icon" href="data:,">
<title>${title} · Vaultwright</title>
<style>${new Markup(PAGE_STYLE)}</style>
</head>
<body>
<header>
<svg viewBox="0 0 24 24" aria-hidden="true"><path d="M4 21V11a8 8 0 0 1 16 0v10Z"/><circle cx="12" cy="11.5" r="1.75"/><path d="M12 13.5V17"/></svg>
Vaultwright
</header>
<main>${body}</main>
</body>
</html>
`;
  return { headers, html: source };
}

/** True if `request` prefers HTML to JSON; a wildcard `Accept` gets JSON. Also sets `Vary: Accept` on the response. */
export function prefersHtml(request: Request): boolean {
  request.res?.vary('Accept');
  return request.accepts(['json', 'html']) === 'html';
}

export function sendPage(response: Response, status: number, page: HtmlPage): void {
  const { headers, html } = renderPage(page);
  response.status(status).set(headers).send(html);
}
