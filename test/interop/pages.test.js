// Tests the server's pages in Chromium at the width of a small phone. `SCREENSHOTS` is an optional output directory.
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { OAuthClient, startWithPassword } from '../server/oauth/support.js';
import { startHttpServer } from '../support/processes.js';
import { launchChromium } from './browser.js';

let browser;
beforeAll(async () => {
  // Enables the back/forward cache, as in users' browsers.
  browser = await launchChromium({ ignoreDefaultArgs: ['--disable-back-forward-cache'] });
});
afterAll(() => browser.close());

/** Starts a server behind a proxy with a round-trip time of `delay` ms, and opens a browser page. */
async function startBrowserSession(delay = 0) {
  const tunnel = await startHttpServer(async (request, response) => {
    const { method, headers } = request;
    await sleep(delay / 2);
    const upstreamRequest = http.request(
      new URL(request.url, oauthServer.server.url),
      { method, headers },
      async (upstreamResponse) => {
        await sleep(delay / 2);
        upstreamResponse.pipe(response.writeHead(upstreamResponse.statusCode, upstreamResponse.headers));
      },
    );
    request.pipe(upstreamRequest).on('error', () => response.destroy());
  });
  const oauthServer = await startWithPassword({ MCP_PUBLIC_URL: tunnel.origin });
  const page = await browser.newPage({ viewport: { width: 320, height: 800 } });
  onTestFinished(() => page.close());
  const getTitle = async () => (await page.title().catch(() => '')).replace(' · Vaultwright', '');
  return {
    oauthServer,
    page,
    /**
     * Opens the consent page for a client that redeems each code immediately. Its callback redirects to `nextUrl`, if
     * set.
     */
    openConsentPage: async ({ origin = oauthServer.origin, nextUrl } = {}) => {
      const callbackResults = [];
      const callback = await startHttpServer(async ({ url }, response) => {
        const { pathname, searchParams } = new URL(url, callback.origin);
        if (pathname !== '/callback') return response.end();
        callbackResults.push(searchParams.get('error') ?? 'code');
        if (searchParams.has('code')) await oauthClient.redeem(searchParams.get('code'));
        await sleep(delay);
        response.writeHead(nextUrl ? 302 : 200, nextUrl ? { location: nextUrl } : { 'content-type': 'text/html' });
        response.end('<title>The app</title>');
      });
      const oauthClient = new OAuthClient(oauthServer, undefined, `${callback.origin}/callback`);
      await page.goto(origin + (await oauthClient.buildAuthorizationPath()));
      return callbackResults;
    },
    fillForm: async (password) => {
      await page.getByLabel('Only read').check();
      await page.getByLabel('password').fill(password);
    },
    clickButton: (name) => page.getByRole('button', { name }).click(),
    waitForTitle: (expectedTitle) => expect.poll(getTitle, { timeout: 20_000 }).toBe(expectedTitle),
    goBack: async () => {
      // Playwright's `goBack` waits for a load event, which a page from the back/forward cache does not fire.
      await page.evaluate(() => history.back());
    },
    /** Checks that the page has no horizontal overflow in either color scheme. */
    checkLayout: async (name) => {
      for (const colorScheme of ['light', 'dark']) {
        await page.emulateMedia({ colorScheme });
        expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
        const directory = process.env.SCREENSHOTS;
        if (directory) await page.screenshot({ path: `${directory}/${name}-${colorScheme}.png` });
      }
    },
  };
}

test('a double click on Allow over a slow connection gives the client one code', async () => {
  const { oauthServer, page, openConsentPage, fillForm, waitForTitle } = await startBrowserSession(150);
  const pauses = [50, 150, 200, 250, 280, 300, 300, 320, 350, 400, 450, 550];
  for (const pause of pauses) {
    const callbackResults = await openConsentPage();
    await fillForm(oauthServer.password);
    const { x, y } = await page.getByRole('button', { name: 'Allow' }).boundingBox();
    const clickAllow = () => page.mouse.click(x + 20, y + 20);
    await Promise.all([clickAllow(), sleep(pause).then(clickAllow)]);
    await waitForTitle('The app');
    expect([pause, callbackResults]).toEqual([pause, ['code']]);
  }
  expect((await oauthServer.runCommand('connections')).items).toHaveLength(pauses.length);
});

