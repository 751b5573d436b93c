// Matches the note references of a book with their notes, which may be in another chapter.
import { resolvePartName } from '../archive.ts';
import { hasSemanticType, type NoteLabels } from '../html.ts';
import { findDescendants, getChildren, getText, type XmlElement } from '../xml.ts';

const NOTE_ELEMENTS = new Set(['aside', 'div', 'li', 'p', 'section']);

function collectNoteCandidates(parent: XmlElement, partName: string, candidates: Map<string, XmlElement>): void {
  for (const child of getChildren(parent)) {
    const { id } = child.attributes;
    if (id && NOTE_ELEMENTS.has(child.name)) candidates.set(`${partName}#${id}`, child);
    collectNoteCandidates(child, partName, candidates);
  }
}

/**
 * Labels each note with its printed number. A number that the book repeats gets a suffix, so that a label identifies
 * one note. `roots` is keyed by part name.
 */
export function labelNotes(roots: ReadonlyMap<string, XmlElement>): NoteLabels {
  const candidates = new Map<string, XmlElement>();
  for (const [partName, root] of roots) collectNoteCandidates(root, partName, candidates);
  const labels: NoteLabels = { references: new Map(), notes: new Map() };
  const useCounts = new Map<string, number>();
  const createLabel = (link: XmlElement): string => {
    const number = /[\p{L}\p{N}]{1,20}/u.exec(getText(link))?.[0].toLowerCase() ?? 'note';
    const useCount = (useCounts.get(number) ?? 0) + 1;
    useCounts.set(number, useCount);
    return useCount === 1 ? number : `${number}-${useCount}`;
  };
  for (const [partName, root] of roots)
    for (const link of findDescendants(root, 'a')) {
      if (!hasSemanticType(link, 'noteref')) continue;
      const { href = '' } = link.attributes;
      const note = candidates.get(`${resolvePartName(partName, href)}#${href.split('#')[1] ?? ''}`);
      if (!note) continue;
      const label = labels.notes.get(note) ?? createLabel(link);
      labels.notes.set(note, label);
      labels.references.set(link, label);
    }
  return labels;
}
