import type { CooperativeScheduler } from '../../core/cooperative-scheduler.ts';
import type { VaultView } from '../../view/vault-view.ts';
import type { Context } from '../command.ts';
import type { NewestFirst } from '../history-visibility.ts';

/** What one call reads the history with. */
export interface HistoryScope {
  context: Context;
  /** The vault on disk, without the edits of a draft. */
  vault: VaultView;
  changes: NewestFirst;
  /** Throws once the call is cancelled or has reached its time limit. */
  scheduler: CooperativeScheduler;
}
