import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { findChromium, HOW_TO_GET_CHROMIUM, launchBrowser } from './browser.ts';

const usable = findChromium() !== undefined || process.env.CI === 'true';
if (!usable) console.error(`Skipping the browser tests: ${HOW_TO_GET_CHROMIUM}.`);

/** `describe`, or `describe.skip` where there is no browser, but never in CI. */
export const describeBrowser = usable ? describe : describe.skip;

export const PATIENTLY = { timeout: 60_000 };

/** Polls an element's text. */
export const expectText = (locator: Locator) => expect.poll(() => locator.innerText(), PATIENTLY);

/** One browser for the suite. A test fails if a page that it opened throws, breaks the content security policy or asks another origin. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  return async (url: string, options?: BrowserContextOptions): Promise<{ page: Page; requests: URL[] }> => {
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
    context.setDefaultTimeout(PATIENTLY.timeout);
    const [requests, faults]: [URL[], string[]] = [[], []];
    context.on('request', (request) => requests.push(new URL(request.url())));
    const page = await context.newPage();
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
      expect([...new Set(requests.map(({ origin }) => origin))]).toEqual([new URL(url).origin]);
    });
    await page.goto(url);
    return { page, requests };
  };
}
