const RIFF_TYPES = ['webp', 'wav', 'avi'];

/**
 * True if `bytes` lack the trailer of file `type`. Data may follow the trailer, such as the video of a motion photo.
 */
export function isTruncatedFile(bytes: Buffer, type: string): boolean {
  if (type === 'png') return !bytes.includes('IEND\xaeB`\x82', 0, 'latin1');
  // The GIF trailer is so short that it occurs by chance, so only the end of the file is searched.
  if (type === 'gif') return !bytes.subarray(-4096).includes('003b', 0, 'hex');
  // A linearized PDF has an additional `%%EOF` near its start.
  if (type === 'pdf') return bytes.lastIndexOf('%%EOF') <= bytes.lastIndexOf('endobj');
  // A streaming recorder declares a length of about 2 or 4 GiB. Some writers include the header in the length.
  if (RIFF_TYPES.includes(type)) return bytes.readUInt32LE(4) > bytes.length && bytes.readUInt32LE(4) < 0x7fff0000;
  if (type !== 'jpg') return false;
  // Skip the header segments up to the start of scan, since an embedded thumbnail has its own end marker.
  let offset = 2;
  while (offset + 4 <= bytes.length && bytes[offset] === 0xff && bytes[offset + 1] !== 0xda)
    offset += bytes[offset + 1] === 0xff ? 1 : 2 + bytes.readUInt16BE(offset + 2);
  return !bytes.includes('ffd9', offset, 'hex');
}
