import { randomUUID } from 'node:crypto';
import { type GraphQLInputType, getNamedType, isInputObjectType } from 'graphql';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startSandboxCarrier } from '../../modules/gateway/sandbox/carrier.ts';
import { bundledModules } from '../../modules/index.ts';
import { createLogger } from '../../server/core/logger.ts';
import { Application } from '../../server/host/application.ts';
import { useAlipay } from '../support/alipay.ts';
import { mutate, TestCarrier } from '../support/carrier.ts';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy, startInstance } from '../support/deployment.ts';
import { runInput } from '../support/railway.ts';
import { startReceiver } from '../support/receiver.ts';
import { seedRecipes } from '../support/valid-requests.ts';

const BLANKS = [' ', '\u3000\u00a0\t', '\u200b\ufeff'];
const NAME_LIKE =
  /(name|note|code|label|title|comment|remark|reason|description|keyword|operation|scene|stage|station|number)s?$/i;

/** By input field, where the mutation's result shows it. Null if it shows it nowhere. */
const TRIMMED: Record<string, string | null> = {
  'apiKeyCreate.name': 'ApiKeyCreated.apiKey.name',
  'apiKeyUpdate.name': 'ApiKey.name',
  'cardCreate.labels[]': 'Card.labels',
  'cardPoolCreate.name': 'CardPool.name',
  'cardPoolUpdate.name': 'CardPool.name',
  'cardUpdate.labels[]': 'Card.labels',
  'carrierCreate.code': 'Carrier.code',
  'carrierCreate.name': 'Carrier.name',
  'carrierCreate.safeOperations[]': 'Carrier.safeOperations',
  'carrierUpdate.code': 'Carrier.code',
  'carrierUpdate.name': 'Carrier.name',
  'carrierUpdate.safeOperations[]': 'Carrier.safeOperations',
  'channelCreate.name': 'Channel.name',
  'classificationRuleCreate.keyword': 'ClassificationRule.keyword',
  'classificationRuleCreate.operations[]': 'ClassificationRule.operations',
  'classificationRuleUpdate.keyword': 'ClassificationRule.keyword',
  'classificationRuleUpdate.operations[]': 'ClassificationRule.operations',
  'failureReport.stage': 'FailureReported.notification.stage',
  'holdRelease.note': null,
  'holdReleaseAll.note': null,
  'limitGroupCreate.code': 'LimitGroup.code',
  'limitGroupCreate.highPriorityOperations[]': 'LimitGroup.highPriorityOperations',
  'limitGroupCreate.name': 'LimitGroup.name',
  'limitGroupCreate.operations[]': 'LimitGroup.operations',
  'limitGroupUpdate.code': 'LimitGroup.code',
  'limitGroupUpdate.highPriorityOperations[]': 'LimitGroup.highPriorityOperations',
  'limitGroupUpdate.name': 'LimitGroup.name',
  'limitGroupUpdate.operations[]': 'LimitGroup.operations',
  'notificationAcknowledge.note': 'Notification.acknowledgementNote',
  'notificationBulkAcknowledge.note': null,
  'notificationSummaryAcknowledge.note': null,
  'notificationClose.note': 'Notification.note',
  'notificationBulkClose.note': null,
  'notificationBulkDiscard.note': null,
  'notificationBulkResend.note': null,
  'notificationDiscard.note': 'Notification.note',
  'notificationResend.note': null,
  'notificationRouteCreate.name': 'NotificationRoute.name',
  'notificationRouteUpdate.name': 'NotificationRoute.name',
  'outsideCallsResume.note': null,
  'passengerRegister.name': 'Passenger.name',
  'passengerRegister.username': 'Passenger.username',
  'paymentRefundSettle.note': 'PaymentRefund.note',
  'silenceCreate.reason': 'Silence.reason',
  'stockRestrict.ranges[].reason': null,
  'trainRunCreate.number': 'TrainRun.number',
  'trainRunCreate.stops[].station': 'TrainRun.stops.station',
  'webhookEndpointCreate.name': 'WebhookEndpointWithSecret.endpoint.name',
};

/** A repeat is compared with these, or they are sent on, so they keep their text. */
const NOT_BLANK = [
  'cardBulkSwitch.scene',
  'cardResume.scene',
  'cardStop.scene',
  'cardSwitchReport.scene',
  'carrierCall.operation',
  'passengerRegister.documentNumber',
  'permitAcquire.operation',
];

