import { z } from 'zod';
import type { Caller } from '../../core/caller.ts';
import { StartupError } from '../../core/errors/startup-error.ts';
import { LOCK_TIMEOUT_MS } from '../../database/store.ts';
import type { Transaction, Work } from '../../database/transaction.ts';
import { audit } from '../audit/audit.ts';
import type { Settings } from '../settings/settings.ts';
import { exportParts } from './export.ts';
import { listPart } from './list-part.ts';
import type { Part } from './part.ts';
import type { Problem } from './problems.ts';
import type { Change, Exported, Report, Submission } from './report.ts';
import { Run } from './run.ts';
import type { ConfigContext, ConfigSection } from './section.ts';
import { settingsPart } from './settings-part.ts';
import { type JsonSchema, Shape } from './shape.ts';
import { assertFewItems, refusalOf, tasksOf } from './submission.ts';

const TURN_WAIT = '4min';
const MAX_PROBLEMS = 100;
// Shorter ones would match ordinary words.
const MIN_MASKED_LENGTH = 6;

interface Request {
  caller: Caller;
  longTransaction<Result>(work: Work<Result>): Promise<Result>;
}

/** Ends a transaction that must leave nothing behind. */
class RolledBack extends Error {
  readonly report: Report;

  constructor(report: Report) {
    super('The configuration was only tried.');
    this.report = report;
  }
}

function inOrderOfDependence(parts: Part[]): Part[] {
  const ordered = new Set<Part>();
  const place = (part: Part, waiting: string[]): void => {
    if (waiting.includes(part.name)) {
      throw new StartupError(
        `The configuration sections ${waiting.join(', ')} come after each other: change an \`after\`.`,
      );
    }
    for (const other of parts) {
      if (part.after.includes(other.name) && !ordered.has(other))
        place(other, [...waiting, part.name]);
    }
    ordered.add(part);
  };
  for (const part of parts) place(part, []);
  return [...ordered];
}

/** Applies take turns, and an export sees none by half. */
async function takeTurn(transaction: Transaction): Promise<void> {
  await transaction.query(`set local lock_timeout = '${TURN_WAIT}'`);
  const [usual] = await transaction.query<{ statement_timeout: string }>('show statement_timeout');
  await transaction.query('set local statement_timeout = 0');
  await transaction.query(`select pg_advisory_xact_lock(hashtext('platform_configuration'))`);
  await transaction.query(`set local lock_timeout = ${LOCK_TIMEOUT_MS}`);
  await transaction.query(`set local statement_timeout = '${usual?.statement_timeout}'`);
}

/** In case a module's refusal repeats a value that it was given. */
function masked(problems: Problem[], { secrets }: Submission): Problem[] {
  const texts = Object.values(secrets)
    .map((text) => text.trim())
    .filter((text) => text.length >= MIN_MASKED_LENGTH)
    .sort((one, other) => other.length - one.length);
  return problems.slice(0, MAX_PROBLEMS).map(({ path, message }) => ({
    path,
    message: texts.reduce((rest, text) => rest.replaceAll(text, '(secret)'), message),
  }));
}

function countsOf(changes: Change[]): object {
  const bySection = Map.groupBy(changes, ({ section }) => section);
  return Object.fromEntries(
    Array.from(bySection, ([section, all]) => {
      const byAction = Map.groupBy(all, ({ action }) => action);
      return [
        section,
        Object.fromEntries(Array.from(byAction, ([key, { length }]) => [key, length])),
      ];
    }),
  );
}

/** Exports, compares and applies the settings and the modules' sections, as one document. */
export class Configuration {
  readonly #parts: Part[];
  #jsonSchema: JsonSchema | undefined;

  constructor(settings: Settings, sections: { module: string; section: ConfigSection }[]) {
    for (const { module, section } of sections) {
      if (/^[a-z][A-Za-z0-9]*$/.test(section.name) && section.name !== 'settings') continue;
      throw new StartupError(
        `Rename the configuration section "${section.name}" of ${module}: in camel case, and not "settings".`,
      );
    }
    const lists = sections.map(({ module, section }) => listPart(module, section));
    const names = lists.map(({ name }) => name);
    this.#parts = inOrderOfDependence([...lists, settingsPart(settings, names)]);
  }

