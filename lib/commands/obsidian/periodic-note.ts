// Gives the tools that write to a daily or periodic note that note, which is built from its template if it is missing.
import { createUnsavedNote } from '../../changes/create.ts';
import { createInvalidArgumentError, onVaultError, quote, VaultError } from '../../core/errors.ts';
import { foldName } from '../../core/paths.ts';
import type { Note } from '../../formats/note.ts';
import { setProperties } from '../../formats/yaml/edit-properties.ts';
import { loadPeriodicTemplate } from '../../obsidian-config/templates.ts';
import { UnansweredPromptError } from '../../vault/templater/prompts.ts';
import type { EditContext } from '../command.ts';
import { resolvePeriodicTarget } from '../periodic/parse-target.ts';
import type { PeriodicNote } from '../periodic/resolver.ts';
import { expandTemplate } from './expand-template.ts';

export interface PeriodicTarget {
  /** The existing note, or else an unsaved one with its template's text, which the caller must create. */
  note: Note;
  exists: boolean;
  warnings: string[];
  /** The path that the template gives the new note. It stays at its own, where Obsidian looks for it. */
  movedTo?: string;
}

/** Loads `periodicNote`, or builds it from its template with `answers`. */
export async function preparePeriodicNote(
  context: EditContext,
  periodicNote: PeriodicNote,
  answers?: string[],
): Promise<PeriodicTarget> {
  const { vault, now } = context;
  const { series, date, day, writeError } = periodicNote;
  if (writeError) throw writeError;
  const { path, exists } = await vault.resolveDestination(periodicNote.path);
  if (exists) return { note: await vault.loadNote(path), exists, warnings: [] };
  const clock = new Date(new Date(day).setHours(now.getHours(), now.getMinutes(), now.getSeconds()));
  const templateWarnings: string[] = [];
  const template = await loadPeriodicTemplate(vault, periodicNote, { clock, now }, templateWarnings);
  const variable = template && series.findUnsupportedVariable?.(template.text);
  if (variable !== undefined)
    throw createInvalidArgumentError(
      `The template in ${series.source} has the variable ${quote(variable)}, which only that program can substitute. Ask the owner to create ${quote(path)} there, then retry.`,
    );
  const { text, movedTo, warnings } = await expandTemplate(context, path, template, answers);
  if (movedTo !== undefined && (await vault.snapshot()).getFile(movedTo))
    throw new VaultError(
      'AMBIGUOUS',
      `The template moves that ${series.period} note to ${quote(movedTo)}, which exists. Pass that path to obsidian_update_note.`,
    );
  const newNote = createUnsavedNote(await vault.newPath(periodicNote.path), text);
  return {
    // Unexpanded tags can leave the frontmatter invalid. The plugin then finds the note by its path.
    note: newNote.parseError === undefined ? setProperties(newNote, series.getProperties?.(date) ?? {}) : newNote,
    exists,
    warnings: [...templateWarnings, ...warnings],
    movedTo: movedTo !== undefined && foldName(movedTo) !== foldName(path) ? movedTo : undefined,
  };
}

/** Returns the daily or periodic note that `rawPath` names, or undefined if it names none. */
export async function loadPeriodicTarget(context: EditContext, rawPath: string): Promise<PeriodicTarget | undefined> {
  const periodicNote = await resolvePeriodicTarget(context, rawPath);
  const explainQuestions = onVaultError((error) => {
    if (!(error instanceof UnansweredPromptError)) throw error;
    throw createInvalidArgumentError(
      `The template of ${quote(rawPath)} asks questions, and this tool takes no answers. Create that note with obsidian_append_daily_note first.`,
    );
  });
  return periodicNote && preparePeriodicNote(context, periodicNote).catch(explainQuestions);
}
