import { type SchemaKit, type Types, ValidationError } from '../../../server/index.ts';
import type { AlipayAccountView } from '../providers/alipay-account.ts';
import type { PaymentProvider } from '../providers/provider.ts';
import type { Payments } from '../service.ts';

const ENABLED = 'Whether it takes new payments. Earlier ones are settled either way.';
const APP_ID = "The application's id at Alipay.";
const SELLER_ID = "The merchant's id, which callbacks must name.";

const accountFields = (t: PothosSchemaTypes.InputFieldBuilder<Types, 'InputObject'>) => ({
  appId: t.string({ required: false, description: APP_ID }),
  sellerId: t.string({ required: false, description: SELLER_ID }),
  privateKey: t.string({
    required: false,
    description: "The application's RSA key: PKCS1 or PKCS8, as PEM or base64.",
  }),
  alipayPublicKey: t.string({
    required: false,
    description: "Alipay's RSA public key, not the application's, as PEM or base64.",
  }),
  gatewayUrl: t.string({
    required: false,
    description: "Where buyers and calls go. At first, Alipay's live gateway.",
  }),
});

export function addProviderSchema({ builder, platform, service }: SchemaKit<Payments>): void {
  const admin = { role: 'ADMIN', tenants: 'none' } as const;
  const { account } = service.alipay;

  const Provider = builder.objectRef<PaymentProvider>('PaymentProvider').implement({
    description: 'A way to take money.',
    fields: (t) => ({
      name: t.exposeString('mark', { description: 'Names it when a payment is opened.' }),
      enabled: t.boolean({
        description: ENABLED,
        cost: { own: 100 },
        resolve: (provider, _, { em }) => provider.isOn(em),
      }),
    }),
  });

  const Account = builder.objectRef<AlipayAccountView>('AlipayAccount').implement({
    description: 'The account with Alipay. Its keys are encrypted, and never shown.',
    fields: (t) => ({
      enabled: t.exposeBoolean('enabled', { description: ENABLED }),
      appId: t.exposeString('appId', { description: APP_ID }),
      sellerId: t.exposeString('sellerId', { description: SELLER_ID }),
      gatewayUrl: t.exposeString('gatewayUrl', { description: 'Where buyers and calls go.' }),
    }),
  });

  const ConfigureInput = builder.inputType('AlipayConfigureInput', {
    description: 'What is left out stays. The first time, both ids and both keys are required.',
    fields: (t) => ({
      enabled: t.boolean({ required: false, description: `${ENABLED} True at first.` }),
      ...accountFields(t),
    }),
  });

  const TestInput = builder.inputType('AlipayTestInput', {
    description: 'Changes to the stored account, for this call only. It may be empty.',
    fields: accountFields,
  });

  const TestOutcome = builder.objectRef<{ problem?: string }>('AlipayTestOutcome').implement({
    description: 'What a test call to Alipay showed.',
    fields: (t) => ({
      ok: t.boolean({
        description:
          'Whether the app id, both keys and the gateway work. It cannot test `sellerId`.',
        resolve: ({ problem }) => !problem,
      }),
      problem: t.exposeString('problem', {
        nullable: true,
        description: 'What went wrong. Null if nothing did.',
      }),
    }),
  });

  builder.queryFields((t) => ({
    paymentProviders: t.field({
      type: [Provider],
      description: 'Every provider, on or off.',
      access: { role: 'VIEWER', tenants: 'none' },
      resolve: () => service.providers.list(),
    }),
    alipayAccount: t.field({
      type: Account,
      nullable: true,
      description: 'The account with Alipay. Null until it is configured.',
      access: admin,
      resolve: (_, __, { em }) => account.view(em),
    }),
  }));

  builder.mutationField('alipayConfigure', (t) =>
    t.field({
      type: platform.result('AlipayConfigureResult', Account, [ValidationError]),
      description:
        'Sets or changes the account with Alipay. It makes no call: see `alipayTest`. Audited.',
      args: platform.inputArg(ConfigureInput),
      access: admin,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => account.configure(transaction, request.caller, input)),
    }),
  );

  builder.mutationField('alipayTest', (t) =>
    t.field({
      type: platform.result('AlipayTestResult', TestOutcome, [ValidationError]),
      description: 'Tries the account with one query, which moves no money and stores nothing.',
      args: platform.inputArg(TestInput),
      access: admin,
      resolve: async (_, { input }, { em }) => ({ problem: await service.alipay.test(em, input) }),
    }),
  );
}
