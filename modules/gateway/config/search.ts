import { type EntityManager, spellingsOf } from '../../../server/index.ts';
import {
  type Filter,
  findPage,
  omitNullish,
  type Page,
  type PageRequest,
  raw,
  sortKey,
  uuidFilter,
} from '../../../server/public/database.ts';
import { Carrier } from '../entities.ts';

const OPEN_CIRCUITS = 'select carrier_id from gateway_circuit where cause is not null';

export type CarrierFilter = Filter<{
  id: string;
  code: string;
  search: string;
  enabled: boolean;
  isOpen: boolean;
}>;

/** The filter for a carrier or group whose name or code has a text. Instances hold them all in memory, so they are few. */
export function namedLike(text: string | null | undefined): object {
  if (text == null) return {};
  const condition = '(strpos(lower(name), lower(?)) > 0 or strpos(lower(code), lower(?)) > 0)';
  return { [raw(condition, [text, text])]: [] };
}

export function listCarriers(
  em: EntityManager,
  { id, code, search, enabled, isOpen }: CarrierFilter,
  page: PageRequest,
): Promise<Page<Carrier>> {
  return findPage(em, Carrier, page, {
    where: [
      omitNullish({ id: uuidFilter(id), code: code == null ? null : spellingsOf(code), enabled }),
      namedLike(search),
      isOpen == null ? {} : { [raw(`id ${isOpen ? '' : 'not'} in (${OPEN_CIRCUITS})`)]: [] },
    ],
    keys: { code: sortKey.text },
    direction: 'asc',
  });
}
