import { pick } from '../../server/index.ts';
import type { Notifications as Service } from './service.ts';

const MEMBERS = ['report', 'send', 'kinds'] as const;

/** `deps.notifications`: reports failures, sends messages, and takes channel kinds. */
export type Notifications = Readonly<Pick<Service, (typeof MEMBERS)[number]>>;

export function expose(service: Service): Notifications {
  return pick(service, MEMBERS);
}
