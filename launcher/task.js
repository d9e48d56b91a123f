import { endWithParent, launch } from './launch.js';

if (process.env.npm_lifecycle_event) endWithParent();
await launch(() => import('../scripts/tasks.ts'));
