// Implements the interface of extension-types.ts. No internal object reaches an extension except through this file.
import { formatSummary } from '../changes/summary.ts';
import type { Draft } from '../changes/draft/draft.ts';
import { saveOne, type Outcome } from '../changes/outcome.ts';
import type { VaultPath } from '../core/paths.ts';
import type { Note } from '../formats/note.ts';
import type { VaultView } from '../view/vault-view.ts';
import type { Command, Context } from './command.ts';
import type * as Extension from './extension-types.ts';
import { SAVE_ONE } from './extension-types.ts';

/** The key of the internal outcome of `saveOne`, which has the revision for `if_revision`. It survives a spread. */
const INTERNAL_OUTCOME = Symbol('internal outcome');

interface AdaptedOutcome extends Extension.Outcome {
  [INTERNAL_OUTCOME]?: Outcome;
}

class NoteAdapter implements Extension.Note {
  readonly path: string;
  readonly text: string;
  readonly #note: Note;

  /** Throws a TypeError if the extension built `note` itself. */
  static getInternalNote(note: Extension.Note): Note {
    return (note as NoteAdapter).#note;
  }

  constructor(note: Note) {
    this.path = note.path;
    this.text = note.text;
    this.#note = note;
  }

  get headings(): Extension.Heading[] {
    return this.#note.derive(adaptHeadings);
  }

  edited(edits: readonly Extension.Edit[]): Extension.Note {
    return new NoteAdapter(this.#note.edited(edits.map(({ start, end, text }) => ({ start, end, text }))));
  }
}

function adaptHeadings(note: Note): Extension.Heading[] {
  return note.headings.map(({ start, end, level, text }) => ({ start, end, level, text }));
}

function adaptVault(view: VaultView): Extension.Vault {
  return {
    note: async (path) => new NoteAdapter(await view.note(path)),
    async snapshot() {
      const files = (await view.snapshot()).notes();
      // `notes` is synchronous, so every text is read in advance.
      const contents = await view.readContents(files);
      return {
        notes: () =>
          files.map(({ path, size }, index) => ({ path, size, content: new NoteAdapter(contents[index] as Note) })),
      };
    },
  };
}

function adaptDraft(draft: Draft): Extension.HostDraft {
  return {
    ...adaptVault(draft),
    write: (before, after) => draft.write(NoteAdapter.getInternalNote(before), NoteAdapter.getInternalNote(after)),
    createNote: async (path, text) => new NoteAdapter(await draft.createNote(path, text)),
    newPath: (path) => draft.newPath(path),
    move: (from, to) => draft.move(from as VaultPath, to as VaultPath),
    trash: (path) => draft.trash(path as VaultPath),
    async [SAVE_ONE](verb, before, after): Promise<AdaptedOutcome> {
      const internalBefore = before && NoteAdapter.getInternalNote(before);
      const outcome = await saveOne(draft, verb, internalBefore, NoteAdapter.getInternalNote(after));
      const { summary, subjects, result } = outcome;
      return { summary: formatSummary(summary), subjects, result, [INTERNAL_OUTCOME]: outcome };
    },
  };
}

function adaptContext({ settings, now, caller, signal }: Context): Omit<Extension.Context, 'vault'> {
  return {
    settings: { inbox: settings.inbox, locale: settings.locale },
    now,
    caller: { via: caller.via, client: caller.client },
    signal,
  };
}

function toInternalOutcome(outcome: AdaptedOutcome): Outcome {
  const { summary, subjects, result } = outcome;
  // An extension is not type-checked, and a change that is stored without these could not be read back or undone.
  if (typeof summary !== 'string' || !Array.isArray(subjects))
    throw new TypeError('The outcome of edit needs a summary string and a subjects array.');
  return { ...outcome[INTERNAL_OUTCOME], summary, subjects: subjects as VaultPath[], result };
}

/** Returns the internal command that runs an extension's `command`. */
export function adaptCommand(command: Extension.Command): Command {
  const declaration = {
    name: command.name,
    title: command.title,
    description: command.description,
    input: command.input,
  };
  if (!('edit' in command)) {
    return {
      ...declaration,
      run: (input, context) => command.run(input, { ...adaptContext(context), vault: adaptVault(context.vault) }),
    };
  }
  return {
    ...declaration,
    destructive: command.destructive,
    revisable: command.revisable,
    async edit(input, context) {
      return toInternalOutcome(
        await command.edit(input, { ...adaptContext(context), vault: adaptDraft(context.vault) }),
      );
    },
  };
}
