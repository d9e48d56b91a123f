// The columns of a card list, under the names that people and carriers give them.
import type { Importer, Row } from '../../../server/index.ts';

/** Letter case, spaces and underscores do not count, so each word here has many spellings. */
export const words = (...lists: string[]): string[] => lists.flatMap((list) => list.split(' '));

// Not 套餐流量 or "data plan": what a carrier sells is not where the reseller wants a card stopped.
// Nor 流量阈值, which is where the carrier alerts.
const ALLOWANCE = words(
  'allowance data_allowance monthly_allowance data_limit data_cap',
  '流量限额 流量额度 流量上限 月流量限额 限额 额度',
);

function allowanceIn(units: string): string[] {
  return words(units).flatMap((unit) =>
    ALLOWANCE.flatMap((name) =>
      [unit, `(${unit})`, `[${unit}]`, `/${unit}`, `in ${unit}`, `(单位:${unit})`].map(
        (ending) => name + ending,
      ),
    ),
  );
}

const CARD_NUMBER = words('卡号 sim卡号');

const COLUMNS = {
  iccid: [
    ...words('sim_iccid card_iccid iccid_number iccid号 iccid号码 iccid卡号'),
    ...CARD_NUMBER,
    ...words('iccid编号 iccid码 sim卡iccid 卡iccid 物联卡iccid iccid_no'),
  ],
  carrier: words(
    'carrier_code carrier_name carrier_id operator',
    '运营商编码 运营商代码 运营商id 运营商 运营商名称 所属运营商 归属运营商 運營商',
  ),
  state: words(
    'card_state card_status sim_state sim_status status',
    '卡状态 卡片状态 sim卡状态 sim状态 状态 生命周期状态 生命周期 号码状态 当前状态 狀態',
  ),
  carrier_state: [],
  // Switches may be sent under these, so no vague name such as "phone" or "reference" is read.
  phone_number: words(
    'msisdn phone_no mobile_number',
    'msisdn号 msisdn号码 接入号 接入号码 物联网号码 物联卡号码 物联卡号 服务号码 号码 手机号 手机号码',
  ),
  /** The ICCID, or beside a column of those the phone number. */
  card_number: CARD_NUMBER,
  carrier_reference: words('carrier_ref 运营商侧编号 运营商卡编号'),
  // Not "customer" or 客户: in a carrier's list that is the reseller itself.
  tenant: words('tenant_id 租户 租户id 租户编码 租户编号 所属租户'),
  labels: words('label tags tag 标签'),
  // Not 流量池 or 共享池: in a carrier's list those are the carrier's own.
  pool: words('pool_name data_pool'),
  allowance: ALLOWANCE,
  allowance_bytes: allowanceIn('bytes byte b 字节'),
  allowance_kb: allowanceIn('kb kib k'),
  allowance_mb: allowanceIn('mb mib m 兆'),
  allowance_gb: allowanceIn('gb gib g'),
};

export type CardColumn = keyof typeof COLUMNS;

export function layoutOf(hasCarrier: boolean): Importer<CardColumn>['layout'] {
  const shared = { columns: COLUMNS, digitsOnly: 'iccid' } as const;
  if (hasCarrier) return { ...shared, needs: [['iccid']] };
  const advice = { carrier: 'For the cards of one carrier, give --carrier (carrier) instead.' };
  return { ...shared, needs: [['iccid', 'carrier']], advice };
}

/** Lists write a dash where they have nothing. An export marks a true dash as text. */
export function isBlank<Column extends string>(row: Row<Column>, column: Column): boolean {
  const text = row.cells[column];
  return text === '' || (/^(?:-{1,3}|—{1,2})$/.test(text) && !row.guarded?.includes(column));
}

/** What databases and people write for no value. */
export const NO_VALUE: RegExp = /^(?:n\/a|null|none|\\N|\/|无)$/i;

/** For a cell of free text, where such a word would pass for a value. */
export function hasNoValue(row: Row<CardColumn>, column: CardColumn): boolean {
  const isWord = NO_VALUE.test(row.cells[column]) && !row.guarded?.includes(column);
  return isWord || isBlank(row, column);
}