test('after a wrong password and the correct one, Back shows that access was allowed', async () => {
  const { oauthServer, page, openConsentPage, fillForm, clickButton, waitForTitle, goBack, checkLayout } =
    await startBrowserSession();
  const callbackResults = await openConsentPage();
  await fillForm('wrong');
  await clickButton('Allow');
  await waitForTitle('Wrong password');
  await checkLayout('wrong');
  await page.getByLabel('password').fill(oauthServer.password);
  await clickButton('Allow');
  await waitForTitle('The app');
  await goBack();
  await waitForTitle('You allowed access');
  expect(await page.locator('main').innerText()).toContain('The app is connected');
  await checkLayout('allowed');
  await goBack();
  await sleep(500);
  await waitForTitle('You allowed access');
  expect(callbackResults).toEqual(['code']);
});

test('Refuse notifies the client immediately, and Back and a reload show the denial', async () => {
  const { page, openConsentPage, clickButton, waitForTitle, goBack, checkLayout } = await startBrowserSession();
  const callbackResults = await openConsentPage();
  await clickButton('Refuse');
  await waitForTitle('The app');
  await goBack();
  await waitForTitle('You refused access');
  await page.reload();
  expect([await page.locator('.sign.stopped').count(), callbackResults]).toEqual([1, ['access_denied']]);
  await checkLayout('refused');
});

test('a callback may redirect to another port, and the page may be opened as localhost', async () => {
  const { oauthServer, openConsentPage, fillForm, clickButton, waitForTitle } = await startBrowserSession();
  const other = await startHttpServer((_request, response) =>
    response.setHeader('content-type', 'text/html').end('<title>Next</title>'),
  );
  for (const origin of [oauthServer.origin, oauthServer.origin.replace('127.0.0.1', 'localhost')]) {
    const callbackResults = await openConsentPage({ origin, nextUrl: other.origin });
    await fillForm(oauthServer.password);
    await clickButton('Allow');
    await waitForTitle('Next');
    expect(callbackResults).toEqual(['code']);
  }
});

test('a reload never turns "Only read" into "Read and edit", and Allow needs a choice', async () => {
  const { oauthServer, page, openConsentPage, clickButton, waitForTitle } = await startBrowserSession();
  await openConsentPage();
  await page.getByLabel('Read and edit').check();
  await page.getByLabel('password').fill('wrong');
  await clickButton('Allow');
  await waitForTitle('Wrong password');
  for (let round = 0; round < 2; round++) {
    await page.getByLabel('Only read').check();
    await page.reload();
    expect(await page.getByLabel('Read and edit').isChecked()).toBe(false);
  }
  await page.getByLabel('password').fill(oauthServer.password);
  expect(await page.locator('form').evaluate((form) => form.checkValidity())).toBe(false);
});

test('button labels do not wrap, and a password of 5,000 characters is rejected', async () => {
  const { page, openConsentPage, fillForm, clickButton, checkLayout } = await startBrowserSession();
  await openConsentPage();
  await checkLayout('consent');
  const lines = await page.getByRole('button').evaluateAll((buttons) =>
    buttons.map((button) => {
      const range = document.createRange();
      range.selectNodeContents(button);
      return range.getClientRects().length;
    }),
  );
  expect(lines).toEqual([1, 1]);
  await fillForm('樫'.repeat(5000));
  await clickButton('Allow');
  expect(await page.getByRole('alert').innerText()).toContain('password is wrong');
  expect(await page.getByLabel('Only read').isChecked()).toBe(true);
});

test('the citation, endpoint and error pages each show the next step', async () => {
  const { oauthServer, page, checkLayout } = await startBrowserSession();
  const file = `Garden/${'Oak'.repeat(30)} & <elm>.md`;
  const link = `obsidian://open?vault=My%20Notes&file=${encodeURIComponent(file)}`;
  const requestedUrls = [];
  page.on('request', (request) => requestedUrls.push(request.url()));
  for (const [name, path, expectedText] of [
    ['endpoint', '/mcp', /This server is running[^]*custom connector/],
    ['mistyped', '/mpc', /nothing at this URL[^]*\/mcp/],
    ['cut-link', '/open?vault=Notes', /ask the assistant for a new one/],
    ['expired', '/sign-in/consent/old', /connect again/],
    ['citation', link.replace('obsidian:/', ''), /<elm>\.md[^]*If nothing opens/],
  ]) {
    await page.goto(oauthServer.origin + path);
    expect(await page.locator('main').innerText()).toMatch(expectedText);
    await checkLayout(name);
  }
  await expect.poll(() => requestedUrls).toContain(link);
  expect(await page.getByRole('link', { name: 'Open in Obsidian' }).getAttribute('href')).toBe(link);
});
