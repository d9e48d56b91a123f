// What the package exports as `ballast/testing`. It works with any test runner.
export { type Document, type Reply, TestClient, type TestEvents, type Untyped } from './client.ts';
export type { FaultCallOptions, FaultClient } from './faults/client.ts';
export { runFaultTest } from './faults/fault-test.ts';
export type {
  FaultOperation,
  FaultTest,
  FaultTestReport,
  FaultTestSite,
  OperationContext,
  Told,
} from './faults/options.ts';
export type { Random } from './faults/random.ts';
export { startTestServer, type TestServer } from './server.ts';
export { until } from './until.ts';
