import fs from 'node:fs';
import { isListSetting, SETTING_NAMES, SettingError, type Variables } from '../config/variables.ts';
import { getSystemErrorCode } from '../core/errors.ts';
import { decodeValidText, type DecodedText } from '../formats/encoding.ts';
import { normalizeLineEndings } from '../formats/lines.ts';

const ONE_QUOTED_VALUE = /^(["'`])((?:(?!\1).)*)\1\s*(?:#.*)?$/;
const QUOTED_ENTRY_AND_COMMA = /^(["'`])(?:(?!\1).)*\1\s*,/;
/** Only a `#` after whitespace starts a comment, so that a directory may be named C#. */
const COMMENT = /(?:^|\s)#.*$/;
const QUOTED_ENTRY_OR_COMMENT = /((?:^|,)\s*(["'`]).*?\2(?=\s*(?:[,#]|$)))(?:#.*$)?|(?:^|\s)#.*$/g;

/**
 * Strips the quotes around an entire value, or else a trailing comment. A list keeps its entries' quotes. Backslashes
 * are literal.
 */
function parseValue(name: string, rawValue: string, lineNumber: number): string {
  const unquotedValue = ONE_QUOTED_VALUE.exec(rawValue)?.[2];
  if (unquotedValue !== undefined) return unquotedValue;
  const isList = isListSetting(name);
  const hasTextAfterQuote = /^["'`]/.test(rawValue) && !(isList && QUOTED_ENTRY_AND_COMMA.test(rawValue));
  // Only settings are validated, since another program's variable may use a different syntax.
  if (hasTextAfterQuote && SETTING_NAMES.includes(name)) {
    const hint = isList ? 'Put a comma between entries, as in "A","B"' : 'Put the entire value in one pair of quotes';
    throw new SettingError(`Line ${lineNumber} of .env has text after the closing quote of ${name}. ${hint}.`);
  }
  return (isList ? rawValue.replace(QUOTED_ENTRY_OR_COMMENT, '$1') : rawValue.replace(COMMENT, '')).trim();
}

/** Reads and decodes `.env` in the working directory. Returns empty text if there is no such file. */
export function readDotEnvText(): DecodedText {
  let bytes: Buffer;
  try {
    bytes = fs.readFileSync('.env');
  } catch (error) {
    // A Python virtual environment is often a directory named `.env`.
    if (getSystemErrorCode(error) === 'ENOENT' || getSystemErrorCode(error) === 'EISDIR')
      return { source: '', encoding: 'utf-8' };
    throw new SettingError(`.env cannot be read (${getSystemErrorCode(error)}). Fix its permissions, or remove it.`);
  }
  const decoded = decodeValidText(bytes);
  if (!('source' in decoded)) throw new SettingError(`.env ${decoded.reason}.`);
  return decoded;
}

export function parseDotEnv(source: string): Variables {
  const variables: Variables = {};
  // Node's parser is not used, because one invalid line can consume the next. A dropped VAULT_HIDE would expose notes.
  for (const [index, rawLine] of normalizeLineEndings(source).split('\n').entries()) {
    const line = rawLine.trim();
    if (line === '' || line.startsWith('#')) continue;
    const [, name, value] = /^(?:export\s+)?([A-Za-z_][\w.]*)\s*=\s*(.*)$/.exec(line) ?? [];
    if (name === undefined || value === undefined || /^(["'`])(?!.*\1)|^[“‘]/.test(value)) {
      throw new SettingError(
        `Line ${index + 1} of .env is not NAME=value on one line, with any straight quotes closed. Fix it, or start it with #.`,
      );
    }
    if ((name === 'VAULT_HIDE' || name === 'MCP_DISABLED_TOOLS') && variables[name]) {
      throw new SettingError(
        `Line ${index + 1} of .env sets ${name} again, which would drop the earlier entries. List them all on one line.`,
      );
    }
    variables[name] = parseValue(name, value, index + 1);
  }
  return variables;
}

export function readDotEnv(): Variables {
  return parseDotEnv(readDotEnvText().source);
}
