import { figure, Text, t, timeOf } from 'ballast/console';
import type { ReactNode } from 'react';

interface Pace {
  qpsInForce: number;
  closedUntil?: string | null;
}

/** What the carrier's throttling has made of a limit. Nothing while the limit is in force. */
export function PaceNote({ maxQps, pace }: { maxQps: number; pace: Pace }): ReactNode {
  const [now, most] = [figure(pace.qpsInForce), figure(maxQps)];
  return (
    <>
      {pace.qpsInForce < maxQps && (
        <Text component="div" size="sm" fw={600}>
          {t(
            `Lowered to ${now} of ${most} QPS, as the carrier throttled`,
            `因运营商限流，已从 ${most} QPS 降至 ${now} QPS`,
          )}
        </Text>
      )}
      {pace.closedUntil && (
        <Text component="div" size="sm" fw={600}>
          {t('The carrier asked to wait until', '运营商要求等待至')} {timeOf(pace.closedUntil)}
        </Text>
      )}
    </>
  );
}

/** A configured limit, with the pace in force under it where that differs. */
export function limitOf(limit: Pace & { maxQps: number }): ReactNode {
  return (
    <>
      {figure(limit.maxQps)}
      <PaceNote maxQps={limit.maxQps} pace={limit} />
    </>
  );
}
