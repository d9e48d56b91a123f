import type { Catalog } from 'ballast/console';

/** What the import says of a carrier's list, of rounded ICCIDs, and of a card's names and terms. */
export const LIST_MESSAGES: Catalog = {
  'the header lacks carrier. It must name the columns iccid, carrier, separated by commas, semicolons or tabs. For the cards of one carrier, give --carrier (carrier) instead.':
    [
      'the file has no column for the carrier: choose the "Carrier" above, or add the column.',
      '文件没有运营商列：请在上方选择“运营商”，或添加该列。',
    ],
  'is no known word for a state: write one of {}': '不是已知的状态：请填写 {0} 之一',
  'the carrier has cancelled the card. An import retires none: use cardRetire.': [
    'the carrier has cancelled the card. An import retires none: open the card to retire it.',
    '该卡已被运营商销户。导入不会让卡退网：请打开该卡办理退网。',
  ],
  'the card {} is also on line {}, with another value: keep one of them.':
    '卡 {0} 也出现在第 {1} 行，且内容不同：请只保留一行。',

  'has only zeros after 15 digits, as have too many here, so a spreadsheet has rounded it to a floating-point number: {}':
    [
      'has only zeros after 15 digits, as have too many here, so a spreadsheet has rounded it: format the column as text, and take the ICCIDs from their source again. If they are right, tick "The last digits are right"',
      '第 15 位之后全是 0，且这样的行过多，应是被表格软件舍入了：请将该列设为文本格式，并从来源重新获取。如果确实无误，请勾选“末尾数字无误”',
    ],
  'went through a floating-point number, which has rounded its last digits, as too many here show: {}':
    [
      'went through a floating-point number, which has rounded its last digits, as too many here show: keep ICCIDs as text, and take them from their source again. If they are right, tick "The last digits are right"',
      '曾被当作浮点数处理，末尾数字已被舍入（这样的行过多）：请以文本保存 ICCID，并从来源重新获取。如果确实无误，请勾选“末尾数字无误”',
    ],
  'went through a floating-point number, which cannot hold all its digits: keep ICCIDs as text, and take them from their source again':
    '曾被当作浮点数处理，而浮点数容纳不下全部数字：请以文本保存 ICCID，并从来源重新获取',
  'the ICCID looks like a floating-point number. Check that no program has rounded it.':
    'ICCID 看起来像浮点数，请确认未被程序舍入。',

  'must be an amount of data, such as 500 MB or 1.5 GB': '必须是流量值，例如 500 MB 或 1.5 GB',
  'has no unit: write one, as in 500 MB, or name the column allowance (MB)':
    '缺少单位：请写成 500 MB 这样，或将列名写成“流量限额(MB)”',
  'may mean {} or {}: write it in digits alone, in a unit that fits':
    '可能是 {0}，也可能是 {1}：请换用合适的单位，只用数字书写',
  'must be from 1 byte to 8191 TB: for no allowance, write #none':
    '必须在 1 字节到 8191 TB 之间：如不设限额，请填 #none',
  'the row has two allowances: keep one of them.': '该行有两个流量限额：请只保留一个。',
  'must be at most {} labels, each one line of up to 64 characters':
    '最多 {0} 个标签，每个为一行，不超过 64 个字符',
  'tenant {} is new, and looks like {}: spell them alike or, if they are two, give --allow-similar-ids or allowSimilarIds.':
    [
      'tenant {0} is new, and looks like {1}: spell them alike or, if they are two, tick "Treat similar ids as different".',
      '租户 {0} 是新的，但与 {1} 相似：请统一写法；如果确实不同，请勾选“将相似 ID 视为不同”。',
    ],
  'is the name of no pool: create it first, or remove the column':
    '不是任何流量池的名称：请先创建，或删除该列',
  "is for another carrier's cards: choose another pool": '属于其他运营商：请选择别的流量池',
  'the reference {} is also on line {}, for another card: check both cards.':
    '编号 {0} 也出现在第 {1} 行，且属于另一张卡：请核对这两张卡。',
  'the card {} of this carrier has the reference {}: check both cards.':
    '该运营商的卡 {0} 已使用编号 {1}：请核对这两张卡。',
  'Another card has just been given a reference of this file: import it again to see which.':
    '文件中的某个编号刚被另一张卡使用：请重新导入以查看是哪一个。',
  'a switch of the card {} has not ended, or is still to be checked, so its number and reference cannot change: wait for that, or remove the row.':
    '卡 {0} 有尚未结束或尚待核对的停复机请求，不能修改号码和编号：请等待，或删除该行。',
  "the file replaces the card's number or reference, under which its switches may be sent.":
    '文件将替换该卡原有的号码或运营商侧编号，停复机请求可能以它们发送。',
  'The new allowances and pools stop cards at once: {} in all.':
    '新的流量限额和流量池将使 {0} 张卡立即停机。',
};
