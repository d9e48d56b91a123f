import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { LeftOutReporter } from './test/support/left-out-reporter.ts';
import { NODE_FLAGS } from './test/support/process.ts';

const PACKAGE = 'test/package/*.test.ts';
const BROWSER = 'test/browser/*.test.ts';

// Whole programs, crashes, crowds and long waits.
const SYSTEM = [
  'test/{system,faults}/*.test.ts',
  'test/access/shares.test.ts',
  'test/client/*.test.ts',
  'test/contract/{customer-view,stock-clients}.test.ts',
  'test/gateway/limiter.test.ts',
  'test/idempotency/every-mutation.test.ts',
  'test/inventory/{booking-races,check,cutover,histories,op-ids,races}.test.ts',
  'test/notifications/{acknowledging,export,health,summaries}.test.ts',
  'test/passengers/upgrade.test.ts',
  'test/platform/{consumers,events,job-failures,jobs}.test.ts',
  'test/stop-resume/{bulks,card-lists,counts,files,polling,switches}.test.ts',
  'test/tracing/traces.test.ts',
];

const SUITES = {
  api: {
    include: ['{test,server,modules,scripts}/**/*.test.ts'],
    exclude: [...SYSTEM, BROWSER, PACKAGE],
  },
  system: { include: SYSTEM },
  package: { include: [PACKAGE] },
  browser: { include: [BROWSER], maxWorkers: Math.min(availableParallelism(), 4) },
};

export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    reporters: ['default', new LeftOutReporter()],
    // Node runs TypeScript itself, and so every package sees the same copy of graphql.
    experimental: { viteModuleRunner: false, nodeLoader: false },
    // Servers keep no global state, so files can share a worker, with its loaded and warm code.
    isolate: false,
    execArgv: NODE_FLAGS,
    // One more than there are cores, as tests also wait for leases and windows.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
    ...SUITES[(process.env.BALLAST_TEST_SUITE ?? 'api') as keyof typeof SUITES],
  },
});
