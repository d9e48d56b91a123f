import {
  audit,
  type Caller,
  ConflictError,
  type EntityManager,
  NotFoundError,
  type Transaction,
  ValidationError,
} from '../../server/index.ts';
import { type Mirror, omitNullish } from '../../server/public/database.ts';
import { Rule } from './entities.ts';
import { findRule } from './lookups.ts';
import { parseRule, type RuleInput, termsOf } from './rule-input.ts';
import type { RuleSet } from './rule-set.ts';
import type { RuleTerms } from './rule-terms.ts';

// Every failed call may run them all.
export const MAX_RULES = 1000;
const MAX_PATTERNS = 100;

/** Whether a carrier exists. If so, it must stay until the transaction ends. */
export type CarrierCheck = (transaction: Transaction, carrierId: string) => Promise<boolean>;

/** How a configuration file names carriers. */
export interface CarrierCodes {
  /** The code of each, by its id. */
  read(em: EntityManager): Promise<Map<string, string>>;
  /** Throws a `ValidationError` if none has the code. */
  idOf(em: EntityManager, code: string): Promise<string>;
}

/** Creates, changes and deletes rules. */
export class Rules {
  /** Where no module owns carriers, an id is only text. */
  carrierExists: CarrierCheck = async () => true;
  carrierCodes: CarrierCodes | undefined;
  readonly #inForce: Mirror<RuleSet<Rule>>;

  constructor(inForce: Mirror<RuleSet<Rule>>) {
    this.#inForce = inForce;
  }

  async create(transaction: Transaction, caller: Caller, input: RuleInput): Promise<Rule> {
    const after = parseRule(input);
    if (await this.#isMissing(transaction, after.carrierId)) throw noSuchCarrier();
    await takeTurn(transaction);
    if ((await transaction.em.count(Rule)) >= MAX_RULES) {
      throw new ConflictError(`There are ${MAX_RULES} rules, which is the most: delete one first.`);
    }
    if (after.matchKind === 'REGEX') await assertRoomForPattern(transaction);
    const rule = transaction.em.create(Rule, after);
    await this.#save(transaction, caller, 'classificationRuleCreate', rule, null, after);
    return rule;
  }

  async update(
    transaction: Transaction,
    caller: Caller,
    { id, carrierId, ...changes }: RuleInput & { id: string },
  ): Promise<Rule> {
    const isMissing = await this.#isMissing(transaction, carrierId);
    const rule = await lockRule(transaction, id);
    const before = termsOf(rule);
    if (isMissing && carrierId !== before.carrierId) throw noSuchCarrier();
    const after = parseRule(
      {
        ...before,
        ...omitNullish(changes),
        ...(carrierId !== undefined && { carrierId }),
      },
      before,
    );
    if (after.matchKind === 'REGEX' && before.matchKind !== 'REGEX') {
      await assertRoomForPattern(transaction);
    }
    Object.assign(rule, after);
    await this.#save(transaction, caller, 'classificationRuleUpdate', rule, before, after);
    return rule;
  }

  async delete(transaction: Transaction, caller: Caller, id: string): Promise<Rule> {
    const rule = await lockRule(transaction, id);
    transaction.em.remove(rule);
    await this.#save(transaction, caller, 'classificationRuleDelete', rule, termsOf(rule), null);
    return rule;
  }

  async deleteOf(transaction: Transaction, caller: Caller, carrierId: string): Promise<void> {
    await takeTurn(transaction);
    const rules = await transaction.em.find(Rule, { carrierId }, { orderBy: { id: 'asc' } });
    for (const { id } of rules) await this.delete(transaction, caller, id);
  }

  /** Ask before `takeTurn`: the deletion of a carrier takes the two locks in that order. */
  async #isMissing(transaction: Transaction, id: string | null | undefined): Promise<boolean> {
    return id != null && !(await this.carrierExists(transaction, id));
  }

  async #save(
    transaction: Transaction,
    caller: Caller,
    action: string,
    rule: Rule,
    before: RuleTerms | null,
    after: RuleTerms | null,
  ): Promise<void> {
    await transaction.em.flush();
    await audit(transaction, caller, { action, target: rule.id, before, after });
    await this.#inForce.changed(transaction);
  }
}

function noSuchCarrier(): ValidationError {
  return ValidationError.at('carrierId', 'must be the id of a carrier that exists');
}

/** One change at a time, so that two which are each allowed cannot add up to one that is not. */
export async function takeTurn(transaction: Transaction): Promise<void> {
  await transaction.query(`select pg_advisory_xact_lock(hashtext('error_classification_rule'))`);
}

async function lockRule(transaction: Transaction, id: string): Promise<Rule> {
  await takeTurn(transaction);
  const rule = await findRule(transaction.em, id);
  if (!rule) throw new NotFoundError('There is no rule with that id.');
  return rule;
}

async function assertRoomForPattern({ em }: Transaction): Promise<void> {
  if ((await em.count(Rule, { matchKind: 'REGEX' })) < MAX_PATTERNS) return;
  throw new ConflictError(
    `There are ${MAX_PATTERNS} REGEX rules, which is the most: delete one, or use another kind.`,
  );
}
