import type { Catalog } from 'ballast/console';
import { ALLOWANCE_MESSAGES } from './allowance-messages.ts';
import { LIST_MESSAGES } from './file-messages.ts';
import { ACTIONS, CARD_STATES, CHECKS, REQUEST_STATES } from './labels.ts';
import { TIMELINE_MESSAGES } from './timeline-messages.ts';

const REFUSALS: Catalog = {
  'must be 18 to 22 letters and digits': '必须是 18 到 22 位字母或数字',
  'iccid: must be 18 to 22 letters and digits': [
    'The ICCID must be 18 to 22 letters and digits.',
    'ICCID 必须是 18 到 22 位字母或数字。',
  ],
  'must be 3 to 20 digits, with or without a + before them': '必须是 3 到 20 位数字，可带前缀 +',
  'Another card of this carrier has this reference: check both cards.':
    '该运营商下已有另一张卡使用此编号：请核对这两张卡。',
  'The look-up by ICCID failed: {}': '按 ICCID 查询失败：{0}',
  'It gave {}, which is the reference of another card.': '查到的编号 {0} 属于另一张卡。',
  'The carrier gave no reference or phone number that this call can use. Check the ICCID and the carrier.':
    '运营商未返回此调用所需的编号或号码。请检查 ICCID 和运营商。',
  'The carrier calls the card "{}", which is neither active nor stopped.':
    '运营商返回的卡状态为“{0}”，既非正常也非停机。',
  'This card was stopped by hand: only a MANUAL resume by whoever stopped it, or by the reseller, switches it on.':
    '该卡已被手动停机：只有停机方或经销商手动复机才能恢复。',
  'This card has no stop of yours to lift: ask the reseller to resume it.':
    '该卡并非由您停机：请联系经销商复机。',
  'must be the id of a bulk switch': '必须是批量任务的 ID',
  'must be left out if iccids is given': [
    'cannot be used with a list',
    '不能与 ICCID 列表同时使用',
  ],
  'must be given, or else a filter': '必须填写，或改用筛选条件',
  'has no condition, so it matches every card: narrow it, or set allCards to true': [
    'has no condition, so it matches every card: narrow it',
    '没有任何条件，会匹配全部卡：请缩小范围',
  ],
  'must name a card': '必须至少包含一张卡',
  'must be at most {}': '最多为 {0}',
  'must name a check, or be left out': '必须至少选择一项查询，或留空',
  'must be at most {} days after from': [
    'must be at most {0} days after the start',
    '最多只能比开始时间晚 {0} 天',
  ],
  'must not be in the future, and it is {}: check your clock and the offset':
    '不能晚于当前时间（{0}）：请检查时钟和时区',
  'must not be before {}, as older records are not kept: leave this switch out, or raise stop_resume.records.kept_months':
    '不能早于 {0}，更早的记录不再保留：请略过此记录，或调大 stop_resume.records.kept_months',
  'must not be before {}, as older days are not kept: leave this reading out, or raise stop_resume.usage.kept_months':
    '不能早于 {0}，更早的每日用量不再保留：请略过此读数，或调大 stop_resume.usage.kept_months',
  'must be from 0 to {}': '必须在 0 到 {0} 之间',
  'must not be before from': ['must not be before the first day', '不能早于起始日'],
  'must be within {} days of from: ask for less, or export':
    '距起始日不能超过 {0} 天：请缩小范围，或改用导出',
  "must be a pool's name or id": '必须是流量池的名称或 ID',
  'How many whole months before the current one keep their usage by day.':
    '每日用量保留到本月之前的多少个整月。',
  'There is no card with that ICCID.': '没有此 ICCID 的卡。',
  'There is no bulk switch with that id.': '批量任务不存在。',
  'There is no switch request with that id.': '停复机请求不存在。',
  'There is a card with this ICCID, with or without a padding F, perhaps retired: use cardUpdate.':
    [
      'There is a card with this ICCID, perhaps retired. Search for it, to edit it or put it back.',
      '此 ICCID 的卡已存在（可能已退网）。请查找该卡，再编辑或恢复使用。',
    ],
  'A switch of this card has not ended, or is still to be checked: wait for that, or cancel one that waits.':
    '该卡有尚未结束或仍待核实的停复机请求：请等待其结束，或取消等待中的请求。',
  'This card cannot be switched: ask the reseller.': '该卡无法停复机，请联系服务商。',
  'This switch is not yours: ask the reseller to cancel it.':
    '该请求不是你发起的，请联系服务商取消。',
  'This card has another reason to be stopped, so only the reseller can cancel its stop.':
    '该卡另有停机原因，只有服务商可以取消此停机请求。',
  'The carrier refused the call.': '运营商拒绝了此次调用。',
  'The carrier gave no clear answer.': '运营商没有明确应答。',
  'The carrier cannot take the call now.': '运营商暂时无法受理。',
  'The card was in that state already.': '该卡已处于目标状态。',
  'The carrier does not know this card.': '运营商处没有此卡。',
  'This card is retired: put it back with cardUpdate.': [
    'This card is retired: put it back first.',
    '该卡已退网，请先恢复使用。',
  ],
  "This card's carrier has no baseUrl, so it cannot be called.": [
    "This card's carrier has no URL, so it cannot be called.",
    '该卡的运营商未配置地址，无法调用。',
  ],
  'The card {} is registered: switch it with cardStop or cardResume.': [
    'The card {0} is registered: stop or resume it on the Cards page.',
    '卡 {0} 已登记：请在“SIM 卡”页面停机或复机。',
  ],
  'This carrier has cards: retire them, or move them to another.':
    '该运营商下还有卡：请先将其退网，或转到其他运营商。',
  'This requestId was used for another request: choose a new one.': [
    'An earlier try was accepted with other values. Close this form, and see what became of it.',
    '此前的提交已被受理，且内容不同。请关闭此表单并查看其结果。',
  ],
  'This reportId was used for another report: choose a new one.': [
    'This id was used for another report: choose a new one.',
    '此 ID 已用于其他上报，请换一个。',
  ],
  'This switch may have reached the carrier, so it cannot be cancelled: to undo it, ask for the opposite one.':
    '该请求可能已到达运营商，无法取消：如需撤回，请发起相反的操作。',
  'This switch has ended, so there is nothing to cancel.': '该请求已结束，无需取消。',
};

