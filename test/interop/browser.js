import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/** Launches the Chromium on the PATH, with network access restricted to loopback. */
export function launchChromium(options) {
  return chromium.launch({
    ...options,
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
    ],
  });
}
