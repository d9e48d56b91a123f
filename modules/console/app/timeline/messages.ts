import type { Catalog } from '../ui/catalog.ts';

/** The host's own entries. */
export const MESSAGES: Catalog = {
  'An audited change was made: {}.': '发生了一次受审计的变更：{0}。',
  'The job {} was queued, and waits.': '任务 {0} 已排队，正在等待。',
  'The job {} has failed, and waits for another try.': '任务 {0} 失败，等待重试。',
  'The job {} is running.': '任务 {0} 正在运行。',
  'The job {} has failed for good.': '任务 {0} 最终失败。',
  'The module {} has more than a timeline reads, so entries may be missing.':
    '模块 {0} 的记录超出了时间线的读取上限，可能有遗漏。',
  "The module {} could not be read, so entries may be missing. The server's log says why.":
    '未能读取模块 {0}，可能有遗漏。原因见服务器日志。',
};
