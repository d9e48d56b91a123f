import { writeFileSync } from 'node:fs';
import { releasedSurface, SURFACE_FILE, surface } from './surface.ts';

// It only adds, so that what has been taken away goes on failing its test.
const lines = new Set([...releasedSurface(), ...surface()]);
writeFileSync(SURFACE_FILE, `${[...lines].sort().join('\n')}\n`);
