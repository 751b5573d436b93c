// The on-disk format of a change, in both the journal and the history: a JSON header line, then the file contents.
// The contents follow in step order: the new file of a `create`, and the old and then the new file of a `replace`.
// Every release must open all earlier versions, and refuses a later one.
//
// - Version 1 has no `client`, and has `madeFolders` instead of directory steps.
// - Version 2 adds `client` and the directory steps.
// - Version 3 adds `revision`, which replaces the content of a large attachment.
// - Version 4 adds steps that replace a settings file. They come last, and contain the entire file, secrets included.
//
// `renames`, `report` and `undoPart` are optional, and need no version. A revision is the first 20 hex digits of a
// SHA-256. A fingerprint is the revision of a text, or `SIZE@MILLISECONDS`.
import { isSettingsStep, toStoredStep } from '../../changes/steps.ts';
import type { CreateStep, FilePrecondition, ChangeRecord, ReplaceStep, Step } from '../../changes/steps.ts';
import { VaultError } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import { computeRevision } from '../../formats/text-file.ts';

const RECORD_VERSION = 4;
/** An increasing base-36 sequence number, then a random suffix. */
export const CHANGE_ID_PATTERN = /^[0-9a-z]{9}-[0-9a-f]{4}$/;

type StoredStep =
  | Exclude<Step, CreateStep | ReplaceStep>
  | (Omit<CreateStep, 'bytes'> & { afterLength: number })
  | (Omit<ReplaceStep, 'before' | 'bytes'> & { beforeLength: number; afterLength: number });

export interface RecordHeader extends Omit<ChangeRecord, 'steps'> {
  version: number;
  steps: StoredStep[];
  /** The hash of all bytes after the header line. */
  checksum: string;
}

class CorruptRecordError extends VaultError {
  constructor() {
    super('IO', 'The stored record of that change is damaged. Restore the note from a backup instead.');
  }
}

/** False for an I/O error, and for a record that a newer version wrote. */
export function isCorruptRecordError(error: unknown): boolean {
  return error instanceof CorruptRecordError;
}

/** Validates the shape of `step`, since the checksum does not cover the header line. */
function isStoredStep(step: Partial<StoredStep> | null): boolean {
  if (typeof step?.path !== 'string') return false;
  if (step.kind === 'create') return Number.isInteger(step.afterLength) && typeof (step.revision ?? '') === 'string';
  if (step.kind === 'replace') return Number.isInteger(step.beforeLength) && Number.isInteger(step.afterLength);
  if (step.kind === 'rename')
    return typeof step.to === 'string' && Array.isArray(step.holds) && step.holds.every(isPrecondition);
  return step.kind === 'makeFolder' || step.kind === 'removeFolder';
}

function isPrecondition(precondition: Partial<FilePrecondition> | null): boolean {
  return typeof precondition?.path === 'string' && typeof precondition.fingerprint === 'string';
}

/** Returns the lowest version that can store `steps`, so that earlier releases can open the record. */
function getMinimumVersion(steps: readonly StoredStep[]): number {
  if (steps.some(isSettingsStep)) return 4;
  return steps.some((step) => step.kind === 'create' && step.revision) ? 3 : 2;
}

export function encodeChangeRecord(change: ChangeRecord): Buffer {
  const contents: Buffer[] = [];
  const steps = change.steps.map(toStoredStep).map((step): StoredStep => {
    if (step.kind !== 'create' && step.kind !== 'replace') return step;
    const { kind, path, bytes } = step;
    if (kind === 'replace') contents.push(step.before);
    contents.push(bytes);
    if (kind === 'create') return { kind, path, afterLength: bytes.length, revision: step.revision };
    const { before, repair, undisclosed } = step;
    return { kind, path, beforeLength: before.length, afterLength: bytes.length, repair, undisclosed };
  });
  const version = getMinimumVersion(steps);
  const header = JSON.stringify({ version, ...change, steps, checksum: computeRevision(contents) });
  return Buffer.concat([Buffer.from(`${header}\n`), ...contents]);
}

export function decodeHeader(line: string): RecordHeader {
  const header = parseJson(line) as Partial<RecordHeader> | null | undefined;
  if ((header?.version ?? 0) > RECORD_VERSION)
    throw new VaultError('IO', 'That change was stored by a newer Vaultwright. Use that version, or upgrade this one.');
  if (!header?.version || !Array.isArray(header.steps) || !Array.isArray(header.subjects))
    throw new CorruptRecordError();
  if (!CHANGE_ID_PATTERN.test(String(header.id)) || !header.steps.every(isStoredStep)) throw new CorruptRecordError();
  const { undoPart, report } = header;
  if ((undoPart && !Array.isArray(undoPart.steps)) || (report && !Array.isArray(report.paths)))
    throw new CorruptRecordError();
  // An undo that was stored without `undoes` names its target only in its summary.
  if (header.tool === 'obsidian_undo') header.undoes ??= /^Undid (\S+): /.exec(String(header.summary))?.[1];
  return header as RecordHeader;
}

export function decodeChangeRecord(record: Buffer): ChangeRecord {
  let offset = record.indexOf('\n') + 1;
  const header = decodeHeader(record.toString('utf8', 0, offset));
  const { id, time, tool, client, summary, subjects, undoes, undoPart, renames, report, madeFolders, steps, checksum } =
    header;
  if (computeRevision(record.subarray(offset)) !== checksum) throw new CorruptRecordError();
  const readBytes = (length: number): Buffer => record.subarray(offset, (offset += length));
  const decodedSteps = steps.map((step): Step => {
    if (step.kind !== 'create' && step.kind !== 'replace') return step;
    if (step.kind === 'create')
      return { kind: 'create', path: step.path, bytes: readBytes(step.afterLength), revision: step.revision };
    const { kind, path, repair, undisclosed } = step;
    return {
      kind,
      path,
      before: readBytes(step.beforeLength),
      bytes: readBytes(step.afterLength),
      repair,
      undisclosed,
    };
  });
  if (offset !== record.length) throw new CorruptRecordError();
  return {
    id,
    time,
    tool,
    client,
    summary,
    subjects,
    undoes,
    undoPart,
    renames,
    report,
    madeFolders,
    steps: decodedSteps,
  };
}
