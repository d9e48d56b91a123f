// A switch through `carrierCall` would pass a registered card's lock, and leave no record.
import { ConflictError, type EntityManager, isUuid } from '../../server/index.ts';
import type { CallRequest } from '../gateway/index.ts';
import { carrierReference } from './card-values.ts';
import { Card } from './entities.ts';
import { spellingsOf, toIccid } from './iccid.ts';
import { OPERATION } from './states.ts';

/** Under any name, or as one, and at any depth, as carriers name their parameters differently. */
function textsIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value).trim()];
  return typeof value === 'object' && value !== null
    ? Object.entries(value).flatMap(([name, one]) =>
        Array.isArray(value) ? textsIn(one) : [name, ...textsIn(one)],
      )
    : [];
}

export async function refuseDirectSwitch(
  em: EntityManager,
  { carrierId, operation, parameters }: CallRequest,
): Promise<void> {
  if (!Object.values(OPERATION).includes(operation)) return;
  const texts = textsIn(parameters);
  const words = [...new Set(texts.flatMap((text) => text.split(/[^0-9a-z]+/i)))];
  const listed = texts.flatMap((text) => [text, ...text.split(/[\s,;|]+/)]);
  const references = [...new Set([...listed, ...words])].filter(
    (text) => carrierReference.safeParse(text).success,
  );
  const numbers = words.filter((word) => /^\d{3,20}$/.test(word));
  const parts = texts.flatMap((text) => text.split(/[,;|\n]/));
  const iccids = [...words, ...parts].flatMap((text) => toIccid(text) ?? []);
  const card = await em.findOne(Card, {
    retiredAt: null,
    $or: [
      { iccid: iccids.flatMap(spellingsOf) },
      { phoneNumber: numbers.flatMap((digits) => [digits, `+${digits}`]) },
      // A reference means something only at its own carrier.
      ...(isUuid(carrierId) ? [{ carrierId, carrierReference: references }] : []),
    ],
  });
  if (!card) return;
  throw new ConflictError(
    `The card ${card.iccid} is registered: switch it with cardStop or cardResume.`,
  );
}
