// Bounds the cells that spans and repeat counts add to a document, which cost the file no bytes.
import { ExtractionError } from '../extractor.ts';

const MAX_IMPLIED_CELL_COUNT = 5_000_000;

export class ImpliedCellCounter {
  #cellCount = 0;

  /** Throws if the document's total exceeds the limit. */
  addCells(cellCount: number): void {
    this.#cellCount += cellCount;
    if (this.#cellCount > MAX_IMPLIED_CELL_COUNT)
      throw new ExtractionError('TOO_LARGE', 'has too many merged or repeated table cells; open it in another program');
  }
}
