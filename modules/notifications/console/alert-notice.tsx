import { Alert, POLLED, Text, t, useLoad } from 'ballast/console';
import type { ReactNode } from 'react';
import { ALERT_DELIVERY, troubleOf } from './alert-delivery.ts';

/** Says where Ballast's own alerts go, and what keeps them from anybody. */
export function AlertNotice(): ReactNode {
  const delivery = useLoad(ALERT_DELIVERY, {}, POLLED).data?.alertDelivery;
  if (!delivery) return null;
  const { isWorking, channels, unmatchedRoutes } = delivery;
  const { working = [], others = [] } = Object.groupBy(channels, ({ state }) =>
    state === 'WORKING' ? 'working' : 'others',
  );
  const names = working.map(({ name }) => name).join(', ');
  const lines = [
    ...(isWorking
      ? [t(`Ballast's own alerts go to ${names}.`, `Ballast 自身的告警发往 ${names}。`)]
      : []),
    ...others.map(troubleOf),
    ...unmatchedRoutes.map((name) =>
      t(
        `The route ${name} is for Ballast itself, but its other conditions match no alert.`,
        `路由 ${name} 指定了 Ballast 自身，但其他条件不匹配任何告警。`,
      ),
    ),
  ].map((line) => (
    <Text key={line} size="sm" c={isWorking ? 'dimmed' : undefined}>
      {line}
    </Text>
  ));
  if (isWorking) return <div>{lines}</div>;
  const title = t("Ballast's own alerts reach nobody", 'Ballast 自身的告警无人接收');
  return (
    <Alert color="red" p="sm" role="status" title={title}>
      {lines}
    </Alert>
  );
}
