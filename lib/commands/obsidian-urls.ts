// Replaces each `obsidian://open` URL in a call's path arguments with the path and the vault that it names.
import nodePath from 'node:path';
import { createInvalidArgumentError, quote, VaultError } from '../core/errors.ts';
import { isMapping } from '../core/json.ts';
import { foldName } from '../core/paths.ts';
import type { Properties } from '../formats/yaml/document.ts';
import { containsHostPath } from '../vault/host-paths.ts';
import type { ServedVault, VaultSet } from '../vault/vault-set.ts';

const OPEN_URL_START = /^\s*obsidian:\/\/open\/?\?/i;
const PATH_ARGUMENTS = new Set(['path', 'paths', 'destination', 'into', 'from', 'to', 'embed_in', 'this_note']);
/** The arguments of a batch that contain those of its steps. */
const NESTING_ARGUMENTS = new Set(['steps', 'arguments']);

interface UrlTarget {
  path: string;
  /** The served vaults that the URL can mean. */
  vaults: readonly ServedVault[];
}

/** Returns the parameters of `url`. Unlike in a form, `+` is not a space. */
function parseParameters(url: string): URLSearchParams {
  return new URLSearchParams(url.replace(OPEN_URL_START, '').trim().replaceAll('+', '%2B'));
}

function parseOpenUrl(url: string, servedVaults: readonly ServedVault[]): UrlTarget {
  const parameters = parseParameters(url);
  const absolutePath = parameters.get('path');
  if (absolutePath) {
    const [vault] = servedVaults
      .filter(({ directory }) => nodePath.isAbsolute(absolutePath) && containsHostPath(directory, absolutePath))
      .sort((first, second) => second.directory.length - first.directory.length);
    if (vault) return { path: nodePath.relative(vault.directory, absolutePath), vaults: [vault] };
    throw new VaultError('PATH_OUTSIDE_VAULT', "The URL's path is in no served vault. Pass the note's path instead.");
  }
  const path = parameters.get('file')?.replace(/^\/+/, '');
  if (!path) throw createInvalidArgumentError(`${quote(url)} names no file. Pass a URL with file=, or a path.`);
  const vaultName = foldName(parameters.get('vault') ?? '');
  const namedVaults = servedVaults.filter(({ name, alias }) => [name, alias ?? name].map(foldName).includes(vaultName));
  // A synced copy of a vault can have another name than on the device that made the URL.
  if (namedVaults.length > 0) return { path, vaults: namedVaults };
  return { path, vaults: vaultName === '' ? [] : servedVaults };
}

/** Returns `input` with paths in place of its URLs, and with `vault` if they select one. */
export function resolveObsidianUrls(input: Properties, vaults: VaultSet): Properties {
  const targets: UrlTarget[] = [];
  function replaceUrls(value: unknown, isPath: boolean): unknown {
    if (Array.isArray(value)) return value.map((item) => replaceUrls(item, isPath));
    if (isMapping(value) && !isPath) {
      const entries = Object.entries(value).map(([name, item]) => [
        name,
        PATH_ARGUMENTS.has(name) || NESTING_ARGUMENTS.has(name) ? replaceUrls(item, PATH_ARGUMENTS.has(name)) : item,
      ]);
      return Object.fromEntries(entries);
    }
    if (!isPath || typeof value !== 'string' || !OPEN_URL_START.test(value)) return value;
    const target = parseOpenUrl(value, vaults.list());
    if (target.vaults.length > 0) targets.push(target);
    return target.path;
  }
  const resolvedInput = replaceUrls(input, false) as Properties;
  if (targets.length === 0) return resolvedInput;
  const requestedDirectory = typeof input.vault === 'string' ? vaults.pick(input.vault).root.folder : undefined;
  const [directory, ...otherDirectories] = vaults
    .list()
    .map((vault) => vault.directory)
    .filter((candidate) => candidate === (requestedDirectory ?? candidate))
    .filter((candidate) => targets.every((target) => target.vaults.some((vault) => vault.directory === candidate)));
  if (directory === undefined)
    throw createInvalidArgumentError(
      'An obsidian:// URL names another vault than the rest of the call. Use one vault.',
    );
  if (otherDirectories.length > 0)
    throw new VaultError('VAULT_AMBIGUOUS', "The obsidian:// URL's vault is not exactly one served vault. Pass vault.");
  return { ...resolvedInput, vault: directory };
}
