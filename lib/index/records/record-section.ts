import type { TextFile } from '../../formats/text-file.ts';

/** One part of a file's record. A segment stores each section as a column, so a query reads only those that it uses. */
export interface RecordSection<Data> {
  /** The name of its column. */
  readonly name: string;
  /** The data of a file that has nothing in this section. It takes no space in a segment. */
  readonly empty: Data;
  /** A pure function of the file's path and text. The result is plain data that JSON can store. */
  readonly extract: (content: TextFile) => Data;
  /** Returns what the index may store for a hidden file. Without this method it stores `empty`. */
  extractFromHidden?(content: TextFile): Data;
}
