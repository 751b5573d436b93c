// Minimal attachments that start with the file signature of their type.
const PNG_BASE64 = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

export const PNG = Buffer.from(PNG_BASE64, 'base64');
export const JPEG = Buffer.from('ffd8ffe000104a46494600010100000100010000ffd9', 'hex');
export const LEGACY_OFFICE_HEADER = '\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0\0\0';
export const MIB = 2 ** 20;

/** Returns `PNG` padded after its trailer to `size` bytes. */
export function buildPaddedPng(size) {
  return Buffer.concat([PNG, Buffer.alloc(size - PNG.length, 0x80)]);
}
