import type { VaultPath } from '../../core/paths.ts';
import { isPluginEnabled } from '../../obsidian-config/obsidian.ts';
import type { Template } from '../../obsidian-config/templates.ts';
import type { Expansion } from '../../vault/templater/templater.ts';
import type { EditContext } from '../command.ts';

/** Returns the initial text of the note at `path`, running Templater if `template` uses it. */
export async function expandTemplate(
  context: EditContext,
  path: VaultPath,
  template?: Template,
  answers: string[] = [],
): Promise<Expansion> {
  const { vault, settings, newId } = context;
  if (template) {
    template.note.requireValidEncoding();
    const { trustTemplate } = await import('../../changes/code-guard/trust.ts');
    await trustTemplate(vault, template.note, settings.allowCode);
  }
  if (template?.text.includes('<%') && (await isPluginEnabled(vault, 'templater-obsidian'))) {
    const { runTemplater } = await import('../../vault/templater/templater.ts');
    return runTemplater(vault, { template, path, answers, seed: newId(), allowCode: settings.allowCode });
  }
  const warnings = answers.length > 0 ? ['answers went unused, since no Templater template was run.'] : [];
  return { text: template?.text ?? '', warnings };
}
