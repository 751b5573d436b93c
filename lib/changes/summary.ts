// The structured summary of a change. The change card's page bundles this module, so it imports nothing.

const PAST_TENSES = {
  append: 'Appended',
  capture: 'Captured',
  change: 'Changed',
  copy: 'Copied',
  create: 'Created',
  edit: 'Edited',
  link: 'Linked',
  merge: 'Merged',
  move: 'Moved',
  point: 'Pointed',
  remove: 'Removed',
  rename: 'Renamed',
  replace: 'Replaced',
  restore: 'Restored',
  save: 'Saved',
  set: 'Set',
  update: 'Updated',
};

/** A verb in its base form. */
export type SummaryVerb = keyof typeof PAST_TENSES;

/** Formatted as `Verb (mode) object count`, such as "Edited (append) a.md" or "Replaced text in 3 note(s)". */
export interface ActionSummary {
  kind: 'action';
  verb: SummaryVerb;
  /** The `mode` argument of the tool call. */
  mode?: string;
  object: string;
  /** `noun` is singular. */
  count?: { value: number; noun: string };
}

export interface UndoSummary {
  kind: 'undo';
  changeId: string;
  /** The stored summary of the change that is undone. */
  originalText: string;
  /** True if the change that is undone was an undo, so that `originalText` is in effect again. */
  isRedo?: boolean;
}

export interface BatchSummary {
  kind: 'batch';
  /** The summaries of the first steps. */
  steps: ChangeSummary[];
  omittedStepCount: number;
}

/** An extension supplies a plain string. */
export type ChangeSummary = ActionSummary | UndoSummary | BatchSummary | string;

export function getPastTense(verb: SummaryVerb): string {
  return PAST_TENSES[verb];
}

/** Returns the text that the history stores for `summary`. */
export function formatSummary(summary: ChangeSummary): string {
  if (typeof summary === 'string') return summary;
  switch (summary.kind) {
    case 'action': {
      const { verb, mode, object, count } = summary;
      const modeText = mode === undefined ? '' : ` (${mode})`;
      const countText = count === undefined ? '' : ` ${count.value} ${count.noun}(s)`;
      return `${getPastTense(verb)}${modeText} ${object}${countText}`;
    }
    case 'undo':
      return `Undid ${summary.changeId}: ${summary.originalText}`;
    case 'batch': {
      const stepTexts = summary.steps.map(formatSummary);
      if (summary.omittedStepCount > 0) stepTexts.push(`and ${summary.omittedStepCount} more`);
      return stepTexts.join('; ');
    }
  }
}
