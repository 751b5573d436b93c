import type { Check } from './check.ts';

/** Expects that the newest change deleted `Recipes/Plum jam.md`. The vault is in no Git repository. */
export async function checkHistoryTools(check: Check): Promise<void> {
  await check('obsidian_history', {}, /^\{"items":\[\{[^}]*obsidian_delete_note/);
  await check('obsidian_history', { containing: '700 G SUGAR' }, /"path":"Recipes\/Plum jam.md","change":"removed"/);
  await check('obsidian_recent_notes', { since: 'yesterday', diff: true }, /"Recipes\/Plum jam.md","deleted":true/);
  await check('obsidian_read_note', { path: 'Home', before_change: 'tomorrow' }, /kitchen garden/);
  await check('obsidian_read_note', { path: 'Home', before_change: 'git:0123abcd' }, /^error\[NO_MATCH\]/);
  await check('obsidian_read_note', { path: 'obsidian://open?vault=Garden&file=Home' }, /kitchen garden/);
  await check('obsidian_list_trash', {}, /"origin":"Recipes\/Plum jam.md"/);
  for (const path of ['.trash/Plum jam.md', 'Recipes/Plum jam.md'])
    await check('obsidian_restore', { path, dry_run: true }, /rename to Recipes/);
}
