import { pino } from 'pino';
import { expect, it } from 'vitest';
import type { Database } from '../../database/database.ts';
import { ConnectionLost } from '../../database/failures.ts';
import { Alerts } from './alerts.ts';

/** Its database fails with `failure`, until that is cleared. */
function failingAlerts(failure?: Error) {
  const state = { failure, lines: [] as { level: number; alert: string }[], told: [] as string[] };
  const log = pino({}, { write: (line) => state.lines.push(JSON.parse(line)) });
  const database: Pick<Database, 'transaction'> = {
    transaction: (work) => (state.failure ? Promise.reject(state.failure) : work(null as never)),
  };
  const alerts = new Alerts(database as Database, log);
  alerts.sinks.push(async ({ key }) => void state.told.push(key));
  const raise = (key: string) => alerts.raise({ module: 'gateway', key, message: '100%s refused' });
  const lost = () => state.lines.filter(({ level }) => level === 50).map(({ alert }) => alert);
  return Object.assign(state, { alerts, raise, lost });
}

it('logs a warning, and does not reject when it cannot be passed on', async () => {
  const { raise, lines } = failingAlerts(new Error('A bug.'));
  await raise('gateway.account');
  expect(lines).toMatchObject([
    { level: 40, module: 'gateway', alert: 'gateway.account', msg: '100%s refused' },
    { level: 50, alert: 'gateway.account' },
  ]);
});

it('keeps one alert for each of 1,000 keys while the database is away, and tries them at the stop', async () => {
  const on = failingAlerts(new ConnectionLost('away'));
  const keys = Array.from({ length: 1000 }, (_, index) => `key-${index}`);
  for (const key of [...keys, ...keys, 'one too many']) await on.raise(key);
  const running = on.alerts.start();
  on.failure = undefined;
  await running.stop();
  expect([on.told, on.lost()]).toEqual([keys, ['one too many']]);
});

it('logs as lost what still waits after the stop', async () => {
  const { alerts, raise, lost } = failingAlerts(new ConnectionLost('away'));
  await raise('gateway.account');
  await alerts.start().stop();
  expect(lost()).toEqual(['gateway.account']);
});
