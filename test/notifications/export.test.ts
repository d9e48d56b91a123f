import { parse } from 'csv-parse/sync';
import { it } from 'vitest';
import { notifications } from '../../modules/notifications/index.ts';
import { acknowledge } from '../support/acknowledging-api.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { exportFile } from '../support/files.ts';
import { mutate, Tenant } from '../support/notifications-api.ts';
import { createKey } from '../support/platform-api.ts';
import { runBallast } from '../support/process.ts';

const on = deploy(anyDatabase(), [notifications]);

const rowsOf = (csv: string) => parse<Record<string, string>>(csv, { columns: true, bom: true });

it.concurrent('exports notifications oldest first, narrowed by each filter', async ({ expect }) => {
  const tenant = new Tenant(on.a);
  const old = await tenant.deliver({ subject: '=1+1, "1 May"', reason: 'STORAGE_FAILURE' });
  const recent = await tenant.deliver({ recordId: 'record-2', severity: 'CRITICAL' });
  const list = async (filter = {}) =>
    rowsOf((await exportFile(on.b, 'notifications', { tenantId: tenant.id, ...filter })).text);
  const [first, second] = await list();
  expect([first, second]).toMatchObject([
    { id: old.id, created_at: old.createdAt, subject: `'=1+1, "1 May"`, content: old.content },
    { id: recent.id, state: 'PAUSED_CONFIGURATION', problem: recent.problem, attempt_count: '0' },
  ]);
  expect(second).toMatchObject({ severity: 'CRITICAL', report_id: recent.id, summary_id: '' });
  for (const [filter, rows] of [
    [{ to: recent.createdAt }, [first]],
    [{ from: recent.createdAt }, [second]],
    [{ reason: 'storage_failure' }, [first]],
    [{ recordId: 'record-2' }, [second]],
    [{ state: 'paused_configuration', channel: 'default' }, [first, second]],
    [{ state: 'accepted' }, []],
    [{ state: 'accepted,paused_configuration' }, [first, second]],
    [{ idOrKey: old.executionIdentity }, [first]],
    [{ channel: 'other' }, []],
    [{ severity: 'critical,info', origin: 'failure' }, [second]],
    [{ origin: 'message' }, []],
    [{ summaryId: old.id }, []],
    [{ silenceId: old.id }, []],
  ] as const)
    expect(await list(filter), JSON.stringify(filter)).toEqual(rows);

  const { acknowledgedAt } = await acknowledge(on.a, old);
  expect(await list({ acknowledged: 'true', reportId: old.id })).toMatchObject([
    { id: old.id, acknowledged_at: acknowledgedAt, acknowledged_by: 'admin-token' },
  ]);
  expect(await list({ acknowledged: 'false' })).toEqual([second]);

  const filter = { idOrKey: recent.id };
  const { bulkId } = await mutate(on.a, 'notificationBulkDiscard', { filter });
  expect(await list({ bulkId })).toMatchObject([{ id: recent.id, state: 'DISCARDED' }]);
  expect((await exportFile(on.a, 'notifications', { state: 'ready,lost' })).status).toBe(400);
});

it.concurrent("gives a tenant's key only its own, also through the command", async ({ expect }) => {
  const [own, other] = [new Tenant(on.a), new Tenant(on.a)];
  await Promise.all([own.report(), other.report()]);
  const { client, token } = await createKey(on.a, 'VIEWER', [own.id]);
  const { output } = await runBallast(['notifications', 'export'], {
    BALLAST_URL: on.b.url,
    BALLAST_TOKEN: token,
  });
  expect(rowsOf(output)).toMatchObject([{ tenant_id: own.id }]);
  expect((await exportFile(client, 'notifications', { tenantId: other.id })).status).toBe(403);
});
