import type { Migration } from '../../server/index.ts';
import { passengers } from './0001-passengers.ts';

export const migrations: Migration[] = [passengers];
