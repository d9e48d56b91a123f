import type { Catalog } from '../ui/catalog.ts';

const AS_TEXT = 'format the column as text, and take the ids from their source again';
const AS_TEXT_IN_CHINESE = '请将该列设为文本格式，并从来源重新获取';
const IF_RIGHT = '. If it is right, give --allow-similar-ids or allowSimilarIds';

const DAMAGES: [cause: string, inChinese: string, advice?: [string, string]][] = [
  [
    'is a number that a spreadsheet has rounded into scientific notation, and its digits are lost',
    '已被表格软件转成科学计数法，数字已丢失',
  ],
  [
    'is a number that a spreadsheet has rounded, and its last digits are lost',
    '已被表格软件舍入，末尾数字已丢失',
  ],
  ['is a number that a spreadsheet has grouped in thousands', '已被表格软件加上千位分隔符'],
  ['is a number that a spreadsheet has made of an id', '已被表格软件转成数字'],
  ['is a date that a spreadsheet has made of an id', '已被表格软件转成日期'],
  [
    'has characters that were lost in saving',
    '有字符在保存时丢失',
    [
      'take the ids from their source again, and save the file as UTF-8 or as a workbook',
      '请从来源重新获取，并将文件保存为 UTF-8 或 Excel 工作簿',
    ],
  ],
];

/** Each cause comes with or without the id that it was, and the way to let it in. */
function wordingsOf([cause, inChinese, advice]: (typeof DAMAGES)[number]): [
  string,
  Catalog[string],
][] {
  const [todo, todoInChinese] = advice ?? [AS_TEXT, AS_TEXT_IN_CHINESE];
  const alone = [`${cause}: ${todo}`, `${inChinese}：${todoInChinese}`] as const;
  const beside = [
    `${cause}; it was probably {}: ${todo}`,
    `${inChinese}，原来可能是 {0}：${todoInChinese}`,
  ] as const;
  return [alone, beside].flatMap(([english, chinese]): [string, Catalog[string]][] => [
    [english, chinese],
    [
      english + IF_RIGHT,
      [
        `${english.replace('{}', '{0}')}. If it is right, tick "Treat similar ids as different"`,
        `${chinese}。如果确实无误，请勾选“将相似 ID 视为不同”`,
      ],
    ],
  ]);
}

/** What is said of an id that a spreadsheet has damaged. */
export const ID_MESSAGES: Catalog = {
  ...Object.fromEntries(DAMAGES.flatMap(wordingsOf)),
  'has only spaces or invisible characters: fill it in': '只有空格或不可见字符：请填写',
  'may mean any of {}: write it exactly as one of them is stored':
    '可能指 {0} 中的任何一个：请与其中之一写得完全一致',
  'This import may have {} new ids in a column: split the file.':
    '每次导入的每列最多有 {0} 个新 ID，请拆分文件。',
};
