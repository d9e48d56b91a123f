// What several pages need to know of carriers.
import type { ReactNode } from 'react';
import { query } from '../api/client.ts';
import { readAll, useRead } from '../api/use-load.ts';
import { graphql } from '../generated/gql.ts';
import { seesAll } from '../shell/session.ts';
import { ChoiceFilter } from '../ui/filters.tsx';
import { t } from '../ui/language.ts';
import type { Option } from '../ui/values.tsx';

const CARRIER_NAMES = graphql(`
  query CarrierNames($after: String) {
    page: carriers(first: 100, after: $after) { nodes { value: id label: name } pageInfo { ...More } }
  }
`);

export function useCarriers(): Option[] {
  const read = async (): Promise<Option[]> =>
    seesAll('gateway') ? readAll((after) => query(CARRIER_NAMES, { after })) : [];
  return useRead('carriers', read).data ?? [];
}

export function nameOfCarrier(carriers: Option[], id: string | null): string {
  if (!id) return t('All carriers', '全部运营商');
  return carriers.find(({ value }) => value === id)?.label ?? id;
}

export function withAllCarriers(carriers: Option[]): Option[] {
  return [{ value: '', label: nameOfCarrier(carriers, null) }, ...carriers];
}

export function CarrierFilter(): ReactNode {
  return <ChoiceFilter name="carrier" label={t('Carrier', '运营商')} options={useCarriers()} />;
}
