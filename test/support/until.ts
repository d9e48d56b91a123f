export { until } from '../../server/testing/until.ts';
