import type { Settings } from '../config.ts';
import { onVaultError } from '../core/errors.ts';
import { withNoteExtension } from '../core/paths.ts';
import type { VaultView } from '../view/vault-view.ts';
import { readSeries } from './periodic/providers.ts';
import { PERIODS } from './periodic/series.ts';
import { readTemplateFormats } from './templates.ts';

/** A directory or file that a setting names. `setting` describes that setting for messages. */
export interface ConfiguredPath {
  path: string;
  setting: string;
}

/** Returns the directories and templates that the settings name. Unreadable settings files are skipped. */
export async function readConfiguredPaths(vault: VaultView, settings: Settings): Promise<ConfiguredPath[]> {
  const paths: ConfiguredPath[] = [];
  const ignoreUnset = onVaultError(() => undefined);
  for (const period of PERIODS) {
    for (const { directory, templates, source } of (await readSeries(vault, settings, period).catch(ignoreUnset)) ??
      []) {
      const sourceText = `of ${period} notes in ${source}`;
      paths.push({ path: directory, setting: `the directory ${sourceText}` });
      for (const template of templates)
        paths.push({ path: withNoteExtension(template), setting: `the template ${sourceText}` });
    }
  }
  const templates = await readTemplateFormats(vault).catch(ignoreUnset);
  const setting = "the templates directory in Obsidian's Templates settings";
  if (templates) paths.push({ path: templates.folder, setting });
  paths.push({ path: settings.inbox, setting: 'INBOX_FOLDER' });
  return paths.filter(({ path }) => path !== '');
}
