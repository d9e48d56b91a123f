import type { Migration } from '../../server/index.ts';
import { cardsAndSwitches } from './0001-cards-and-switches.ts';
import { records } from './0002-records.ts';

export const migrations: Migration[] = [cardsAndSwitches, records];
