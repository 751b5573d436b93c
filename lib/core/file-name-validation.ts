import { createInvalidArgumentError, quote } from './errors.ts';

const FORBIDDEN_CHARACTERS = /[*"<>:|?#^[\]\\/\p{Cc}\p{Cs}\u2028\u2029]|%%+/gu;
const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|(?:com|lpt)[1-9¹²³]) *(?:\.|$)/i;
const MAX_NAME_BYTES = 255;
const MAX_TITLE_BYTES = 180;

/** Returns why `name` is not a portable file name, as a phrase that follows the name, or undefined if it is one. */
export function getFileNameError(name: string): string | undefined {
  const [forbiddenText] = name.match(FORBIDDEN_CHARACTERS) ?? [];
  if (forbiddenText !== undefined) return `contains ${quote(forbiddenText)}`;
  if (WINDOWS_DEVICE.test(name)) return 'is a device name on Windows';
  if (/^\s|[\s.]$/.test(name)) return 'starts or ends with a space, or ends with a dot';
  if (Buffer.byteLength(name) > MAX_NAME_BYTES) return `is longer than ${MAX_NAME_BYTES} bytes`;
  return undefined;
}

/** Throws if `name`, for a new file or directory, would break links or sync. */
export function validateNewName(name: string): void {
  const reason = getFileNameError(name);
  if (reason === undefined) return;
  throw createInvalidArgumentError(
    `The name ${quote(name)} ${reason}, which would break links or sync. Choose another, without * " < > : | ? # ^ [ ].`,
  );
}

/** Returns the longest prefix of `text` that fits in `maxBytes` of UTF-8, without splitting a character. */
export function getUtf8Prefix(text: string, maxBytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(maxBytes)).read);
}

/** Converts `title` to a portable part of a file name, short enough to add a date, a counter and an extension. */
export function sanitizeTitle(title: string): string {
  const cleaned = title.normalize('NFC').replace(FORBIDDEN_CHARACTERS, ' ').replace(/\s+/g, ' ');
  return getUtf8Prefix(cleaned, MAX_TITLE_BYTES).replace(/^[\s.]+|[\s.]+$/g, '');
}
