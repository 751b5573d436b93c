// Serializes the plain data of a record section as JSON. YAML also has numbers that JSON lacks: `.inf`, `.nan` and -0.

/** Starts a row in which every string and number is a string with a one-letter type tag. */
const TAGGED_ROW_PREFIX = '!';

function hasNonJsonNumber(value: unknown): boolean {
  if (typeof value === 'number') return !Number.isFinite(value) || Object.is(value, -0);
  return typeof value === 'object' && value !== null && Object.values(value).some(hasNonJsonNumber);
}

function addTypeTag(_key: string, value: unknown): unknown {
  if (typeof value === 'number') return `n${Object.is(value, -0) ? '-0' : value}`;
  return typeof value === 'string' ? `s${value}` : value;
}

function removeTypeTag(_key: string, value: unknown): unknown {
  if (typeof value !== 'string') return value;
  return value.startsWith('n') ? Number(value.slice(1)) : value.slice(1);
}

export function encodeRow(value: unknown): string {
  return hasNonJsonNumber(value) ? TAGGED_ROW_PREFIX + JSON.stringify(value, addTypeTag) : JSON.stringify(value);
}

export function decodeRow(row: string): unknown {
  return row.startsWith(TAGGED_ROW_PREFIX) ? JSON.parse(row.slice(1), removeTypeTag) : JSON.parse(row);
}
