import type { Client, Untyped } from '../../../support/client.ts';
import type { Actor } from '../actor.ts';
import { graphqlRequest, type HttpResponse } from '../wire.ts';
import { seen, TOPICS } from './endpoints.ts';
import type { PulledEvent } from './history.ts';

const LARGEST_PAGE = 1000;
const PAGES_OF_A_STEP = 5;

const EVENTS = `query ($topics: [String!], $after: String, $first: Int) {
  result: events(topics: $topics, after: $after, first: $first) {
    endCursor hasMore nodes { id type timestamp tenantId data cursor }
  }
}`;

/** A service that pulls events, from either instance, and stores its cursor with them. */
export class Reader {
  readonly events: PulledEvent[] = [];
  #after: string | undefined;
  #isBusy = false;
  #hasExpired = false;

  /** Does nothing while another client pulls. */
  async pull(actor: Actor) {
    if (this.#isBusy || this.#hasExpired) return;
    this.#isBusy = true;
    try {
      for (let pages = 0; pages < PAGES_OF_A_STEP && (await this.#pullPage(actor)); pages++);
    } finally {
      this.#isBusy = false;
    }
  }

  /** For when the faults are over. */
  async finish(client: Client) {
    for (let hasMore = !this.#hasExpired; hasMore; ) {
      const { data } = await client.send(EVENTS, this.#variables(LARGEST_PAGE));
      hasMore = Boolean(data?.result) && this.#take(data.result);
    }
  }

  /** Small pages end inside the feed's batches. */
  async #pullPage(actor: Actor) {
    const first = actor.random.pick([1, 7, 100, LARGEST_PAGE, LARGEST_PAGE]);
    const request = graphqlRequest(EVENTS, this.#variables(first));
    const read = (response: HttpResponse) => {
      this.#hasExpired = response.text.includes('"CURSOR_EXPIRED"');
      if (this.#hasExpired) return { __typename: 'CursorExpiredError', hasMore: false };
      const page = request.read(response);
      return typeof page === 'string' ? page : { __typename: 'Page', hasMore: this.#take(page) };
    };
    const { hasMore } = await actor.perform({
      kind: 'events',
      key: actor.newKey(),
      request: { ...request, read },
      answerVaries: true,
      claims: () => [],
    });
    return hasMore;
  }

  #variables(first: number) {
    return { topics: Object.keys(TOPICS), after: this.#after, first };
  }

  #take({ nodes, endCursor, hasMore }: Untyped): boolean {
    for (const event of nodes) {
      const { type, tenantId, cursor } = event;
      this.events.push({ ...seen(event), type, tenantId, place: cursor.replace(/^\w+\./, '') });
    }
    this.#after = endCursor;
    return hasMore;
  }
}
