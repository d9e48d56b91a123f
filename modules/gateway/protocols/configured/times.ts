// How a protocol writes a time.

const PATTERNS = new Map([
  ['COMPACT', 'yyyyMMddHHmmss'],
  ['DATE_TIME', 'yyyy-MM-dd HH:mm:ss'],
]);
const NAMED = ['SECONDS', 'MILLISECONDS', 'ISO', 'ISO_UTC', ...PATTERNS.keys()];
const FIELD = /yyyy|MM|dd|HH|mm|ss|SSS/g;
/** How the fields lie in `Date.toISOString()`. */
const ISO_LAYOUT = 'yyyy-MM-ddTHH:mm:ss.SSS';

export const TIME_FORMAT_RULE = `must be one of ${NAMED.join(', ')}, or a pattern such as yyyy-MM-dd HH:mm:ss.SSS`;

export function isTimeFormat(format: string): boolean {
  const separators = format.replaceAll(FIELD, '');
  return NAMED.includes(format) || (separators !== format && /^[ /:.T_-]*$/.test(separators));
}

/** Midnight there is as far from midnight in UTC as its clocks are, the other way round. */
function aheadMs(offset: string): number {
  return -Date.parse(`1970-01-01T00:00:00${offset}`);
}

/** `offset` is `Z`, or such as `+08:00`. */
export function writeTime(at: number, format: string, offset: string): string | number {
  if (format === 'SECONDS') return Math.floor(at / 1000);
  if (format === 'MILLISECONDS') return at;
  if (format === 'ISO_UTC') return writeTime(at, 'ISO', 'Z');
  const local = new Date(at + aheadMs(offset)).toISOString();
  if (format === 'ISO') return local.slice(0, 19) + offset;
  return (PATTERNS.get(format) ?? format).replaceAll(FIELD, (field) => {
    const start = ISO_LAYOUT.indexOf(field);
    return local.slice(start, start + field.length);
  });
}

export function offsetAt(at: number, timeZone: string): string {
  const text = new Date(at).toLocaleString('en', { timeZone, timeZoneName: 'longOffset' });
  const offset = /[+-]\d\d:\d\d$/.exec(text)?.[0];
  return offset && aheadMs(offset) !== 0 ? offset : 'Z';
}
