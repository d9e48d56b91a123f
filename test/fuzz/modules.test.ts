import * as fc from 'fast-check';
import { expect } from 'vitest';
import { fold } from '../../modules/error-classification/folding.ts';
import { maskMessage } from '../../modules/error-classification/masking.ts';
import { compilePattern } from '../../modules/error-classification/patterns.ts';
import { canonical } from '../../modules/idempotency/canonical.ts';
import { parseKey } from '../../modules/idempotency/header.ts';
import { dingtalk, feishu, wecom } from '../../modules/notifications/kinds/bots.ts';
import { relay } from '../../modules/notifications/kinds/relay.ts';
import { slack } from '../../modules/notifications/kinds/slack.ts';
import { webhook } from '../../modules/notifications/kinds/webhook.ts';
import { parseRelayFile, UnusableChannel } from '../../modules/notifications/relay-file.ts';
import { checkTarget } from '../../modules/notifications/targets.ts';
import { foldUsername, maskDocument } from '../../modules/passengers/identity.ts';
import { fromDecimal, toDecimal } from '../../modules/payments/money.ts';
import { toIccid } from '../../modules/stop-resume/iccid.ts';
import { boundsOfDay } from '../../modules/ticketing/days.ts';
import { newRun } from '../../modules/ticketing/run-input.ts';
import { layoutOf } from '../../modules/ticketing/seats/layout.ts';
import { classesOf } from '../../modules/ticketing/timetable.ts';
import { isTimeZone } from '../../server/core/input-rules.ts';
import { Fault, oneLine, parse, ValidationError } from '../../server/index.ts';
import { awkwardJson, awkwardText } from '../support/awkward.ts';
import { runInput } from '../support/railway.ts';
import { answerOf, fuzzJson, fuzzText, holds } from './fuzz.ts';

fuzzText('an Idempotency-Key', {
  valid: ['a-key', String.raw`"a \"quoted\" \\ key"`],
  parse: parseKey,
  refusal: Fault,
  check: (key) => expect(parseKey(JSON.stringify(key))).toBe(key),
});

holds('canonical JSON loses nothing', awkwardJson, (value) => {
  expect(JSON.parse(canonical(value))).toEqual(JSON.parse(JSON.stringify(value)));
});

fuzzText('a relay file', {
  valid: [
    `# A relay\nexport FAILURE_NOTIFICATION_ENABLED=true\r\nWEBHOOK_CONFIG_ID = '7' # why\n` +
      `WEBHOOK_EXTERNAL_TOKEN="${'hush'.repeat(8)}"\nWEBHOOK_SEND_URL=https://relay.invalid/a`,
  ],
  parse: (contents) => parseRelayFile(contents, ''),
  refusal: UnusableChannel,
  check: (target) => expect(checkTarget(relay, target)).toEqual(target),
});

const KINDS = [relay, webhook, wecom, dingtalk, feishu, slack];
fuzzText("a channel's reply", {
  valid: ['{"code":0,"data":true}', '{"errcode":45009}', '{"code":19001}', 'ok'],
  parse: (body) => KINDS.map((kind) => kind.judge(answerOf(body))),
  check(verdicts) {
    for (const { outcome, vendorCode = '0' } of verdicts)
      expect(`${outcome} ${vendorCode}`).toMatch(
        /^(ACCEPTED|NOT_SENT|REFUSED|THROTTLED|UNKNOWN) -?\d+$/,
      );
  },
});

fuzzText('a Retry-After header', {
  valid: ['120', '1.5', 'Thu, 01 May 2031 08:30:00 GMT'],
  parse: (value) => webhook.judge(answerOf('', 429, { 'retry-after': value })).waitSeconds,
  check: (seconds) => expect(seconds).not.toBeNaN(),
});

const SECRET = 'open/sesame';
const maskedLine = oneLine(500);
fuzzText('a message to mask', {
  valid: [`token="a b" Bearer x1.y2 https://u:p@h.invalid 密码：x +86 138 0013 8000 ${SECRET}`],
  parse: (text) => maskMessage(text, [SECRET]),
  check(masked) {
    expect(masked).not.toContain(SECRET);
    expect(maskedLine.safeParse(masked || 'empty').error).toBeUndefined();
  },
});

fuzzText('a pattern', {
  valid: [
    String.raw`^(?i:card)\s+[^\d（-）a-z[:punct:]]{2,}\x{FF21}$`,
    String.raw`\Q(a b)\E|(?P<n>\p{Han} ?\x41)`,
  ],
  parse: compilePattern,
  refusal: ValidationError,
  check: (pattern, source) => expect(pattern.test(fold(source))).toBeTypeOf('boolean'),
  share: 0.5,
});

holds('a folded text has no blank, and a folded username stays as it is', awkwardText, (text) => {
  expect(fold(text)).not.toMatch(/\s/);
  expect(foldUsername(foldUsername(text))).toBe(foldUsername(text));
});

holds('a masked document shows at most its last third', awkwardText, (number) => {
  const shown = maskDocument(number).slice('****'.length);
  expect(number.trim().endsWith(shown)).toBe(true);
  expect(Array.from(shown).length * 3).toBeLessThanOrEqual(Array.from(number).length);
});

fuzzText('an ICCID', {
  valid: ['89860000000000000001', ' 898600a0000000000001f '],
  parse: toIccid,
  check: (iccid) => expect(iccid).toMatch(/^[0-9A-Z]{18,22}$/),
});

fuzzText('an amount', {
  valid: ['12.05', '0.1', '999999999999.99'],
  parse: (text) => [fromDecimal(text)].find((amount) => !Number.isNaN(amount)),
  check: (amount, text) => expect(toDecimal(amount)).toBe(Number(text).toFixed(2)),
});

holds('an amount is read as it was written', fc.nat(10 ** 14 - 1), (amount) => {
  expect(fromDecimal(toDecimal(amount))).toBe(amount);
});

fuzzText('a time zone', {
  valid: ['Asia/Shanghai', 'America/Sao_Paulo', '+08:00', '-12:00'],
  parse: (zone) => (isTimeZone(zone) ? boundsOfDay('2031-05-01', zone) : undefined),
  check: ([start, end]) => expect(end.getTime() - start.getTime()).toBe(86_400_000),
  share: 0.3,
});

const withTimes = (name: string, value: unknown) =>
  name.endsWith('At') && typeof value === 'string' ? new Date(value) : value;
fuzzJson('a timetable with its seats and fares', {
  valid: [
    {
      ...runInput(undefined, ['A', 'B', 'C']),
      number: 'G1',
      carriages: [
        { number: 1, seatClass: 'FIRST', rows: 2 },
        { number: 2, seatClass: 'SECOND' },
      ],
    },
  ],
  parse: (run) => parse(newRun, JSON.parse(JSON.stringify(run), withTimes)),
  refusal: ValidationError,
  check(run) {
    const times = run.stops.map(({ departsAt }) => departsAt.getTime());
    expect(times).toEqual([...new Set(times)].sort((one, other) => one - other));
    const seats = classesOf(run).flatMap((name) => layoutOf(run.carriages, name).seats);
    expect(
      new Set(seats.map(({ carriage, row, letter }) => `${carriage} ${row} ${letter}`)).size,
    ).toBe(seats.length);
  },
});
