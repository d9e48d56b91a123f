import { ImportForm, Link, t } from 'ballast/console';
import type { ReactNode } from 'react';

export function ImportCards(): ReactNode {
  return (
    <ImportForm
      name="cards"
      description={t(
        'Columns: iccid, carrier (its code or name), and any of state, phone_number, carrier_reference, tenant, labels, allowance (such as 500 MB) and pool. An empty cell changes nothing, and #none removes a value.',
        '列：iccid、carrier（运营商编码或名称），以及可选的状态、号码、运营商侧编号、租户、标签、流量限额（如 500 MB）和 pool（流量池名称）。空单元格不做修改，填 #none 可清除原值。',
      )}
      counts={{
        created: t('New cards', '新增的卡'),
        updated: t('Changed cards', '有变更的卡'),
        unchanged: t('Unchanged cards', '不变的卡'),
        repeated: t('Repeated rows', '重复的行'),
        moved: t('Cards that leave their tenant', '离开原租户的卡'),
        stopping: t('Cards that stop at once', '将立即停机的卡'),
      }}
      changes={['created', 'updated']}
      initial={{ carrier: '', trustZeros: false, allowSimilarIds: false }}
      newIds={{ tenants: t('New tenants', '新租户') }}
      fields={(form) => (
        <>
          {form.choice(
            'carrier',
            t('Carrier', '运营商'),
            { kind: 'carrier' },
            {
              description: t(
                "For a carrier's own list, whose rows name none.",
                '用于运营商导出的、没有运营商列的清单。',
              ),
            },
          )}
          {form.check('trustZeros', t('The last digits are right', '末尾数字无误'), {
            description: t(
              'Accepts many ICCIDs that look rounded, such as those with only zeros after 15 digits.',
              '接受大量看似被舍入的 ICCID，例如第 15 位之后全为 0 的。',
            ),
          })}
          {form.check(
            'allowSimilarIds',
            t('Treat similar ids as different, such as 1 and 01', '将相似 ID 视为不同，如 1 和 01'),
          )}
        </>
      )}
      consequence={() =>
        t(
          'No carrier is called, except to switch cards by their new allowance or pool.',
          '除按新的流量限额或流量池停复机外，不会调用运营商。',
        )
      }
      after={() => <Link to={{ page: 'cards' }}>{t('See the cards', '查看卡列表')}</Link>}
    />
  );
}
