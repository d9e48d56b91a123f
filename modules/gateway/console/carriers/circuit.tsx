import {
  type Changes,
  changes,
  explain,
  Link,
  mutate,
  type Outcome,
  outcome,
  PageOfRows,
  QuickAction,
  Tag,
  Text,
  t,
  tagOf,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from '../generated/gql.ts';
import { CIRCUIT_CAUSES } from '../labels.ts';
import { carrierView } from '../views.ts';
import type { Carrier } from './values.ts';

const CHANGED = graphql(`
  subscription CircuitChanged($after: String!) { carrierCircuitChanged(after: $after) { cursor } }
`);
const OPEN = graphql(`
  query OpenCircuits($after: String) {
    page: carriers(circuitOpen: true, first: 10, after: $after) {
      nodes { id name enabled circuit { cause problem openedAt nextProbeAt awaitsCall } }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);
const PROBE = graphql(`
  mutation CarrierProbe($input: IdInput!) {
    result: carrierProbe(input: $input) { __typename ...Refusal ... on Carrier { name } }
  }
`);

/** Probes move the next probe's time, and are no event. */
export function followCircuits(): { on: Changes[]; everyMs: number } {
  return { on: [changes(CHANGED, {})], everyMs: 5000 };
}

type Shown = Pick<Carrier, 'id' | 'enabled' | 'circuit'>;

export function circuitOf({ circuit }: Shown): ReactNode {
  const { cause, problem, openedAt, nextProbeAt, awaitsCall } = circuit;
  if (!cause) return <Tag tone="good">{t('Closed: calls go', '未熔断，正常调用')}</Tag>;
  return (
    <div>
      {tagOf(CIRCUIT_CAUSES, cause)}
      <Text size="xs">{explain(problem)}</Text>
      <Text size="xs" c="dimmed">
        {t('Since', '始于')} {timeOf(openedAt)} ·{' '}
        {awaitsCall ? (
          t('The next call is the probe', '下一次调用即为探测')
        ) : (
          <>
            {t('Next probe by', '下次探测不晚于')} {timeOf(nextProbeAt)}
          </>
        )}
      </Text>
    </div>
  );
}

async function probe(id: string): Promise<Outcome> {
  const { name } = await mutate(PROBE, { id });
  return outcome.pending(
    t(
      `Trying ${name} again. Work that waits for it goes on if it answers.`,
      `正在重新尝试 ${name}。若其正常响应，等待中的任务将继续。`,
    ),
  );
}

export function ProbeAction({ carrier }: { carrier: Pick<Shown, 'id' | 'enabled'> }): ReactNode {
  if (!carrier.enabled) return null;
  return (
    <QuickAction
      needs="OPERATOR"
      label={t('Probe now', '立即探测')}
      run={() => probe(carrier.id)}
    />
  );
}

/** Shows nothing while every circuit is closed. */
export function OpenCircuits(): ReactNode {
  const { data } = useLoad(OPEN, { after: useParams().afterCircuit }, followCircuits());
  if (!data?.page.totalCount) return null;
  return (
    <PageOfRows
      name={t('Open circuits', '已熔断的运营商')}
      page={data.page}
      cursor="afterCircuit"
      empty=""
      columns={[
        [t('Carrier', '运营商'), (row) => <Link to={carrierView(row.id)}>{row.name}</Link>],
        [t('Circuit', '熔断状态'), circuitOf],
        ['', (row) => <ProbeAction carrier={row} />],
      ]}
    />
  );
}
