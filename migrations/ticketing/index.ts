import type { Migration } from '../../server/index.ts';
import { runsAndOrders } from './0001-runs-and-orders.ts';

export const migrations: Migration[] = [runsAndOrders];
