// The relationships between the parts of an Office Open XML file.
import path from 'node:path';
import { resolvePartName, type Archive } from './archive.ts';
import { createWrongKindError } from './file-errors.ts';
import { getChildren, type XmlElement } from './xml.ts';

export interface Relationship {
  /** The last segment of the type's URI, such as `slide` or `hyperlink`, which Strict and Transitional files share. */
  type: string;
  /** A part name, or a URL if `isExternal`. */
  target: string;
  isExternal: boolean;
}
/** Keyed by relationship id. */
export type Relationships = ReadonlyMap<string, Relationship>;

/** Returns the relationships of the part `partName`, or of the package if it is empty. */
export function readRelationships(archive: Archive, partName: string): Relationships {
  const { dir, base } = path.posix.parse(partName);
  const root = archive.readOptionalXml(path.posix.join(dir, '_rels', `${base}.rels`));
  const relationships = new Map<string, Relationship>();
  for (const { attributes } of getChildren(root, 'rel:Relationship')) {
    const { Id: id = '', Type: typeUri = '', Target: target = '' } = attributes;
    const isExternal = attributes.TargetMode === 'External';
    relationships.set(id, {
      type: typeUri.slice(typeUri.lastIndexOf('/') + 1),
      target: isExternal ? target : resolvePartName(partName, target),
      isExternal,
    });
  }
  return relationships;
}

/** Returns the name of the first related part of `type`. */
export function findRelatedPart(relationships: Relationships, type: string): string | undefined {
  return [...relationships.values()].find((candidate) => candidate.type === type && !candidate.isExternal)?.target;
}

/** Reads the package's main part. Unless its root is `rootName`, throws that the file is not `expectedKind`. */
export function readMainPart(
  archive: Archive,
  rootName: string,
  expectedKind: string,
): { partName: string; root: XmlElement; relationships: Relationships } {
  const partName = findRelatedPart(readRelationships(archive, ''), 'officeDocument');
  if (partName === undefined) throw createWrongKindError(expectedKind);
  const root = archive.readXml(partName);
  if (root.name !== rootName) throw createWrongKindError(expectedKind);
  return { partName, root, relationships: readRelationships(archive, partName) };
}
