import { audit, type Caller, type Transaction } from '../../server/index.ts';
import type { Forwarders } from '../../server/public/work.ts';
import type { Endpoint } from './entities.ts';
import { lockEndpoint } from './lookups.ts';

/** What an operator can do about an endpoint's deliveries. A step that changes nothing is not audited. */
export class Interventions {
  readonly #forwarders: Forwarders;

  constructor(forwarders: Forwarders) {
    this.#forwarders = forwarders;
  }

  pause(transaction: Transaction, caller: Caller, id: string): Promise<Endpoint> {
    return this.#audited(transaction, caller, id, 'webhookEndpointPause', async (name) => {
      return (await this.#forwarders.pause(transaction, name)) && { paused: true };
    });
  }

  resume(transaction: Transaction, caller: Caller, id: string): Promise<Endpoint> {
    return this.#audited(transaction, caller, id, 'webhookEndpointResume', async (name) => {
      return (await this.#forwarders.resume(transaction, name)) && { paused: false };
    });
  }

  retry(transaction: Transaction, caller: Caller, id: string): Promise<Endpoint> {
    return this.#audited(transaction, caller, id, 'webhookEndpointRetry', async (name) => {
      await this.#forwarders.retry(transaction, name);
      return {};
    });
  }

  skip(
    transaction: Transaction,
    caller: Caller,
    { id, eventId }: { id: string; eventId: string },
  ): Promise<Endpoint> {
    return this.#audited(transaction, caller, id, 'webhookEndpointSkip', async (name) => {
      const { type, timestamp } = await this.#forwarders.skip(transaction, name, eventId);
      return { skipped: { id: eventId, type, timestamp } };
    });
  }

  replay(
    transaction: Transaction,
    caller: Caller,
    { id, from }: { id: string; from: Date },
  ): Promise<Endpoint> {
    return this.#audited(transaction, caller, id, 'webhookEndpointReplay', async (name) => {
      await this.#forwarders.replay(transaction, name, from);
      return { from };
    });
  }

  acknowledgeLoss(transaction: Transaction, caller: Caller, id: string): Promise<Endpoint> {
    return this.#audited(
      transaction,
      caller,
      id,
      'webhookEndpointAcknowledgeLoss',
      async (name) => {
        const missedUntil = await this.#forwarders.acknowledgeLoss(transaction, name);
        return missedUntil !== null && { acknowledgedLossUntil: missedUntil };
      },
    );
  }

  async #audited(
    transaction: Transaction,
    caller: Caller,
    id: string,
    action: string,
    act: (name: string) => Promise<object | false>,
  ): Promise<Endpoint> {
    const endpoint = await lockEndpoint(transaction, caller, id);
    const { name } = endpoint;
    const done = await act(name);
    if (!done) return endpoint;
    const change = { before: { name }, after: { name, ...done } };
    await audit(transaction, caller, { action, target: endpoint.id, ...change });
    return endpoint;
  }
}
