import { pick } from '../../server/index.ts';
import type { ReadableTopic } from '../../server/public/work.ts';
import type { HoldEvent } from './hold-events.ts';
import type { Inventory as Service } from './service.ts';

const MEMBERS = [
  'applyOne',
  'applyMany',
  'placeHold',
  'placeHolds',
  'moveHold',
  'extendHold',
  'confirmHold',
  'confirmHolds',
  'releaseHold',
  'releaseHolds',
] as const;

/** `deps.inventory`: changes stock and holds. Refusals and conflicts are returned, not thrown. */
export interface Inventory extends Readonly<Pick<Service, (typeof MEMBERS)[number]>> {
  readonly holdEvents: ReadableTopic<HoldEvent>;
}

export function expose(service: Service): Inventory {
  const holdEvents = pick(service.holdEvents, ['name', 'subscribe', 'watch']);
  return { ...pick(service, MEMBERS), holdEvents };
}
