// The only module that reads the environment. Merges flags, environment variables and `.env`, in that order of
// precedence, into validated `Settings`.
import os from 'node:os';
import path from 'node:path';
import envPaths from 'env-paths';
import { checkVariables, SETTING_NAMES, SettingError, TOOLSETS, type Variables } from './config/variables.ts';
import { expandHome } from './core/home-directory.ts';

export { SettingError, TOOLSETS, type Variables };

export type Toolset = (typeof TOOLSETS)[number];

export interface HttpSettings {
  port: number;
  path: string;
  allowedHosts: string[];
  allowedOrigins: string[];
  /** The allowed hosts of OAuth redirect URIs, in addition to the default ones. */
  allowedRedirects: string[];
  auth: 'password' | 'proxy' | undefined;
  token: string | undefined;
  /** An origin, without a trailing slash. */
  publicUrl: string | undefined;
  oauth: { issuer: string; subjects: string[] } | undefined;
}

export interface Settings {
  /** The raw values of `--vault`. */
  vaults: string[];
  vaultRoot: string | undefined;
  /** The possible paths of Obsidian's vault registry. */
  registryFiles: string[];
  /** Selects the default among the registered vaults. */
  projectDirectory: string;
  stateDirectory: string;
  signInDirectory: string;
  /** Empty if new notes may be created in any directory. */
  inbox: string;
  /** The path of the note with the owner's rules for assistants, if it has none of the default names. */
  rules: string | undefined;
  hide: string[];
  /** Undefined if every path is writable; otherwise never empty. The entry `''` is the entire vault. */
  writable: string[] | undefined;
  readOnly: boolean;
  /** True if a write may add code that an Obsidian plugin would run. */
  allowCode: boolean;
  watch: boolean;
  /** True if writing tools declare the change card. */
  cards: boolean;
  timeZone: string | undefined;
  locale: string;
  daily: { folder: string; format: string };
  capture: { sidecar: boolean; embedJson: boolean; collision: 'suffix' | 'overwrite' | 'error' };
  org: { fileNameFormat: string | undefined; nodeTemplate: string | undefined };
  toolsets: Toolset[];
  /** The names of the tools that are not served. `loadCatalog` validates them. */
  disabledTools: string[];
  extensions: string[];
  http: HttpSettings;
  /** The only variables of the process's environment that `git` inherits. */
  gitEnvironment: Record<string, string | undefined>;
}

/** These locate `git` and the owner's `safe.directory` setting. Windows needs `SystemRoot` to start a program. */
const GIT_VARIABLE_NAMES = ['PATH', 'HOME', 'XDG_CONFIG_HOME', 'USERPROFILE', 'HOMEDRIVE', 'HOMEPATH', 'SystemRoot'];

/** The settings that restrict what a caller may see or change. */
export const RESTRICTION_SETTINGS = ['VAULT_HIDE', 'VAULT_WRITABLE', 'VAULT_READ_ONLY'];

/** The flags that override a setting. `--vault` is handled separately, since it may be repeated. */
export const SETTING_FLAGS = {
  port: { type: 'string', variable: 'MCP_PORT' },
  tools: { type: 'string', variable: 'MCP_TOOLS' },
  inbox: { type: 'string', variable: 'INBOX_FOLDER' },
  'read-only': { type: 'boolean', variable: 'VAULT_READ_ONLY' },
} as const;

function getRegistryPaths(): string[] {
  const { config, data } = envPaths('obsidian', { suffix: '' });
  const sandboxDirectories = [
    '.var/app/md.obsidian.Obsidian/config/obsidian',
    'snap/obsidian/current/.config/obsidian',
  ].map((directory) => path.join(os.homedir(), directory));
  const directoriesByPlatform: Partial<Record<NodeJS.Platform, string[]>> = {
    darwin: [data],
    win32: [path.dirname(config)],
  };
  const directories = directoriesByPlatform[process.platform] ?? [config, ...sandboxDirectories];
  return directories.map((directory) => path.join(directory, 'obsidian.json'));
}

