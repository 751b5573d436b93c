import type { Check } from './check.ts';

export async function checkQueryTools(check: Check): Promise<void> {
  await check('obsidian_query_notes', { where: 'rating > 4' }, /Plum jam.*"total":1/);
  await check('obsidian_list_tags', {}, /"recipe","count":2/);
  await check('obsidian_list_tasks', { due_to: '2031-03-31' }, /Stake the quince.*"total":1/);
  await check('obsidian_run_query', { language: 'dataview', query: 'TABLE rating FROM #recipe' }, /Plum jam.md\]\]",5/);
  await check('obsidian_run_query', { language: 'tasks', query: 'not done' }, /Stake the quince/);
  await check('obsidian_query_base', { path: 'Recipes.base' }, /Plum jam.*Quince paste/);
}
