import { setTimeout as sleep } from 'node:timers/promises';
import { Random } from '../../../server/testing/faults/random.ts';
import { STREAMING } from '../../support/transports.ts';
import type { Feed } from './domain.ts';
import type { Subscriber } from './history.ts';
import type { Site } from './site.ts';
import type { Wire } from './wire.ts';

const LOOK_PAUSE_MS = 100;
const STAY_MS = { least: 2000, most: 10_000 };
const LARGEST_BATCH = 10_000;

export function positionOf(cursor: string) {
  const [, position, offset = 0] = cursor.split('.');
  return Number(position) + Number(offset) / LARGEST_BATCH;
}

/** Follows every feed on both transports. Each resumes after a loss, and now and then by choice. */
export function startSubscribers(site: Site, wire: Wire, feeds: Feed[], firstCursor: string) {
  let isStopped = false;

  const follow = async (subscriber: Subscriber, feed: Feed, open: typeof STREAMING.SSE) => {
    const random = new Random(site.seed, subscriber.name);
    const query = `subscription ($after: String) {
      event: ${feed.field}(after: $after) { cursor ${feed.selection} }
    }`;
    let after = firstCursor;
    while (!isStopped && !subscriber.isExpired) {
      using stream = open(wire.chooseInstance().admin.as(site.token), query, { after });
      const leaveAt = performance.now() + random.between(STAY_MS.least, STAY_MS.most);
      const before = after;
      do {
        await sleep(LOOK_PAUSE_MS);
        for (const { data, errors } of stream.results.splice(0)) {
          if (errors?.some(({ extensions }) => extensions.code === 'CURSOR_EXPIRED')) {
            subscriber.isExpired = true;
          } else if (errors?.some(({ extensions }) => !extensions.retryable)) {
            wire.surprises.push(`${JSON.stringify(errors)} for ${subscriber.name}`);
          }
          if (!data?.event) continue;
          after = data.event.cursor;
          subscriber.events.push({ position: positionOf(after), ...feed.read(data.event) });
        }
      } while (!stream.ended && !isStopped && performance.now() < leaveAt);
      // Only one that went on from an event's cursor, and got more, shows anything.
      if (before !== firstCursor && after !== before) subscriber.resumes++;
    }
  };

  const following = feeds.flatMap((feed) =>
    Object.entries(STREAMING).map(([transport, open]) => {
      const { topic, field, coalesces = false } = feed;
      const name = `${field} over ${transport}`;
      const subscriber: Subscriber = { name, topic, coalesces, events: [], resumes: 0 };
      return { subscriber, ended: follow(subscriber, feed, open) };
    }),
  );
  return {
    all: following.map(({ subscriber }) => subscriber),
    async [Symbol.asyncDispose]() {
      isStopped = true;
      await Promise.all(following.map(({ ended }) => ended));
    },
  };
}
