import type { SchemaKit } from '../../../server/index.ts';
import type { Preset } from '../presets/preset.ts';
import { PRESETS } from '../presets/presets.ts';
import type { Gateway } from '../service.ts';
import { CONFIGURE } from './types.ts';

export function addPresetSchema({ builder }: SchemaKit<Gateway>): void {
  const Secret = builder.objectRef<Preset['secrets'][number]>('CarrierPresetSecret').implement({
    description: 'A secret that a preset needs.',
    fields: (t) => ({
      name: t.exposeString('name', { description: 'Its name in `protocol.secrets`.' }),
      description: t.exposeString('description', { description: 'What the vendor calls it.' }),
    }),
  });

  const Type = builder.objectRef<Preset>('CarrierPreset').implement({
    description: "A ready-made definition for one vendor's platform.",
    fields: (t) => ({
      name: t.exposeString('name', { description: 'The `preset` of a protocol.' }),
      title: t.exposeString('title', { description: 'For people.' }),
      baseUrl: t.exposeString('baseUrl', {
        nullable: true,
        description: 'Given to a carrier that has none. Null where each account has its own.',
      }),
      timeZone: t.exposeString('timeZone', {
        description: 'Given to a carrier unless the same request names one.',
      }),
      secrets: t.expose('secrets', { type: [Secret], description: 'The secrets that it needs.' }),
      leastSwitchIntervalSeconds: t.exposeInt('leastSwitchIntervalSeconds', {
        nullable: true,
        description:
          'The wait between two switches of one card, given to a carrier that has none. Null if the vendor needs none.',
      }),
      definition: t.expose('definition', {
        type: 'JSON',
        description: 'What is copied into a carrier.',
      }),
    }),
  });

  builder.queryField('carrierPresets', (t) =>
    t.field({
      type: [Type],
      description: 'The ready-made definitions that a protocol can name as its `preset`.',
      access: CONFIGURE,
      resolve: () => PRESETS,
    }),
  );
}
