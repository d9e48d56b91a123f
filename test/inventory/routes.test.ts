import { once } from 'node:events';
import { request } from 'node:http';
import { expect, it } from 'vitest';
import type { Client } from '../support/client.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { createKey } from '../support/platform-api.ts';

const pathOf = (hotel: Hotel, action: string) =>
  `/internal/resource/hotels/${encodeURIComponent(hotel.id)}/room-types/double/${action}`;

async function call(hotel: Hotel, action: string, body: unknown, client: Client = hotel.client) {
  const response = await client.post(pathOf(hotel, action), body);
  return { status: response.status, ...((await response.json()) as object) };
}

const success = (data: object) => ({
  status: 200,
  code: 200,
  message: '成功',
  success: true,
  data,
});
const failure = (
  status: number,
  code: number,
  message: unknown = expect.stringMatching(/\p{Script=Han}{2}/u),
) => ({
  status,
  code,
  message,
  success: false,
  data: null,
});

describeOnBoth('the routes for existing callers', (kind) => {
  const on = deploy(kind);

  it('deduct and release on the ledger that GraphQL uses', async () => {
    const hotel = new Hotel(on.a, '酒店 a/b%');
    await hotel.set({ total: 5 });
    const { client } = await createKey(on.a, 'SERVICE', [hotel.id]);
    const body = { date: may(1), qty: 2, opId: 'over-rest' };
    expect(await call(hotel, 'deduct', body, client)).toEqual(
      success({ changed: 2, remain: 3, duplicated: false }),
    );
    expect(await hotel.via(on.b).deduct(body)).toMatchObject({
      changed: 2,
      remain: 3,
      duplicated: true,
    });
    const release = { date: may(1), qty: 9, opId: 'over-graphql' };
    await hotel.release(release);
    expect(await call(hotel, 'release', release, client)).toEqual(
      success({ changed: 2, remain: 5, duplicated: true }),
    );
  });

  it('refuse bytes that are not UTF-8, which would make two opIds one', async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    const post = async (
      path: string,
      body: Buffer<ArrayBuffer> | string,
      type = 'application/json',
    ) => {
      const headers = { authorization: `Bearer ${on.a.token}`, 'content-type': type };
      return (await fetch(on.a.url + path, { method: 'POST', headers, body })).text();
    };
    const gbk = Buffer.from(JSON.stringify(hotel.op({ opId: '\xb6\xa9\xb5\xa5' })), 'latin1');
    const path = pathOf(hotel, 'deduct');
    expect(await post(path, gbk)).toMatch(/310404.*请求体必须是 UTF-8/);
    expect(await post(path.replace('double', '%B6%A9'), '{}')).toMatch(/310404.*UTF-8/);
    expect(await post('/graphql', gbk)).toContain('must be UTF-8');
    const form = 'application/x-www-form-urlencoded';
    expect(await post('/graphql', 'query={__typename}%23%B6', form)).toContain('UTF-8');
    expect(await hotel.used()).toEqual([0]);
  });

  it('answer too little stock, and no calendar row, with 310403', async () => {
    const hotel = await Hotel.stocked(on.a, 1);
    for (const body of [hotel.op({ qty: 2 }), hotel.op({ date: may(2) })]) {
      expect(await call(hotel, 'deduct', body)).toEqual(
        failure(200, 310403, '房型库存不足或日历记录缺失'),
      );
    }
  });

  it('answer invalid input and another fingerprint with 310404', async () => {
    const hotel = await Hotel.stocked(on.a, 9);
    const used = hotel.op();
    await hotel.deduct(used);
    const op = hotel.op();
    const bodies = [
      { ...used, qty: 2 },
      { ...op, qty: 0 },
      { ...op, qty: 1.5 },
      { ...op, qty: '1' },
      { ...op, qty: 2 ** 31 },
      { ...op, date: '2031-02-30' },
      { ...op, opId: 'nul\0' },
      { ...op, opId: 7 },
      {},
      [],
      'null',
      '{',
      '',
      JSON.stringify({ ...op, padding: 'x'.repeat(5_000_000) }),
    ];
    for (const body of bodies)
      expect(await call(hotel, 'deduct', body)).toEqual(failure(200, 310404));
    expect(await call(hotel, `deduct?date=${may(1)}&qty=1&opId=q`, '')).toEqual(
      failure(200, 310404, expect.stringContaining('不读取查询参数')),
    );
    expect(await hotel.used()).toEqual([1]);
  });

  it('say in the words that callers know that a hotel, room type or date is missing', async () => {
    const hotel = await Hotel.stocked(on.a, 1);
    const missing = failure(200, 310404, '酒店ID/房型ID/日期不可为空');
    for (const date of [undefined, null, '']) {
      expect(await call(hotel, 'deduct', { ...hotel.op(), date })).toEqual(missing);
    }
    expect(await call(new Hotel(on.a, ''), 'release', hotel.op())).toEqual(missing);
    const noRoom = await on.a.post(pathOf(hotel, 'deduct').replace('double', ''), hotel.op());
    expect({ status: noRoom.status, ...((await noRoom.json()) as object) }).toEqual(missing);
    expect(await call(hotel, 'deduct', hotel.op({ qty: 0 }))).toEqual(
      failure(200, 310404, '数量必须是 1 到 2147483647 的整数'),
    );
    expect(await hotel.entries()).toEqual([]);
  });

  it('take the hotel and the kind from the path alone', async () => {
    const [hotel, other] = [await Hotel.stocked(on.a, 1), await Hotel.stocked(on.a, 1)];
    await call(hotel, 'deduct', { ...other.op(), kind: 'RELEASE' });
    expect([await hotel.used(), await other.used()]).toEqual([[1], [0]]);
  });

  it('answer 403 without a valid token for that hotel, before looking at the body', async () => {
    const hotel = await Hotel.stocked(on.a, 1);
    const callers = [
      on.a.as(null),
      on.a.as('wrong'),
      (await createKey(on.a, 'VIEWER')).client,
      (await createKey(on.a, 'ADMIN', ['another hotel'])).client,
    ];
    for (const caller of callers) {
      expect(await call(hotel, 'deduct', hotel.op(), caller)).toEqual(failure(403, 403));
      expect(await call(hotel, 'release', '{', caller)).toEqual(failure(403, 403));
    }
    expect(await hotel.entries()).toEqual([]);
  });

  it('serve a client that offers to upgrade to HTTP/2', async () => {
    const hotel = await Hotel.stocked(on.a, 1);
    const headers = {
      authorization: `Bearer ${on.a.token}`,
      connection: 'Upgrade',
      upgrade: 'h2c',
    };
    const sent = request(on.a.url + pathOf(hotel, 'deduct'), { method: 'POST', headers });
    const [response] = await once(sent.end(JSON.stringify(hotel.op())), 'response');
    expect(response.resume().statusCode).toBe(200);
    expect(await hotel.used()).toEqual([1]);
  });
});
