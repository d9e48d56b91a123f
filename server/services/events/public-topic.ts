import type { z } from 'zod';
import type { Role } from '../../core/caller.ts';
import type { EntityManager } from '../../database/store.ts';
import type { ReadableTopic } from './events.ts';
import type { FeedEvent } from './tail.ts';

/** An event as other services get it. All of it is JSON. */
export interface PublicEvent<Form = unknown> {
  /**
   * The same on every delivery, replay and pull, and never that of another event. It has no dot. Only
   * a restore, or a failover that lost commits, can give one of the last events before it a new id.
   */
  id: string;
  /** The public topic's name. */
  type: string;
  /** When its transaction wrote it, in ISO form. */
  timestamp: string;
  tenantId: string | null;
  data: Form;
  /** The place behind it. Unlike `id`, it ends with a restore or a failover that lost commits. */
  cursor: string;
}

/** A reader that is limited to tenants, for a topic's `narrow`. */
export interface LimitedReader {
  em: EntityManager;
  tenantIds: readonly string[];
  /**
   * True for a forwarder, which sends events on. A delay must not cost it an event, so judge
   * by what held when the event happened, and not by who owns its subject now.
   */
  isForwarder: boolean;
}

/** The public form of one stored topic. Make it with `publicTopic`. */
export interface PublicTopic<Data = unknown, Form = unknown> {
  /** `<module>.<noun>`. */
  name: string;
  description: string;
  /** A topic of the same module. It can have only one public form. */
  source: Pick<ReadableTopic<Data>, 'name' | 'subscribe'>;
  /** As on its subscription. With `none`, its events have no tenant and limited keys are refused. */
  access: { role: Role; tenants: 'filtered' | 'none' };
  /** Describes `data` for the catalogue. Events are not parsed with it, so test that they fit. */
  schema: z.ZodType<Form>;
  /**
   * Names each field, so that nothing which is added to the stored event later gets out. It also gets
   * events that earlier releases stored. Undefined keeps the event private.
   */
  toPublic(event: FeedEvent<Data>): NoInfer<Form> | undefined;
  /**
   * For a reader that is limited to tenants, if an event's tenant does not settle what it may see.
   * Gets a page of events, and returns those that it may see, with less in them where needed.
   */
  narrow?(
    events: PublicEvent<NoInfer<Form>>[],
    reader: LimitedReader,
  ): Promise<PublicEvent<NoInfer<Form>>[]>;
}

/** Declares the public form of a topic, for a module's `publicEvents`. */
export function publicTopic<Data, Form extends object>(
  topic: PublicTopic<Data, Form>,
): PublicTopic {
  return topic;
}
