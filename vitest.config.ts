import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { LeftOutReporter } from './test/support/left-out-reporter.ts';
import { NODE_FLAGS } from './test/support/process.ts';

export default defineConfig({
  test: {
    include: ['{test,server,modules,scripts}/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    reporters: ['default', new LeftOutReporter()],
    // Node runs TypeScript itself, and so every package sees the same copy of graphql.
    experimental: { viteModuleRunner: false, nodeLoader: false },
    // Servers keep no global state, so files can share a worker, with its loaded and warm code.
    isolate: false,
    execArgv: NODE_FLAGS,
    // Tests spend much of their time waiting for leases and windows.
    maxWorkers: Math.min(availableParallelism() * 2, 8),
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
  },
});