const EXEMPT = {
  'cardBulkSwitch.filter.label': 'only searches',
  'cardBulkSwitch.filter.phoneNumber': 'only searches',
  'cardBulkUpdate.filter.label': 'only searches',
  'cardBulkUpdate.filter.phoneNumber': 'only searches',
  'cardCreate.phoneNumber': 'has only digits and +',
  'cardUpdate.phoneNumber': 'has only digits and +',
  'cardSwitchReport.code': "is the carrier's own answer",
  'permitReport.code': "is the carrier's own answer",
  'carrierCreate.protocol.secrets[].name': 'has only letters, digits and _',
  'carrierUpdate.protocol.secrets[].name': 'has only letters, digits and _',
  'channelCreate.mentions.phoneNumbers[]': 'has only digits, + and -',
  'channelUpdate.mentions.phoneNumbers[]': 'has only digits, + and -',
  'channelCreate.username': 'is trimmed, but only EMAIL takes it, and no result shows it',
  'channelUpdate.username': 'is trimmed, but only EMAIL takes it, and no result shows it',
  'eventConsumerRemove.name': 'names a consumer that exists',
  'eventConsumerRetry.name': 'names a consumer that exists',
  'eventConsumerSkip.name': 'names a consumer that exists',
  'failureReport.tenantName': 'is free text, for which no report is refused',
  'messageSend.tenantName': 'is free text, for which no message is refused',
};

const { schema } = new Application(bundledModules, createLogger('silent'));
const mutations = schema.getMutationType()!.getFields();

/** What else a request needs, so that this field's text is all that can be wrong with it. */
function companionsOf(field: string, text: string): object {
  if (field === 'classificationRuleUpdate.keyword') return { matchKind: 'CONTAINS' };
  if (field.endsWith('highPriorityOperations[]')) return { operations: [text], reservedQps: 1 };
  return field.startsWith('limitGroupUpdate') ? { highPriorityOperations: [] } : {};
}

function textFields(type: GraphQLInputType, path: string): string[] {
  const named = getNamedType(type);
  const here = String(type).startsWith('[') ? `${path}[]` : path;
  if (!isInputObjectType(named)) return named.name === 'String' ? [here] : [];
  return Object.values(named.getFields()).flatMap((one) =>
    textFields(one.type, `${here}.${one.name}`),
  );
}

it('has a rule for each input field that is named like a name or a note', () => {
  const fields = Object.values(mutations)
    .flatMap(({ name, args }) => args.flatMap(({ type }) => textFields(type, name)))
    .filter((field) => NAME_LIKE.test(field.replace(/\[]$/, '')));
  const listed = [...Object.keys(TRIMMED), ...NOT_BLANK, ...Object.keys(EXEMPT)];
  expect(fields.sort(), 'Give it trimmedLine, and add it to TRIMMED').toEqual(listed.sort());
});

