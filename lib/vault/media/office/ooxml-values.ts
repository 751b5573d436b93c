// Parses the simple types of Office Open XML.

export function isTrue(value: string | undefined): boolean {
  return value === '1' || value === 'true';
}

export function isFalse(value: string | undefined): boolean {
  return value === '0' || value === 'false';
}

/** Decodes the `_x000D_` escapes of characters that XML cannot contain. */
export function decodeEscapes(text: string): string {
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}
