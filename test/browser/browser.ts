import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

export const HOW_TO_GET_CHROMIUM = 'put chromium on the PATH, or name a build in CHROMIUM';

export function findChromium(): string | undefined {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const onPath = (process.env.PATH ?? '').split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return process.env.CHROMIUM || onPath.find((file) => existsSync(file));
}

export function launchBrowser(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(`There is no browser: ${HOW_TO_GET_CHROMIUM}.`);
  return chromium.launch({ executablePath });
}
