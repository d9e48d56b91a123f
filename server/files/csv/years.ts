/** The years that a file may have, as a pattern. Any other is taken for a slip, as 0231 is. */
export const PLAUSIBLE_YEAR: string = String.raw`(?:19|20)\d\d`;

const PLAUSIBLE = new RegExp(`^${PLAUSIBLE_YEAR}-`);

/** The cause for which a date or time that begins with its year is refused, if there is one. */
export function yearProblem(date: string): string | undefined {
  if (PLAUSIBLE.test(date)) return undefined;
  return `has the year ${date.split('-', 1)[0]}, which is not from 1900 to 2099: correct the year`;
}
