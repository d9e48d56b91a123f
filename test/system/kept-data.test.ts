import { execFileSync } from 'node:child_process';
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { describe, expect, inject, it } from 'vitest';
import { restoreFrom } from '../../server/cli/backup.ts';
import { readConfig } from '../../server/index.ts';
import { ask } from '../kept/answers.ts';
import { type Expected, readCompressed } from '../kept/files.ts';
import { type Handles, WEBHOOK_SECRET } from '../kept/seed.ts';
import { mutate } from '../support/carrier.ts';
import { ALLOW_LOOPBACK, type Client, SECRETS } from '../support/client.ts';
import { createStore, startInstance, temporaryFolder } from '../support/deployment.ts';
import { historyOf } from '../support/fleet.ts';
import { Hotel } from '../support/hotel.ts';
import { outsideCalls, resumeOutsideCalls } from '../support/outside-calls-api.ts';
import { readSetting } from '../support/platform-api.ts';
import { sql } from '../support/postgres.ts';
import { type Env, ROOT } from '../support/process.ts';
import { ICCID, restCarrier } from '../support/protocol-carriers.ts';
import { registerPassenger, Train } from '../support/railway.ts';
import { startReceiver } from '../support/receiver.ts';

const KEPT = join(ROOT, 'test/kept');
const releases = globSync('[0-9]*', { cwd: KEPT });

async function expectKeysToHold(admin: Client, { hotelId, viewerToken, keyed }: Handles) {
  expect(await readSetting(admin.as(viewerToken), 'payments.sandbox.enabled')).toMatchObject({
    value: true,
  });
  const hotel = new Hotel(admin, hotelId);
  expect(await hotel.deduct({ opId: 'kept' })).toMatchObject({ duplicated: true, remain: 4 });
  expect(await hotel.deduct()).toMatchObject({ duplicated: false, remain: 2 });
  const replay = await admin.post(
    '/graphql',
    { query: keyed.query },
    { 'idempotency-key': keyed.key },
  );
  expect(await replay.json()).toEqual({ data: { passengerRegister: { username: 'keyed' } } });
  const again = { username: 'another', name: 'A', documentNumber: 'E12345678' };
  expect((await mutate(admin, 'passengerRegister', again)).__typename).toMatch(/Error$/);
}

/** The carrier and the receiver each check a secret that only the kept data has. */
async function expectWaitingWorkToFinish(admin: Client, { carrierId, channelId, runId }: Handles) {
  await using carrier = await startReceiver(restCarrier().respond);
  await using receiver = await startReceiver();
  await mutate(admin, 'carrierUpdate', { id: carrierId, baseUrl: `${carrier.url}/api` });
  await mutate(admin, 'channelUpdate', { id: channelId, url: receiver.url });
  await resumeOutsideCalls(admin);

  await expect
    .poll(() => historyOf(admin, ICCID))
    .toMatchObject({
      state: 'ACTIVE',
      states: ['SUCCEEDED', 'SUCCEEDED'],
    });
  await expect
    .poll(() => admin.data('{ paymentRefunds { nodes { state } } }'))
    .toEqual({
      paymentRefunds: { nodes: [{ state: 'REFUNDED' }] },
    });
  await expect.poll(() => receiver.requests.length).toBe(1);
  const { body, headers } = receiver.requests[0]!;
  new Webhook(WEBHOOK_SECRET).verify(body, headers as Record<string, string>);

  const { id } = await new Train(admin, runId).buy([await registerPassenger(admin)]);
  const input = { id, provider: 'alipay', returnUrl: receiver.url };
  expect(await mutate(admin, 'ticketOrderPay', input, '... on Payment { payUrl }')).toMatchObject({
    payUrl: expect.stringContaining('sign='),
  });
}

async function expectToOpen(env: Env, expectedFile: string, cause: string) {
  const { handles, answers }: Expected = JSON.parse(readCompressed(expectedFile).toString());
  await using server = await startInstance(env);
  const { client } = server;
  expect(await outsideCalls(client)).toMatchObject({ paused: true, cause });
  for (const answer of answers) expect(await ask(client, answer)).toEqual(answer.data);
  await expectKeysToHold(client, handles);
  await expectWaitingWorkToFinish(client, handles);
}

it('has kept data', () => {
  expect(releases).not.toEqual([]);
});

describe.each(releases)('the kept data of %s', (release) => {
  const file = (name: string) => join(KEPT, release, name);
  const hasNoPostgres = !inject('postgresUrl');

  it('opens as an embedded folder', async () => {
    using folder = temporaryFolder();
    const input = readCompressed(file('embedded.tar.br'));
    execFileSync('tar', ['-x', '-f', '-', '-C', folder.path], { input });
    const env = { ...SECRETS, ...ALLOW_LOOPBACK, BALLAST_DATA_DIR: folder.path };
    await expectToOpen(env, file('embedded.json.br'), 'MARKED_RESTORED');
  });

  describe.skipIf(hasNoPostgres)('on PostgreSQL', () => {
    it('opens as a dump', async () => {
      await using store = await createStore('PostgreSQL', { empty: true });
      await sql(store.url, readCompressed(file('postgres.sql.br')).toString());
      await expectToOpen(store.env, file('postgres.json.br'), 'COPY_NOTICED');
    });

    it('opens as a backup', async () => {
      await using store = await createStore('PostgreSQL', { empty: true });
      await restoreFrom(readConfig(store.env), file('postgres.backup'));
      await expectToOpen(store.env, file('postgres.json.br'), 'BACKUP_RESTORED');
    });
  });
});
