// The schema of each setting's variable, with the hint for an invalid value. Uses zod/mini, since this runs before the
// vault is read and the full API takes longer to load.
import * as z from 'zod/mini';
import { isKnownLocale } from '../core/dates.ts';
import { quote } from '../core/errors.ts';
import { expandHome } from '../core/home-directory.ts';
import { isReservedName } from '../core/paths.ts';
import { isSecureUrl, parseUrl } from '../core/urls.ts';
import { createSettingMatcher } from './misspelled-names.ts';
import { isVaultRelative, normalizeEntry, splitSegments } from './path-entries.ts';

// Applies to all of zod in this process. Compiling parsers delays the first response by more than it saves.
z.config({ jitless: true });

export const TOOLSETS = ['obsidian', 'reader', 'chatgpt', 'org-roam'] as const;

/** An error that aborts startup. `message` is one line that names the cause. */
export class SettingError extends Error {}

export type Variables = Record<string, string | undefined>;

const MAX_PORT = 65_535;

type StringSchema = z.ZodMiniType<string, string>;

/**
 * Matches a quoted entry, or else the text up to the next comma. An unclosed quote, as in `'90s`, is part of the entry.
 */
const LIST_ENTRY_PATTERN = /\s*(?:"([^"]*)"\s*|'([^']*)'\s*|`([^`]*)`\s*|([^,]*))(?:,|$)/g;

/** Splits a comma-separated list. Returns undefined if an entry has an unclosed double quote. */
function splitList(rawList: string): string[] | undefined {
  const entries: string[] = [];
  for (const [, double, single, backtick, bare] of rawList.matchAll(LIST_ENTRY_PATTERN)) {
    if (bare?.startsWith('"')) return undefined;
    entries.push((double ?? single ?? backtick ?? bare ?? '').trim());
  }
  return entries.filter((entry) => entry !== '');
}

/** Builds zod's error options. The message completes a sentence whose subject is the variable's name. */
function buildErrorOptions(hint: string): { error: (issue: { input?: unknown }) => string; abort: true } {
  return { error: ({ input }) => `cannot be ${quote(String(input))}: ${hint}.`, abort: true };
}

function defineCheck(isValid: (value: string) => boolean, hint: string): z.core.$ZodCheck<string> {
  return z.refine(isValid, buildErrorOptions(hint));
}

function withTransform<Value>(schema: StringSchema, convert: (value: string) => Value): z.ZodMiniType<Value, string> {
  return z.pipe(schema, z.transform(convert));
}

function defineChoice<Choice extends string>(choices: readonly Choice[]): z.ZodMiniType<Choice, string> {
  const findChoice = (value: string): Choice | undefined => choices.find((name) => name === value.toLowerCase());
  const isKnownChoice = defineCheck((value) => findChoice(value) !== undefined, `use one of ${choices.join(', ')}`);
  return withTransform(z.string().check(isKnownChoice), (value) => findChoice(value) as Choice);
}

function defineList<Entry>(
  entry: z.ZodMiniType<Entry, string>,
  listSchema: StringSchema = z.string(),
): z.ZodMiniType<Entry[], string> {
  const hint = 'close each quote, and put a comma between entries, as in "A","B"';
  const quotingCheck = defineCheck((value) => splitList(value) !== undefined, hint);
  const entries = withTransform(listSchema.check(quotingCheck), (value) => splitList(value) ?? []);
  return z.pipe(entries, z.array(entry));
}

function defineHttpsUrl(example: string): StringSchema {
  function isPlainUrl(value: string): boolean {
    const url = parseUrl(value);
    return url !== undefined && isSecureUrl(value) && !url.username && !url.search && !url.hash;
  }
  return z.string().check(defineCheck(isPlainUrl, `use an https URL, such as ${example}`));
}

