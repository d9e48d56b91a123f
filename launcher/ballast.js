#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { launch } from './launch.js';

await launch(async () => {
  // Only a checkout has build scripts; a package comes built.
  if (existsSync(new URL('../scripts/build.ts', import.meta.url))) {
    const { prepare } = await import('../scripts/build.ts');
    await prepare();
  }
  await import(new URL('../dist/lib/modules/main.js', import.meta.url).href);
});
