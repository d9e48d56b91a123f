import type { Caller, Transaction } from '../../server/index.ts';
import type { Mirror } from '../../server/public/database.ts';
import type { Stoppable, WriteBuffer } from '../../server/public/work.ts';
import type { Rule } from './entities.ts';
import { allRules } from './lookups.ts';
import { type Classification, type Failure, RuleSet } from './rule-set.ts';
import { type CarrierCheck, type CarrierCodes, Rules } from './rules.ts';
import type { Context } from './settings.ts';
import { messageBuffer } from './unmatched/buffer.ts';
import { sightingOf } from './unmatched/grouping.ts';
import type { Counted } from './unmatched/tally.ts';
import { alertOfUpgrade } from './upgrade-alert.ts';

export class ErrorClassification {
  readonly inForce: Mirror<RuleSet<Rule>>;
  readonly rules: Rules;
  readonly unmatched: WriteBuffer<Counted>;
  readonly matched: WriteBuffer<Counted>;
  readonly #context: Context;

  constructor(context: Context) {
    this.inForce = context.mirror(
      'error-classification.rules',
      async (em) => new RuleSet(await allRules(em)),
    );
    this.rules = new Rules(this.inForce);
    this.unmatched = messageBuffer(context, 'unmatched');
    this.matched = messageBuffer(context, 'matched');
    this.#context = context;
  }

  /** The first rule that matches and its category, or else the category of the HTTP status, or BUSINESS. It keeps nothing. */
  classify(failure: Failure): Classification<Rule> {
    return this.inForce.value.classify(failure);
  }

  /** `classify` for a real call: it also keeps, masked, a sample of the message. */
  classifyFailure(failure: Failure, secrets?: readonly string[]): Classification<Rule> {
    const classification = this.classify(failure);
    const hadRule = classification.rule !== null;
    const sighting = sightingOf(failure, hadRule, secrets);
    (hadRule ? this.matched : this.unmatched).add({ ...sighting, count: 1, weight: 1 });
    return classification;
  }

  /** For the module that owns carriers, so that no rule names one that does not exist. Call it in `create`. */
  checkCarriersWith(check: CarrierCheck): void {
    this.rules.carrierExists = check;
  }

  /** For that module too, so that a configuration file names a rule's carrier by its code. */
  nameCarriersWith(codes: CarrierCodes): void {
    this.rules.carrierCodes = codes;
  }

  /** For that module too: deletes, and audits, the rules of a carrier that is being deleted. */
  deleteRulesOf(transaction: Transaction, caller: Caller, carrierId: string): Promise<void> {
    return this.rules.deleteOf(transaction, caller, carrierId);
  }

  alertOfUpgrade(): Stoppable {
    return alertOfUpgrade(this.#context);
  }

  start(): void {
    this.unmatched.start();
    this.matched.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.unmatched.stop(), this.matched.stop()]);
  }
}
