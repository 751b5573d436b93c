// Answers a template's prompts and suggesters from the caller's list.
import { createInvalidArgumentError, quote, quoteAll, VaultError } from '../../core/errors.ts';
import { getFileNameError } from '../../core/file-name-validation.ts';
import { foldName } from '../../core/paths.ts';

interface Question {
  kind: 'text' | 'one' | 'several';
  text: string;
  defaultValue: string;
  labels: string[];
}

/** The template asks a question that `answers` does not cover. */
export class UnansweredPromptError extends VaultError {}

const MAX_UNANSWERED_COUNT = 20;
const MAX_LISTED_LABEL_COUNT = 50;
const MAX_QUESTIONS_LENGTH = 8000;

function describeQuestion({ kind, text, defaultValue, labels }: Question): string {
  const options = `${kind === 'one' ? 'one of' : 'any, with commas between, of'} ${quoteAll(labels, MAX_LISTED_LABEL_COUNT)}`;
  const parts = [text && quote(text), kind !== 'text' && options, defaultValue && `by default ${quote(defaultValue)}`];
  return parts.filter(Boolean).join(', ') || 'any text';
}

/** Returns the indexes of the labels that `answer` names. An empty answer cancels the prompt. */
function findSelectedIndexes(question: Question, answer: string): number[] {
  const { kind, labels } = question;
  if (labels.includes(answer)) return [labels.indexOf(answer)];
  if (answer === '') return [];
  const indexesByLabel = new Map(labels.map((label, index) => [foldName(label.trim()), index]));
  const parts = kind === 'one' ? [answer] : answer.split(answer.includes('\n') ? '\n' : ',', labels.length + 1);
  const indexes = parts.map((part) => indexesByLabel.get(foldName(part.trim())) ?? -1);
  if (!indexes.includes(-1)) return indexes;
  throw createInvalidArgumentError(
    `The answer ${quote(answer)} is not an option. The template asks for ${describeQuestion(question)}.`,
  );
}

export class Prompts {
  readonly #answers: readonly string[];
  #usedCount = 0;
  /** Descriptions of the questions asked after the answers ran out. */
  readonly #unansweredQuestions: string[] = [];

  constructor(answers: readonly string[]) {
    this.#answers = answers;
  }

  get usedAnswers(): readonly string[] {
    return this.#answers.slice(0, this.#usedCount);
  }

  /** Returns the next answer. Once the answers run out it returns defaults, to discover the remaining questions. */
  getAnswer(question: Question): string | number[] {
    const { kind, defaultValue, labels } = question;
    let answer = this.#answers[this.#usedCount];
    if (answer === undefined) {
      const description = describeQuestion(question);
      // A repeated question gets an empty answer: some loops ask until they get an answer, others until they get none.
      answer = this.#unansweredQuestions.includes(description)
        ? ''
        : defaultValue || (labels[0] ?? (kind === 'text' ? '…' : ''));
      if (this.#unansweredQuestions.push(description) >= MAX_UNANSWERED_COUNT) this.finish();
    } else this.#usedCount++;
    return kind === 'text' ? answer : findSelectedIndexes(question, answer);
  }

  /** Throws if the caller's answers produce an invalid note `name`. */
  checkName(name: string): void {
    const nameError = /^\.|^$/.test(name) ? 'is empty or starts with a dot' : getFileNameError(`${name}.md`);
    if (nameError === undefined || this.#usedCount === 0 || this.#unansweredQuestions.length > 0) return;
    throw createInvalidArgumentError(
      `Change the answers ${quoteAll(this.#answers)}: the name ${quote(name)} ${nameError}.`,
    );
  }

  /** Throws if a question had no answer. Returns a warning if answers were unused. */
  finish(): string[] {
    const [next, ...later] = this.#unansweredQuestions.map(
      (description, index) => `(${this.#usedCount + index + 1}) ${description}`,
    );
    const unusedCount = this.#answers.length - this.#usedCount;
    if (next === undefined)
      return unusedCount > 0
        ? [`The template left the last ${unusedCount} ${unusedCount === 1 ? 'answer' : 'answers'} unused.`]
        : [];
    const following = later.length > 0 ? ` On default answers, these follow: ${later.join('; ')}.` : '';
    const questions = `${next}.${following}`.slice(0, MAX_QUESTIONS_LENGTH).toWellFormed();
    throw new UnansweredPromptError(
      'INVALID_ARGUMENT',
      `Nothing was written. Call again with all answers in order. The template asks ${questions}`,
    );
  }
}