  /** Of the whole file. */
  get jsonSchema(): JsonSchema {
    this.#jsonSchema ??= {
      title: 'Ballast configuration',
      ...z.toJSONSchema(
        z.object(Object.fromEntries(this.#parts.map((one) => [one.name, one.rule()]))),
        {
          io: 'input',
          target: 'draft-7',
          unrepresentable: 'any',
          override({ jsonSchema }) {
            if (jsonSchema.properties) jsonSchema.additionalProperties ??= false;
          },
        },
      ),
      patternProperties: { '^x-': { description: 'Ignored: a place for anchors.' } },
    };
    return this.#jsonSchema;
  }

  export(request: Request, previous: Record<string, unknown>): Promise<Exported> {
    assertFewItems(previous);
    return request.longTransaction(async (transaction) => {
      await takeTurn(transaction);
      const context = { transaction, caller: request.caller, prune: false, isTrial: false };
      return exportParts(this.#parts, new Shape(this.jsonSchema), context, previous);
    });
  }

  /** An apply that is rolled back, so that it meets every refusal that the real one would. */
  diff(request: Request, submission: Submission): Promise<Report> {
    return this.#run(request, submission, false);
  }

  apply(request: Request, submission: Submission): Promise<Report> {
    return this.#run(request, submission, true);
  }

  async #run(request: Request, submission: Submission, commits: boolean): Promise<Report> {
    const { caller } = request;
    const { configuration, prune } = submission;
    assertFewItems(configuration);
    const flaws: Problem[] = [];
    const tasks = tasksOf(this.#parts, new Shape(this.jsonSchema), submission, caller, flaws);
    const absent = this.#parts.filter(({ name }) => prune && !Object.hasOwn(configuration, name));
    const work: Work<Report> = async (transaction) => {
      await takeTurn(transaction);
      const context = { transaction, caller, prune, isTrial: !commits };
      const findLosses = await this.#watch(absent, context);
      const { changes, extras, problems } = await new Run(context, tasks).finish(
        flaws.length === 0,
      );
      const removals = changes.filter(({ action }) => action === 'remove');
      const pruned = [...new Set(removals.map(({ section }) => section))];
      const losses = pruned.length > 0 ? await findLosses(pruned) : [];
      const report = {
        changes,
        extras,
        problems: masked([...flaws, ...problems, ...losses], submission),
      };
      if (!commits || report.problems.length > 0 || changes.length === 0)
        throw new RolledBack(report);
      await audit(transaction, caller, {
        action: 'configurationApply',
        target: 'configuration',
        before: null,
        after: { prune, changes: countsOf(changes) },
      });
      return report;
    };
    return request.longTransaction(work).catch((error: unknown) => {
      if (error instanceof RolledBack) return error.report;
      throw error;
    });
  }

  /** A removal may take things of other sections with it: those that belong to it. */
  async #watch(
    parts: Part[],
    context: ConfigContext,
  ): Promise<(pruned: string[]) => Promise<Problem[]>> {
    const { transaction, caller } = context;
    const root = new Shape(this.jsonSchema);
    const seesAll = { ...context, caller: { ...caller, tenantIds: null, modules: null } };
    const readAll = async (): Promise<{ part: Part; id: string; key: string }[]> => {
      transaction.em.clear();
      const all = [];
      for (const part of parts) {
        const present = await part.read(seesAll, root.at(part.name));
        all.push(
          ...present.filter(({ builtIn }) => !builtIn).map(({ id, key }) => ({ part, id, key })),
        );
      }
      return all;
    };
    const before = await readAll();
    return async (pruned) => {
      const left = new Set((await readAll()).map(({ part, id }) => `${part.name} ${id}`));
      const lost = before.filter(({ part, id }) => !left.has(`${part.name} ${id}`));
      return Array.from(
        Map.groupBy(lost, ({ part }) => part),
        ([part, [first]]) => {
          const maySee = !caller.tenantIds && !refusalOf(part, caller, 'export');
          const what = maySee ? `${first?.key} of ${part.name}` : `some ${part.name}`;
          const message = `--prune would also remove ${what}, a section that the file lacks: add the section to allow that`;
          const owners = pruned.filter((name) => part.after.includes(name));
          return { path: [...owners, ...pruned].slice(0, 1), message };
        },
      );
    };
  }
}
