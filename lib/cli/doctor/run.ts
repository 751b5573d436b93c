import type { Settings, Variables } from '../../config.ts';
import { createInvalidArgumentError } from '../../core/errors.ts';
import { escapeControlCharacters } from '../../core/log.ts';
import { checkLocal } from './local.ts';
import { checkRemote } from './remote.ts';
import type { Report } from './report.ts';

/** Returns the exit code. */
export async function runDoctor(
  positionals: readonly string[],
  settings: Settings,
  dotEnv: Variables,
): Promise<number> {
  if (positionals.length > 1) throw createInvalidArgumentError('doctor takes at most one URL. See vaultwright --help.');
  const [url] = positionals;
  let exitCode = 0;
  const createPrinter = (label: string) => (message: string) => {
    if (label === 'FAIL') exitCode = 1;
    process.stdout.write(`${label.padEnd(4)}  ${escapeControlCharacters(message).replaceAll('\n', ' ')}\n`);
  };
  const report: Report = { ok: createPrinter('ok'), note: createPrinter('note'), fail: createPrinter('FAIL') };
  await (url === undefined ? checkLocal(report, settings, dotEnv) : checkRemote(report, url, settings));
  return exitCode;
}
