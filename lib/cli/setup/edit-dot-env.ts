// Sets variables in `.env`, and preserves its other lines, its encoding and its line endings.
import fs from 'node:fs';
import { SettingError } from '../../config.ts';
import { getSystemErrorCode } from '../../core/errors.ts';
import { encodeText } from '../../formats/encoding.ts';
import { replaceFile } from '../../vault/commit/durable-fs.ts';
import { parseDotEnv, readDotEnvText } from '../dot-env.ts';

/** Returns `value`, quoted if necessary, so that `parseDotEnv` reads it back unchanged. */
function serializeValue(name: string, value: string): string {
  const delimiters = /^[\w/:,.@~+-]*$/.test(value) ? [''] : ["'", '"', '`'];
  const delimiter = delimiters.find((candidate) => candidate === '' || !value.includes(candidate));
  if (delimiter === undefined || /[\r\n\u2028\u2029]/.test(value))
    throw new SettingError(`${name} cannot be written to .env: it contains a line break, or every kind of quote.`);
  return delimiter + value + delimiter;
}

function setVariable(source: string, name: string, value: string): string {
  if (parseDotEnv(source)[name] === value) return source;
  const serializedValue = serializeValue(name, value);
  const linePattern = new RegExp(
    `^([^\\S\\r\\n]*(?:export[ \\t]+)?${name}[ \\t]*=)(?:[ \\t]*(["'\`]).*?\\2)?.*?([ \\t]+#.*)?$`,
    'gm',
  );
  if (linePattern.test(source))
    return source.replace(
      linePattern,
      (_line, start: string, _delimiter, comment = '') => `${start}${serializedValue}${comment}`,
    );
  const lineEnding = /\r\n?|\n/.exec(source)?.[0] ?? '\n';
  return `${source}${/(?:^|[\r\n])$/.test(source) ? '' : lineEnding}${name}=${serializedValue}${lineEnding}`;
}

export async function updateDotEnv(variables: Record<string, string>): Promise<void> {
  const text = readDotEnvText();
  for (const [name, value] of Object.entries(variables)) text.source = setVariable(text.source, name, value);
  const bytes = encodeText(text);
  const fileStat = fs.statSync('.env', { throwIfNoEntry: false });
  if (fileStat?.isDirectory())
    throw new SettingError('.env is a directory here. Run this command in another directory.');
  try {
    await replaceFile(fileStat ? fs.realpathSync('.env') : '.env', bytes, fileStat ?? { mode: 0o600 });
  } catch (error) {
    if (getSystemErrorCode(error) === undefined) throw error;
    throw new SettingError(
      `.env cannot be written (${getSystemErrorCode(error)}). Run this command in a writable directory.`,
    );
  }
}
