// Injects filesystem faults. A test calls the exports directly, or preloads this file into a child process and its
// threads, where the FAULTS environment variable selects the faults.
const fs = require('node:fs');

const MUTATING_CALLS = ['renameSync', 'linkSync', 'unlinkSync', 'mkdirSync', 'rmdirSync'];
const STAGING_CALLS = ['openSync', 'writeSync', 'ftruncateSync', 'fsync', 'unlink'];
const WRITE_FLAGS = ['wx', 'r+', fs.constants.O_WRONLY | fs.constants.O_APPEND];

/** Calls `onCall(name, ...arguments)` before each `fs` function in `names`. Returns a function that stops this. */
function interceptCalls(names, onCall) {
  const originals = names.map((name) => [name, fs[name]]);
  let isInCallback = false;
  // Node's internal modules, such as the one behind `fs.rmSync`, retain the wrappers after they are removed from `fs`.
  let isActive = true;
  for (const [name, original] of originals) {
    fs[name] = (...parameters) => {
      if (isActive && !isInCallback) {
        isInCallback = true;
        try {
          onCall(name, ...parameters);
        } finally {
          isInCallback = false;
        }
      }
      return original(...parameters);
    };
  }
  return () => {
    isActive = false;
    Object.assign(fs, Object.fromEntries(originals));
  };
}

/** Calls `onCall` before each file operation of a commit, except operations on lock files. */
function onEachStep(onCall) {
  return interceptCalls([...MUTATING_CALLS, ...STAGING_CALLS], (name, ...parameters) => {
    if (name === 'openSync' && !WRITE_FLAGS.includes(parameters[1])) return;
    if (!/[/\\]lock(?:$|[/\\])/.test(String(parameters[0]))) onCall(name, ...parameters);
  });
}

function createSystemError(code) {
  return Object.assign(new Error(`${code} at /a/host/path`), { code });
}

const READ_CALLS = ['openSync', 'readdirSync', 'lstatSync', 'statSync', 'accessSync', 'existsSync', 'readFileSync'];

function blockThread(milliseconds) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/** Simulates a filesystem that normalizes names: `getOnDiskName(directory, name)` returns the name that it stores. */
function mapFileNames(getOnDiskName) {
  const root = process.env.VAULT_ROOT;
  const toDiskPath = (file) =>
    typeof file === 'string' && file.startsWith(`${root}/`)
      ? file
          .slice(root.length + 1)
          .split('/')
          .reduce((directory, name) => `${directory}/${getOnDiskName(directory, name)}`, root)
      : file;
  for (const name of [...READ_CALLS, ...MUTATING_CALLS]) {
    const original = fs[name];
    fs[name] = (...parameters) => original(...parameters.map(toDiskPath));
  }
}

/** Calls `onStep` before each change to an index directory, and in the middle of writing each of its files. */
function onEachIndexStep(onStep) {
  const isIndexFile = (file) => /[/\\]index[/\\]/.test(String(file));
  const { writeFile, rename } = fs.promises;
  fs.promises.writeFile = async (file, bytes, options) => {
    if (!isIndexFile(file)) return writeFile(file, bytes, options);
    await writeFile(file, bytes.subarray(0, bytes.length >> 1), options);
    onStep();
    return writeFile(file, bytes);
  };
  fs.promises.rename = (from, to) => {
    if (isIndexFile(to)) onStep();
    return rename(from, to);
  };
  interceptCalls(['unlinkSync'], (_name, file) => isIndexFile(file) && onStep());
}

const {
  killAtStep,
  killAtIndexStep,
  /** A file to which the path of each opened note is appended. */
  openLog,
  /** Makes stderr look like a terminal. */
  isTerminal,
  signal = 'SIGKILL',
  unreadable = [],
  evicted = [],
  hanging = [],
  slow = [],
  /** Directories in which every call hangs, as on an unresponsive mount. */
  dead = [],
  /** `{ file, until }`: a rename to `file` blocks until the path `until` exists. */
  stuckSwap,
  /** Names that `readdirSync` wrongly reports as symlinks, as Windows does for cloud files. */
  reparsePoints = [],
  drive,
  noNativeRealpath,
  noProc,
  /** Timer speed factor, so that a test need not wait for a full timeout. */
  hurry = 1,
} = JSON.parse(process.env.FAULTS ?? '{}');
const { readdirSync, existsSync } = fs;

if (drive === 'decomposes') mapFileNames((_directory, name) => name.normalize('NFD'));
// As with Linux's FAT driver, a rename that changes only the case is then a no-op.
if (drive === 'ignoresCase') {
  const listNames = (directory) => (existsSync(`${directory}/.`) ? readdirSync(directory) : []);
  mapFileNames(
    (directory, name) => listNames(directory).find((other) => other.toLowerCase() === name.toLowerCase()) ?? name,
  );
}
if (killAtStep !== undefined) {
  let stepCount = 0;
  onEachStep(() => stepCount++ === killAtStep && process.kill(process.pid, signal));
}
if (killAtIndexStep !== undefined) {
  let stepCount = 0;
  onEachIndexStep(() => stepCount++ === killAtIndexStep && process.kill(process.pid, signal));
}
if (openLog)
  interceptCalls(
    ['openSync'],
    (_name, file) => String(file).endsWith('.md') && fs.appendFileSync(openLog, `${file}\n`),
  );
if (isTerminal) process.stderr.isTTY = true;
if (unreadable.length + evicted.length + hanging.length + slow.length > 0) {
  interceptCalls(['openSync', 'readdirSync'], (_name, file) => {
    const matchesAnyName = (names) => names.some((name) => String(file).endsWith(`/${name}`));
    if (matchesAnyName(unreadable)) throw createSystemError('EACCES');
    if (matchesAnyName(evicted)) throw Object.assign(createSystemError('Unknown system error -11'), { errno: -11 });
    blockThread(matchesAnyName(hanging) ? Infinity : matchesAnyName(slow) ? 800 : 0);
  });
}
if (dead.length > 0)
  interceptCalls(
    READ_CALLS,
    (_name, file) => dead.some((name) => `${file}/`.includes(`/${name}/`)) && blockThread(Infinity),
  );
if (stuckSwap) {
  interceptCalls(['renameSync'], (_name, _from, to) => {
    while (to.endsWith(`/${stuckSwap.file}`) && !existsSync(stuckSwap.until)) blockThread(20);
  });
}
if (reparsePoints.length > 0) {
  const toSymlinkEntry = ({ name }) => ({
    name,
    isFile: () => false,
    isDirectory: () => false,
    isSymbolicLink: () => true,
  });
  fs.readdirSync = (...parameters) =>
    readdirSync(...parameters).map((entry) => (reparsePoints.includes(entry.name) ? toSymlinkEntry(entry) : entry));
}
if (noNativeRealpath) {
  fs.realpathSync.native = () => {
    throw createSystemError('UNKNOWN');
  };
}
if (noProc) {
  interceptCalls(['readFileSync'], (_name, file) => {
    if (String(file).startsWith('/proc/')) throw createSystemError('ENOENT');
  });
}
if (hurry !== 1) {
  for (const name of ['setTimeout', 'setInterval']) {
    const original = globalThis[name];
    globalThis[name] = (callback, delay = 0, ...parameters) => original(callback, delay / hurry, ...parameters);
  }
}

module.exports = { interceptCalls, onEachStep, createSystemError };
