import { runCli } from '../server/index.ts';
import { bundledModules } from './index.ts';

await runCli(bundledModules);
