import { type Column, t } from 'ballast/console';
import type { Range } from '../files/preview.tsx';
import { type Restrictions, restrictionsText } from './words.ts';

/** Both are unset where a file leaves the restrictions as they are. */
export interface RestrictedRange extends Range {
  oldRestrictions?: Restrictions | null;
  restrictions?: Restrictions | null;
}

/** None for a file that changes only totals. */
export function restrictionColumns(changes: RestrictedRange[] = []): Column<RestrictedRange>[] {
  if (!changes.some(({ restrictions }) => restrictions)) return [];
  const text = (night?: Restrictions | null): string =>
    (night && restrictionsText(night)) || t('none', '无');
  return [
    [
      t('Restrictions', '销售限制'),
      ({ oldRestrictions, restrictions }) =>
        restrictions && (
          <span>
            {text(oldRestrictions)} → <b>{text(restrictions)}</b>
          </span>
        ),
    ],
  ];
}
