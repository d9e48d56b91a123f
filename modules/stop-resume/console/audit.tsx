import {
  type AuditAction,
  type AuditRow,
  bytes,
  duration,
  Link,
  Mention,
  t,
} from 'ballast/console';
import type { ReactNode } from 'react';

const card = ({ target }: AuditRow): ReactNode => <Mention kind="card" id={target} />;
const carrier = ({ target }: AuditRow): ReactNode => <Mention kind="carrier" id={target} />;
const pool = ({ target }: AuditRow): ReactNode => <Mention kind="cardPool" id={target} />;
const bulk = ({ target }: AuditRow): ReactNode => (
  <Link to={{ page: 'cards', tab: 'bulks', bulk: target }}>{t('Bulk switch', '批量停复机')}</Link>
);
const switches = (): ReactNode => (
  <Link to={{ page: 'cards', tab: 'switches' }}>{t('Switches', '停复机')}</Link>
);
const fleet = (): ReactNode => <Link to={{ page: 'cards' }}>{t('Cards', 'SIM 卡')}</Link>;

function value(field: string, given: unknown): ReactNode {
  const id = String(given);
  if (field === 'carrierId') return <Mention kind="carrier" id={id} />;
  if (field === 'poolId' && given) return <Mention kind="cardPool" id={id} />;
  if (field === 'allowanceBytes' && given) return bytes(Number(given));
  if (field === 'seconds') return duration(Number(given));
  if (field !== 'switchRequestId') return undefined;
  return <Link to={{ page: 'cards', tab: 'switches', switch: id }}>{t('Open', '查看')}</Link>;
}

const of = (target: AuditAction['target'], english: string, chinese: string): AuditAction => ({
  label: t(english, chinese),
  target,
  value,
});

export const auditActions = (): Record<string, AuditAction> => ({
  cardStop: of(card, 'Card stop requested', '请求停机'),
  cardResume: of(card, 'Card resume requested', '请求复机'),
  cardRefresh: of(card, 'Card refreshed', '刷新卡'),
  cardUpdate: of(card, 'Card changed', '修改卡'),
  cardRetire: of(card, 'Card retired', '办理卡退网'),
  cardBulkUpdate: of(fleet, 'Terms of cards set', '批量设置额度'),
  cardPoolCreate: of(pool, 'Pool added', '添加流量池'),
  cardPoolUpdate: of(pool, 'Pool changed', '修改流量池'),
  cardPoolDelete: of(pool, 'Pool deleted', '删除流量池'),
  cardImport: of(fleet, 'Cards imported', '导入卡'),
  switchRequestCancel: of(card, 'Switch cancelled', '取消停复机请求'),
  switchRequestBulkRetry: of(switches, 'Failed switches retried', '重试失败的停复机请求'),
  cardBulkSwitch: of(bulk, 'Bulk switch started', '发起批量停复机'),
  cardBulkSwitchCancel: of(bulk, 'Bulk switch cancelled', '取消批量停复机'),
  carrierPollingSet: of(carrier, 'Polling set', '设置轮询'),
  carrierSwitchIntervalSet: of(carrier, 'Switch interval set', '设置停复机间隔'),
});