const PROBLEMS: Catalog = {
  'The sender stopped in mid-call, before it had recorded a result.':
    '发送实例在调用途中停止，未能记录结果。',
  "The carrier's answer names no state.": '运营商的应答中没有状态。',
  'It did not land: the card is ACTIVE.': [
    'It did not take effect: the card is active.',
    '未生效：该卡状态为正常。',
  ],
  'It did not land: the card is STOPPED.': [
    'It did not take effect: the card is stopped.',
    '未生效：该卡状态为已停机。',
  ],
  'A later switch hides whether it landed: the card is {}.': [
    'A later switch hides whether it took effect.',
    '此后又有停复机操作，无法判断它是否生效。',
  ],
  'The carrier reported success without a state of ACTIVE or STOPPED.': [
    'The carrier reported success, but gave no state.',
    '运营商返回成功，但没有给出状态。',
  ],
  'The carrier reported success without a usedBytes of 0 or more.': [
    'The carrier reported success, but gave no usage.',
    '运营商返回成功，但没有给出用量。',
  ],
  'The carrier reported success without a verified of true or false.': [
    'The carrier reported success, but did not say whether the name is verified.',
    '运营商返回成功，但没有给出实名状态。',
  ],
  'Nothing is polled, as the carrier is switched off.': [
    'Nothing is polled, as the carrier is off.',
    '运营商已停用，不会轮询。',
  ],
  'Nothing is polled, as the carrier has no baseUrl.': [
    'Nothing is polled, as the carrier has no URL.',
    '运营商未配置地址，不会轮询。',
  ],
  'The quota cannot cover an interval of {} s: the checks under it need {} calls an hour, and it leaves them {}. Polling is spread over what is left until its reset. Raise the quota, or lengthen the intervals.':
    [
      'The checks under this quota need {1} calls an hour, and it leaves them {2}. Polling is spread over what is left. Raise the quota, or lengthen the intervals.',
      '共用此配额的查询每小时需要 {1} 次调用，而配额只够 {2} 次，轮询已按剩余配额放慢。请提高配额，或延长间隔。',
    ],
  'Nothing is polled until the quota is reset, as it has no room for polling.':
    '配额已无余量用于轮询，重置前不再轮询。',
  'The limit cannot cover an interval of {} s: the checks under it need {} calls a second, and it gives {}. Raise the limit, or lengthen the intervals.':
    [
      'The checks under this limit need {1} calls a second, and it gives {2}. Raise the limit, or lengthen the intervals.',
      '共用此限额的查询每秒需要 {1} 次调用，而限额只有 {2} 次。请提高限额，或延长间隔。',
    ],
};

