import type { Check } from './check.ts';

/** Uses only dry runs, so that later steps see the example vault unmodified. */
export async function checkReorganisingTools(check: Check): Promise<void> {
  const preview = { dry_run: true };
  await check('obsidian_list_properties', {}, /"rating","type":"number"/);
  await check(
    'obsidian_rename_property',
    { property: 'rating', new_name: 'stars', ...preview },
    /Recipes.base.*\[file.name, stars\]/,
  );
  await check(
    'obsidian_move_section',
    { path: 'Plum tree', section: 'Pruning', destination: 'Cuts', ...preview },
    /\+\[\[Cuts#Pruning\]\]/,
  );
  await check(
    'obsidian_move_section',
    { path: 'Plum jam', line: 1, section: '700 g sugar', destination: 'Home', to_heading: 'To buy', ...preview },
    /\+## To buy.*\+- 700 g sugar/,
  );
  await check('obsidian_merge_notes', { path: 'Inbox/Drying.md', into: 'Plum jam', ...preview }, /rename to \.trash/);
  await check(
    'obsidian_update_note',
    { path: 'Home', mode: 'append', content: '[[Plum treee]]', ...preview },
    /"target":"Plum treee","suggestion":"Garden\/Plum tree.md"/,
  );
  await check('obsidian_relink', { from: 'Compost', to: 'Orchard', ...preview }, /"linksUpdated":1/);
  await check('obsidian_replace_text', { old_text: 'sugar', content: 'honey', ...preview }, /\+- 700 g honey/);
  await check(
    'obsidian_replace_text',
    { old_text: '(\\d+) g sugar', content: 'sugar, $1 g', regex: true, ...preview },
    /sugar, 700 g/,
  );
  await check(
    'obsidian_move_note',
    { path: 'Plum jam', destination: 'Inbox/Pear jam', copy: true, ...preview },
    /"created":true/,
  );
  const step = {
    tool: 'update_properties',
    arguments: { add_tags: ['keep'] },
    select: { where: 'file.basename == "Plum jam"' },
  };
  await check('obsidian_batch', { steps: [step], ...preview }, /"selected":1,"changed":1/);
}
