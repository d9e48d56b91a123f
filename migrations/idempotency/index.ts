import type { Migration } from '../../server/index.ts';
import { claims } from './0001-claims.ts';

export const migrations: Migration[] = [claims];
