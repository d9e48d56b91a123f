import { defineConfig } from 'vitest/config';
import { LeftOutReporter } from './test/support/left-out-reporter.ts';

export default defineConfig({
  test: {
    include: ['{test,server,modules,scripts}/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    reporters: ['default', new LeftOutReporter()],
    // Node runs TypeScript itself, and so every package sees the same copy of graphql.
    experimental: { viteModuleRunner: false, nodeLoader: false },
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
  },
});
