import { bytes, Code, t } from 'ballast/console';
import type { ReactNode } from 'react';

type Fact = [name: string, value: ReactNode];

/** What Ballast itself reads from a reply. Null where the reply did not fit the protocol. */
interface Data {
  state?: unknown;
  carrierState?: unknown;
  reference?: unknown;
  phoneNumber?: unknown;
  usedBytes?: unknown;
  verified?: unknown;
  pending?: unknown;
}

export function isPending(data: unknown): boolean {
  return (data as Data | null)?.pending === true;
}

/** Whether a built-in query succeeded without giving what it asks for. */
export function lacksItsFact(operation: string, data: unknown): boolean {
  const { state, carrierState, reference, phoneNumber, usedBytes, verified } = (data ?? {}) as Data;
  if (operation === 'QUERY_STATUS')
    return !carrierState && state !== 'ACTIVE' && state !== 'STOPPED';
  if (operation === 'LOOK_UP_CARD') return !(reference || phoneNumber || carrierState);
  if (operation === 'QUERY_USAGE') return usedBytes == null;
  return operation === 'QUERY_REAL_NAME' && verified == null;
}

export function block(text: string | null | undefined): ReactNode {
  return (
    text && (
      <Code block className="verbatim">
        {text}
      </Code>
    )
  );
}

export function dataFacts(data: unknown): Fact[] {
  const { usedBytes, state, carrierState } = (data ?? {}) as Data;
  const isNeither = state === null && typeof carrierState === 'string';
  return [
    [
      t('State', '状态'),
      isNeither &&
        t(`Neither active nor stopped: ${carrierState}`, `既非正常也非停机：${carrierState}`),
    ],
    [t('Data used', '已用流量'), typeof usedBytes === 'number' && bytes(usedBytes)],
    [t('What was read', '读取到的数据'), data != null && block(JSON.stringify(data, null, 2))],
  ];
}
