// Helpers of the scripts that bundle the server and the card.
import fs from 'node:fs';
import type { Metafile, Plugin } from 'esbuild';

/** Drops zod's non-English messages, which are half of its size and would be parsed at every start. */
export const englishOnlyPlugin: Plugin = {
  name: 'zod-english-only',
  setup: (bundler) =>
    bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    })),
};

/** Returns the licence texts of the packages that a bundle includes. */
export function collectLicences({ inputs }: Metafile): string {
  const packages = new Set(
    Object.keys(inputs).flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []),
  );
  const notices = [...packages].sort().flatMap((directory) => {
    const licences = fs.readdirSync(directory).filter((name) => /^(?:licen[cs]e|notice)/i.test(name));
    return [
      `===== ${directory.replace(/^.*node_modules\//, '')} =====`,
      ...licences.map((name) => fs.readFileSync(`${directory}/${name}`, 'utf8')),
    ];
  });
  return notices.join('\n\n');
}
