import { randomUUID } from 'node:crypto';
import type { ProtocolCall } from '../protocol.ts';
import type { Definition } from './definition.ts';
import type { Lookup } from './templates.ts';

function timestampOf(now: Date, { format, utcOffset }: Definition['timestamp']): string | number {
  // Midnight there is as far from midnight in UTC as its clocks are, the other way round.
  const aheadMs = -Date.parse(`1970-01-01T00:00:00${utcOffset ?? 'Z'}`);
  const local = new Date(now.getTime() + aheadMs).toISOString().slice(0, 19);
  switch (format) {
    case 'SECONDS':
      return Math.floor(now.getTime() / 1000);
    case 'MILLISECONDS':
      return now.getTime();
    case 'ISO':
      return local + (utcOffset ?? 'Z');
    case 'COMPACT':
      return local.replaceAll(/\D/g, '');
    case 'DATE_TIME':
      return local.replace('T', ' ');
  }
}

/** The values of one request. Each is the same wherever it is used. */
export function lookupOf(
  call: ProtocolCall,
  { timestamp, requestNumberDigits: digits }: Definition,
): Lookup {
  const values = new Map<string, unknown>([
    ['timestamp', timestampOf(call.now, timestamp)],
    ['requestNumber', call.requestNumber.padStart(digits, '0').slice(-digits)],
    ['uuid', randomUUID()],
    ['token', call.token],
  ]);
  for (const [name, value] of call.secrets) values.set(`secret.${name}`, value);
  for (const [name, value] of Object.entries(call.parameters)) values.set(`param.${name}`, value);
  return (name) => values.get(name);
}
