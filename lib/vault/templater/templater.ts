// Runs a template as Templater would, with access only to the files that the caller may read.
import { rejectAssembledTags, trustTemplate } from '../../changes/code-guard/trust.ts';
import type { Draft } from '../../changes/draft/draft.ts';
import { createInvalidArgumentError, quote, quoteAll, VaultError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { getExtension, getParentPath, joinPath, getFileTitle, type VaultPath } from '../../core/paths.ts';
import { normalizeLineEndings } from '../../formats/lines.ts';
import { Note } from '../../formats/note.ts';
import { hasValidFrontmatter, maskYamlSyntax, quoteInputs } from '../../formats/yaml/quote-inputs.ts';
import { formatInlineYaml } from '../../formats/yaml/write.ts';
import type { Template } from '../../obsidian-config/templates.ts';
import { TemplateHost } from './host.ts';
import { Prompts } from './prompts.ts';
import {
  runInSandbox,
  TemplateFailure,
  TemplateScriptError,
  createSizeLimitFailure,
  type TemplateJob,
  type SandboxRequest,
} from './sandbox.ts';

export interface TemplateRun {
  template: Template;
  /** The path of the new note. */
  path: VaultPath;
  answers: readonly string[];
  seed: string;
  allowCode: boolean;
}

export interface Expansion {
  text: string;
  /** The note path to which the template has renamed or moved the note. It may be taken or not writable. */
  movedTo?: string;
  warnings: string[];
}

export function createJob({ note, text, clock, isPeriodic }: Template, notePath: string, seed: string): TemplateJob {
  // Daily Notes writes the template into the note before Templater sees it.
  const { source, properties, tags } = new Note(note.path, { source: isPeriodic ? text : '', encoding: 'utf-8' });
  return {
    source: text,
    templatePath: note.path,
    notePath,
    note: { content: source, frontmatter: properties, tags: tags.map((tag) => `#${tag}`) },
    runMode: isPeriodic ? 2 : 0,
    now: clock.valueOf(),
    seed,
    locale: clock.locale().replace(/-x-week.*/, ''),
    week: { dow: clock.localeData().firstDayOfWeek(), doy: clock.localeData().firstDayOfYear() },
  };
}

/** Runs the template with `maskedTitle`, and `maskInput` applied to text answers. Returns undefined if that run fails. */
async function runMasked(
  draft: Draft,
  { template, path, answers, seed, allowCode }: TemplateRun,
  maskedTitle: string,
  maskInput: (input: string) => string,
): Promise<string | undefined> {
  const host = new TemplateHost(draft, new Prompts(answers), (note) => trustTemplate(draft, note, allowCode));
  async function handleRequest(request: SandboxRequest): Promise<unknown> {
    const response = await host.handleRequest(request);
    return request[0] === 'text' ? maskInput(String(response)) : response;
  }
  const maskedPath = joinPath(getParentPath(path), maskedTitle + getExtension(path));
  try {
    return await runInSandbox(createJob(template, maskedPath, seed), handleRequest);
  } catch (error) {
    if (error instanceof TemplateFailure || error instanceof VaultError) return undefined;
    throw error;
  }
}

/** Returns `text`, the output of `run`, with the title and answers in its frontmatter quoted where YAML needs it. */
async function quoteFrontmatterInputs(draft: Draft, run: TemplateRun, text: string): Promise<string> {
  if (!/^---[\r\n]/.test(text)) return text;
  // A template that splits an answer gives its commas a meaning.
  const masksCommas = !run.template.text.includes('.split(');
  const maskInput = (input: string): string => maskYamlSyntax(input, masksCommas);
  const title = getFileTitle(run.path);
  const maskedTitle = formatInlineYaml(title, false) === title ? title : maskInput(title);
  const unsafeAnswers = run.answers.filter((answer) => maskInput(answer) !== answer);
  if (maskedTitle === title && unsafeAnswers.length === 0) return text;

  // A template that validates its input may reject the masks. The answers are then located by their text.
  const maskedText =
    (await runMasked(draft, run, maskedTitle, maskInput)) ??
    unsafeAnswers.reduce((result, answer) => result.replaceAll(answer, () => maskInput(answer)), text);
  const quotedText = quoteInputs(text, maskedText);
  if (hasValidFrontmatter(quotedText) || !hasValidFrontmatter(maskedText)) return quotedText;
  throw new VaultError(
    'INVALID_FRONTMATTER',
    `The title and answers ${quoteAll([title, ...unsafeAnswers])} make the template's frontmatter invalid, and could not be quoted there. Use less punctuation, and set the property afterwards.`,
  );
}

/** Expands `run.template`. If the sandbox cannot run it, returns its text unexpanded, with a warning. */
export async function runTemplater(draft: Draft, run: TemplateRun): Promise<Expansion> {
  const { template, path, answers, seed, allowCode } = run;
  const prompts = new Prompts(answers);
  const host = new TemplateHost(draft, prompts, (note) => trustTemplate(draft, note, allowCode));
  if (!allowCode) await rejectAssembledTags(draft, template.note.text, normalizeLineEndings(template.text), path);
  // The index is loaded first, so that loading does not count toward the template's timeout.
  if (/\b(?:include|find_tfile|exists)\b/.test(template.text)) await draft.snapshot();
  try {
    if (template.text.length > LIMITS.templateBytes) throw createSizeLimitFailure();
    const text = await runInSandbox(createJob(template, path, seed), (request) => host.handleRequest(request));
    const warnings = prompts.finish();
    return { text: await quoteFrontmatterInputs(draft, run, text), movedTo: host.movedTo, warnings };
  } catch (error) {
    if (!(error instanceof TemplateFailure)) throw error;
    // The failure may be due to a default answer, in which case this throws and asks for real ones.
    prompts.finish();
    const templatePath = quote(template.note.path);
    if (error instanceof TemplateScriptError && prompts.usedAnswers.length > 0)
      throw createInvalidArgumentError(
        `Nothing was written. With the answers ${quoteAll(prompts.usedAnswers)}, ${templatePath} ${error.message}. Change the answers, or ask the owner to create the note in Obsidian.`,
      );
    const warnings = [`The Templater tags of ${templatePath} were left unexpanded, since it ${error.message}.`];
    if (answers.length > 0) warnings.push('The note does not contain the answers.');
    return { text: template.text, warnings };
  }
}
