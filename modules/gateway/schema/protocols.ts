import type { SchemaKit } from '../../../server/index.ts';
import type { StoredProtocol } from '../entities.ts';
import type { ProtocolStrategy } from '../protocols/protocol.ts';
import { MAX_SECRETS, secretNamesOf } from '../protocols/protocols.ts';
import type { Gateway } from '../service.ts';
import { CONFIGURE, type GatewayTypes } from './types.ts';

const STRATEGY = 'What reads the definition: CONFIGURED, or one that a module supplies.';
const DEFINITION = 'Requests, replies and authentication. It names its secrets, and holds none.';

export function addProtocolSchema(
  { builder, service }: SchemaKit<Gateway>,
  types: GatewayTypes,
): void {
  const Secret = builder.inputType('CarrierSecretInput', {
    description: 'A secret that a definition names. It is encrypted, and never shown.',
    fields: (t) => ({
      name: t.string({ description: 'The NAME in `{{secret.NAME}}`.' }),
      value: t.string({ required: false, description: 'Null removes it.' }),
    }),
  });

  builder.inputType(types.ProtocolInput, {
    description: 'How to speak to a carrier.',
    fields: (t) => ({
      strategy: t.string({ defaultValue: 'CONFIGURED', description: STRATEGY }),
      preset: t.string({
        required: false,
        description: 'The name of a ready-made definition, as `carrierPresets` lists them.',
      }),
      definition: t.field({
        type: 'JSON',
        required: false,
        description: `${DEFINITION} Leave it out to copy that of the preset.`,
      }),
      secrets: t.field({
        type: [Secret],
        required: false,
        description:
          'Secrets to set or remove. Those that are left out stay, unless an origin changes.',
      }),
    }),
  });

  const Protocol = builder.objectRef<StoredProtocol>('CarrierProtocol').implement({
    description: 'How a carrier is spoken to.',
    fields: (t) => ({
      strategy: t.exposeString('strategy', { description: STRATEGY }),
      preset: t.exposeString('preset', {
        nullable: true,
        description: 'The preset that the definition began as. Null if there was none.',
      }),
      definition: t.field({
        type: 'JSON',
        description: DEFINITION,
        resolve: ({ definition }): unknown => JSON.parse(definition),
      }),
      secretNames: t.stringList({
        description: 'The secrets that are stored. Their values are never shown.',
        cost: { items: MAX_SECRETS },
        resolve: secretNamesOf,
      }),
    }),
  });

  builder.objectField(types.Carrier, 'protocol', (t) =>
    t.expose('protocol', {
      type: Protocol,
      nullable: true,
      description: 'Null if it speaks the default protocol. It needs ADMIN.',
      access: CONFIGURE,
    }),
  );

  const Strategy = builder.objectRef<ProtocolStrategy>('CarrierProtocolStrategy').implement({
    description: "A way to read a protocol's definition.",
    fields: (t) => ({
      name: t.exposeString('mark', { description: 'The `strategy` of a protocol.' }),
      description: t.exposeString('description', { description: 'What it is for.' }),
    }),
  });

  builder.queryField('carrierProtocolStrategies', (t) =>
    t.field({
      type: [Strategy],
      description: 'CONFIGURED, and the strategies that modules supply.',
      access: CONFIGURE,
      resolve: () => service.protocols.list(),
    }),
  );
}
