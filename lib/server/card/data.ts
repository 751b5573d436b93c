// The data that the server sends to the card in a result's `_meta`. The page bundles this, so it imports only types.
import type { ChangeReport } from '../../changes/report.ts';
import type { ChangeSummary } from '../../changes/summary.ts';
import type { ErrorCode, ErrorDetails } from '../../core/errors.ts';

/** The `_meta` key of `CardData`. */
export const CARD_KEY = 'vaultwright/change';
/** The `_meta` key of `CardError`. */
export const CARD_ERROR_KEY = 'vaultwright/error';
/**
 * The argument that marks a call as the card's own. No schema declares it. The result then has its `_meta` as a second
 * text block, which every host passes on, and `STATUS_TOOL` returns the `ChangeStatus` of one change.
 */
export const CARD_ARGUMENT = 'for_card';
/** A read-only tool, since some hosts prompt before each call of a writing one. */
export const STATUS_TOOL = 'obsidian_history';

export interface CardFile {
  path: string;
  /** The previous path, if the file was moved. */
  from?: string;
  kind: 'edited' | 'created' | 'moved' | 'folder moved' | 'folder removed' | 'settings repaired';
  /** The lines of a unified diff, without the file headers. */
  lines: string[];
  /** For each of `lines`, the ranges of its changed words. Offsets start after the sign. */
  marks?: [number, number][][];
  /** `added` and `removed` count all changed lines, including those omitted from `lines`. */
  added?: number;
  removed?: number;
  /** The size in bytes of a new binary file. */
  size?: number;
}

export interface CardData {
  tool: string;
  /** The `vault` argument of the call. */
  vault: string | undefined;
  /** Set if several vaults are served. */
  vaultName?: string;
  /** True if the undo and history tools are served. */
  canUndo: boolean;
  summary: ChangeSummary;
  files: CardFile[];
  filesOmitted: number;
  unchanged: boolean;
  report: ChangeReport;
  token?: string;
}

/** A failed call. An error that comes from the host, not from the server, has only `message`. */
export interface CardError {
  /** Written for the model, and never displayed. */
  message: string;
  code?: ErrorCode;
  details?: ErrorDetails;
}
