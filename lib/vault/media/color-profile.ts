// Builds an ICC profile for sRGB, since the WebAssembly build of ImageMagick has none.

/** The XYZ coordinates of the red, green and blue primaries, adapted to D50. */
type Primaries = readonly [red: number[], green: number[], blue: number[]];

const SRGB_PRIMARIES: Primaries = [
  [0.43607, 0.22249, 0.01392],
  [0.38515, 0.71687, 0.09708],
  [0.14307, 0.06061, 0.7141],
];
const D50_WHITE_POINT = [0.9642, 1, 0.8249];
/** The parameters g, a, b, c and d of the sRGB transfer function, as ICC parametric curve type 3. */
const SRGB_CURVE_PARAMETERS = [2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045];
const HEADER_BYTES = 128;
const TAG_ENTRY_BYTES = 12;

function encodeIntegers(values: readonly number[]): Buffer {
  const buffer = Buffer.alloc(4 * values.length);
  for (const [index, value] of values.entries()) buffer.writeInt32BE(value, 4 * index);
  return buffer;
}

/** Encodes `values` as s15Fixed16Number. */
function encodeFixedPoint(values: readonly number[]): Buffer {
  return encodeIntegers(values.map((value) => Math.round(value * 2 ** 16)));
}

/** Builds a version 4 display profile with the sRGB transfer function. */
export function buildRgbProfile([red, green, blue]: Primaries = SRGB_PRIMARIES): Uint8Array {
  const encodeXyz = (xyz: number[]): Buffer => Buffer.concat([Buffer.from('XYZ \0\0\0\0'), encodeFixedPoint(xyz)]);
  const curve = Buffer.concat([Buffer.from('para\0\0\0\0\0\x03\0\0'), encodeFixedPoint(SRGB_CURVE_PARAMETERS)]);
  const tags = Object.entries({
    wtpt: encodeXyz(D50_WHITE_POINT),
    rXYZ: encodeXyz(red),
    gXYZ: encodeXyz(green),
    bXYZ: encodeXyz(blue),
    rTRC: curve,
    gTRC: curve,
    bTRC: curve,
  });
  const tagTable = [encodeIntegers([tags.length])];
  let byteCount = HEADER_BYTES + 4 + TAG_ENTRY_BYTES * tags.length;
  for (const [signature, data] of tags) {
    tagTable.push(Buffer.from(signature), encodeIntegers([byteCount, data.length]));
    byteCount += data.length;
  }
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(byteCount);
  header.write('\x04\0\0\0mntrRGB XYZ ', 8);
  header.write('acsp', 36);
  encodeFixedPoint(D50_WHITE_POINT).copy(header, 68);
  return Buffer.concat([header, ...tagTable, ...tags.map(([, data]) => data)]);
}
