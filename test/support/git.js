// Gives a test vault a Git history. It needs `git`, so only slow tests use it.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { writeFiles } from './vault.js';

export function runGit(directory, args, variables = {}) {
  const identity = ['-c', 'user.name=Owner', '-c', 'user.email=owner@example.com'];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...variables };
  return execFileSync('git', [...identity, ...args], { cwd: directory, env, stdio: 'pipe', encoding: 'utf8' }).trim();
}

/** Returns the variables that date a commit at noon on `day` of March 2021. */
export function getDateVariables(day) {
  const time = `2021-03-${String(day).padStart(2, '0')}T12:00:00`;
  return { GIT_AUTHOR_DATE: time, GIT_COMMITTER_DATE: time };
}

/** Writes `files`, deletes those that are null, commits everything on `day` of March 2021, and returns the `changeId`. */
export function commitFiles(directory, day, files, message = 'vault backup') {
  const dates = getDateVariables(day);
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(directory, name);
    if (content === null) fs.rmSync(file);
    else {
      writeFiles(directory, { [name]: content });
      fs.utimesSync(file, new Date(dates.GIT_AUTHOR_DATE), new Date(dates.GIT_AUTHOR_DATE));
    }
  }
  if (!fs.existsSync(path.join(directory, '.git'))) runGit(directory, ['init', '-q', '-b', 'main']);
  runGit(directory, ['add', '-A', '.']);
  runGit(directory, ['commit', '-q', '-m', message], dates);
  return `git:${runGit(directory, ['rev-parse', 'HEAD'])}`;
}

/** Returns the commits of `obsidian_history`, each as "DAY PATH", followed by its `change` if it has one. */
export async function listCommits(vault, input) {
  const { commits } = await vault.call('history', input);
  return commits.items.map((row) => [new Date(row.time).getDate(), row.path, row.change ?? []].flat().join(' '));
}

/** Returns the rows of `obsidian_recent_notes` with `diff`, by path and without their times and ids. */
export async function getRecentChanges(vault, since) {
  const { items } = await vault.call('recent_notes', { since, diff: true });
  return Object.fromEntries(
    items.map(({ path: notePath, modified: _modified, changeId: _changeId, ...row }) => [notePath, row]),
  );
}

export async function readBefore(vault, notePath, reference) {
  return (await vault.call('read_note', { path: notePath, before_change: reference })).content;
}
