import { ImportForm, type Labels, optionsOf, REQUIRED, t } from 'ballast/console';
import type { ReactNode } from 'react';
import { type RestrictedRange, restrictionColumns } from '../restrictions/preview.tsx';
import { columnNames } from './columns.ts';
import { Changes, ImportedHotels, type Preview, rangeColumns } from './preview.tsx';

const MODES: Labels<'SET' | 'ADD'> = {
  SET: ['Set the totals', '覆盖总房量'],
  ADD: ['Add to the totals', '累加到总房量'],
};

export function similarIdsField(form: {
  check(name: 'allowSimilarIds', label: string): ReactNode;
}): ReactNode {
  return form.check(
    'allowSimilarIds',
    t('Treat similar ids as different, such as 1 and 01', '将相似 ID 视为不同，如 1 和 01'),
  );
}

export function newRoomLabels(): Record<string, string> {
  return { hotels: t('New hotels', '新酒店'), roomTypes: t('New room types', '新房型') };
}

export function StockImport(): ReactNode {
  return (
    <ImportForm<{ mode: string; allowSimilarIds: boolean }, Preview<RestrictedRange>>
      name="stock"
      description={t(
        'With the columns hotel_id, room_type_id, total, and date or from and to.',
        '需包含：酒店ID、房型ID、总数，以及日期（或开始日期和结束日期）。',
      )}
      columns={columnNames()}
      hasDates
      newIds={newRoomLabels()}
      initial={{ mode: '', allowSimilarIds: false }}
      fields={(form) => (
        <>
          {form.choice('mode', t('Mode', '导入方式'), optionsOf(MODES), REQUIRED)}
          {similarIdsField(form)}
        </>
      )}
      missing={({ mode }) =>
        mode
          ? undefined
          : t('Choose a mode to see what would change.', '选择导入方式后可预览变更。')
      }
      counts={{
        nights: t('Nights in the file', '文件包含的房晚'),
        created: t('New nights', '新增的房晚'),
        changed: t('Changed nights', '修改的房晚'),
      }}
      changes={['created', 'changed']}
      consequence={({ mode }) =>
        mode === 'ADD'
          ? t("The file's rooms are added to the totals.", '文件中的房量将累加到现有总房量。')
          : t(
              "The file's totals and restrictions replace the present ones.",
              '文件中的总房量和销售限制将覆盖现有的值。',
            )
      }
      preview={({ preview }) => (
        <Changes<RestrictedRange>
          preview={preview}
          columns={[...rangeColumns(), ...restrictionColumns(preview?.changes)]}
          unit={t('Nights', '房晚')}
        />
      )}
      after={({ preview }) => <ImportedHotels preview={preview} />}
    />
  );
}
