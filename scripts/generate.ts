import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundledModules } from '../modules/index.ts';
import { printConfigSchema, printModuleSchema, printOpenApi } from '../server/host/application.ts';
import { apiPage } from './api-reference.ts';
import { ROOT } from './build.ts';
import { cataloguePage, catalogueSchema } from './event-catalogue.ts';
import { referencePage } from './reference.ts';
import { promisedSurface, releasedSurface, SURFACE_FILE } from './surface.ts';

writeFileSync(join(ROOT, 'schema.graphql'), printModuleSchema(bundledModules));
writeFileSync(join(ROOT, 'openapi.json'), printOpenApi(bundledModules));
writeFileSync(join(ROOT, 'ballast.schema.json'), printConfigSchema(bundledModules));
writeFileSync(join(ROOT, 'docs/reference.md'), referencePage());
writeFileSync(join(ROOT, 'docs/event-catalogue.md'), cataloguePage());
writeFileSync(join(ROOT, 'events.schema.json'), catalogueSchema());

// This only adds, so that what has been taken away goes on failing its test.
const promised = new Set([...releasedSurface(), ...promisedSurface()]);
writeFileSync(SURFACE_FILE, `${[...promised].sort().join('\n')}\n`);
writeFileSync(join(ROOT, 'docs/api.md'), apiPage());
