// The words of the routes for existing callers, whose users read Chinese.
import { type Fault, type UserError, ValidationError } from '../../server/index.ts';

export const MISSING_NAME = '酒店ID/房型ID/日期不可为空';

const OF_FIELD: Record<string, string> = {
  hotelId: '酒店ID必须是 1 到 256 个字符的单行 UTF-8 文本',
  roomTypeId: '房型ID必须是 1 到 256 个字符的单行 UTF-8 文本',
  date: '日期必须是存在的日期，格式为 YYYY-MM-DD',
  qty: '数量必须是 1 到 2147483647 的整数',
  opId: 'opId不可为空，且必须是不超过 256 个字符的文本',
  body: '请求体必须是 UTF-8 编码的 JSON 对象 {"date","qty","opId"}',
  query: '不读取查询参数，请将 {"date","qty","opId"} 放入 JSON 请求体',
};

const OF_CODE: Record<string, string> = {
  CONFLICT: '此opId已用于另一个操作，请使用新的opId',
  UNAUTHENTICATED: '缺少令牌，或令牌无效',
  FORBIDDEN: '此令牌无权操作该酒店的库存',
  LIMIT_EXCEEDED: '请求体过大',
  RATE_LIMITED: '请求过于频繁，请稍后使用相同的opId重试',
  OVERLOADED: '服务繁忙，请使用相同的opId重试',
  UNAVAILABLE: '服务暂不可用，请使用相同的opId重试',
  INTERNAL: '服务器内部错误',
};

export function messageOf(error: Fault | UserError): string {
  if (!(error instanceof ValidationError)) return OF_CODE[error.code] ?? `请求失败：${error.code}`;
  const fields = new Set(error.issues.map(({ path }) => path[0] ?? 'body'));
  return [...fields].map((field) => OF_FIELD[field] ?? `参数 ${field} 无效`).join('；');
}
