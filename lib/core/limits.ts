const KIB = 1024;
const MIB = 1024 * KIB;

export const LIMITS = {
  requestBytes: 10 * MIB,
  noteBytes: 32 * MIB,
  frontmatterBytes: 256 * KIB,
  imageBytes: 5 * MIB,
  attachmentBytes: 25 * MIB,
  readMilliseconds: 5000,
  queryMilliseconds: 2000,
  templateMilliseconds: 2000,
  templateMemoryBytes: 64 * MIB,
  templateBytes: MIB,
  expressionDepth: 200,
  historyBytes: 256 * MIB,
  historyDays: 30,
  historyMilliseconds: 10_000,
  mergedCharacters: 1_000_000,
  batchRuns: 1000,
  nameCharacters: 1000,
  listEntries: 1000,
} as const;

/** Formats a size limit for a message, such as `256 KiB` or `32 MiB`. */
export function formatByteLimit(byteCount: number): string {
  return byteCount < MIB ? `${byteCount / KIB} KiB` : `${byteCount / MIB} MiB`;
}
