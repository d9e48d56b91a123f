import { Fault } from '../../core/errors/fault.ts';
import { UserError, ValidationError } from '../../core/errors/user-errors.ts';
import type { Present, Wanted } from './part.ts';
import { isChange, movesOf, type Pair, type Plan, planOf } from './plan.ts';
import type { Problem } from './problems.ts';
import type { Change, Report } from './report.ts';
import type { ConfigContext } from './section.ts';
import type { Task } from './submission.ts';
import { isMapping, type Path } from './values.ts';

// A change may wait for another, as when a unique value moves from one item to the next.
const MAX_ROUNDS = 20;

function problemsOf(error: unknown, path: Path, prefix: string): Problem[] {
  if (error instanceof ValidationError) {
    return error.issues.map((issue) => ({
      path: [...path, ...issue.path.map((step) => (/^\d+$/.test(step) ? Number(step) : step))],
      message: prefix + issue.message,
    }));
  }
  const isRefusal = error instanceof UserError || (error instanceof Fault && error.status === 403);
  if (isRefusal) return [{ path, message: prefix + error.message }];
  throw error;
}

function wholeItem(
  { part, shape }: Task,
  item: unknown,
  side: 'before' | 'after',
): Change['fields'] {
  const short = part.shortened(item, shape);
  const fields: [string, unknown][] = isMapping(short) ? Object.entries(short) : [['', short]];
  return fields.map(([path, value]) => ({ path, [side]: value }));
}

/** Makes the server match the file, in a transaction that its caller commits or rolls back. */
export class Run {
  readonly #context: ConfigContext;
  readonly #tasks: Task[];
  readonly #prune: boolean;
  /** Sections that are only compared, because what they may refer to could not be stored. */
  readonly #untried = new Set<string>();
  /** By the item of the file, or by the section and id of what is removed. */
  readonly #changes = new Map<Wanted | string, Change>();
  readonly #done = new Set<Wanted | string>();
  /** Sections whose `prepare` has passed. The others' changes wait for that. */
  readonly #prepared = new Set<Task>();
  readonly #extras = new Map<Task, Present[]>();
  /** Of the latest round. */
  #refusals: Problem[] = [];

  constructor(context: ConfigContext, tasks: Task[]) {
    const { prune } = context;
    this.#context = context;
    this.#tasks = tasks;
    this.#prune = prune;
    const flawed = new Set(
      tasks
        .filter((one) => one.isIncomplete || one.unresolved.size > 0)
        .map(({ part }) => part.name),
    );
    const isBlocked = (name: string): boolean => flawed.has(name) || this.#untried.has(name);
    for (const { part } of tasks) {
      if ((prune && flawed.size > 0) || part.after.some(isBlocked)) this.#untried.add(part.name);
    }
  }

