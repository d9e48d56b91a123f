import { expect } from 'vitest';
import { Account } from '../../modules/gateway/protocols/account.ts';
import { expression, searchIn } from '../../modules/gateway/protocols/configured/expressions.ts';
import { configured } from '../../modules/gateway/protocols/configured/strategy.ts';
import { fillText, placeholdersIn } from '../../modules/gateway/protocols/configured/templates.ts';
import { defaultProtocol } from '../../modules/gateway/protocols/default.ts';
import { parseJson } from '../../modules/gateway/protocols/json.ts';
import type { Protocol } from '../../modules/gateway/protocols/protocol.ts';
import { BadConfig, parseConfig } from '../../modules/gateway/sandbox/config.ts';
import { parseObject } from '../../modules/gateway/sandbox/http.ts';
import { ValidationError } from '../../server/index.ts';
import { formCarrier, ICCID, restCarrier, tokenCarrier } from '../support/protocol-carriers.ts';
import { answerOf, fuzzJson, fuzzText } from './fuzz.ts';

// Requests are made here, and never sent.
const BASE_URL = 'https://carrier.invalid/api';
const DEFINITIONS = [restCarrier(), formCarrier(), tokenCarrier()].map((one) => one.definition);
const CALL = {
  token: 'a-token',
  now: new Date(0),
  requestNumber: '1'.repeat(16),
  isPreview: false,
};

const open = (definition: unknown) => configured.open(definition, ['password']);
const accountOf = (protocol: Protocol) =>
  new Account(protocol, BASE_URL, new Map([['password', 'a password']]));
const exchangeOf = (protocol: Protocol, operation: string, parameters: object = { iccid: ICCID }) =>
  accountOf(protocol).exchange({ ...CALL, operation, parameters: { ...parameters } });

function expectSendable({ url, headers }: { url: string; headers: Record<string, string> }) {
  expect(new URL(url).origin).toBe(new URL(BASE_URL).origin);
  expect(() => new Headers(headers)).not.toThrow();
}

fuzzJson("a protocol's definition", {
  valid: DEFINITIONS,
  parse(definition) {
    const protocol = open(definition);
    if (protocol.token)
      accountOf(protocol).tokenExchange(protocol.token, { ...CALL, operation: '', parameters: {} });
    return protocol.operations!.map((operation) => exchangeOf(protocol, operation).request);
  },
  refusal: ValidationError,
  check: (requests) => requests.forEach(expectSendable),
  share: 0.5,
});

const protocols = [...DEFINITIONS.map(open), defaultProtocol];
fuzzJson("a call's parameters", {
  valid: [{ iccid: ICCID, reason: 'a reason' }],
  parse: (parameters) =>
    protocols.map((protocol) => exchangeOf(protocol, 'STOP_CARD', Object(parameters)).request),
  refusal: ValidationError,
  check: (requests) => requests.forEach(expectSendable),
});

fuzzText('a template', {
  valid: ['/sims/{{param.iccid}}/{{ param.n?:text }}', '{{uuid}}'],
  parse: (template) => placeholdersIn(template)?.map(({ name }) => name),
  check(names, template) {
    const asked: string[] = [];
    fillText(template, (name) => `{{${asked.push(name)}}}`);
    expect(asked).toEqual(names);
  },
});

const search = searchIn({ days: [{ bytes: 2 }], error: { id: 'x' } }, answerOf(''));
fuzzText('an expression', {
  valid: [
    "$status < `300` && error.id != 'y'",
    'sum(days[?bytes > `1`].bytes)',
    'let $a = days[0:1] in {"b": $a}',
  ],
  invalid: ['constructor', 'a."__proto__"', 'toString(code)'],
  parse: (source) => expression.safeParse(source).data,
  check(compiled) {
    let result: string;
    try {
      result = `gave ${typeof search('it', compiled)}`;
    } catch (error) {
      result = (error as Error).message;
    }
    expect(result).toMatch(/^(gave (object|string|number|boolean)$|it failed: )/);
  },
});

const exchanges = protocols.flatMap((protocol) =>
  ['STOP_CARD', 'QUERY_STATUS', 'QUERY_USAGE']
    .filter((name) => protocol.operations?.includes(name) ?? true)
    .map((name) => exchangeOf(protocol, name)),
);
const REPLIES = [
  { sim: { status: 'live' }, days: [{ bytes: 2000 }] },
  { error: { id: 'gone', detail: '不存在' } },
  { code: 0, message: 'ok', data: { state: 'ACTIVE' } },
];

function expectReadable(body: string) {
  for (const reading of exchanges.map((exchange) => exchange.read(answerOf(body)))) {
    // Any exception becomes a problem, so only its words tell a bug from a refusal.
    if ('problem' in reading)
      expect(reading.problem).toMatch(/^(The reply is not|\w+ (gave|failed:)) /);
    else expect([typeof reading.succeeded, typeof reading.message]).toEqual(['boolean', 'string']);
  }
}

fuzzText("the text of a carrier's reply", {
  valid: REPLIES.map((reply) => JSON.stringify(reply)),
  parse: (body) => body,
  check: expectReadable,
  share: 0.5,
});

fuzzJson("the values of a carrier's reply", {
  valid: REPLIES,
  parse: (reply) => JSON.stringify(reply),
  check: expectReadable,
  share: 0.5,
});

fuzzText("a carrier's JSON", {
  valid: [`{"iccid":${ICCID},"rest":[1.5,"a",null]}`],
  parse: parseJson,
  check: (value) =>
    expect(JSON.stringify(parseJson(JSON.stringify(value)))).toBe(JSON.stringify(value)),
});

fuzzText('a call to the sandbox', {
  valid: ['', `{"iccid":"${ICCID}"}`],
  parse: parseObject,
  check: (parameters) => expect(Object.getPrototypeOf(parameters)).toBe(Object.prototype),
});

fuzzJson("the sandbox's configuration", {
  valid: [
    {
      limit: 5,
      latencyMs: 10,
      seed: 1,
      faults: { refuse: 0.5, broken: 0.1 },
      refusal: { code: 7 },
    },
    { script: [{ kind: 'pending', iccid: ICCID, times: 2 }], cards: { [ICCID]: { usedBytes: 1 } } },
  ],
  parse: parseConfig,
  refusal: BadConfig,
  check: (config) => expect(parseConfig(config)).toEqual(config),
});
