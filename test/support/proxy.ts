export { type CommitCut, databaseProxy } from '../../server/testing/proxy.ts';
