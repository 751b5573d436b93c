import { quote, VaultError } from '../../core/errors.ts';
import { CODE_KINDS } from '../../formats/plugins/code.ts';
import { isPluginEnabled } from '../../obsidian-config/obsidian.ts';
import type { Draft } from '../draft/draft.ts';
import type { NewCode } from './find-new-code.ts';

function formatHint(draft: Draft, { path, unsafeValue, destination }: NewCode): string {
  if (destination === 'template')
    return 'The code would enter a template from a note that is not one. Leave the code out, or ask the owner to move it';
  if (destination === 'new note')
    return 'Templater runs the tags of a new note. Create the note first, and move the text into it in a second call';
  if (unsafeValue && !draft.isHidden(path))
    return `The template puts the title or answer ${quote(unsafeValue)} into code. Use less punctuation`;
  return 'Leave the code as it is, or ask the owner to write it';
}

/** Throws `NOT_ALLOWED` for the first element of `newCode` whose plugin is enabled. */
export async function rejectNewCode(draft: Draft, newCode: readonly NewCode[]): Promise<void> {
  const checkedKinds = new Set<NewCode['kind']>();
  for (const code of newCode) {
    if (checkedKinds.has(code.kind)) continue;
    checkedKinds.add(code.kind);
    const { plugin, description } = CODE_KINDS[code.kind];
    if (!(await isPluginEnabled(draft, plugin))) continue;
    throw new VaultError(
      'NOT_ALLOWED',
      `${draft.describePath(code.path)} would gain or change ${description}, which Obsidian runs with the owner's rights, and VAULT_ALLOW_CODE is false. ${formatHint(draft, code)}.`,
    );
  }
}
