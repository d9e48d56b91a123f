import {
  ChoiceFilter,
  Filters,
  figure,
  ImportForm,
  type Labels,
  labelOf,
  oneOf,
  optionsOf,
  t,
  tagOf,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import type { LedgerEntryOutcome, StockOpKind } from '../generated/graphql.ts';
import { KINDS, OUTCOMES } from '../labels.ts';
import { columnNames } from './columns.ts';
import {
  type Change,
  Changes,
  ImportedHotels,
  oldAndNew,
  type Preview,
  type Range,
  rangeColumns,
} from './preview.tsx';
import { newRoomLabels, similarIdsField } from './stock-import.tsx';

const FILES: Labels<keyof typeof FORMS> = {
  counts: ['Opening counts', '期初数量'],
  operations: ['Finished operations', '已完成的操作'],
  holds: ['Live holds', '有效的占用'],
};

type Count = Range & { oldUsed: number | null; used: number };
type Operation = Change & {
  opId: string;
  kind: StockOpKind;
  outcome: LedgerEntryOutcome;
  date: string;
  qty: number;
};
type Stay = { roomTypeId: string; round: number; checkIn: string; checkOut: string; qty: number };
type Hold = Change & Stay & { key: string; old: Stay | null };
type Options = { allowSimilarIds: boolean };

function Counts(): ReactNode {
  return (
    <ImportForm<Options, Preview<Count>>
      name="cutover-counts"
      description={t(
        'With the columns hotel_id, room_type_id, date, used, and optionally total. Used includes the live holds.',
        '需包含：酒店ID、房型ID、日期、已用，可选：总数。“已用”须包含有效的占用。',
      )}
      columns={columnNames()}
      hasDates
      withoutImportId
      initial={{ allowSimilarIds: false }}
      fields={similarIdsField}
      newIds={newRoomLabels()}
      counts={{ changed: t('Changed nights', '修改的房晚') }}
      changes={['changed']}
      preview={({ preview }) => (
        <Changes<Count>
          preview={preview}
          unit={t('Nights', '房晚')}
          columns={[
            ...rangeColumns(),
            [t('Used', '已用'), ({ oldUsed, used }) => oldAndNew(oldUsed, used)],
          ]}
        />
      )}
      after={({ preview }) => <ImportedHotels preview={preview} />}
    />
  );
}

function Operations(): ReactNode {
  return (
    <ImportForm<Options, Preview<Operation>>
      name="cutover-operations"
      description={t(
        'With the columns op_id, kind, hotel_id, room_type_id, date, qty, changed, remain, and optionally outcome.',
        '需包含：操作ID、类型、酒店ID、房型ID、日期、数量、变更数量、剩余，可选：结果。',
      )}
      columns={columnNames()}
      hasDates
      withoutImportId
      initial={{ allowSimilarIds: false }}
      fields={similarIdsField}
      newIds={newRoomLabels()}
      counts={{ added: t('New operations', '新增的操作') }}
      changes={['added']}
      preview={({ preview }) => (
        <Changes
          preview={preview}
          unit={t('Operations', '操作')}
          columns={[
            [t('Date', '日期'), ({ date }) => date],
            ['opId', ({ opId }) => opId],
            [t('Operation', '操作'), ({ kind, qty }) => `${labelOf(KINDS, kind)} ${figure(qty)}`],
            [t('Outcome', '结果'), ({ outcome }) => tagOf(OUTCOMES, outcome)],
          ]}
        />
      )}
      after={({ preview }) => <ImportedHotels preview={preview} tab="ledger" />}
    />
  );
}

function stayText({ checkIn, checkOut, qty, round }: Stay): string {
  return `${checkIn} – ${checkOut} × ${figure(qty)}${t(`, round ${round}`, `，第 ${round} 轮`)}`;
}

function Holds(): ReactNode {
  return (
    <ImportForm<Options, Preview<Hold>>
      name="cutover-holds"
      description={t(
        'With the columns hotel_id, key, round, room_type_id, check_in, check_out, qty, and optionally expires_at.',
        '需包含：酒店ID、业务键、轮次、房型ID、入住日期、离店日期、数量，可选：过期时间。',
      )}
      columns={columnNames()}
      hasDates
      withoutImportId
      initial={{ allowSimilarIds: false }}
      fields={similarIdsField}
      newIds={newRoomLabels()}
      counts={{ changed: t('New or replaced holds', '新增或替换的占用') }}
      changes={['changed']}
      preview={({ preview }) => (
        <Changes
          preview={preview}
          unit={t('Holds', '占用')}
          columns={[
            [t('Key', '业务键'), ({ key }) => key],
            [t('Stay', '入住信息'), stayText],
            [
              t('Replaces', '被替换的占用'),
              ({ old }) => (old ? `${old.roomTypeId}, ${stayText(old)}` : t('none', '无')),
            ],
          ]}
        />
      )}
      after={({ preview }) => <ImportedHotels preview={preview} tab="holds" />}
    />
  );
}

const FORMS = { counts: Counts, operations: Operations, holds: Holds };

export function CutoverImports(): ReactNode {
  const file = oneOf(FILES, useParams().file) ?? 'counts';
  const Form = FORMS[file];
  return (
    <>
      <Filters>
        <ChoiceFilter
          name="file"
          label={t('Kind of file', '文件类型')}
          options={optionsOf(FILES)}
          value={file}
        />
      </Filters>
      <Form />
    </>
  );
}
