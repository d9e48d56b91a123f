// An instance of a fault test. Its argument is the project's file.
import { enableCompileCache, flushCompileCache } from 'node:module';

enableCompileCache();
const { serveProjectFile } = await import('./serve.ts');
// Node would write it at the exit, and an instance is killed.
flushCompileCache();
await serveProjectFile(process.argv[2] as string);
