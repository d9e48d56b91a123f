import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundledModules } from '../modules/index.ts';
import { printModuleSchema } from '../server/index.ts';
import { ROOT } from './build.ts';
import { referencePage } from './reference.ts';

writeFileSync(join(ROOT, 'schema.graphql'), printModuleSchema(bundledModules));
writeFileSync(join(ROOT, 'docs/reference.md'), referencePage());
