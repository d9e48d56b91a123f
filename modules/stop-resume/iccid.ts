import { z } from '../../server/index.ts';

const MAX_LENGTH = 22;
const ICCID = /^[0-9a-z]{18,22}$/i;
/** What keeps a long number text in a spreadsheet: `="…"`, or an apostrophe before it. */
const GUARDED = /^(?:="(?<quoted>[^"]*)"|['‘’`](?<marked>[^'‘’`]*)['’`]?)$/;
/** As printed on a card. The groups are short, so that an ICCID and a number beside it stay two. */
const GROUPED = /^\d{2}[0-9a-z]{0,6}(?:(?:\s{1,2}|-)[0-9a-z]{1,8}){2,10}$/i;
/** A card stores its ICCID in whole bytes, and fills the rest with F. Some carriers show that. */
const PADDING = /(?<=^.{17,}\d)F{1,2}$/;

/** In capitals, as cards are stored. Undefined for anything that is no ICCID. */
export function toIccid(text: string): string | undefined {
  const trimmed = text.trim();
  if (ICCID.test(trimmed)) return trimmed.toUpperCase();
  const { quoted, marked } = GUARDED.exec(trimmed)?.groups ?? {};
  const bare = (quoted ?? marked ?? trimmed).trim();
  const joined = GROUPED.test(bare) ? bare.replaceAll(/[\s-]/g, '') : bare;
  return ICCID.test(joined) ? joined.toUpperCase() : undefined;
}

export const iccid: z.ZodType<string, string> = z
  .string()
  .transform(toIccid)
  .pipe(z.string('must be 18 to 22 letters and digits'));

/** The same for all spellings of an ICCID. It is for comparing, never for storing or sending. */
export function unpadded(iccid: string): string {
  return iccid.length <= MAX_LENGTH && iccid.endsWith('F') ? iccid.replace(PADDING, '') : iccid;
}

/** The ICCID as it is given, and then its other spellings, with and without padding. */
export function spellingsOf(iccid: string): string[] {
  const bare = unpadded(iccid);
  const others = [bare, `${bare}F`, `${bare}FF`].filter((one) => unpadded(one) === bare);
  return [...new Set([iccid, ...others])];
}

/** What is stored under the ICCID, or else under another spelling of it. */
export function bySpelling<Value>(
  stored: ReadonlyMap<string, Value>,
  iccid: string,
): Value | undefined {
  return stored.get(spellingsOf(iccid).find((one) => stored.has(one)) ?? iccid);
}
