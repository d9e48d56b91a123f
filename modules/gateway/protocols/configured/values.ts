import { randomUUID } from 'node:crypto';
import { billingPeriodAt } from '../../billing-periods.ts';
import type { ProtocolCall } from '../protocol.ts';
import type { Definition } from './definition.ts';
import type { Lookup } from './templates.ts';
import { offsetAt, writeTime } from './times.ts';

export const TIMES = ['timestamp', 'periodStart', 'periodEnd', 'nextPeriodStart'];

/** The values of one request. Each is the same wherever it is used. */
export function lookupOf(
  call: ProtocolCall,
  { timestamp, requestNumberDigits: digits }: Definition,
): Lookup {
  const values = new Map<string, unknown>([
    ['requestNumber', call.requestNumber.padStart(digits, '0').slice(-digits)],
    ['uuid', randomUUID()],
    ['token', call.token],
  ]);
  for (const [name, value] of call.secrets) values.set(`secret.${name}`, value);
  for (const [name, value] of Object.entries(call.tokenValues ?? {})) {
    values.set(`token.${name}`, value);
  }
  for (const [name, value] of Object.entries(call.parameters)) values.set(`param.${name}`, value);
  const now = call.now.getTime();
  const { timeZone = 'UTC', billingDay = 1 } = call;
  return (name, format = timestamp.format) => {
    if (!TIMES.includes(name)) return values.get(name);
    if (name === 'timestamp') return writeTime(now, format, timestamp.utcOffset ?? 'Z');
    const { startsAt, endsAt } = billingPeriodAt(now, { billingDay, timeZone });
    const start = name === 'periodStart' ? startsAt : endsAt;
    const at = name === 'periodEnd' ? start - 1 : start;
    return writeTime(at, format, offsetAt(at, timeZone));
  };
}
