// Reads and validates `.vaultwright.json`. Any doubt about its content is an error, since a guess could expose notes.
import { isVaultRelative, normalizeEntry } from '../../config/path-entries.ts';
import { quote, VaultError } from '../../core/errors.ts';
import { isMapping, parseJson } from '../../core/json.ts';
import { loadJsonc } from '../../core/lazy-imports.ts';
import { INVALID_BYTES_REASON } from '../../formats/encoding.ts';
import { locateInVault, readInVault } from '../disk/disk.ts';
import { PLACEHOLDER_PROBLEM } from '../io-errors.ts';
import type { VaultRoot } from '../safe-path.ts';

export const POLICY_FILE = '.vaultwright.json';
const POLICY_VERSION = 1;
const KEYS = ['hide', 'writable', 'readOnly', 'version'];

export interface PolicyFile {
  hide: string[];
  /** Undefined if the file does not restrict writes by path. The entry `''` is the whole vault. */
  writable: string[] | undefined;
  readOnly: boolean;
}

export interface PolicySource {
  text: string;
  /** Differs from `POLICY_FILE` if that is a symlink. */
  realPath: string;
}

/** Its message may quote the file, and so name hidden paths. It is for the owner, never for a result. */
export class PolicyFileError extends Error {
  /** `reason` completes a sentence that starts with the file's name. */
  constructor(reason: string) {
    super(`${POLICY_FILE} ${reason}.`);
  }
}

/** Returns undefined if the vault has no policy file. Throws `VaultError` if the drive is gone or hangs. */
export async function readPolicySource(root: VaultRoot): Promise<PolicySource | undefined> {
  const { type, isSymlink, path: realPath } = await locateInVault(root, POLICY_FILE, 'settings');
  if (type === 'missing' && !isSymlink) return undefined;
  if (type === 'placeholder') throw new PolicyFileError(PLACEHOLDER_PROBLEM.reason);
  const content = (await readInVault(root, POLICY_FILE, 'settings'))?.result;
  if (content === undefined || content instanceof Uint8Array)
    throw new PolicyFileError('is not a regular file, or is a dangling symlink; replace it with a file');
  if ('source' in content) {
    if (content.encoding === 'invalid') throw new PolicyFileError(`${INVALID_BYTES_REASON}; save it as UTF-8`);
    return { text: content.source, realPath };
  }
  if (content.code === 'TIMEOUT') throw new VaultError('TIMEOUT', `${POLICY_FILE} ${content.reason}.`);
  throw new PolicyFileError(content.reason);
}

/** `JSON.parse` keeps only the last value of a repeated key, which would drop the earlier entries. */
function rejectRepeatedKeys(text: string): void {
  const properties = loadJsonc().parseTree(text)?.children ?? [];
  const keys = properties.map(({ children }) => String(children?.[0]?.value));
  const repeatedKey = keys.find((key, index) => keys.indexOf(key) < index);
  if (repeatedKey !== undefined) throw new PolicyFileError(`has the key ${quote(repeatedKey)} twice; merge the values`);
}

function parseEntry(key: string, rawEntry: unknown): string {
  if (typeof rawEntry !== 'string' || rawEntry.trim() === '')
    throw new PolicyFileError(`has an entry in "${key}" that is not a path; use strings such as "Private"`);
  const createEntryError = (hint: string): Error => new PolicyFileError(`has ${quote(rawEntry)} in "${key}"; ${hint}`);
  // In JSON, the backslash of "Work\notes" starts an escape sequence.
  if (/\p{Cc}/u.test(rawEntry)) throw createEntryError('use / between directory names');
  if (!isVaultRelative(rawEntry.trim()))
    throw createEntryError('use a path relative to the vault, without a leading / or ..');
  const entry = normalizeEntry(rawEntry.trim());
  if (key === 'hide' && entry === '') throw createEntryError('remove it, since it would hide the whole vault');
  return entry;
}

function parseEntries(key: string, value: unknown): string[] | undefined {
  if (value === undefined) return undefined;
  if (Array.isArray(value)) return value.map((rawEntry) => parseEntry(key, rawEntry));
  throw new PolicyFileError(`has a value for "${key}" that is not an array; write it as ["Inbox", "Daily"]`);
}

/** Throws `PolicyFileError` unless `text` is a valid policy of a supported version. */
export function parsePolicyFile(text: string): PolicyFile {
  const document = parseJson(text);
  if (!isMapping(document)) {
    throw new PolicyFileError(
      'is not a valid JSON object such as {"hide": ["Private"]}; check its quotes and commas, and use / in paths',
    );
  }
  const { version = POLICY_VERSION, hide, writable, readOnly = false } = document;
  if (version !== POLICY_VERSION) {
    throw new PolicyFileError(
      `has version ${JSON.stringify(version)}, but only ${POLICY_VERSION} is supported; upgrade Vaultwright`,
    );
  }
  const unknownKey = Object.keys(document).find((key) => !KEYS.includes(key));
  if (unknownKey !== undefined)
    throw new PolicyFileError(`has the unknown key ${quote(unknownKey)}; use only ${KEYS.join(', ')}`);
  rejectRepeatedKeys(text);
  if (typeof readOnly !== 'boolean')
    throw new PolicyFileError('has a value for "readOnly" that is not a boolean; use true or false, without quotes');
  return { hide: parseEntries('hide', hide) ?? [], writable: parseEntries('writable', writable), readOnly };
}
