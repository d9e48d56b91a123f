import type { Module } from '../server/index.ts';
import { inventory } from './inventory/index.ts';

export const bundledModules: Module[] = [inventory];