  /** `isSound`: the file has no problem so far, so that all of it can be stored and checked. */
  async finish(isSound: boolean): Promise<Report> {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const doneBefore = this.#done.size;
      this.#refusals = [];
      for (const task of this.#tasks) await this.#store(task);
      if (this.#prune) for (const task of this.#tasks.toReversed()) await this.#removeExtras(task);
      if (this.#refusals.length === 0 || this.#done.size === doneBefore) break;
    }
    const isStored = isSound && this.#refusals.length === 0;
    if (isStored) for (const task of this.#tasks) await this.#reorder(task);
    for (const task of this.#tasks) await this.#verifyTogether(task);
    if (isStored && this.#changes.size > 0)
      for (const task of this.#tasks) await this.#verifyStored(task);
    const extras = [...this.#extras].flatMap(([{ part }, left]) =>
      left.map(({ key }) => ({ section: part.name, key })),
    );
    const changes = [...this.#changes.values()];
    return { changes, extras: this.#prune ? [] : extras, problems: this.#refusals };
  }

  async #read({ part, shape }: Task): Promise<Present[]> {
    this.#context.transaction.em.clear();
    return part.read(this.#context, shape);
  }

  /** Read at its turn, as a change to an earlier section may have changed it too. */
  async #plan(task: Task): Promise<Plan> {
    return planOf(task.part, task.wanted, await this.#read(task));
  }

  async #store(task: Task): Promise<void> {
    const { part } = task;
    const plan = await this.#plan(task);
    this.#extras.set(task, task.isIncomplete ? [] : plan.extras);
    const pending = plan.pairs.filter((pair) => isChange(pair) && !this.#done.has(pair.wanted));
    for (const pair of pending) this.#note(task, pair);
    if (this.#untried.has(part.name)) return;
    const tried = pending.filter(({ wanted }) => !task.unresolved.has(wanted));
    if (!this.#prepared.has(task)) {
      if (!(await this.#prepare(task, tried, this.#prune ? plan.extras : []))) return;
      this.#prepared.add(task);
    }
    for (const { wanted, present } of tried) {
      const isDone = await this.#attempt(wanted.path, '', () =>
        present
          ? part.update(this.#context, wanted.item, present)
          : part.create(this.#context, wanted.item),
      );
      if (isDone) this.#done.add(wanted);
    }
  }

  #note(task: Task, { wanted, present, fields }: Pair): void {
    if (this.#changes.has(wanted)) return;
    const place = { section: task.part.name, key: wanted.key };
    if (present && task.part.isRemoval?.(wanted.item)) {
      const gone = wholeItem(task, present.item, 'before');
      this.#changes.set(wanted, { ...place, action: 'remove', fields: gone });
      return;
    }
    this.#changes.set(wanted, {
      ...place,
      action: present ? 'update' : 'create',
      fields: present ? fields : wholeItem(task, wanted.item, 'after'),
    });
  }

  async #prepare({ part }: Task, pairs: Pair[], remove: Present[]): Promise<boolean> {
    if (!part.prepare || pairs.length + remove.length === 0) return true;
    const create = pairs.flatMap(({ wanted, present }) => (present ? [] : [wanted.item]));
    const update = pairs.flatMap(({ wanted, present }) =>
      present ? [{ item: wanted.item, stored: present }] : [],
    );
    return this.#attempt([part.name], '', async () =>
      part.prepare?.(this.#context, { create, update, remove }),
    );
  }

  async #removeExtras(task: Task): Promise<void> {
    const { part } = task;
    for (const extra of this.#extras.get(task) ?? []) {
      const id = `${part.name} ${extra.id}`;
      if (this.#done.has(id)) continue;
      if (!this.#changes.has(id)) {
        const fields = wholeItem(task, extra.item, 'before');
        this.#changes.set(id, { section: part.name, key: extra.key, action: 'remove', fields });
      }
      if (!this.#prepared.has(task)) continue;
      const isDone = await this.#attempt([part.name], `cannot remove ${extra.key}: `, () =>
        part.remove(this.#context, extra),
      );
      if (isDone) this.#done.add(id);
    }
  }

  async #reorder(task: Task): Promise<void> {
    const { part } = task;
    if (!part.moveLast) return;
    const all = await this.#read(task);
    for (const { wanted, present } of movesOf(part, planOf(part, task.wanted, all), all)) {
      if (!this.#changes.has(wanted))
        this.#changes.set(wanted, {
          section: part.name,
          key: wanted.key,
          action: 'move',
          fields: [],
        });
      await this.#attempt(
        wanted.path,
        '',
        async () => present && part.moveLast?.(this.#context, present),
      );
    }
  }

  async #verifyTogether({ part, isIncomplete }: Task): Promise<void> {
    if (!part.verify || isIncomplete || this.#untried.has(part.name)) return;
    const changed = [...this.#changes.values()].filter(({ section }) => section === part.name);
    const keys = changed.map(({ key }) => key);
    this.#refusals.push(...(await part.verify(this.#context, keys)));
  }

  /** What is not stored as the file has it would be changed again by every apply. */
  async #verifyStored(task: Task): Promise<void> {
    for (const { wanted, present, fields } of (await this.#plan(task)).pairs) {
      if (!present) {
        const message = this.#prune
          ? 'would be gone afterwards: it may belong to something that --prune removes'
          : 'would be stored under another name: write it as an export does';
        this.#refusals.push({ path: wanted.path, message });
      }
      for (const { path, before } of fields) {
        const stored =
          before === undefined ? 'not be stored' : `be stored as ${JSON.stringify(before)}`;
        this.#refusals.push({
          path: [...wanted.path, ...path.split('.').filter(Boolean)],
          message: `would ${stored}, and so would always differ: write it as an export does`,
        });
      }
    }
  }

  async #attempt(path: Path, prefix: string, work: () => Promise<unknown>): Promise<boolean> {
    const { transaction } = this.#context;
    // As a mutation does, each begins with no entities. A savepoint would copy them all.
    transaction.em.clear();
    try {
      await transaction.savepoint(work);
      return true;
    } catch (error) {
      this.#refusals.push(...problemsOf(error, path, prefix));
      return false;
    }
  }
}
