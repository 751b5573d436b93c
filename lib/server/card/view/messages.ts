// Formats the server's structured summaries and error codes as text for a person.
import { getPastTense, type ChangeSummary } from '../../../changes/summary.ts';
import type { ErrorCode } from '../../../core/errors.ts';
import type { CardError } from '../data.ts';

const ERROR_DESCRIPTIONS: Record<ErrorCode, string> = {
  INVALID_ARGUMENT: 'The request was invalid, or the edit was unsafe.',
  PATH_OUTSIDE_VAULT: 'The path is outside the vault.',
  FILE_NOT_FOUND: 'A file was not found.',
  NOT_A_NOTE: 'The file is of the wrong kind.',
  ALREADY_EXISTS: 'That name is taken.',
  NOT_ALLOWED: 'A setting or permission does not allow it.',
  NO_MATCH: 'What was to be changed was not found.',
  AMBIGUOUS: 'The request has more than one match.',
  CONFLICT: 'It conflicts with another change to the files.',
  INVALID_FRONTMATTER: 'The properties are invalid, or would become invalid.',
  UNSUPPORTED_ENCODING: 'A file is not valid UTF-8 or UTF-16 text.',
  TOO_LARGE: 'It exceeds a size limit.',
  TIMEOUT: 'It timed out, or was cancelled.',
  IO: 'A file could not be read or saved.',
  VAULT_NOT_FOUND: 'The vault was not found.',
  VAULT_AMBIGUOUS: 'The request matches more than one vault.',
};

export function formatCount(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

function formatSummaryText(summary: ChangeSummary, verbForm: 'past' | 'base'): string {
  if (typeof summary === 'string') return summary;
  switch (summary.kind) {
    case 'action': {
      const { verb, object, count } = summary;
      const countText = count === undefined ? '' : ` ${formatCount(count.value, count.noun)}`;
      return `${verbForm === 'past' ? getPastTense(verb) : verb} ${object}${countText}`;
    }
    case 'undo': {
      const [pastVerb, baseVerb] = summary.isRedo ? ['Redid', 'redo'] : ['Undid', 'undo'];
      return `${verbForm === 'past' ? pastVerb : baseVerb} “${summary.originalText}”`;
    }
    case 'batch': {
      const stepTexts = summary.steps.map((step) => formatSummaryText(step, verbForm));
      if (summary.omittedStepCount > 0) stepTexts.push(`and ${formatCount(summary.omittedStepCount, 'more change')}`);
      return stepTexts.join('; ');
    }
  }
}

/** True if `summary` contains an extension's free text, whose tense cannot be changed. */
function hasFreeText(summary: ChangeSummary): boolean {
  return typeof summary === 'string' || (summary.kind === 'batch' && summary.steps.some(hasFreeText));
}

export function formatHeadline(summary: ChangeSummary, tense: 'past' | 'future' | 'conditional'): string {
  const pastText = formatSummaryText(summary, 'past');
  if (tense === 'past') return pastText;
  const auxiliary = tense === 'future' ? 'Will' : 'Would';
  if (hasFreeText(summary)) return `${auxiliary} make this change: ${pastText}`;
  return `${auxiliary} ${formatSummaryText(summary, 'base')}`;
}

/** Returns the reasons for a refusal. Without them, describes its `code`, and names the `path` argument of the call. */
export function describeError({ code, details }: CardError, path?: unknown): string[] {
  if (details?.kind === 'refusal') return details.reasons;
  const description = `${ERROR_DESCRIPTIONS[code ?? 'IO']} Your assistant has the details.`;
  return typeof path === 'string' && path !== '' ? [description, `The request was for "${path}".`] : [description];
}
