// Runs a template only to learn where it moves its note. The text is discarded.
import { VaultError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Template } from '../../obsidian-config/templates.ts';
import type { VaultView } from '../../view/vault-view.ts';
import { TemplateHost } from './host.ts';
import { Prompts } from './prompts.ts';
import { runInSandbox, TemplateFailure, type SandboxRequest } from './sandbox.ts';
import { createJob } from './templater.ts';

const MAX_PROMPT_COUNT = 20;

/**
 * Returns the path of the note at `path` after `template` has run, with `answer` as the reply to each text prompt.
 * Returns undefined if the run fails before a move, or if a suggester's choice may decide the path.
 */
export async function probeTemplatePath(
  vault: VaultView,
  template: Template,
  path: string,
  answer: string,
): Promise<string | undefined> {
  if (template.text.length > LIMITS.templateBytes) return undefined;
  const host = new TemplateHost(vault, new Prompts([]));
  let promptCount = 0;
  let choicePrecedesMove = false;
  let hasChoice = false;
  function handleRequest(request: SandboxRequest): unknown {
    const [kind] = request;
    hasChoice ||= kind === 'one' || kind === 'several';
    choicePrecedesMove ||= hasChoice && kind === 'move';
    if (kind !== 'text') return host.handleRequest(request);
    // Some templates ask until they get no answer.
    return promptCount++ < MAX_PROMPT_COUNT ? answer : '';
  }
  try {
    await runInSandbox(createJob(template, path, path), handleRequest);
  } catch (error) {
    if (!(error instanceof TemplateFailure || error instanceof VaultError)) throw error;
    if (host.movedTo === undefined) return undefined;
  }
  return choicePrecedesMove ? undefined : (host.movedTo ?? path);
}
