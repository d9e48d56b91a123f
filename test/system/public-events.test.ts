// Real events of every bundled topic, held to their schemas and to what they may not contain.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { startSandboxCarrier } from '../../modules/gateway/sandbox/carrier.ts';
import { rulesOf } from '../../server/api/schema/builder.ts';
import { z } from '../../server/index.ts';
import { ask } from '../stop-resume/customers-api.ts';
import { useAlipay } from '../support/alipay.ts';
import { mutate } from '../support/carrier.ts';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { ROOT } from '../support/process.ts';
import { expectToFit, publicTopicsOf, pullAll } from '../support/public-events.ts';
import { startReceiver } from '../support/receiver.ts';
import { until } from '../support/until.ts';
import { seedRecipes } from '../support/valid-requests.ts';

const SUBSCRIPTIONS: Record<string, string> = {
  'gateway.circuit': 'carrierCircuitChanged',
  'inventory.hold': 'holdChanged',
  'inventory.stock': 'stockChanged',
  'notifications.acknowledgement': 'notificationAcknowledged',
  'notifications.notification': 'notificationChanged',
  'payments.payment': 'paymentChanged',
  'stop-resume.card': 'cardChanged',
  'stop-resume.request': 'switchRequestChanged',
  'ticketing.order': 'ticketOrderChanged',
  'ticketing.seats': 'seatAvailabilityChanged',
};
const PRIVATE_FIELD = /name$|document|passenger|phone|url|token|secret|password|message|note|text/i;

const on = deploy(anyDatabase());
const alipay = useAlipay(on);
const started = new AsyncDisposableStack();
const application = () => on.servers[0]!.application;
let events: Untyped[];

beforeAll(async () => {
  const carrier = started.adopt(await startSandboxCarrier({ port: 0 }), (one) => one.stop());
  const receiver = started.use(await startReceiver());
  const parties = { alipay, carrierUrl: carrier.url, receiverUrl: receiver.url };
  const recipes = await seedRecipes(on, parties);
  const run = async (name: string, changes = {}, selection = ''): Promise<Untyped> => {
    const input = { ...(await recipes[name]!()), ...changes };
    const result = await mutate(on.a.patient, name, input, selection);
    expect(result.message, name).toBeUndefined();
    return { ...input, ...result };
  };

  // Whatever must not get out has SECRET in it, or is the address of an outside party.
  const hotel = await Hotel.stocked(on.a, 2, 2);
  await hotel.restrict({ to: may(2), outOfOrder: 1, reason: 'SECRET guest' });
  for (const name of ['holdPlace', 'holdPlaceAll', 'holdMove', 'holdExtend', 'holdConfirm'])
    await run(name);
  await run('holdRelease');
  await run('holdRelease', { key: 'never placed' });

  const channel = await run('channelCreate', { url: `${receiver.url}/SECRET` });
  await run('failureReport', { channel: channel.name, subject: 'SECRET', tenantName: 'SECRET' });
  await run('notificationAcknowledge', { note: 'SECRET' });

  const { iccid } = await run('cardCreate', { phoneNumber: '13900001111', labels: ['SECRET'] });
  carrier.configure({
    script: [{ kind: 'refuse', iccid, times: 9, code: 'SECRET', message: 'SECRET account' }],
  });
  await ask(on.a, 'cardStop', { iccid, requestId: 'SECRET', scene: 'SECRET' });
  await run('cardUsageReport');
  await recipes.carrierCircuitChanged!();

  const person = { name: 'SECRET', username: 'SECRET-user', documentNumber: 'SECRET123' };
  const passenger = await run('passengerRegister', person, '... on Passenger { id }');
  const tickets = [{ passengerId: passenger.id, seatClass: 'SECOND' }];
  await run('ticketOrderCreate', { tickets, buyerReference: 'b-1' });
  await run('ticketOrderRefund');

  events = await until('the refund is made', async () => {
    const all = await pullAll(on.b);
    return all.some(({ data }) => data.refund?.state === 'REFUNDED') && all;
  });
});
afterAll(() => started.disposeAsync());

it('has events of every topic, and each fits its schema exactly', () => {
  const topics = publicTopicsOf(application());
  expect(new Set(events.map(({ type }) => type))).toEqual(new Set(topics.map(({ name }) => name)));
  expectToFit(topics, events);
  const published = JSON.parse(readFileSync(join(ROOT, 'events.schema.json'), 'utf8'));
  const anyEvent = z.fromJSONSchema(published);
  for (const event of events) anyEvent.parse(event);
  expect(anyEvent.safeParse({ ...events[0], data: {} }).success).toBe(false);
});

it('puts no secret and no personal document in an event', () => {
  expect(JSON.stringify(events)).not.toMatch(/SECRET|127\.0\.0\.1|13900001111|a passenger/i);
  const names = new Set<string>();
  JSON.stringify(events, (name, value) => names.add(name) && value);
  expect([...names].filter((name) => PRIVATE_FIELD.test(name))).toEqual([]);
});

it('asks for the same rights as the subscription to each topic', () => {
  const fields = application().schema.getSubscriptionType()!.getFields();
  const { topics } = application().publicEvents;
  expect(topics.map(({ name }) => name)).toEqual(Object.keys(SUBSCRIPTIONS));
  for (const { name, access } of topics)
    expect(access, name).toEqual(rulesOf(fields[SUBSCRIPTIONS[name]!]!).access);
  const tenantless = topics.filter(({ access }) => access.tenants === 'none');
  for (const { type, tenantId } of events)
    if (tenantless.some(({ name }) => name === type)) expect(tenantId).toBeNull();
});
