import type { z } from '../../../server/index.ts';
import {
  audit,
  type Caller,
  ConflictError,
  isUuid,
  NotFoundError,
  parse,
  type Transaction,
} from '../../../server/index.ts';
import {
  type Filter,
  LockMode,
  type Mirror,
  omitNullish,
} from '../../../server/public/database.ts';
import { Carrier, CarrierToken, LimitGroup } from '../entities.ts';
import type { Preset } from '../presets/preset.ts';
import { findPreset, urlWithPreset } from '../presets/presets.ts';
import {
  fingerprintOf,
  type ProtocolInput,
  type Protocols,
  secretNamesOf,
} from '../protocols/protocols.ts';
import type { Quotas } from '../quotas/quotas.ts';
import { type Directory, noSuchCarrier } from './directory.ts';
import { carrierFields, groupFields } from './rules.ts';

type CarrierInput = Filter<z.input<ReturnType<typeof carrierFields>>> & {
  protocol?: ProtocolInput | null;
};
type GroupInput = Filter<z.input<ReturnType<typeof groupFields>>>;
type Named = { id: string };

/** Throws a `ConflictError` if something still needs the carrier, or else removes what it kept. */
export type CarrierDeletionStep = (
  transaction: Transaction,
  carrier: Carrier,
  caller: Caller,
) => Promise<void>;

/** Gives a carrier what its new preset asks of another module. */
export type PresetStep = (
  transaction: Transaction,
  carrier: Carrier,
  preset: Preset,
) => Promise<void>;

/** Follows a change of a carrier's billing day or time zone. */
export type BillingStep = (transaction: Transaction, carrier: Carrier) => Promise<void>;

/** A VIEWER reads the audit trail, and a path or a definition may hold a token. */
function carrierView(carrier: Carrier): object {
  const { code, name, baseUrl, safeOperations, timeZone, billingDay, enabled } = carrier;
  const protocol = carrier.protocol && {
    strategy: carrier.protocol.strategy,
    preset: carrier.protocol.preset,
    secretNames: secretNamesOf(carrier.protocol),
    fingerprint: fingerprintOf(carrier),
  };
  const origin = baseUrl && new URL(baseUrl).origin;
  return {
    code,
    name,
    origin,
    protocol: protocol ?? null,
    safeOperations,
    timeZone,
    billingDay,
    enabled,
  };
}

function groupView(group: LimitGroup): object {
  return { carrierId: group.carrierId ?? null, ...groupFields(group).parse(group) };
}

/** The stored fields with those given on top. Only for `nullable` does null count as given. */
function merged<Input extends object>(stored: object, input: Input, nullable: keyof Input): object {
  return {
    ...stored,
    ...omitNullish(input),
    ...(input[nullable] === null && { [nullable]: null }),
  };
}

/** Ends a wait for a carrier, after a change to it or at an operator's word. */
export type ProbeStep = (transaction: Transaction, carrierId: string) => Promise<void>;

/** Changes carriers and limit groups. */
export class Configuration {
  readonly beforeCarrierDeletion: CarrierDeletionStep[] = [];
  readonly onProbe: ProbeStep[] = [];
  readonly onLimitChange: ((transaction: Transaction, groupId: string) => Promise<void>)[] = [];
  readonly onPresetChosen: PresetStep[] = [];
  readonly onBillingChange: BillingStep[] = [];
  readonly #directory: Mirror<Directory>;
  readonly #protocols: Protocols;
  readonly #quotas: Quotas;

  constructor(directory: Mirror<Directory>, protocols: Protocols, quotas: Quotas) {
    this.#quotas = quotas;
    this.#protocols = protocols;
    this.#directory = directory;
  }

  /** Creates one, or with an id changes it. */
  async saveCarrier(
    transaction: Transaction,
    caller: Caller,
    input: CarrierInput & Partial<Named>,
    { takesPresetUrl = true } = {},
  ): Promise<Carrier> {
    const { em } = await this.#begin(transaction);
    const stored = input.id === undefined ? undefined : await findCarrier(transaction, input.id);
    const fields = {
      ...parse(carrierFields(stored), merged(stored ?? {}, input, 'baseUrl')),
      ...(input.protocol !== undefined && {
        protocol: input.protocol && this.#protocols.seal(input.protocol, stored?.protocol),
      }),
    };
    const preset = findPreset(input.protocol?.preset);
    const newPreset = preset?.name === stored?.protocol?.preset ? undefined : preset;
    if (newPreset && input.baseUrl == null && takesPresetUrl)
      fields.baseUrl = urlWithPreset(newPreset, fields.baseUrl, stored?.protocol?.preset);
    if (newPreset && input.timeZone == null) fields.timeZone = newPreset.timeZone;
    if (stored) this.#protocols.assertSecretsStay(stored, { ...stored, ...fields });
    const namesakes = await em.find(Carrier, { code: codesOf(fields, input) });
    if (namesakes.some((namesake) => namesake !== stored)) {
      throw new ConflictError('There is a carrier with this code: choose another.');
    }
    const isRebilled =
      stored && (stored.billingDay !== fields.billingDay || stored.timeZone !== fields.timeZone);
    const before = stored ? carrierView(stored) : null;
    const carrier = stored ? Object.assign(stored, fields) : em.create(Carrier, fields);
    await em.flush();
    const fingerprint = { $ne: fingerprintOf(carrier) };
    await em.nativeDelete(CarrierToken, { carrierId: carrier.id, fingerprint });
    if (stored) for (const step of this.onProbe) await step(transaction, carrier.id);
    if (newPreset)
      for (const step of this.onPresetChosen) await step(transaction, carrier, newPreset);
    if (isRebilled) for (const step of this.onBillingChange) await step(transaction, carrier);
    const action = stored ? 'carrierUpdate' : 'carrierCreate';
    await audit(transaction, caller, {
      action,
      target: carrier.id,
      before,
      after: carrierView(carrier),
    });
    return carrier;
  }

