export { freePort, listenOnLoopback } from '../../server/testing/ports.ts';
