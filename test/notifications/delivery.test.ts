import { beforeAll, describe, expect, it } from 'vitest';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy, describeOnBoth } from '../support/deployment.ts';
import {
  ACCEPTS,
  gapsBetween,
  holding,
  inTurn,
  openChannel,
  recordIdOf,
  setDelivery,
  type TestChannel,
} from '../support/outbox.ts';
import { answer, type Respond, startReceiver } from '../support/receiver.ts';

// Nothing listens there, and no other test can be given it as a free port.
const CLOSED_PORT = 'http://127.0.0.1:1/';
// Stored times are rounded to milliseconds.
const ROUNDING_MS = 2;

const outcomes = ({ attempts }: Untyped) => attempts.map(({ outcome }: Untyped) => outcome);
const arrivalGaps = ({ requests }: TestChannel) => gapsBetween(requests.map(({ at }) => at));
const throttle = (seconds: number) => answer(429, '', { 'retry-after': String(seconds) });
const hangUp: Respond = (response) => response.destroy();
const breakOff: Respond = (response) =>
  response.writeHead(200, { 'content-length': 100 }).write('{', () => response.destroy());

describeOnBoth('delivery', (kind) => {
  const on = deploy(kind);
  // With the poll out of reach, whatever happens here was announced or scheduled.
  beforeAll(() =>
    setDelivery([on.a, on.b], {
      poll_seconds: 3600,
      retry_base_seconds: 1,
      max_attempts: 3,
      max_throttled_age_seconds: 600,
    }),
  );

  it.concurrent('is SENDING while its request is under way, and then ACCEPTED', async () => {
    const { respond, release } = holding();
    await using channel = await openChannel(on.a, { respond });
    const id = await channel.report(on.b);
    await channel.received(1);
    expect(await channel.read(id)).toMatchObject({
      state: 'SENDING',
      attempts: [{ outcome: null, finishedAt: null }],
    });
    release();
    expect(await channel.reaches(id, 'ACCEPTED')).toMatchObject({
      attemptCount: 1,
      problem: null,
      dueAt: null,
      attempts: [{ outcome: 'ACCEPTED', httpStatus: 200, late: false }],
    });
    expect(channel.requests).toHaveLength(1);
  });

  it.concurrent('takes each kind of answer to its own state', async () => {
    await using channel = await openChannel(on.a, {
      respond: inTurn(answer(500), answer(401), throttle(1), answer(200)),
    });
    for (const state of ['UNKNOWN', 'PAUSED_CONFIGURATION', 'ACCEPTED'])
      await channel.reaches(await channel.report(), state);
    expect(await channel.counts()).toEqual({ UNKNOWN: 1, PAUSED_CONFIGURATION: 1, ACCEPTED: 1 });
    expect(channel.requests).toHaveLength(4);
  });

  // The rest does not depend on the database.
  if (kind !== anyDatabase()) return;

  describe.concurrent('what was certainly not sent', () => {
    it('is retried at doubling waits, given up, and keeps its count when restored', async () => {
      await using channel = await openChannel(on.a, { url: CLOSED_PORT });
      const id = await channel.report();
      const failed = await channel.reaches(id, 'FAILED_RETRYABLE');
      expect(failed).toMatchObject({ attemptCount: 3, dueAt: null });
      expect(outcomes(failed)).toEqual(Array(3).fill('NOT_SENT'));
      const [first, second] = gapsBetween(
        failed.attempts.map(({ startedAt }: Untyped) => Date.parse(startedAt)),
      );
      expect(first).toBeGreaterThan(1000 - ROUNDING_MS);
      expect(second).toBeGreaterThan(2000 - ROUNDING_MS);

      await channel.update({ url: channel.receiver.url });
      await channel.retryAll();
      expect(await channel.reaches(id, 'ACCEPTED')).toMatchObject({ attemptCount: 4 });
      expect(channel.requests).toHaveLength(1);
    });

    it('is retried after a failed handshake', async () => {
      await using channel = await openChannel(on.a, { enabled: false });
      await channel.update({ enabled: true, url: channel.receiver.url.replace('http', 'https') });
      const failed = await channel.reaches(await channel.report(), 'FAILED_RETRYABLE');
      expect(outcomes(failed)).toEqual(Array(3).fill('NOT_SENT'));
      expect(failed.problem).toContain('handshake');
    });
  });

  describe.concurrent('what was possibly sent', () => {
    it.for([
      ['a connection closed unanswered', 'WEBHOOK', hangUp],
      ['a reply that breaks off', 'WEBHOOK', breakOff],
      ['HTTP 500', 'WEBHOOK', answer(500)],
      ['HTTP 503 that invites a retry', 'WEBHOOK', answer(503, '', { 'retry-after': '1' })],
      ['a reply outside the protocol', 'FEISHU', answer(200, '<html>')],
    ] as const)('is UNKNOWN after %s, and is not sent again', async ([, kind, respond]) => {
      await using channel = await openChannel(on.a, {
        kind,
        respond: inTurn(respond, ACCEPTS[kind]),
      });
      const id = await channel.report();
      await channel.reaches(id, 'UNKNOWN');
      await channel.reaches(await channel.report(on.b), 'ACCEPTED');
      expect(await channel.read(id)).toMatchObject({
        state: 'UNKNOWN',
        dueAt: null,
        attempts: [{ outcome: 'UNKNOWN' }],
      });
      expect(channel.requests).toHaveLength(2);
    });

    it('is retried under one webhook-id where the receiver drops duplicates', async () => {
      const respond = inTurn(answer(500), hangUp, answer(200));
      await using channel = await openChannel(on.a, { respond, dropsDuplicates: true });
      const id = await channel.report();
      const accepted = await channel.reaches(id, 'ACCEPTED');
      expect(outcomes(accepted)).toEqual(['UNKNOWN', 'UNKNOWN', 'ACCEPTED']);
      expect(channel.requests.map(({ headers }) => headers['webhook-id'])).toEqual([id, id, id]);
    });

    it('ends UNKNOWN when those retries are used up', async () => {
      await using channel = await openChannel(on.a, { respond: hangUp, dropsDuplicates: true });
      const id = await channel.report();
      expect(await channel.reaches(id, 'UNKNOWN')).toMatchObject({ attemptCount: 3 });
      expect(channel.requests).toHaveLength(3);
    });

    it.for([
      ['no longer drops duplicates', { dropsDuplicates: false }],
      ['is switched off', { enabled: false }],
    ] as const)('ends UNKNOWN when the channel %s', async ([, change]) => {
      // The change is made before the answer, so the retry cannot get in first.
      const respond: Respond = (response) =>
        void channel.update(change).then(() => response.writeHead(500).end());
      await using channel: TestChannel = await openChannel(on.a, {
        respond,
        dropsDuplicates: true,
      });
      const id = await channel.report();
      expect(await channel.reaches(id, 'UNKNOWN')).toMatchObject({ attemptCount: 1 });
      expect(channel.requests).toHaveLength(1);
    });

    it.for(['origin', 'path'])(
      'is never retried at a URL with another %s',
      async (part, { expect }) => {
        await using moved = await startReceiver();
        const url = () => (part === 'origin' ? moved.url : `${channel.receiver.url}/other`);
        const move: Respond = (response) =>
          void channel.update({ url: url() }).then(() => response.writeHead(500).end());
        await using channel: TestChannel = await openChannel(on.a, {
          respond: inTurn(move, answer(200)),
          dropsDuplicates: true,
        });
        const id = await channel.report();
        await expect.poll(async () => (await channel.read(id)).state).toMatch(/UNKNOWN|ACCEPTED/);
        expect(await channel.read(id)).toMatchObject({
          state: 'UNKNOWN',
          attemptCount: 1,
          problem: expect.stringContaining('another URL'),
        });
        await channel.reaches(await channel.report(), 'ACCEPTED');
        expect([...channel.requests, ...moved.requests]).toHaveLength(2);
      },
    );

    it('is still retried after a new secret, with the same URL given again', async () => {
      const rotate: Respond = (response) =>
        void channel
          .update({ url: channel.receiver.url, secret: 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw' })
          .then(() => response.writeHead(500).end());
      await using channel: TestChannel = await openChannel(on.a, {
        respond: inTurn(rotate, answer(200)),
        dropsDuplicates: true,
      });
      const accepted = await channel.reaches(await channel.report(), 'ACCEPTED');
      expect(outcomes(accepted)).toEqual(['UNKNOWN', 'ACCEPTED']);
    });
  });

  describe.concurrent('a throttled channel', () => {
    it('sends nothing, from any instance, for as long as the receiver asks', async () => {
      await using channel = await openChannel(on.a, { respond: inTurn(throttle(2), answer(200)) });
      const id = await channel.report();
      await channel.hasFirstResult(id);
      await channel.reportMany(4, [on.a, on.b]);
      await channel.allReach(5, 'ACCEPTED');
      expect(channel.requests).toHaveLength(6);
      expect(arrivalGaps(channel)[0]).toBeGreaterThan(2000 - ROUNDING_MS);
    });

    it('waits the base time unless told, and uses none of the allowance', async () => {
      const respond = inTurn(answer(429), answer(429), answer(429), answer(200));
      await using channel = await openChannel(on.a, { respond });
      const id = await channel.report();
      expect(await channel.reaches(id, 'ACCEPTED')).toMatchObject({ attemptCount: 4 });
      expect(Math.min(...arrivalGaps(channel))).toBeGreaterThan(1000 - ROUNDING_MS);
    });

    it('gives up a notification that has reached the maximum age', async () => {
      await using channel = await openChannel(on.a, { respond: throttle(1) });
      const id = await channel.report();
      await channel.reaches(id, 'RETRY_WAIT');
      await on.sql(
        `update notifications_notification set queued_at = queued_at - interval '600 s' where id = $1`,
        [id],
      );
      const failed = await channel.reaches(id, 'FAILED_RETRYABLE');
      expect(new Set(outcomes(failed))).toEqual(new Set(['THROTTLED']));
    });

    it('gives up at once when the wait would pass that age, and still holds back', async () => {
      await using channel = await openChannel(on.a, { respond: throttle(601) });
      await using other = await openChannel(on.a);
      await channel.reaches(await channel.report(), 'FAILED_RETRYABLE');
      const next = await channel.report(on.b);
      await other.reaches(await other.report(on.b), 'ACCEPTED');
      expect(await channel.read(next)).toMatchObject({ state: 'READY', attemptCount: 0 });
    });
  });

  describe.concurrent('a fault of configuration', () => {
    it.for([401, 403, 404, 410, 302])('pauses after HTTP %i', async (status) => {
      await using channel = await openChannel(on.a, { respond: answer(status) });
      expect(await channel.reaches(await channel.report(), 'PAUSED_CONFIGURATION')).toMatchObject({
        dueAt: null,
        attempts: [{ outcome: 'REFUSED', httpStatus: status }],
      });
    });

    it('pauses when the address is not allowed', async () => {
      // Loopback too, but outside the one address that tests allow.
      await using channel = await openChannel(on.a, { url: 'https://127.0.0.2:1/' });
      expect(await channel.reaches(await channel.report(), 'PAUSED_CONFIGURATION')).toMatchObject({
        problem: expect.stringContaining('BALLAST_OUTBOUND_ALLOW'),
        attempts: [{ outcome: 'REFUSED', httpStatus: null }],
      });
    });

    it('pauses without an attempt when the channel is off', async () => {
      await using channel = await openChannel(on.a, { enabled: false });
      const paused = await channel.reaches(await channel.report(), 'PAUSED_CONFIGURATION');
      expect(paused).toMatchObject({ attemptCount: 0, attempts: [] });
      expect(channel.requests).toEqual([]);
    });
  });

  describe.concurrent("a vendor's rate", () => {
    it.for([
      ['SLACK', 1000],
      ['FEISHU', 600],
    ] as const)('is kept for %s across instances', async ([kind, gapMs]) => {
      await using channel = await openChannel(on.a, { kind });
      await channel.reportMany(4, [on.a, on.b]);
      await channel.allReach(4, 'ACCEPTED');
      expect(new Set(channel.requests.map(recordIdOf)).size).toBe(4);
      expect(Math.min(...arrivalGaps(channel))).toBeGreaterThanOrEqual(gapMs);
    });

    it('keeps a notification from SENDING until its turn', async () => {
      await using channel = await openChannel(on.a, { kind: 'SLACK' });
      const ids = await Promise.all([on.a, on.b, on.a].map((via) => channel.report(via)));
      const accepted = await Promise.all(ids.map((id) => channel.reaches(id, 'ACCEPTED')));
      // An attempt is written in the statement that makes its notification SENDING.
      const starts = accepted.map(({ attempts }) => Date.parse(attempts[0].startedAt));
      const gaps = gapsBetween(starts.sort((a, b) => a - b));
      expect(Math.min(...gaps)).toBeGreaterThanOrEqual(1000);
    });
  });

  it.concurrent('sends on one channel while another has all its sends stuck', async () => {
    const { respond, release } = holding();
    await using slow = await openChannel(on.a, { respond });
    await using quick = await openChannel(on.a);
    const inFlight = 64 * new Set(on.servers).size;
    await slow.reportMany(inFlight + 5, [on.a, on.b]);
    await slow.received(inFlight);
    for (const via of [on.a, on.b]) await quick.reaches(await quick.report(via), 'ACCEPTED');
    expect(await slow.counts()).toEqual({ SENDING: inFlight, READY: 5 });
    release();
    await slow.allReach(inFlight + 5, 'ACCEPTED');
  });
});