describe('names and notes', () => {
  const on = deploy(anyDatabase());
  const alipay = useAlipay(on);
  const started = new AsyncDisposableStack();
  let recipes: Awaited<ReturnType<typeof seedRecipes>>;

  beforeAll(async () => {
    const carrier = started.adopt(await startSandboxCarrier({ port: 0 }), (one) => one.stop());
    const receiver = started.use(await startReceiver());
    recipes = await seedRecipes(on, { alipay, carrierUrl: carrier.url, receiverUrl: receiver.url });
  });
  afterAll(() => started.disposeAsync());

  const run = async (name: string, changes: object, selection?: string) =>
    mutate(on.a, name, { ...(await recipes[name]?.()), ...changes }, selection);

  /** Gives a function that sends one valid request, with any text in this field. */
  async function senderOf(field: string) {
    const [name, ...steps] = field.replaceAll('[]', '.0').split('.') as [string, ...string[]];
    const valid = (await recipes[name]?.()) ?? {};
    const send = async (text: string, selection: string) => {
      const input: Untyped = structuredClone({ ...valid, ...companionsOf(field, text) });
      const holder = steps.slice(0, -1).reduce((outer, step) => (outer[step] ??= []), input);
      holder[steps.at(-1)!] = text;
      const document = `mutation ($input: ${String(mutations[name]!.args[0]!.type)}) {
        result: ${name}(input: $input) { __typename ${selection} }
      }`;
      return (await on.a.data(document, { input })).result;
    };
    return { send, path: steps };
  }

  it.each([...Object.keys(TRIMMED), ...NOT_BLANK])(
    '%s refuses white space alone, and is trimmed if it is a name or a note',
    async (field) => {
      const { send, path } = await senderOf(field);
      for (const blank of BLANKS) {
        const refusal = await send(blank, '... on ValidationError { issues { path message } }');
        expect(refusal.issues).toContainEqual({ path, message: 'must have more than white space' });
      }
      const [type, ...shown] = TRIMMED[field]?.split('.') ?? [];
      if (!type) return;
      const text = `a${/operations/i.test(field) ? '' : '  '}${randomUUID()}`;
      const selection = shown.reduceRight((inner, outer) => `${outer} { ${inner} }`);
      const result = await send(`\u3000 ${text}\u00a0`, `... on ${type} { ${selection} }`);
      expect(result).toMatchObject({ __typename: type });
      expect(shown.reduce((outer, step) => [outer[step]].flat()[0], result)).toBe(text);
    },
  );

  it('keeps the exact text of ids that callers choose', async () => {
    const requestId = ` ${randomUUID()} `;
    const order = (id: string) =>
      run('ticketOrderCreate', { requestId: id }, '... on TicketOrder { requestId }');
    expect(await order(requestId)).toMatchObject({ requestId });
    expect(await order(requestId.trim())).toMatchObject({ requestId: requestId.trim() });
  });

  it('finds a channel by the text that made it, and one stored with spaces first', async () => {
    const name = ` ${randomUUID()}`;
    const reported = async (channel: string) =>
      (
        await run(
          'failureReport',
          { channel },
          '... on FailureReported { notification { channel } }',
        )
      ).notification.channel;
    const { id } = await run('channelCreate', { name }, '... on Channel { id }');
    expect(await reported(name)).toBe(name.trim());

    await on.sql('update notifications_channel set name = $2 where id = $1', [id, name]);
    await run('channelCreate', { name: name.trim() });
    expect([await reported(name), await reported(name.trim())]).toEqual([name, name.trim()]);
  });

  it('finds runs, carriers and passengers by the text that made them', async () => {
    const [from, to, name] = [1, 2, 3].map(() => ` ${randomUUID()} `) as [string, string, string];
    const timetable = { ...runInput(undefined, [from, to]), number: name };
    const { id: runId } = await run('trainRunCreate', timetable, '... on TrainRun { id }');
    await run('carrierCreate', { code: name });
    await run('passengerRegister', { username: name });
    const found = await on.a.data(
      `query ($from: String!, $to: String!, $name: String!) {
        trainRunSearch(from: $from, to: $to, date: "2091-05-01") { totalCount }
        trainRuns(filter: { number: $name }) { totalCount }
        carriers(code: $name) { totalCount }
        passengers(filter: { username: $name }) { totalCount }
      }`,
      { from, to, name },
    );
    expect(Object.values(found)).toEqual(Array(4).fill({ totalCount: 1 }));
    expect((await run('ticketOrderCreate', { runId, from, to })).__typename).toBe('TicketOrder');
  });

  it.each([
    ['trainRunCreate', 'TrainRun', 'ticketing_run', 'number'],
    ['channelCreate', 'Channel', 'notifications_channel', 'name'],
    ['carrierCreate', 'Carrier', 'gateway_carrier', 'code'],
    ['limitGroupCreate', 'LimitGroup', 'gateway_limit_group', 'code'],
  ])('refuses a repeat of a %s that was stored with spaces', async (name, type, table, field) => {
    const text = `${randomUUID()} `;
    const input = { ...(await recipes[name]?.()), [field]: text };
    const { id } = await mutate(on.a, name, input, `... on ${type} { id }`);
    await on.sql(`update ${table} set ${field} = $2 where id = $1`, [id, text]);
    const repeat = type === 'LimitGroup' ? { ...input, operations: [randomUUID()] } : input;
    expect((await mutate(on.a, name, repeat)).__typename).toBe('ConflictError');
  });

  it.skipIf(anyDatabase() === 'embedded')(
    'keeps a username taken that was stored with spaces',
    async () => {
      const username = `${randomUUID()} `;
      const { id } = await run('passengerRegister', {}, '... on Passenger { id }');
      const hash = on.servers[0]!.application.vault.cipher('passengers.username').hash(username);
      await on.sql(
        'update passengers_passenger set username = $2, username_hash = $3 where id = $1',
        [id, username, hash],
      );
      expect((await run('passengerRegister', { username })).__typename).toBe('ConflictError');
      // Its filter of usernames is built from what is stored now.
      await using upgraded = await startInstance(on.env);
      expect(
        await upgraded.client.data(`{ free: usernameAvailable(username: "${username}") }`),
      ).toEqual({
        free: false,
      });
    },
  );

  it('limits a call whose operation has spaces around it', async () => {
    const carrier = await TestCarrier.create(on.a);
    await carrier.group({ maxQps: 1, operations: [' SEND'] });
    const asked = [1, 2, 3, 4].map(() => carrier.acquire({ operation: ' SEND' }));
    expect((await Promise.all(asked)).map(({ __typename }) => __typename)).toContain(
      'RateLimitedError',
    );
  });

  it.each([
    ['carrier', 'Carrier', 'gateway_carrier'],
    ['limitGroup', 'LimitGroup', 'gateway_limit_group'],
  ])('lets an update of a %s leave stored spaces alone', async (noun, type, table) => {
    const { id } = await run(`${noun}Create`, {}, `... on ${type} { id }`);
    const stored = { code: ` ${randomUUID()}`, name: ' ' };
    await on.sql(`update ${table} set code = $2, name = $3 where id = $1`, [
      id,
      stored.code,
      stored.name,
    ]);
    for (const change of [{ enabled: false }, stored]) {
      const selection = `... on ${type} { code name }`;
      expect(await mutate(on.a, `${noun}Update`, { id, ...change }, selection)).toMatchObject(
        stored,
      );
    }
  });
});
