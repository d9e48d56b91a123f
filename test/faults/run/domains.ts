import { globSync } from 'node:fs';
import type { Domain } from './domain.ts';

/** Every folder here that has a manifest. */
export const DOMAINS: Domain[] = await Promise.all(
  globSync('*/domain.ts', { cwd: import.meta.dirname })
    .sort()
    .map(async (path) => (await import(`./${path}`)).domain),
);
