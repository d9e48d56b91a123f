import { execFileSync } from 'node:child_process';
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { describe, expect, inject, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { Channel } from '../../modules/notifications/entities.ts';
import { notifications } from '../../modules/notifications/index.ts';
import { restoreFrom } from '../../server/cli/backup/command.ts';
import { createLogger } from '../../server/core/logger.ts';
import { Application } from '../../server/host/application.ts';
import { query, type RunningServer, readConfig } from '../../server/index.ts';
import { ask, withKeptRules } from '../kept/answers.ts';
import { type Expected, readCompressed } from '../kept/files.ts';
import type { Handles } from '../kept/seed.ts';
import { mutate } from '../support/carrier.ts';
import { ALLOW_LOOPBACK, Client, SECRETS, type Untyped } from '../support/client.ts';
import { createStore, startInstance, temporaryFolder } from '../support/deployment.ts';
import { historyOf } from '../support/fleet.ts';
import { Hotel } from '../support/hotel.ts';
import { outsideCalls, resumeOutsideCalls } from '../support/outside-calls-api.ts';
import { createKey, readSetting } from '../support/platform-api.ts';
import { sql } from '../support/postgres.ts';
import { type Env, ROOT } from '../support/process.ts';
import { ICCID, restCarrier } from '../support/protocol-carriers.ts';
import { expectToFit, publicTopicsOf } from '../support/public-events.ts';
import { registerPassenger, Train } from '../support/railway.ts';
import { startReceiver } from '../support/receiver.ts';
import { changeEndpoint, keyOf, verified } from '../support/webhooks-api.ts';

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
  for (const documentNumber of ['E12345678', ' e12345678 ']) {
    const again = { username: 'another', name: 'A', documentNumber };
    expect((await mutate(admin, 'passengerRegister', again)).__typename).toBe('ConflictError');
  }
}

/** A released entry is an unlimited caller's. */
async function expectOpIdsToHold(admin: Client, { hotelId }: Handles) {
  const other = await Hotel.stocked(admin, 5);
  const deduct = async (id: string, tenantIds?: string[]) => {
    const { client } = await createKey(admin, 'SERVICE', tenantIds);
    return new Hotel(client, id).deduct({ opId: 'kept' });
  };
  for (const tenantIds of [undefined, [hotelId, other.id]])
    expect(await deduct(other.id, tenantIds)).toMatchObject({ __typename: 'ConflictError' });
  expect(await deduct(other.id, [other.id])).toMatchObject({ duplicated: false, changed: 1 });
  expect(await deduct(hotelId, [hotelId])).toMatchObject({ duplicated: true, remain: 4 });
}

/** Of 22 bytes, which 0.1.0 took. */
const SHORT_SECRET = `whsec_${btoa('a secret for kept data')}`;

/** Past the API, which takes no stored secret to another host. */
async function moveWithSecrets(
  { application }: RunningServer,
  { carrierId, channelId }: Handles,
  to: { baseUrl: string; url: string },
) {
  const em = application.database.fork();
  await query(em, 'update gateway_carrier set base_url = $2 where id = $1', [
    carrierId,
    to.baseUrl,
  ]);
  const { destinations } = application.serviceOf(notifications);
  const target = destinations.storedTarget(await em.findOneOrFail(Channel, channelId));
  const sealedTarget = destinations.seal({ ...target, url: to.url });
  await em.nativeUpdate(Channel, channelId, { sealedTarget });
}

/** The carrier and the receiver each check a secret that only the kept data has. */
async function expectWaitingWorkToFinish(server: RunningServer, handles: Handles) {
  const { carrierId, channelId, endpointId, runId } = handles;
  const admin = new Client(server.url);
  await using carrier = await startReceiver(restCarrier().respond);
  await using receiver = await startReceiver();
  const baseUrl = `${carrier.url}/api`;
  await moveWithSecrets(server, handles, { baseUrl, url: receiver.url });
  await mutate(admin, 'carrierUpdate', { id: carrierId, baseUrl });
  await mutate(admin, 'channelUpdate', { id: channelId, url: receiver.url });
  await using service = await startReceiver();
  if (endpointId) await changeEndpoint(admin, 'Update', { id: endpointId, url: service.url });
  await resumeOutsideCalls(admin);

  await expect
    .poll(() => service.requests.flatMap((one) => verified(one, handles.webhookSecret)).map(keyOf))
    .toEqual(endpointId ? ['waiting'] : []);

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
  new Webhook(handles.webhookSecret ?? SHORT_SECRET).verify(
    body,
    headers as Record<string, string>,
  );

  const { id } = await new Train(admin, runId).buy([await registerPassenger(admin)]);
  const input = { id, provider: 'alipay', returnUrl: receiver.url };
  expect(await mutate(admin, 'ticketOrderPay', input, '... on Payment { payUrl }')).toMatchObject({
    payUrl: expect.stringContaining('sign='),
  });
}

async function expectCardsToBeCounted(admin: Client) {
  const { cardCounts, cards } = await admin.data('{ cardCounts { total } cards { totalCount } }');
  expect(cardCounts.total).toBe(cards.totalCount);
  expect(cardCounts.total).toBeGreaterThan(0);
}

/** A bulk counts its requests in every state, and WITHHELD is newer than the kept answers. */
function withoutNewStates(data: Untyped): Untyped {
  const isNew = (item: Untyped) =>
    item?.SwitchRequestCount_state === 'WITHHELD' && item.SwitchRequestCount_count === 0;
  return JSON.parse(JSON.stringify(data), (_, value) =>
    Array.isArray(value) ? value.filter((item) => !isNew(item)) : value,
  );
}

async function expectToOpen(env: Env, expectedFile: string, cause: string) {
  const { handles, answers }: Expected = JSON.parse(readCompressed(expectedFile).toString());
  await using server = await startInstance(env);
  const { client } = server;
  expect(await outsideCalls(client)).toMatchObject({ paused: true, cause });
  for (const answer of answers) {
    const { data } = answer;
    const found = withoutNewStates(await ask(client, answer));
    expect(withKeptRules(found, data)).toEqual(withKeptRules(withoutNewStates(data), data));
  }
  await expectCardsToBeCounted(client);
  await expectKeysToHold(client, handles);
  await expectOpIdsToHold(client, handles);
  await expectWaitingWorkToFinish(server, handles);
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

    // With no server, which would delete them as past their retention.
    it('has events that fit the public forms of today', async () => {
      await using store = await createStore('PostgreSQL', { empty: true });
      await sql(store.url, readCompressed(file('postgres.sql.br')).toString());
      const rows = await sql(
        store.url,
        `select position::int, topic, tenant_id as "tenantId", data, created_at as "createdAt"
         from platform_event order by 1`,
      );
      const application = new Application(bundledModules, createLogger('silent'));
      const events = [...application.publicEvents.convert(rows, { epoch: '', position: 0 })];
      expectToFit(publicTopicsOf(application), events);
      expect(events.map(({ type }) => type)).toEqual(
        expect.arrayContaining([
          'inventory.stock',
          'notifications.notification',
          'stop-resume.card',
          'stop-resume.request',
          'ticketing.order',
          'ticketing.seats',
        ]),
      );
    });

    it('opens as a backup', async () => {
      await using store = await createStore('PostgreSQL', { empty: true });
      await restoreFrom(readConfig(store.env), file('postgres.backup'));
      await expectToOpen(store.env, file('postgres.json.br'), 'BACKUP_RESTORED');
    });
  });
});
