import type { Migration } from '../../server/index.ts';
import { cardsAndSwitches } from './0001-cards-and-switches.ts';

export const migrations: Migration[] = [cardsAndSwitches];