const FILES: Catalog = {
  "is no carrier's code, name or id: the query carriers lists them": [
    "is no carrier's code or name: correct it, or add the carrier on the Gateway page",
    '不是任何运营商的编码或名称：请修正，或在“网关”页面添加该运营商',
  ],
  'may mean {} or {}: give the code': '可能是 {0}，也可能是 {1}：请填写编码',
  'the card {} is also on line {}, with another state: keep one of them.':
    '卡 {0} 也出现在第 {1} 行，且状态不同：请只保留一行。',
  'the card {} is also on line {}, with another carrier: keep one of them.':
    '卡 {0} 也出现在第 {1} 行，且运营商不同：请只保留一行。',
  'the card {} is registered under the carrier {}: correct the row, or move the card with cardUpdate.':
    [
      'the card {0} is registered under the carrier {1}: correct the row, or edit the card.',
      '卡 {0} 已登记在运营商 {1} 名下：请修正该行，或编辑该卡。',
    ],
  'its carrier has just been deleted.': '其运营商刚被删除。',
  ...LIST_MESSAGES,
  'the ICCID has only zeros after 15 digits. Check that no spreadsheet has rounded it.':
    'ICCID 第 15 位之后全是 0，请确认未被表格软件舍入。',
  'the card keeps another state than the file gives, as it has been switched, checked or corrected, or a switch is under way.':
    '该卡已有停复机、查询或修正记录，或有进行中的请求，因此保留现有状态，不采用文件中的状态。',
  'the card is retired, and stays as it is. cardUpdate puts it back.': [
    'the card is retired, and stays as it is. Open it to put it back.',
    '该卡已退网，保持不变。可打开该卡恢复使用。',
  ],
  'the card was registered or changed during the import, and was left as it is.':
    '该卡在导入期间被登记或修改，已保持不变。',
};

const SETTINGS: Catalog = {
  "How long an entry stays in a card's history.": '卡的变更历史保留多久。',
  'How often changes to the counts of cards are added up. The counts are always exact.':
    '多久汇总一次卡数的变动。卡数始终准确。',
  'The wait after a switch did not leave or was throttled. It doubles, up to 300 s.':
    '停复机请求未发出或被限流后的等待时间。逐次加倍，最长 300 秒。',
  'How long after a doubtful switch the carrier is first asked for the status.':
    '停复机结果未知时，多久之后首次向运营商查询状态。',
  'How late a doubtful switch may still land.': '结果未知的停复机最晚多久之后仍可能生效。',
  'How long past settle_seconds a status is asked for in vain before the switch fails.': [
    'Once a doubtful switch can no longer land, how long its status is asked for in vain before it fails.',
    '结果未知的停复机过了最晚生效时间仍查不到状态时，再查询多久才判定为失败。',
  ],
  'How often a doubtful switch that was shown not to have landed is sent again.':
    '结果未知的停复机经查询确认未生效后，最多重新发送几次。',
  'How long after the last failed switch one alert tells of all that failed.':
    '最后一个停复机请求失败多久之后，用一条告警汇总所有失败。',
  'How many months after the current one have their partition ready.':
    '提前为当月之后的几个月创建分区。',
  'How many whole months before the current one keep their records, in UTC.':
    '保留当月之前几个整月的记录（按 UTC）。',
  'How often coming months are created and expired ones dropped.':
    '多久创建一次后续月份的分区，并删除过期的分区。',
  "How many of a carrier's cards one check has under way at once.":
    '每个运营商的每项查询最多同时查询多少张卡。',
  'How long a poll waits for a permit before its card is read and queued again.':
    '轮询等待许可的最长时间，超时后重新读取该卡并排队。',
};

/** The fields of audit rows. */
const FIELDS: Catalog = {
  'Carrier id': ['Carrier', '运营商'],
  Retired: '已退网',
  Scene: ['Why', '原因'],
  'Switch request id': ['Switch', '停复机请求'],
  Used: ['Usage', '用量'],
  'Real name verified': '已实名',
  Check: '查询项',
  Checks: '查询项',
  Seconds: ['Interval', '间隔'],
  'Card count': ['Cards', '卡数'],
  'Skipped count': ['Left out', '已跳过'],
  'Retried count': ['Switches retried', '已重试的请求'],
  'Bulk id': ['Bulk switch', '批量停复机'],
  Cancelled: '已取消',
  'Cancelled count': ['Switches cancelled', '已取消的请求'],
  Created: ['New cards', '新增的卡'],
  Updated: ['Updated cards', '更新的卡'],
};

export const MESSAGES: Catalog = {
  ...TIMELINE_MESSAGES,
  ...ALLOWANCE_MESSAGES,
  ...REFUSALS,
  ...PROBLEMS,
  ...FILES,
  ...SETTINGS,
  ...FIELDS,
  ...ACTIONS,
  ...CARD_STATES,
  ...CHECKS,
  ...REQUEST_STATES,
};
