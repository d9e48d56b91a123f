import { describe, expect, it } from 'vitest';
import {
  type Health,
  healthAfter,
  type News,
  newsOf,
  type Observation,
  UNTRIED,
} from './health.ts';

const MINUTE = 60_000;
const QUIET_MS = 60 * MINUTE;

const OK = { outcome: 'ACCEPTED' } as const;
const REFUSED = { outcome: 'REFUSED' } as const;
const TIMEOUT = { outcome: 'UNKNOWN' } as const;
const THROTTLED = { outcome: 'THROTTLED', waitMs: 10 * MINUTE } as const;
const BAD_CONTENT = { outcome: 'NOT_SENT', isContentRefused: true, givenUpAfterMs: 0 } as const;

/** A send, or so many minutes without one. */
type Event = (Partial<Observation> & Pick<Observation, 'outcome'>) | number;

function play(...events: Event[]): { told: News[]; health: Health } {
  let health: Health = {
    ...UNTRIED,
    lastSuccessAt: null,
    lastFailureAt: null,
    lastFailureProblem: null,
    isBroken: false,
    lastBreakAt: null,
    recentBreaks: 0,
    breakAlertedAt: null,
  };
  const told: News[] = [];
  let ms = 0;
  for (const event of events) {
    ms += typeof event === 'number' ? event * MINUTE : 1;
    if (typeof event === 'number') continue;
    const now = new Date(ms);
    const seen = { problem: 'Trouble.', wasBroken: health.isBroken, ...event };
    const next = newsOf(health, healthAfter(health, seen, now), now, QUIET_MS);
    health = next.health;
    if (next.news) told.push(next.news);
  }
  return { told, health };
}

const times = (count: number, ...events: Event[]) => Array(count).fill(events).flat() as Event[];

describe('a channel', () => {
  it.each<[string, Event[]]>([
    ['a refused credential', [REFUSED]],
    ["a relay's 401", [{ ...TIMEOUT, httpStatus: 401 }]],
    ['three failures in a row', [TIMEOUT, THROTTLED, TIMEOUT, { outcome: 'NOT_SENT' }]],
    ['three refused contents in a row', times(3, BAD_CONTENT)],
    ['giving a message up', [OK, 9, { outcome: 'NOT_SENT', givenUpAfterMs: 8 * MINUTE }]],
    ['half an hour of throttling', [THROTTLED, 10, THROTTLED, 10, THROTTLED]],
    ['one throttle as long', [{ ...THROTTLED, waitMs: 30 * MINUTE }]],
  ])('breaks by %s, and no sooner', (_, events) => {
    expect(play(...events.slice(0, -1)).told).toEqual([]);
    expect(play(...events, ...events.slice(-1), OK, OK).told).toEqual(['BROKEN', 'RECOVERED']);
  });

  it.each<[string, Event[]]>([
    ['stray failures', times(9, TIMEOUT, BAD_CONTENT, OK)],
    ['short throttles', times(9, THROTTLED, 10, THROTTLED, 10, OK)],
    ['giving up one message among good ones', [OK, { outcome: 'NOT_SENT', givenUpAfterMs: 9 }]],
  ])('does not break by %s', (_, events) => {
    expect(play(...events).told).toEqual([]);
  });

  it('stays healthy when one content is refused', () => {
    const { health } = play(OK, BAD_CONTENT);
    expect(health).toMatchObject({ healthState: 'HEALTHY', lastFailureProblem: 'Trouble.' });
  });

  it('takes no news from sends that were under way at a break or a recovery', () => {
    expect(play(REFUSED, { ...OK, wasBroken: false }).told).toEqual(['BROKEN']);
    const late = times(5, { ...TIMEOUT, wasBroken: true });
    expect(play(REFUSED, OK, ...late).told).toEqual(['BROKEN', 'RECOVERED']);
  });

  it('that flaps is told of once a quiet period, and has recovered once it is steady', () => {
    const first = [...Array(3).fill(['BROKEN', 'RECOVERED']).flat(), 'FLAPPING'];
    const flapping = times(50, REFUSED, OK, 1);
    expect(play(...flapping).told).toEqual(first);
    expect(play(...flapping, ...flapping).told).toEqual([...first, 'FLAPPING']);
    const later = play(...flapping, 60, OK, REFUSED, OK).told;
    expect(later).toEqual([...first, 'RECOVERED', 'BROKEN', 'RECOVERED']);
  });
});
