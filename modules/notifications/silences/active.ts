import type { Transaction } from '../../../server/index.ts';
import { matches, type ReportFacts } from '../matcher.ts';
import type { Silence } from './entities.ts';

/** Which silence holds a notification back, and until when. */
export interface Hold {
  silenceId: string;
  heldUntil: Date;
}

export type HoldRule = (notification: ReportFacts & { channel: string }) => Hold | undefined;

export const IS_IN_FORCE = `starts_at <= statement_timestamp()
  and (ends_at is null or ends_at > statement_timestamp())`;

type Row = Pick<Silence, 'id' | 'tenantIds' | 'severities' | 'reasons' | 'origins' | 'channels'> & {
  endsAt: string;
};

/** What the silences hold back just now. */
export async function readHoldRule(transaction: Transaction): Promise<HoldRule> {
  const silences = await transaction.query<Row>(
    `select id, tenant_ids as "tenantIds", severities, reasons, origins, channels, ends_at as "endsAt"
     from notifications_silence where ${IS_IN_FORCE} order by ends_at desc`,
  );
  return (notification) => {
    const { origin, severity, channel } = notification;
    if (origin === 'TEST' || origin === 'SUMMARY') return undefined;
    const silence = silences.find(
      (one) =>
        matches(one, notification) &&
        (one.channels?.includes(channel) ?? true) &&
        (severity !== 'CRITICAL' || one.severities),
    );
    return silence && { silenceId: silence.id, heldUntil: new Date(silence.endsAt) };
  };
}
