// Splits a command line into the command, its arguments, and the flags that all commands share.
// `util.parseArgs` does not fit: it reads text such as "- a list item" as short options, and it needs the flags' types
// before the command is known.
import { SETTING_FLAGS, type Variables } from '../config.ts';
import { appendToGroup } from '../core/collections.ts';
import { createInvalidArgumentError } from '../core/errors.ts';

export interface Invocation {
  /** Undefined means `serve`. */
  command: string | undefined;
  positionals: string[];
  /** The values of the command's flags, by argument name. A flag without a value has `'true'`. */
  flags: Map<string, string[]>;
  vaults: string[];
  variables: Variables;
  switches: Set<string>;
}

/** Returns the names of the arguments of the tool `command` whose flags take a value. */
type ValueArgumentLoader = (command: string) => Promise<readonly string[]>;

/** The commands that set up and administer the HTTP server. */
export const SETUP_COMMANDS = ['connect', 'password', 'connections', 'disconnect', 'service'];
/** The commands that are not tools. */
export const BUILTIN_COMMANDS = ['serve', 'mcp', 'doctor', 'help', ...SETUP_COMMANDS];

const FLAG_PATTERN = /^--([a-z][\w-]*)(?:=([^]*))?$/;
const SWITCHES = ['help', 'version', 'json', 'demo'];
const SHORT_FLAGS = new Map([
  ['-h', '--help'],
  ['-v', '--version'],
]);

function toArgumentName(flag: string): string {
  return flag.replaceAll('-', '_');
}

function isSettingFlag(flag: string): flag is keyof typeof SETTING_FLAGS {
  return Object.hasOwn(SETTING_FLAGS, flag);
}

/** True if `flag` consumes the next argument. An unknown flag does not, so that the error is about that flag. */
async function isValueFlag(flag: string, { command }: Invocation, loadNames: ValueArgumentLoader): Promise<boolean> {
  if (flag === 'vault') return true;
  if (isSettingFlag(flag)) return SETTING_FLAGS[flag].type === 'string';
  if (SWITCHES.includes(flag) || command === undefined || BUILTIN_COMMANDS.includes(command)) return false;
  return (await loadNames(command)).includes(toArgumentName(flag));
}

function addFlag(invocation: Invocation, flag: string, value: string): void {
  if (SWITCHES.includes(flag)) invocation.switches.add(flag);
  else if (flag === 'vault') invocation.vaults.push(value);
  else if (isSettingFlag(flag)) invocation.variables[SETTING_FLAGS[flag].variable] = value;
  else appendToGroup(invocation.flags, toArgumentName(flag), value);
}

function addPositional(invocation: Invocation, argument: string): void {
  if (invocation.command === undefined && invocation.flags.size === 0) invocation.command = argument;
  else invocation.positionals.push(argument);
}

/**
 * Parses `argv`. Only a tool's schema distinguishes `--content --help` from `--dry-run --help`, so `loadNames` is
 * called for the tool's flags. Throws INVALID_ARGUMENT if the last flag lacks its value.
 */
export async function parseInvocation(argv: readonly string[], loadNames: ValueArgumentLoader): Promise<Invocation> {
  const invocation: Invocation = {
    command: undefined,
    positionals: [],
    flags: new Map(),
    vaults: [],
    variables: {},
    switches: new Set(),
  };
  let valueArgumentNames: Promise<readonly string[]> | undefined;
  const loadNamesOnce: ValueArgumentLoader = (command) => (valueArgumentNames ??= loadNames(command));
  const remainingArguments = argv.values();
  for (const argument of remainingArguments) {
    const [, flag, inlineValue] = FLAG_PATTERN.exec(SHORT_FLAGS.get(argument) ?? argument) ?? [];
    if (argument === '--') {
      for (const positional of remainingArguments) addPositional(invocation, positional);
    } else if (flag === undefined) {
      addPositional(invocation, argument);
    } else if (inlineValue !== undefined || !(await isValueFlag(flag, invocation, loadNamesOnce))) {
      addFlag(invocation, flag, inlineValue ?? 'true');
    } else {
      const { value } = remainingArguments.next();
      if (value !== undefined) addFlag(invocation, flag, value);
      else if (!invocation.switches.has('help'))
        throw createInvalidArgumentError(`${argument} needs a value after it.`);
    }
  }
  return invocation;
}
