// What the package exports as `ballast/testing`. It works with any test runner.
export { type Document, type Reply, TestClient, type TestEvents, type Untyped } from './client.ts';
export { startTestServer, type TestServer } from './server.ts';
export { until } from './until.ts';
