/** Thrown when a file that a snapshot lists can no longer be read. The call is repeated on a new snapshot. */
export class OutdatedSnapshotError extends Error {
  constructor() {
    super('A file of the snapshot has disappeared or become unreadable.');
  }
}
