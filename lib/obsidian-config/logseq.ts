import { LOGSEQ_CONFIG } from '../index/logseq-paths.ts';
import type { VaultView } from '../view/vault-view.ts';

export async function isLogseqGraph(vault: VaultView): Promise<boolean> {
  return (await vault.getPathType(LOGSEQ_CONFIG).catch(() => 'missing')) === 'file';
}
