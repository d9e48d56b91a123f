/** Fixed bounds on one request, the same on every transport. */
export const LIMITS = {
  bodyBytes: 4 * 1024 * 1024,
  documentTokens: 10_000,
  documentFields: 500,
  depth: 20,
  cost: 300_000,
  listLength: 10_000,
  valueDepth: 32,
  defaultPageSize: 20,
  pageSize: 100,
  webSockets: 10_000,
  unsentSocketBytes: 32 * 1024 * 1024,
} as const;
