import { runCli } from '../server/index.ts';
import { bundledModules, demo } from './index.ts';

await runCli([...bundledModules, demo]);