  async probeCarrier(transaction: Transaction, caller: Caller, { id }: Named): Promise<Carrier> {
    const carrier = await findCarrier(transaction, id);
    const { name, code, enabled } = carrier;
    if (!enabled) throw new ConflictError(`The carrier ${code} is switched off.`);
    for (const step of this.onProbe) await step(transaction, carrier.id);
    await audit(transaction, caller, {
      action: 'carrierProbe',
      target: carrier.id,
      before: null,
      after: { name },
    });
    return carrier;
  }

  /** Its groups go with it, and its figures expire in their time. */
  async deleteCarrier(transaction: Transaction, caller: Caller, { id }: Named): Promise<Carrier> {
    const { em } = await this.#begin(transaction);
    const carrier = await findCarrier(transaction, id, LockMode.PESSIMISTIC_WRITE);
    for (const step of this.beforeCarrierDeletion) await step(transaction, carrier, caller);
    const groups = await em.find(LimitGroup, { carrierId: id });
    const before = { ...carrierView(carrier), groups: groups.map(groupView) };
    await em.remove([carrier, ...groups]).flush();
    await em.nativeDelete(CarrierToken, { carrierId: id });
    await this.#quotas.forget(transaction, [id, ...groups.map((group) => group.id)]);
    await audit(transaction, caller, { action: 'carrierDelete', target: id, before, after: null });
    return carrier;
  }

  /**
   * Creates one, or with an id changes it. `planned` has, by id, the operations that other groups
   * are certain to have when the transaction commits.
   */
  async saveGroup(
    transaction: Transaction,
    caller: Caller,
    input: GroupInput & Partial<Named> & { carrierId?: string | null },
    planned?: ReadonlyMap<string, string[]>,
  ): Promise<LimitGroup> {
    const { em } = await this.#begin(transaction);
    const stored = input.id === undefined ? undefined : await findGroup(transaction, input.id);
    const fields = parse(groupFields(stored), merged(stored ?? {}, input, 'mode'));
    const owner = (stored ?? input).carrierId;
    const carrierId = owner == null ? null : (await findCarrier(transaction, owner)).id;
    const others = (await em.find(LimitGroup, { carrierId })).filter((other) => other !== stored);
    for (const other of others) {
      const operations = planned?.get(other.id) ?? other.operations;
      assertDistinct(codesOf(fields, input), fields, { ...other, operations });
    }
    if (stored && stored.maxQps !== fields.maxQps) {
      for (const step of this.onLimitChange) await step(transaction, stored.id);
    }
    const before = stored ? groupView(stored) : null;
    if (stored) await this.#quotas.noteChange(transaction, stored, fields.quotas);
    const group = stored
      ? Object.assign(stored, fields)
      : em.create(LimitGroup, { ...fields, carrierId });
    await em.flush();
    const action = stored ? 'limitGroupUpdate' : 'limitGroupCreate';
    await audit(transaction, caller, { action, target: group.id, before, after: groupView(group) });
    return group;
  }

  async deleteGroup(transaction: Transaction, caller: Caller, { id }: Named): Promise<LimitGroup> {
    const { em } = await this.#begin(transaction);
    const group = await findGroup(transaction, id);
    const before = groupView(group);
    await em.remove(group).flush();
    await this.#quotas.forget(transaction, [id]);
    await audit(transaction, caller, {
      action: 'limitGroupDelete',
      target: id,
      before,
      after: null,
    });
    return group;
  }

  /** Changes take turns, as the rules between groups have no row to lock. */
  async #begin(transaction: Transaction): Promise<Transaction> {
    await transaction.query(`select pg_advisory_xact_lock(hashtext('gateway_configuration'))`);
    await this.#directory.changed(transaction);
    return transaction;
  }
}

/** Also as it was typed, since a code may have been stored with its spaces. */
function codesOf({ code }: { code: string }, typed: { code?: string | null }): string[] {
  return [code, typed.code ?? code];
}

/** One that is off keeps its operations, so that switching it on can never clash. */
function assertDistinct(
  codes: string[],
  group: z.output<ReturnType<typeof groupFields>>,
  other: LimitGroup,
): void {
  const whose = other.carrierId ? "this carrier's group" : 'the global group';
  if (codes.includes(other.code)) {
    throw new ConflictError(`That is the code of ${whose} ${other.name}: choose another.`);
  }
  const shared = group.operations.filter((name) => other.operations.includes(name));
  if (shared.length === 0) return;
  throw new ConflictError(`${shared[0]} is in ${whose} ${other.code}: take it out there first.`);
}

export async function findCarrier(
  { em }: Transaction,
  id: string,
  lockMode?: LockMode,
): Promise<Carrier> {
  const carrier = isUuid(id) && (await em.findOne(Carrier, id, { refresh: true, lockMode }));
  if (!carrier) throw noSuchCarrier();
  return carrier;
}

async function findGroup({ em }: Transaction, id: string): Promise<LimitGroup> {
  const group = isUuid(id) && (await em.findOne(LimitGroup, id, { refresh: true }));
  if (!group) throw new NotFoundError('There is no limit group with that id.');
  return group;
}
