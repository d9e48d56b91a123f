import { expect, it } from 'vitest';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { allPages, overrideSetting, setEverywhere } from '../support/platform-api.ts';

const CONFLICT = expect.objectContaining({ __typename: 'ConflictError' });

describeOnBoth('holds', (kind) => {
  const on = deploy(kind);

  it('takes every night of a stay but the morning of departure', async () => {
    const hotel = await Hotel.stocked(on.a, 3, 3, 3);
    expect(await hotel.place('k', { checkOut: may(3), qty: 2 })).toMatchObject({
      duplicated: false,
      hold: {
        key: 'k',
        round: 0,
        state: 'HELD',
        checkIn: may(1),
        checkOut: may(3),
        qty: 2,
        expiresAt: null,
      },
    });
    expect(await hotel.used()).toEqual([2, 2, 0]);
    expect(await hotel.via(on.b).releaseHold('k')).toMatchObject({
      hold: { state: 'DONE' },
      duplicated: false,
    });
    expect(await hotel.used()).toEqual([0, 0, 0]);
  });

  it('takes no night when one falls short, and freezes the refusal for that round', async () => {
    const hotel = await Hotel.stocked(on.a, 3, 1, 3);
    const stay = { checkOut: may(4), qty: 2 };
    const refusal = { __typename: 'InsufficientStockError', date: may(2), remain: 1 };
    expect(await hotel.place('k', stay)).toEqual({ ...refusal, duplicated: false });
    expect([await hotel.used(), await hotel.stateOf('k')]).toEqual([[0, 0, 0], 'REFUSED']);
    await hotel.set({ from: may(2), total: 3 });
    expect(await hotel.place('k', stay)).toEqual({ ...refusal, duplicated: true });
    expect(await hotel.place('k', { ...stay, round: 1 })).toMatchObject({
      hold: { state: 'HELD' },
    });
    expect(await hotel.releaseHold('k', 0)).toMatchObject({ hold: { round: 0, state: 'REFUSED' } });
    expect(await hotel.used()).toEqual([2, 2, 2]);
  });

  it('holds up to 365 nights', async () => {
    const hotel = new Hotel(on.a);
    await hotel.set({ to: '2032-12-31', total: 1 });
    for (const checkOut of ['2032-05-01', may(1), '2031-04-30', '2031-06-31']) {
      expect(await hotel.place('k', { checkOut })).toMatchObject({
        issues: [{ path: ['checkOut'] }],
      });
    }
    expect(await hotel.place('k', { checkOut: '2032-04-30' })).toMatchObject({
      hold: { state: 'HELD' },
    });
    expect((await hotel.calendar(may(1), '2032-12-31')).filter(({ used }) => used)).toHaveLength(
      365,
    );
  });

  it("gives each round its own id, and round 0 the hold's", async () => {
    const hotel = await Hotel.stocked(on.a, 3, 3);
    await hotel.place('k');
    const moved = await hotel.move('k', { qty: 2 });
    await hotel.releaseHold('k', 1);
    await hotel.place('k', { round: 2 });
    const rounds = await Promise.all([0, 1, 2].map((round) => hotel.via(on.b).hold('k', round)));
    const { id } = rounds[0]!;
    expect(rounds.map((round) => round?.holdId)).toEqual([id, id, id]);
    expect(new Set(rounds.map((round) => round?.id)).size).toBe(3);
    expect(moved).toMatchObject({ hold: { id: rounds[1]!.id } });
  });

  it('names its entries by key, id, round and night', async () => {
    const hotel = await Hotel.stocked(on.a, 3, 3);
    await hotel.place('k');
    await hotel.releaseHold('k');
    await hotel.place('k', { round: 1, checkOut: may(3) });
    await hotel.releaseHold('k', 1);
    const { holdId: id } = (await hotel.hold('k'))!;
    expect((await hotel.entries({ holdId: id })).map(({ opId, date }) => [opId, date])).toEqual([
      ['deduct-k-0', may(1)],
      [`release-${id}-0`, may(1)],
      ['deduct-k-1-d0', may(1)],
      ['deduct-k-1-d1', may(2)],
      [`release-${id}-1-d${may(1)}`, may(1)],
      [`release-${id}-1-d${may(2)}`, may(2)],
    ]);
  });

  it("never collides with another hotel's key, or a caller's opId of the same text", async () => {
    const [one, two] = [await Hotel.stocked(on.a, 9), await Hotel.stocked(on.a, 9)];
    const fresh = { duplicated: false };
    expect(await one.deduct({ opId: 'deduct-before-0' })).toMatchObject(fresh);
    expect(await one.place('before')).toMatchObject(fresh);
    expect(await one.place('after')).toMatchObject(fresh);
    expect(await one.deduct({ opId: 'deduct-after-0' })).toMatchObject(fresh);
    expect(await two.place('after')).toMatchObject(fresh);
    expect([await one.used(), await two.used()]).toEqual([[4], [1]]);
  });

  it('answers the repeats of an old round without touching the newer round', async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    await hotel.place('k', { ttlSeconds: 600 });
    await hotel.confirm('k');
    const released = await hotel.releaseHold('k');
    await hotel.place('k', { round: 1, qty: 2 });
    const again = hotel.via(on.b);
    expect(await again.place('k', { ttlSeconds: 5 })).toEqual({ ...released, duplicated: true });
    expect(await again.confirm('k')).toEqual({ ...released, duplicated: true });
    expect(await again.releaseHold('k')).toEqual({ ...released, duplicated: true });
    expect(await hotel.hold('k')).toMatchObject({ round: 1, state: 'HELD' });
    expect(await hotel.hold('k', 0)).toMatchObject({ round: 0, state: 'DONE' });
    expect(await hotel.used()).toEqual([2]);
  });

  it('refuses any new round but the next, and a round with another stay', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5, 5);
    expect(await hotel.place('k', { round: 1 })).toEqual(CONFLICT);
    expect(await hotel.hold('k')).toBeNull();
    await hotel.place('k', { checkOut: may(3) });
    expect(await hotel.place('k', { round: 1 })).toEqual(CONFLICT);
    for (const change of [
      { qty: 2 },
      { roomTypeId: 'twin' },
      { checkIn: may(2) },
      { checkOut: may(4) },
    ]) {
      expect(await hotel.place('k', { checkOut: may(3), ...change })).toEqual(CONFLICT);
    }
    await hotel.releaseHold('k');
    expect(await hotel.place('k', { round: 2 })).toEqual(CONFLICT);
    expect(await hotel.used()).toEqual([0, 0, 0]);
  });

  it('lets a release that comes first close only the round that could be placed next', async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    expect(await hotel.releaseHold('k', 1)).toEqual(CONFLICT);
    expect(await hotel.hold('k')).toBeNull();
    expect(await hotel.releaseHold('k')).toMatchObject({
      hold: { state: 'DONE', checkIn: null },
      duplicated: false,
    });
    expect(await hotel.releaseHold('k')).toMatchObject({ duplicated: true });
    expect(await hotel.place('k')).toEqual(CONFLICT);
    expect(await hotel.place('k', { round: 1 })).toMatchObject({ hold: { state: 'HELD' } });
    expect(await hotel.releaseHold('k', 2)).toEqual(CONFLICT);
    await hotel.releaseHold('k', 1);
    expect(await hotel.place('k', { round: 2 })).toMatchObject({ hold: { state: 'HELD' } });
  });

  it('frees what a round took, whether or not stock keeping is on', async () => {
    const hotel = await Hotel.stocked(on.a, 2);
    await hotel.place('took');
    await hotel.deduct();
    await overrideSetting([on.a], 'inventory.stock.enabled', false);
    expect(await hotel.place('none', { qty: 9 })).toMatchObject({ hold: { state: 'HELD' } });
    await hotel.releaseHold('took');
    expect(await hotel.used()).toEqual([1]);
    await setEverywhere([on.a], 'inventory.stock.enabled', true);
    expect(await hotel.releaseHold('none')).toMatchObject({ hold: { state: 'DONE' } });
    expect(await hotel.used()).toEqual([1]);
    expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
  });

  it('expires a hold unless it is confirmed, and frees it only after the grace period', async () => {
    await overrideSetting([on.a, on.b], 'inventory.compensation.interval_seconds', 1);
    await overrideSetting([on.a, on.b], 'inventory.compensation.grace_seconds', 3600);
    const hotel = await Hotel.stocked(on.a, 5);
    await hotel.place('kept', { ttlSeconds: 2 });
    expect(await hotel.confirm('kept')).toMatchObject({
      hold: { state: 'HELD', expiresAt: null },
      duplicated: false,
    });
    await hotel.place('lapsed', { ttlSeconds: 2 });
    await hotel.place('released', { ttlSeconds: 1 });
    await expect.poll(() => hotel.stateOf('lapsed')).toBe('RELEASE_PENDING');
    expect(await hotel.confirm('lapsed')).toEqual(CONFLICT);
    expect(await hotel.place('lapsed', { round: 1 })).toEqual(CONFLICT);
    expect(await hotel.confirm('never')).toEqual({ __typename: 'NotFoundError' });

    const runs = async () => {
      const name = 'ballast_job_runs_total{job="inventory.compensation",outcome="completed"}';
      return (await on.a.metric(name)) + (on.a === on.b ? 0 : await on.b.metric(name));
    };
    await expect.poll(runs).toBeGreaterThan(await runs());
    expect(await hotel.used()).toEqual([3]);
    expect(await hotel.releaseHold('released')).toMatchObject({ hold: { state: 'DONE' } });

    await setEverywhere([on.a, on.b], 'inventory.compensation.grace_seconds', 1);
    await expect.poll(() => hotel.stateOf('lapsed')).toBe('DONE');
    expect([await hotel.used(), await hotel.stateOf('kept')]).toEqual([[1], 'HELD']);
  });

  it('lists holds in their latest rounds by hotel, state and night', async () => {
    const hotel = await Hotel.stocked(on.a, 9, 9, 9);
    await hotel.place('a', { checkOut: may(3) });
    await hotel.place('b', { checkIn: may(3), checkOut: may(4), ttlSeconds: 600 });
    await hotel.place('c', { qty: 99 });
    await hotel.releaseHold('d');
    await hotel.place('d', { round: 1 });
    await hotel.releaseHold('e');
    await hotel.place('f', { ttlSeconds: 1 });
    await expect.poll(() => hotel.stateOf('f')).toBe('RELEASE_PENDING');
    const keys = async (filter: string) => {
      const holds = await allPages(
        on.b,
        'holds',
        `filter: { hotelId: "${hotel.id}" ${filter} }`,
        'key',
      );
      return holds.map(({ key }) => key).join('');
    };
    expect(await keys('')).toBe('abcdef');
    expect(await keys('state: HELD')).toBe('abd');
    expect(await keys('state: REFUSED')).toBe('c');
    expect(await keys('state: DONE')).toBe('e');
    expect(await keys('state: RELEASE_PENDING')).toBe('f');
    expect(await keys(`date: "${may(2)}"`)).toBe('a');
    expect(await keys(`date: "${may(3)}"`)).toBe('b');
  });
});
