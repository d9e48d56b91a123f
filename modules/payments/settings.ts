import { type ModuleContext, type SettingValues, setting } from '../../server/index.ts';

export const settings = {
  sandboxEnabled: setting.boolean({
    key: 'payments.sandbox.enabled',
    default: false,
    description: 'Offers the sandbox provider, whose page marks a payment as paid with no money.',
  }),
  timeoutSeconds: setting.seconds({
    key: 'payments.provider.timeout_seconds',
    default: 5,
    max: 60,
    description: 'How long a call to a provider may take.',
  }),
  pollSeconds: setting.seconds({
    key: 'payments.close.poll_seconds',
    default: 30,
    max: 3600,
    description: 'How often the provider is asked about an abandoned payment.',
  }),
  maxRetrySeconds: setting.seconds({
    key: 'payments.refund.max_retry_seconds',
    default: 300,
    max: 3600,
    description: 'The longest pause between two tries of a refund. Pauses double from a second.',
  }),
  overdueSeconds: setting.seconds({
    key: 'payments.alert.overdue_seconds',
    default: 300,
    max: 86_400,
    description: 'After how long an unacknowledged result or an owed refund is alerted, each time.',
  }),
};

export type Settings = SettingValues<typeof settings>;
export type Context = ModuleContext<typeof settings>;
