import type { Migration } from '../../server/index.ts';
import { outboxAndChannels } from './0001-outbox-and-channels.ts';
import { receiverOfDoubt } from './0002-receiver-of-doubt.ts';

export const migrations: Migration[] = [outboxAndChannels, receiverOfDoubt];
