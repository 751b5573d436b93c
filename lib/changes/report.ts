// What a change reports to the vault's owner. The change card's page uses these types, so this module needs no Node types.
import type { ChangeSummary } from './summary.ts';

export interface ChangeReport {
  /** Sentences for the owner. They contain no instructions for the model. */
  warnings?: string[];
  brokenLinks?: { total: number; items: { path: string; line: number; target: string }[] };
  /** The files that a partial undo did not revert. */
  skipped?: string[];
}

export interface StoredReport extends ChangeReport {
  /** The files and directories that the report names. It is withheld if one of them is hidden later. */
  paths: string[];
}

export interface UndoStatus {
  isComplete: boolean;
  /** True if another undo would revert the rest. */
  canContinue: boolean;
  /** The report of the newest undo. */
  report: ChangeReport;
}

/** The current state of a recorded change. */
export interface ChangeStatus {
  changeId: string;
  /** Undefined if it could name a hidden file. */
  summary?: ChangeSummary;
  report: ChangeReport;
  /** Set if the change is entirely or partly undone. */
  undo?: UndoStatus;
}
