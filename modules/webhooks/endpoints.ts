import { isDeepStrictEqual } from 'node:util';
import { audit, type Caller, ConflictError, parse, type Transaction } from '../../server/index.ts';
import { makeWebhookSecret, overlappingSecrets } from '../../server/public/http.ts';
import type { Forwarders } from '../../server/public/work.ts';
import { Endpoint } from './entities.ts';
import { type EndpointChange, endpointChange, type NewEndpoint, newEndpoint } from './input.ts';
import { lockEndpoint } from './lookups.ts';
import type { Context } from './settings.ts';
import type { Targets } from './targets.ts';

/** `secret` is null if the caller chose it. */
export interface EndpointWithSecret {
  endpoint: Endpoint;
  secret: string | null;
}

type Selection = Pick<Endpoint, 'topics'> & { tenantIds: string[] | null };

/** Creates, changes and deletes endpoints. */
export class Endpoints {
  readonly #context: Context;
  readonly #targets: Targets;
  readonly #forwarders: Forwarders;

  constructor(context: Context, targets: Targets, forwarders: Forwarders) {
    this.#context = context;
    this.#targets = targets;
    this.#forwarders = forwarders;
  }

  async create(
    transaction: Transaction,
    caller: Caller,
    input: NewEndpoint,
  ): Promise<EndpointWithSecret> {
    const { name, url, batchSize, ...chosen } = parse(newEndpoint, input);
    const selection = this.#select(caller, chosen);
    await this.#assertRoomFor(transaction, name);
    const secret = chosen.secret ?? makeWebhookSecret();
    const endpoint = transaction.em.create(Endpoint, {
      name,
      sealedTarget: this.#targets.seal({ url, secret, oldSecrets: [] }),
      batchSize: batchSize ?? 1,
      ...selection,
    });
    await transaction.em.flush();
    await this.#forwarders.add(transaction, name, selection);
    await audit(transaction, caller, {
      action: 'webhookEndpointCreate',
      target: endpoint.id,
      before: null,
      after: this.#auditView(endpoint),
    });
    return { endpoint, secret: chosen.secret ? null : secret };
  }

  /** It writes and audits nothing if nothing differs. */
  async update(
    transaction: Transaction,
    caller: Caller,
    input: EndpointChange,
    action = 'webhookEndpointUpdate',
  ): Promise<Endpoint> {
    const change = parse(endpointChange, input);
    const endpoint = await lockEndpoint(transaction, caller, change.id);
    const before = this.#auditView(endpoint);
    const selection = this.#changedSelection(caller, endpoint, change);
    const replaced = this.#changeTarget(endpoint, change);
    Object.assign(endpoint, selection, { batchSize: change.batchSize ?? endpoint.batchSize });
    const after = this.#auditView(endpoint);
    if (replaced.length === 0 && isDeepStrictEqual(before, after)) return endpoint;
    await transaction.em.flush();
    await this.#forwarders.change(transaction, endpoint.name, selection);
    await audit(transaction, caller, {
      action,
      target: endpoint.id,
      before,
      after: { ...after, replaced },
    });
    return endpoint;
  }

  /** Like an update of `secret`, with one that is made here. */
  async rotateSecret(
    transaction: Transaction,
    caller: Caller,
    input: Pick<EndpointChange, 'id' | 'secretOverlapSeconds'>,
  ): Promise<EndpointWithSecret> {
    const secret = makeWebhookSecret();
    const action = 'webhookEndpointRotateSecret';
    return {
      endpoint: await this.update(transaction, caller, { ...input, secret }, action),
      secret,
    };
  }

  async delete(transaction: Transaction, caller: Caller, id: string): Promise<Endpoint> {
    const endpoint = await lockEndpoint(transaction, caller, id);
    const before = this.#auditView(endpoint);
    await transaction.em.remove(endpoint).flush();
    await this.#forwarders.remove(transaction, endpoint.name);
    const action = 'webhookEndpointDelete';
    await audit(transaction, caller, { action, target: endpoint.id, before, after: null });
    return endpoint;
  }

  async #assertRoomFor(transaction: Transaction, name: string): Promise<void> {
    await transaction.query(`select pg_advisory_xact_lock(hashtext('webhooks_endpoint'))`);
    if (await transaction.em.count(Endpoint, { name }))
      throw new ConflictError('There is an endpoint with this name: choose another.');
    const { maxEndpoints } = await this.#context.readSettings(transaction);
    if ((await transaction.em.count(Endpoint)) < maxEndpoints) return;
    throw new ConflictError(
      'There are as many endpoints as allowed: delete one, or raise webhooks.endpoints.max_count.',
    );
  }

  /** Refuses what the caller could not subscribe to. A limited key's "all" is its own tenants. */
  #select(caller: Caller, asked: { topics: string[]; tenantIds?: string[] | null }): Selection {
    const { tenantIds } = this.#context.events.public.select(caller, asked);
    return {
      topics: asked.topics,
      tenantIds: tenantIds?.toSorted((a, b) => (a < b ? -1 : 1)) ?? null,
    };
  }

  #changedSelection(
    caller: Caller,
    endpoint: Endpoint,
    { topics, tenantIds }: Pick<EndpointChange, 'topics' | 'tenantIds'>,
  ): Selection | undefined {
    const stored = { topics: endpoint.topics, tenantIds: endpoint.tenantIds ?? null };
    const asked = {
      topics: topics ?? stored.topics,
      tenantIds: tenantIds === undefined ? stored.tenantIds : tenantIds,
    };
    // Unchanged topics are not checked, as the module of one may be off.
    return isDeepStrictEqual(asked, stored) ? undefined : this.#select(caller, asked);
  }

  /** Returns the names of the parts that it replaced. */
  #changeTarget(endpoint: Endpoint, change: EndpointChange): string[] {
    const stored = this.#targets.of(endpoint);
    const [url, secret] = [change.url ?? stored.url, change.secret ?? stored.secret];
    const nowMs = this.#context.clock.now();
    const oldSecrets = overlappingSecrets(stored, secret, change.secretOverlapSeconds, nowMs);
    const target = { url, secret, oldSecrets };
    if (!isDeepStrictEqual(target, stored)) endpoint.sealedTarget = this.#targets.seal(target);
    return (['url', 'secret'] as const).filter((part) => target[part] !== stored[part]);
  }

  #auditView(endpoint: Endpoint): object {
    const { name, topics, tenantIds = null, batchSize } = endpoint;
    const secretOverlapEndsAt = this.#targets.overlapEndOf(endpoint);
    return { name, topics, tenantIds, batchSize, secretOverlapEndsAt };
  }
}
