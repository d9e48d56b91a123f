import { t } from 'ballast/console';

/** The columns of inventory's files, each by a name that the server reads. */
export function columnNames(): Record<string, string> {
  const chinese = {
    hotel_id: '酒店ID',
    room_type_id: '房型ID',
    date: '日期',
    from: '开始日期',
    to: '结束日期',
    total: '总数',
    closed: '关房',
    out_of_order: '维修房',
    overbooking: '允许超售',
    min_nights: '最少连住晚数',
    closed_to_arrival: '禁止入住',
    closed_to_departure: '禁止离店',
    reason: '原因',
    weekdays: '适用星期',
    used: '已用',
    op_id: '操作ID',
    kind: '类型',
    qty: '数量',
    changed: '变更数量',
    remain: '剩余',
    outcome: '结果',
    key: '业务键',
    round: '轮次',
    check_in: '入住日期',
    check_out: '离店日期',
    expires_at: '过期时间',
  };
  return Object.fromEntries(Object.entries(chinese).map(([name, own]) => [name, t(name, own)]));
}
