import type { Catalog } from '../ui/catalog.ts';

export const WORKBOOK_MESSAGES: Catalog = {
  'The workbook is damaged or cut short: open it in a spreadsheet and save it again, or fetch it again.':
    '工作簿已损坏或不完整：请用表格软件打开后重新保存，或重新获取文件。',
  'The file is an old .xls workbook, or has a password: save it as .xlsx without a password, or as "CSV UTF-8".':
    '文件是旧版 .xls 工作簿，或设有密码：请另存为不带密码的 .xlsx，或“CSV UTF-8”。',
  'The file is in a format such as .ods, .xlsb or .numbers: save it as .xlsx or "CSV UTF-8".':
    '文件是 .ods、.xlsb 或 .numbers 等格式：请另存为 .xlsx 或“CSV UTF-8”。',
  'The file is a zip archive or a document, and no workbook: send the .xlsx or CSV file itself.':
    '文件是压缩包或文档，不是工作簿：请直接选择 .xlsx 或 CSV 文件。',

  'A workbook may have at most {}: split it, or save the sheet as "CSV UTF-8".':
    '工作簿超过上限（{0!}）：请拆分文件，或将工作表另存为“CSV UTF-8”。',
  '1 GiB when unpacked': '解压后 1 GiB',
  '200 times its size when unpacked': '解压后为原大小的 200 倍',
  '10,000 parts': '10,000 个内部文件',
  '250 sheets': '250 个工作表',
  '128 MiB of shared texts': '共享文本 128 MiB',
  '32 MiB of styles or names': '样式或名称 32 MiB',
  '1,048,576 rows in a sheet': '每个工作表 1,048,576 行',
  '500,000 merged ranges in a sheet': '每个工作表 500,000 个合并区域',
  '1 MiB in a row': '每行 1 MiB',
  '32,767 characters in a cell': '每个单元格 32,767 个字符',

  'The workbook is empty.': '工作簿是空的。',
  'The workbook has no sheet {}, only {}.': '工作簿中没有工作表 {0}，只有 {1}。',
  'The sheet {} cannot be read.': '无法读取工作表 {0}。',
  'Only the sheet {} is read, and not {}.': '只读取工作表 {0}，不读取 {1}。',
  'The sheets {} each have rows to import: name one with --sheet, and import each in turn.': [
    'The sheets {0} each have rows to import: name one under "Sheet" above, and import each in turn.',
    '工作表 {0} 都有可导入的数据：请在上方“工作表”中填写其中一个，并逐个导入。',
  ],
  'The only rows to import are hidden, in {}: unhide the sheet, or name it with --sheet.': [
    'The only rows to import are hidden, in {0}: unhide the sheet, or name it under "Sheet" above.',
    '可导入的数据只在隐藏的工作表 {0} 中：请取消隐藏，或在上方“工作表”中填写其名称。',
  ],

  'is a formula that was saved without its value: open the workbook in a spreadsheet, recalculate it, and save it again':
    '是没有保存计算结果的公式：请用表格软件打开工作簿，重新计算后再保存',
  'is a number that its cell may show as something else: format the column as text, and type the ids as they are meant':
    '是数字，而单元格可能将其显示为别的样子：请将该列设为文本格式，并按原样输入',
  "is a spreadsheet's date, which has no time zone: format the column as text, and write times such as {}":
    '是表格软件的日期，不带时区：请将该列设为文本格式，并按 {0} 的形式书写',
  'the date {} may have its day and month swapped, as a spreadsheet has left {} as text: import the original CSV file, or write all dates as YYYY-MM-DD.':
    '日期 {0} 的日和月可能被对调了，因为表格软件把 {1} 留作了文本：请导入原始 CSV 文件，或将所有日期写成 YYYY-MM-DD。',
};