/**
 * On Linux, `env-paths` maps `log` to `$XDG_STATE_HOME`. On macOS and Windows that directory is for disposable files.
 */
function getDefaultStateDirectory(): string {
  const { log, data } = envPaths('vaultwright', { suffix: '' });
  return process.platform === 'darwin' || process.platform === 'win32' ? data : log;
}

/** Validates and merges `sources`. An earlier source overrides a later one. */
export function parseSettings(vaults: string[], sources: readonly Variables[]): Settings {
  const values = checkVariables(sources);
  const { MCP_OAUTH_ISSUER: issuer, MCP_OAUTH_SUBJECTS: subjects } = values;
  const stateDirectory = path.resolve(expandHome(values.VAULT_STATE_DIR ?? getDefaultStateDirectory()));
  return {
    vaults,
    vaultRoot: values.VAULT_ROOT,
    registryFiles: getRegistryPaths(),
    projectDirectory: values.CLAUDE_PROJECT_DIR ?? process.cwd(),
    stateDirectory,
    signInDirectory: path.join(stateDirectory, 'sign-in'),
    inbox: values.INBOX_FOLDER,
    rules: values.VAULT_RULES,
    hide: values.VAULT_HIDE,
    writable: values.VAULT_WRITABLE,
    readOnly: values.VAULT_READ_ONLY,
    allowCode: values.VAULT_ALLOW_CODE,
    watch: values.VAULT_WATCH,
    cards: values.MCP_CARDS,
    timeZone: values.VAULT_TIMEZONE,
    locale: values.VAULT_LOCALE,
    daily: { folder: values.DAILY_NOTE_FOLDER, format: values.DAILY_NOTE_FORMAT },
    capture: {
      sidecar: values.CAPTURE_WRITE_JSON_SIDECAR,
      embedJson: values.CAPTURE_EMBED_RAW_JSON,
      collision: values.CAPTURE_COLLISION_BEHAVIOR,
    },
    org: {
      fileNameFormat: values.ORG_FILENAME_FORMAT,
      nodeTemplate: values.ORG_NODE_TEMPLATE?.replaceAll('\\n', '\n'),
    },
    toolsets: values.MCP_TOOLS.length > 0 ? [...new Set(values.MCP_TOOLS)] : ['obsidian'],
    disabledTools: values.MCP_DISABLED_TOOLS,
    extensions: values.MCP_EXTENSIONS,
    http: {
      port: values.MCP_PORT,
      path: values.MCP_PATH,
      allowedHosts: values.MCP_ALLOWED_HOSTS,
      allowedOrigins: values.MCP_ALLOWED_ORIGINS,
      allowedRedirects: values.MCP_ALLOWED_REDIRECTS,
      auth: values.MCP_AUTH,
      token: values.MCP_TOKEN,
      publicUrl: values.MCP_PUBLIC_URL,
      oauth: issuer !== undefined && subjects !== undefined ? { issuer, subjects } : undefined,
    },
    gitEnvironment: Object.fromEntries(GIT_VARIABLE_NAMES.map((name) => [name, process.env[name]])),
  };
}

/** Returns the names of the settings that the environment sets to a different value than `dotEnv`. */
export function findEnvironmentOverrides(dotEnv: Variables): string[] {
  return SETTING_NAMES.filter((name) => {
    const value = process.env[name]?.trim();
    return name !== 'CLAUDE_PROJECT_DIR' && Boolean(value) && value !== dotEnv[name];
  });
}

/** Loads only the settings that determine which commands exist, which are needed to parse a command's flags. */
export function loadCatalogSettings(): Settings {
  return parseSettings([], [{ MCP_EXTENSIONS: process.env.MCP_EXTENSIONS }]);
}

/** Loads the settings, and sets the process's time zone to `VAULT_TIMEZONE`, so that local dates are the user's. */
export function loadSettings(vaults: string[], flags: Variables, dotEnv: Variables): Settings {
  const settings = parseSettings(vaults, [flags, process.env, dotEnv]);
  if (settings.timeZone !== undefined) process.env.TZ = settings.timeZone;
  return settings;
}
