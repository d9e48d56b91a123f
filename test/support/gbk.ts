const decoder = new TextDecoder('gbk');
const BYTES = new Map<string, number[]>();
for (let lead = 0x81; lead <= 0xfe; lead++) {
  for (let trail = 0x40; trail <= 0xfe; trail++) {
    BYTES.set(decoder.decode(Uint8Array.of(lead, trail)), [lead, trail]);
  }
}

/** Node decodes GBK, but has no encoder for it. */
export function toGbk(text: string): Buffer {
  return Buffer.from(Array.from(text).flatMap((one) => BYTES.get(one) ?? one.charCodeAt(0)));
}
