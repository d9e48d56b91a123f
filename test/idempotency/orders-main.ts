import { runCli } from '../../server/index.ts';
import { withOrders } from './orders-module.ts';

await runCli(withOrders);