function resolveTimeZone(timeZone: string): string | undefined {
  if (/^[+-]/.test(timeZone)) return undefined;
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

function stripTrailingSlash(value: string): string {
  return value.replace(/(?<=.)\/$/, '');
}

function isEndpointPath(value: string): boolean {
  const endpoint = stripTrailingSlash(value);
  return /^(?:\/|(?:\/[\w~-][\w.~-]*)+)$/.test(endpoint) && !/^\/(?:health|open)$/i.test(endpoint);
}

function hasSingleSearchTool(value: string): boolean {
  const names = splitList(value.toLowerCase()) ?? [];
  return !(names.includes('reader') && names.includes('chatgpt'));
}

const optionalString = z.optional(z.string());
const booleanSchema = z.stringbool({
  truthy: ['true', 'yes', 'on', '1'],
  falsy: ['false', 'no', 'off', '0'],
  ...buildErrorOptions('use true or false'),
});
const vaultRelativeCheck = defineCheck(isVaultRelative, 'use a path within the vault, without a leading / or ..');
const notReservedCheck = defineCheck(
  (value) => !splitSegments(value).some(isReservedName),
  'dot directories and node_modules are not indexed',
);
const notRootCheck = defineCheck((value) => normalizeEntry(value) !== '', 'it would hide the whole vault');
const nonEmptyListCheck = defineCheck(
  (value) => splitList(value)?.length !== 0,
  'list a directory or file, or . for the entire vault. To allow no writes, set VAULT_READ_ONLY',
);
const singleSearchCheck = defineCheck(
  hasSingleSearchTool,
  'reader and chatgpt both have a tool named search, so keep one',
);
const localeCheck = defineCheck(isKnownLocale, 'use a language code such as en, de or pt-br');
const timeZoneCheck = defineCheck((value) => resolveTimeZone(value) !== undefined, 'use a name such as Europe/Berlin');
const portCheck = defineCheck(
  (value) => /^\d+$/.test(value) && Number(value) <= MAX_PORT,
  `use a number up to ${MAX_PORT}`,
);
const endpointPathCheck = defineCheck(isEndpointPath, 'use a path such as /mcp, other than /health and /open');
const originOnlyCheck = defineCheck(
  (value) => parseUrl(value)?.pathname === '/',
  'use only the origin, and put the path in MCP_PATH',
);
const hostNameCheck = defineCheck(
  (value) => !/[/*]/.test(value) && URL.canParse(`http://${value}`),
  'use host names, such as notes.example',
);
const originCheck = defineCheck((value) => Boolean(parseUrl(value)?.host), 'use origins, such as https://app.example');
// The message omits the value, which is a secret.
const headerValueCheck = z.regex(/^[!-~]+$/, 'cannot be sent in a header: use ASCII without spaces.');

const vaultPathSchema = withTransform(z.string().check(vaultRelativeCheck, notReservedCheck), (value) =>
  splitSegments(value).join('/'),
);
const hostSchema = withTransform(z.string().check(hostNameCheck), (value) => new URL(`http://${value}`).hostname);
// `URL.origin` is "null" for a custom scheme, so the origin is built from its parts.
const originSchema = withTransform(
  z.string().check(originCheck),
  (value) => `${new URL(value).protocol}//${new URL(value).host}`,
);
const publicOriginSchema = withTransform(
  defineHttpsUrl('https://notes.example').check(originOnlyCheck),
  (value) => new URL(value).origin,
);

const LIST_SCHEMAS = {
  VAULT_HIDE: z._default(
    defineList(withTransform(z.string().check(vaultRelativeCheck, notRootCheck), normalizeEntry)),
    [],
  ),
  VAULT_WRITABLE: z.optional(
    defineList(
      withTransform(z.string().check(vaultRelativeCheck), normalizeEntry),
      z.string().check(nonEmptyListCheck),
    ),
  ),
  MCP_TOOLS: z._default(defineList(defineChoice(TOOLSETS), z.string().check(singleSearchCheck)), []),
  MCP_DISABLED_TOOLS: z._default(defineList(z.string()), []),
  MCP_EXTENSIONS: z._default(defineList(withTransform(z.string(), expandHome)), []),
  MCP_ALLOWED_HOSTS: z._default(defineList(hostSchema), []),
  MCP_ALLOWED_ORIGINS: z._default(defineList(originSchema), []),
  MCP_ALLOWED_REDIRECTS: z._default(defineList(hostSchema), []),
  MCP_OAUTH_SUBJECTS: z.optional(defineList(z.string())),
};

const VARIABLES_SCHEMA = z
  .object({
    VAULT_ROOT: optionalString,
    VAULT_STATE_DIR: optionalString,
    CLAUDE_PROJECT_DIR: optionalString,
    VAULT_READ_ONLY: z._default(booleanSchema, false),
    VAULT_ALLOW_CODE: z._default(booleanSchema, false),
    VAULT_WATCH: z._default(booleanSchema, true),
    MCP_CARDS: z._default(booleanSchema, false),
    VAULT_TIMEZONE: z.optional(withTransform(z.string().check(timeZoneCheck), resolveTimeZone)),
    VAULT_LOCALE: z._default(z.string().check(localeCheck), 'en'),
    INBOX_FOLDER: z._default(vaultPathSchema, 'Inbox'),
    VAULT_RULES: z.optional(vaultPathSchema),
    DAILY_NOTE_FOLDER: z._default(vaultPathSchema, ''),
    DAILY_NOTE_FORMAT: z._default(z.string(), 'YYYY-MM-DD'),
    CAPTURE_WRITE_JSON_SIDECAR: z._default(booleanSchema, true),
    CAPTURE_EMBED_RAW_JSON: z._default(booleanSchema, false),
    CAPTURE_COLLISION_BEHAVIOR: z._default(defineChoice(['suffix', 'overwrite', 'error']), 'suffix'),
    ORG_FILENAME_FORMAT: optionalString,
    ORG_NODE_TEMPLATE: optionalString,
    MCP_PORT: z._default(withTransform(z.string().check(portCheck), Number), 3001),
    MCP_PATH: z._default(withTransform(z.string().check(endpointPathCheck), stripTrailingSlash), '/mcp'),
    MCP_PUBLIC_URL: z.optional(publicOriginSchema),
    MCP_AUTH: z.optional(defineChoice(['password', 'proxy'])),
    MCP_TOKEN: z.optional(z.string().check(headerValueCheck)),
    MCP_OAUTH_ISSUER: z.optional(defineHttpsUrl('https://login.example')),
    ...LIST_SCHEMAS,
  })
  .check(
    z.refine(
      ({ MCP_AUTH: auth, MCP_OAUTH_ISSUER: issuer }) => auth !== 'password' || issuer === undefined,
      'MCP_AUTH=password makes the server its own issuer. Remove MCP_OAUTH_ISSUER and MCP_OAUTH_SUBJECTS, or keep them and do without a password.',
    ),
    z.refine(
      ({ MCP_AUTH: auth, MCP_PUBLIC_URL: publicUrl }) => auth !== 'password' || publicUrl !== undefined,
      'MCP_AUTH=password needs MCP_PUBLIC_URL. To set both, run: vaultwright connect URL --vault PATH',
    ),
    z.refine(
      ({ MCP_AUTH: auth, MCP_PATH: endpoint }) => auth !== 'password' || !/^\/sign-in(?:\/|$)/i.test(endpoint),
      'MCP_AUTH=password uses the paths under /sign-in. Set MCP_PATH to another.',
    ),
    z.refine(
      ({ MCP_OAUTH_ISSUER: issuer, MCP_OAUTH_SUBJECTS: subjects, MCP_PUBLIC_URL: publicUrl }) =>
        (issuer === undefined && subjects === undefined) || Boolean(issuer && subjects?.length && publicUrl),
      'MCP_OAUTH_ISSUER, MCP_OAUTH_SUBJECTS and MCP_PUBLIC_URL are needed together. Set all three.',
    ),
  );

export const SETTING_NAMES = Object.keys(VARIABLES_SCHEMA.shape);

export function isListSetting(name: string): boolean {
  return Object.hasOwn(LIST_SCHEMAS, name);
}

// CLAUDE_PROJECT_DIR is set by a client, whose other variables may resemble it.
const findIntendedSetting = createSettingMatcher(SETTING_NAMES.filter((name) => name !== 'CLAUDE_PROJECT_DIR'));

/** Throws if `source` sets an unknown variable whose name is close to a setting's. */
function rejectMisspelledNames(source: Variables): void {
  for (const name of Object.keys(source)) {
    const intendedName = SETTING_NAMES.includes(name) ? undefined : findIntendedSetting(name);
    if (intendedName === undefined || !source[name]?.trim()) continue;
    // The environment of Windows is case-insensitive, so there the variable is the setting.
    if (name.toUpperCase() === intendedName && source[intendedName] === source[name]) continue;
    throw new SettingError(`${name} is not a setting. Rename it to ${intendedName}, or unset it.`);
  }
}

/**
 * Merges and validates `sources`; an earlier source overrides a later one. Throws `SettingError` for the first invalid
 * value.
 */
export function checkVariables(sources: readonly Variables[]): z.output<typeof VARIABLES_SCHEMA> {
  for (const source of sources) rejectMisspelledNames(source);
  const getValue = (name: string): string | undefined => sources.map((source) => source[name]?.trim()).find(Boolean);
  const result = VARIABLES_SCHEMA.safeParse(Object.fromEntries(SETTING_NAMES.map((name) => [name, getValue(name)])));
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new SettingError([issue?.path[0], issue?.message].join(' ').trim());
}
