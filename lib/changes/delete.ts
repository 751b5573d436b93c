import { quote, VaultError } from '../core/errors.ts';
import type { VaultPath } from '../core/paths.ts';
import { readBacklinkPage } from '../query/backlink-page.ts';
import { findIncomingReferences } from '../query/links.ts';
import { buildScopeWarnings } from '../query/warnings.ts';
import { getFingerprint, type Draft } from './draft/draft.ts';
import type { Outcome } from './outcome.ts';
import { trashWithSidecar } from './sidecar.ts';

const FIRST_PAGE = { limit: 50, offset: 0 };

export async function planDelete(draft: Draft, path: VaultPath): Promise<Outcome> {
  const file = await draft.load(path);
  const snapshot = await draft.snapshot();
  // The draft's snapshot would list all files again for each deletion of a batch.
  const warnings = buildScopeWarnings(await draft.getBaseSnapshot(), { kinds: ['note', 'canvas'], excluded: true });
  const incoming = findIncomingReferences(snapshot, path);
  const backlinks = await readBacklinkPage(draft, incoming.links, FIRST_PAGE, { warnings, budget: 20_000 });
  const mentions =
    incoming.mentions.length > 0
      ? await readBacklinkPage(draft, incoming.mentions, FIRST_PAGE, { budget: 5000 })
      : undefined;
  const trashPath = await trashWithSidecar(draft, path);
  return {
    summary: { kind: 'action', verb: 'move', object: `${path} to the trash` },
    subjects: [path],
    result: { path, revision: file.content?.revision, trashPath, backlinks, mentions },
    revisionTarget: { path: trashPath, revision: getFingerprint(file) },
  };
}

export async function planDirectoryRemoval(draft: Draft, path: VaultPath): Promise<Outcome> {
  if (await draft.deleteEmptyDirectory(path))
    return {
      summary: { kind: 'action', verb: 'remove', object: `the folder ${path}` },
      subjects: [path],
      result: { path },
    };
  throw new VaultError(
    'NOT_A_NOTE',
    `${quote(path)} is a directory that is not empty (dotfiles count). Move or delete its contents first.`,
  );
}
