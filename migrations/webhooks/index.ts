import type { Migration } from '../../server/index.ts';
import { endpoints } from './0001-endpoints.ts';

export const migrations: Migration[] = [endpoints];
