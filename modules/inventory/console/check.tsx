import {
  Alert,
  Empty,
  Filters,
  figure,
  Link,
  Loaded,
  QuickAction,
  query,
  Rows,
  t,
  useParams,
} from 'ballast/console';
import { type ReactNode, useState } from 'react';
import { HotelFilter } from './filters.tsx';
import { graphql } from './generated/gql.ts';
import type { HoldMismatchKind, LedgerCheckQuery } from './generated/graphql.ts';

const TIMEOUT_MS = 600_000;

const CHECK = graphql(`
  query LedgerCheck($hotelId: ID) {
    ledgerCheck(hotelId: $hotelId) {
      nightsChecked mismatchCount holdMismatchCount
      mismatches {
        hotelId roomTypeId date used held expectedUsed expectedHeld heldByRounds soldBeyondLimit
      }
      holdMismatches { kind hotelId key round holdId }
    }
  }
`);

type Findings = LedgerCheckQuery['ledgerCheck'];

function problemOf(kind: HoldMismatchKind): string {
  switch (kind) {
    case 'PARTIAL_GROUP':
      return t('Only part of its group was placed', '所在的组只有一部分占用成功');
    case 'WRONG_EXPIRY':
      return t('It would not be released at its expiry', '实际释放时间与过期时间不一致');
  }
}

function WrongNights(findings: Findings): ReactNode {
  const checked = figure(findings.nightsChecked);
  const wrong = figure(findings.mismatchCount - findings.holdMismatchCount);
  return (
    <>
      <Alert color="red">
        {t(
          `${wrong} of ${checked} nights differ from the ledger or the holds, or sold too much.`,
          `${checked} 个房晚中有 ${wrong} 个与流水或占用不一致，或超限售出。`,
        )}
      </Alert>
      <Rows
        name={t('Differences', '差异')}
        rows={findings.mismatches}
        empty={null}
        columns={[
          [
            t('Night', '房晚'),
            ({ hotelId: hotel, roomTypeId: room, date }) => (
              <Link to={{ page: 'inventory', tab: 'ledger', hotel, room, from: date, to: date }}>
                {hotel} · {room} · {date}
              </Link>
            ),
          ],
          [t('Used', '已用'), (row) => row.used],
          [t('Used by the ledger', '流水已用'), (row) => row.expectedUsed],
          [t('Held', '占用'), (row) => row.held],
          [t('Held by the ledger', '流水占用'), (row) => row.expectedHeld],
          [t('Held by live holds', '未结束的占用'), (row) => row.heldByRounds],
          [t('Sold beyond the limit', '超限售出'), (row) => row.soldBeyondLimit],
        ]}
      />
    </>
  );
}

function WrongHolds({ holdMismatchCount, holdMismatches }: Findings): ReactNode {
  const wrong = figure(holdMismatchCount);
  return (
    <>
      <Alert color="red">
        {t(
          `Holds or groups that are stored wrongly: ${wrong}.`,
          `有 ${wrong} 个占用或组的记录有误。`,
        )}
      </Alert>
      <Rows
        name={t('Wrong holds', '有误的占用')}
        rows={holdMismatches}
        empty={null}
        columns={[
          [t('Key', '业务键'), (row) => <Link opens={{ openHold: row.holdId }}>{row.key}</Link>],
          [t('Hotel', '酒店'), (row) => row.hotelId],
          [t('Round', '轮次'), (row) => row.round],
          [t('Problem', '问题'), (row) => problemOf(row.kind)],
        ]}
      />
    </>
  );
}

function CheckResult({ ledgerCheck: findings }: LedgerCheckQuery): ReactNode {
  const { nightsChecked, mismatchCount, holdMismatchCount } = findings;
  const checked = figure(nightsChecked);
  if (mismatchCount === 0) {
    return (
      <Alert color="green">
        {t(
          `All ${checked} nights agree with the ledger, the holds and the restrictions.`,
          `全部 ${checked} 个房晚与流水、占用和售卖限制一致。`,
        )}
      </Alert>
    );
  }
  return (
    <>
      {mismatchCount > holdMismatchCount && <WrongNights {...findings} />}
      {holdMismatchCount > 0 && <WrongHolds {...findings} />}
    </>
  );
}

/** It reads every entry, so it runs only when asked. */
export function Check(): ReactNode {
  const { hotel: hotelId } = useParams();
  const [run, setRun] = useState<{ hotelId?: string; data?: LedgerCheckQuery; error?: Error }>();
  const start = async (): Promise<undefined> => {
    setRun({ hotelId });
    await query(CHECK, { hotelId }, TIMEOUT_MS).then(
      (data) => setRun({ hotelId, data }),
      (error: Error) => setRun({ hotelId, error }),
    );
  };
  return (
    <>
      <Filters>
        <HotelFilter />
        <QuickAction needs="VIEWER" isPrimary label={t('Run the check', '开始对账')} run={start} />
      </Filters>
      {run && run.hotelId === hotelId ? (
        <Loaded load={run} retry={() => void start()}>
          {(data) => <CheckResult {...data} />}
        </Loaded>
      ) : (
        <Empty>
          {t(
            'Run the check to recompute the counts of all room types and nights from the ledger, and to check the holds.',
            '点击“开始对账”，按流水重新计算所有房型、所有日期的用量，并检查占用。',
          )}
        </Empty>
      )}
    </>
  );
}
