import { audit, type Caller, type RequestContext, timeOrderedId } from '../../server/index.ts';
import { type OutboundResult, webhookHeaders } from '../../server/public/http.ts';
import type { Counter, ForwardDestination, Histogram } from '../../server/public/work.ts';
import { Endpoint } from './entities.ts';
import { lockEndpoint } from './lookups.ts';
import { type Payload, payloadOf } from './payload.ts';
import { failureOf } from './replies.ts';
import type { Context } from './settings.ts';
import type { Target, Targets } from './targets.ts';

const MAX_REPLY_BYTES = 1024 * 1024;
const DURATION_BUCKETS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 5, 15];

/** What came of a test event. */
export interface TestOutcome {
  eventId: string;
  /** Null if no reply came. */
  status: number | null;
  /** Null if the receiver took it. */
  problem: string | null;
}

/** Makes the requests. The host's forwarder decides when, and with which events. */
export class Sender {
  readonly #context: Context;
  readonly #targets: Targets;
  readonly #requests: Counter<'endpoint' | 'outcome'>;
  readonly #events: Counter<'endpoint'>;
  readonly #durations: Histogram;

  constructor(context: Context, targets: Targets) {
    const { metrics } = context;
    this.#context = context;
    this.#targets = targets;
    this.#requests = metrics.counter(
      'webhook_deliveries_total',
      'Requests to webhook endpoints, by outcome: delivered or failed.',
      ['endpoint', 'outcome'],
    );
    this.#events = metrics.counter('webhook_events_total', 'Events that endpoints have taken.', [
      'endpoint',
    ]);
    this.#durations = metrics.histogram(
      'webhook_delivery_duration_seconds',
      'How long requests to webhook endpoints took.',
      DURATION_BUCKETS,
    );
  }

  async open(name: string): Promise<ForwardDestination | undefined> {
    const endpoint = await this.#context.database.fork().findOne(Endpoint, { name });
    if (!endpoint) return undefined;
    const { batchSize } = endpoint;
    const target = this.#targets.of(endpoint);
    return {
      batchSize,
      send: async (events, mayLeave) => {
        const maxBytes = this.#context.settings.maxBatchBytes;
        const payload = payloadOf(events, { batchSize, maxBytes });
        const endTimer = this.#durations.startTimer();
        const traced = { attributes: { 'ballast.webhook.endpoint': name } };
        const result = await this.#context.tracer.run('webhooks.deliver', traced, () =>
          this.#post(target, payload, mayLeave),
        );
        if (result.outcome === 'not-sent' && result.reason === 'WITHHELD') return { sentCount: 0 };
        endTimer();
        const failure = failureOf(result);
        this.#requests.inc({ endpoint: name, outcome: failure ? 'failed' : 'delivered' });
        if (failure) return { ...failure, eventCount: payload.count };
        this.#events.inc({ endpoint: name }, payload.count);
        return { sentCount: payload.count };
      },
    };
  }

  /** Sends at once, beside the endpoint's own events, and changes nothing of its state. */
  async test(
    request: Pick<RequestContext, 'transaction'>,
    caller: Caller,
    id: string,
  ): Promise<TestOutcome> {
    const { outbound, clock, settings } = this.#context;
    outbound.assertNotPaused();
    const eventId = `test_${timeOrderedId()}`;
    const endpoint = await request.transaction(async (transaction) => {
      const found = await lockEndpoint(transaction, caller, id);
      const change = { before: null, after: { name: found.name, eventId } };
      await audit(transaction, caller, {
        action: 'webhookEndpointTest',
        target: found.id,
        ...change,
      });
      return found;
    });
    const { name, batchSize } = endpoint;
    const timestamp = new Date(clock.now()).toISOString();
    const data = { endpoint: name };
    const event = { id: eventId, type: 'webhooks.test', timestamp, tenantId: null, data };
    const payload = payloadOf([event], { batchSize, maxBytes: settings.maxBatchBytes });
    const result = await this.#post(this.#targets.of(endpoint), payload);
    const status = result.outcome === 'answered' ? result.status : null;
    return { eventId, status, problem: failureOf(result)?.problem ?? null };
  }

  #post(target: Target, { id, body }: Payload, mayLeave?: () => boolean): Promise<OutboundResult> {
    const { outbound, clock, settings } = this.#context;
    const nowMs = clock.now();
    const signing = target.oldSecrets.filter(({ untilMs }) => untilMs > nowMs);
    const secrets = [target, ...signing].map(({ secret }) => secret);
    return outbound.send({
      url: target.url,
      headers: { 'content-type': 'application/json', ...webhookHeaders(secrets, id, nowMs, body) },
      body,
      timeoutMs: settings.timeoutSeconds * 1000,
      maxReplyBytes: MAX_REPLY_BYTES,
      mayLeave,
    });
  }
}
