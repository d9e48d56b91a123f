import { expect, it } from 'vitest';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { withNotes } from '../support/notes-module.ts';
import {
  auditEvents,
  readSetting,
  resetSetting,
  SETTINGS,
  setSetting,
} from '../support/platform-api.ts';

describeOnBoth('settings', (kind) => {
  const on = deploy(kind, withNotes);
  const GREETING = 'notes.text.greeting';

  it('are listed with their declarations', async () => {
    expect((await on.a.data(SETTINGS, { module: 'notes' })).settings).toMatchObject([
      {
        key: 'notes.page.layout',
        type: 'JSON',
        value: { columns: 1 },
        schema: { required: ['columns'] },
      },
      {
        key: GREETING,
        type: 'TEXT',
        defaultValue: 'hello',
        isDefault: true,
        description: 'A text.',
        min: null,
      },
      { key: 'notes.text.tone', type: 'CHOICE', choices: ['dry', 'warm'], schema: null },
    ]);
    const durations = (await on.a.data(SETTINGS)).settings.filter(({ key }) =>
      key.endsWith('_seconds'),
    );
    expect(new Set(durations.map(({ min }) => min))).toEqual(new Set([1]));
  });

  it('take effect at once here and soon everywhere, and so does a reset', async () => {
    expect(await setSetting(on.a, GREETING, '123')).toMatchObject({
      value: '123',
      isDefault: false,
    });
    expect(await on.a.data('{ noteGreeting }')).toEqual({ noteGreeting: '123' });
    await expect.poll(() => on.b.data('{ noteGreeting }')).toEqual({ noteGreeting: '123' });
    expect(await resetSetting(on.b, GREETING)).toMatchObject({ value: 'hello', isDefault: true });
    expect(await on.b.data('{ noteGreeting }')).toEqual({ noteGreeting: 'hello' });
    await expect.poll(() => on.a.data('{ noteGreeting }')).toEqual({ noteGreeting: 'hello' });
    expect(await auditEvents(on.a, { target: GREETING })).toMatchObject([
      {
        action: 'settingReset',
        actor: 'admin-token',
        before: { value: '123' },
        after: { value: 'hello' },
      },
      { action: 'settingSet', before: { value: 'hello' }, after: { value: '123' } },
    ]);
  });

  it('audit each of many concurrent changes against the one before it', async () => {
    const key = 'inventory.compensation.grace_seconds';
    await Promise.all(
      [2, 3, 4, 5, 6, 7].map((value) => setSetting(value % 2 ? on.a : on.b, key, value)),
    );
    const events = await auditEvents(on.a, { target: key });
    expect(events.map(({ before }) => before)).toEqual([
      ...events.slice(1).map(({ after }) => after),
      { value: 1 },
    ]);
  });

  it.each([
    ['inventory.stock.enabled', 'false', 'true or false'],
    ['inventory.compensation.interval_seconds', 0, 'from 1 to 86400'],
    ['inventory.compensation.interval_seconds', 1.5, 'whole number'],
    ['notes.text.tone', 'loud', 'one of dry, warm'],
    ['notes.page.layout', { columns: 0 }, 'value.columns'],
    ['notes.page.layout', { 'nul\0': 1 }, 'NUL'],
    ['notes.no.such', 1, 'no setting with that key'],
  ])('refuse %s = %j, and audit nothing', async (key, value, complaint) => {
    expect(await setSetting(on.a, key, value)).toMatchObject({
      message: expect.stringContaining(complaint),
    });
    expect(await auditEvents(on.a, { target: key })).toEqual([]);
  });

  it('fall back to the default where the stored value is one that this release refuses', async () => {
    await on.sql(
      `insert into platform_setting values ('notes.text.tone', '"new"'), ('notes.page.layout', '{"columns":3}')`,
    );
    await expect
      .poll(() => readSetting(on.a, 'notes.page.layout'))
      .toMatchObject({ value: { columns: 3 } });
    expect(await readSetting(on.a, 'notes.text.tone')).toMatchObject({
      value: 'dry',
      isDefault: true,
    });
  });
});
