import { crc32, deflateRawSync } from 'node:zlib';

/**
 * Builds a ZIP archive from `parts`, which maps each name to its text or bytes. `headers` maps a name to the `size`,
 * `checksum` or `flags` that its headers declare instead of the true ones.
 */
export function buildZip(parts, headers = {}) {
  const records = [];
  const directory = [];
  let offset = 0;
  for (const [partName, content] of Object.entries(parts)) {
    const name = Buffer.from(partName);
    const bytes = Buffer.from(content);
    const packedBytes = deflateRawSync(bytes);
    const { size = bytes.length, checksum = crc32(bytes), flags = 0 } = headers[partName] ?? {};
    const fields = Buffer.alloc(26);
    fields.writeUInt16LE(20, 0);
    fields.writeUInt16LE(flags, 2);
    fields.writeUInt16LE(8, 4);
    fields.writeUInt32LE(checksum, 10);
    fields.writeUInt32LE(packedBytes.length, 14);
    fields.writeUInt32LE(size, 18);
    fields.writeUInt16LE(name.length, 22);
    const location = Buffer.alloc(14);
    location.writeUInt32LE(offset, 10);
    const record = Buffer.concat([Buffer.from('PK\x03\x04'), fields, name, packedBytes]);
    records.push(record);
    directory.push(Buffer.concat([Buffer.from('PK\x01\x02\x14\0'), fields, location, name]));
    offset += record.length;
  }
  const directoryBytes = Buffer.concat(directory);
  const end = Buffer.alloc(22);
  end.write('PK\x05\x06');
  end.writeUInt16LE(directory.length, 8);
  end.writeUInt16LE(directory.length, 10);
  end.writeUInt32LE(directoryBytes.length, 12);
  end.writeUInt32LE(offset, 16);
  return Buffer.concat([...records, directoryBytes, end]);
}
