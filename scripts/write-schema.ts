import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundledModules } from '../modules/index.ts';
import { printModuleSchema } from '../server/index.ts';
import { ROOT } from './build.ts';

writeFileSync(join(ROOT, 'schema.graphql'), printModuleSchema(bundledModules));
