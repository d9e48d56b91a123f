import type { Caller } from '../../core/caller.ts';
import { Fault } from '../../core/errors/fault.ts';
import type { Part, Wanted } from './part.ts';
import { likelyMeant, type Problem } from './problems.ts';
import type { Submission } from './report.ts';
import { ConfigSecret, SecretReference } from './secret.ts';
import type { Shape } from './shape.ts';
import { mapSecrets, valueAt } from './values.ts';

export const MAX_ITEMS = 10_000;

/** One section of the file, checked as far as it can be without the database. */
export interface Task {
  part: Part;
  shape: Shape;
  wanted: Wanted[];
  /** Items with a secret whose variable is not set. They can be compared, but not stored. */
  unresolved: Set<Wanted>;
  /** Some items were refused, so what is missing from `wanted` may well be in the file. */
  isIncomplete: boolean;
}

/** Why the caller may not, if so. */
export function refusalOf(
  part: Part,
  caller: Caller,
  purpose: 'export' | 'change',
): string | undefined {
  try {
    part.authorize(caller, purpose);
    return undefined;
  } catch (error) {
    if (error instanceof Fault) return error.message;
    throw error;
  }
}

export function assertFewItems(configuration: Record<string, unknown>): void {
  const counts = Object.values(configuration).map((one) => Object.keys(one ?? {}).length);
  if (counts.reduce((sum, count) => sum + count, counts.length) <= MAX_ITEMS) return;
  throw new Fault(
    'LIMIT_EXCEEDED',
    `A configuration may have at most ${MAX_ITEMS} items: give each section a file of its own.`,
  );
}

function unknownSections(given: string[], known: string[]): Problem[] {
  return given
    .filter((name) => !known.includes(name) && !name.startsWith('x-'))
    .map((name) => {
      const meant = likelyMeant(name, known);
      const advice = meant
        ? `did you mean ${meant}?`
        : `turn its module on, or take it out. This server has ${known.join(', ')}`;
      return { path: [name], message: `is no section of a module that is on: ${advice}` };
    });
}

/** Puts the variables' values in the place of the references. False if one is not set. */
function resolve(wanted: Wanted, secrets: Submission['secrets'], problems: Problem[]): boolean {
  const known = problems.length;
  wanted.item = mapSecrets(wanted.item, (secret, path) => {
    if (!(secret instanceof SecretReference)) return secret;
    const text = valueAt(secrets, [secret.variable]);
    if (typeof text === 'string' && text !== '') return new ConfigSecret(text);
    const message = `needs the variable ${secret.variable}, which is not set or is empty`;
    problems.push({ path: [...wanted.path, ...path], message });
    return secret;
  });
  return problems.length === known;
}

/** The file's sections, in the order of `parts`. It throws FORBIDDEN if the caller may not change one. */
export function tasksOf(
  parts: Part[],
  root: Shape,
  { configuration, secrets }: Submission,
  caller: Caller,
  problems: Problem[],
): Task[] {
  const known = parts.map(({ name }) => name);
  problems.push(...unknownSections(Object.keys(configuration), known));
  return parts
    .filter(({ name }) => Object.hasOwn(configuration, name))
    .map((part): Task => {
      const [shape, earlier] = [root.at(part.name), problems.length];
      const refusal = refusalOf(part, caller, 'change');
      if (refusal) throw new SectionForbidden(part.name, refusal);
      const wanted = part.parse(configuration[part.name], shape, caller, problems);
      const isIncomplete = problems.length > earlier;
      const unresolved = new Set(wanted.filter((one) => !resolve(one, secrets, problems)));
      return { part, shape, wanted, unresolved, isIncomplete };
    });
}

/** The caller may not change a section of the file, and so may not compare it either. */
export class SectionForbidden extends Fault {
  readonly problem: Problem;

  constructor(section: string, reason: string) {
    super('FORBIDDEN', `${section}: ${reason}`);
    this.problem = { path: [section], message: reason };
  }
}
