// The entry point of the watcher thread. It watches the directories that the last scan found, one handle each, and so
// never lists or stats a file. It has its own thread, since opening a handle blocks on a filesystem that hangs.
import fs from 'node:fs';
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { isConfigPath } from '../../core/config-paths.ts';
import { getSystemErrorCode } from '../../core/errors.ts';
import { isReservedName, isWithin, joinPath } from '../../core/paths.ts';

export type WatchMessage = { kind: 'ready' } | { kind: 'failed'; code: string } | { kind: 'changed'; path: string };

/** A directory with one of these errors cannot be listed either, so it has no files to report. */
const IGNORED_ERROR_CODES = ['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM'];

const port = parentPort as MessagePort;
const rootDirectory = workerData as string;
/** By vault path. Undefined for a directory that could not be watched. */
const watchers = new Map<string, fs.FSWatcher | undefined>();

function sendMessage(message: WatchMessage): void {
  port.postMessage(message);
}

function reportError(error: unknown): void {
  const code = getSystemErrorCode(error) ?? 'unknown error';
  if (!IGNORED_ERROR_CODES.includes(code)) sendMessage({ kind: 'failed', code });
}

/** `name` is null if the platform does not say which entry of `directory` has changed. */
function handleEvent(directory: string, eventType: string, name: string | null): void {
  const path = joinPath(directory, name ?? '');
  // A handle follows its inode, so a directory that was replaced needs a new one, as do those below it.
  if (eventType === 'rename' && name && watchers.has(path))
    for (const watchedPath of watchers.keys()) if (isWithin(watchedPath, path)) watchDirectory(watchedPath);
  const changesAppSettings = isConfigPath(path) && (directory === '' ? eventType === 'rename' : name === 'app.json');
  if (!name || changesAppSettings || name.endsWith('.icloud')) sendMessage({ kind: 'changed', path: '' });
  else if (!path.split('/').some(isReservedName)) sendMessage({ kind: 'changed', path });
}

function watchDirectory(directory: string): void {
  watchers.get(directory)?.close();
  watchers.set(directory, undefined);
  try {
    const watcher = fs.watch(`${rootDirectory}/${directory}`, (eventType, name) =>
      handleEvent(directory, eventType, name),
    );
    watchers.set(directory, watcher.on('error', reportError));
  } catch (error) {
    reportError(error);
  }
}

port.on('message', (listedDirectories: string[]) => {
  const directories = new Set(['', ...listedDirectories]);
  for (const [directory, watcher] of watchers) {
    if (directories.has(directory)) continue;
    watcher?.close();
    watchers.delete(directory);
  }
  for (const directory of directories) if (watchers.get(directory) === undefined) watchDirectory(directory);
  sendMessage({ kind: 'ready' });
});
