import type { Migration } from '../../server/index.ts';
import { outboxAndChannels } from './0001-outbox-and-channels.ts';

export const migrations: Migration[] = [outboxAndChannels];
