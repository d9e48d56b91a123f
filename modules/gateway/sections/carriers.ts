import {
  type ConfigContext,
  ConfigSecret,
  type ConfigSection,
  configSecret,
  configSection,
  oneLine,
  type StoredItem,
  timeZone,
  z,
} from '../../../server/index.ts';
import { carrierFields } from '../config/rules.ts';
import { Carrier } from '../entities.ts';
import { PRESETS, presetNamed } from '../presets/presets.ts';
import { configured } from '../protocols/configured/strategy.ts';
import type { ProtocolInput } from '../protocols/protocols.ts';
import { DEFAULT_TIME_ZONE } from '../quotas/quota.ts';
import type { Gateway } from '../service.ts';
import { displayName, operationList } from './fields.ts';
import { hideInDefinition, hideUrl, revealed } from './hidden-secrets.ts';

const { billingDay, enabled } = carrierFields().shape;

const protocolItem = z
  .object({
    strategy: oneLine().default(configured.mark).describe('What reads the definition.'),
    preset: z
      .enum(PRESETS.map(({ name }) => name))
      .optional()
      .describe('A ready-made definition, with its address and time zone.'),
    definition: z
      .unknown()
      .optional()
      .describe("Requests, replies and authentication. By default the preset's."),
    secrets: z
      .record(z.string(), configSecret)
      .default({})
      .describe('All that the definition names, by the NAME in {{secret.NAME}}.'),
  })
  .transform(({ definition, ...protocol }) => {
    const isPresets =
      JSON.stringify(definition) === JSON.stringify(presetNamed(protocol.preset)?.definition);
    return {
      ...protocol,
      definition: isPresets ? undefined : hideInDefinition(definition, protocol.strategy),
    };
  });

const carrierItem = z
  .object({
    code: oneLine().describe('Names it, here and in the other sections.'),
    name: displayName,
    baseUrl: z
      .union([z.string().transform(hideUrl), z.literal(false), configSecret], {
        error: 'must be a URL, { env: NAME }, or false for none',
      })
      .optional()
      .describe(
        "Where the gateway calls it. By default the preset's. False: it only gives permits.",
      ),
    protocol: protocolItem
      .optional()
      .describe('How it is spoken to, if not by the default protocol.'),
    safeOperations: operationList.default([]).describe('Operations that may be sent twice.'),
    timeZone: timeZone
      .optional()
      .describe(
        `Of its quotas and its midnight. By default the preset's, or ${DEFAULT_TIME_ZONE}.`,
      ),
    billingDay: billingDay.describe('The day of the month on which its billing period starts.'),
    enabled: enabled.describe('While it is off, it gets no permit and no call.'),
  })
  .transform((carrier) => {
    const preset = presetNamed(carrier.protocol?.preset);
    return {
      ...carrier,
      baseUrl: preset
        ? (carrier.baseUrl ?? preset.baseUrl ?? undefined)
        : carrier.baseUrl || undefined,
      timeZone: carrier.timeZone ?? preset?.timeZone ?? DEFAULT_TIME_ZONE,
    };
  });
type CarrierItem = z.output<typeof carrierItem>;

function itemOf({ storedProtocols }: Gateway, carrier: Carrier): CarrierItem {
  const { code, name, baseUrl, protocol, safeOperations, timeZone, billingDay, enabled } = carrier;
  const secrets = Array.from(storedProtocols.secretsOf(protocol), ([key, text]) => [
    key,
    new ConfigSecret(text),
  ]);
  return {
    code,
    name,
    baseUrl: baseUrl ? hideUrl(baseUrl) : false,
    protocol: protocol
      ? {
          strategy: protocol.strategy,
          preset: protocol.preset,
          definition: hideInDefinition(JSON.parse(protocol.definition), protocol.strategy),
          secrets: Object.fromEntries(secrets),
        }
      : undefined,
    safeOperations,
    timeZone,
    billingDay,
    enabled,
  };
}

/** Where its requests go, and how. Secrets that only `earlier` has are removed. */
function connectionOf(
  { baseUrl, protocol }: CarrierItem,
  earlier?: CarrierItem,
): { baseUrl: string | null; protocol: ProtocolInput | null } {
  const secrets = new Map(Object.entries(protocol?.secrets ?? {}));
  const names = new Set([...secrets.keys(), ...Object.keys(earlier?.protocol?.secrets ?? {})]);
  return {
    baseUrl: baseUrl instanceof ConfigSecret ? baseUrl.reveal() : baseUrl || null,
    protocol: protocol
      ? {
          strategy: protocol.strategy,
          preset: protocol.preset,
          definition: revealed(protocol.definition),
          secrets: [...names]
            .sort((one, other) => one.localeCompare(other))
            .map((name) => ({ name, value: secrets.get(name)?.reveal() ?? null })),
        }
      : null,
  };
}

export function carriersSection(service: Gateway): ConfigSection {
  const { configuration } = service;

  const save = (
    { transaction, caller }: ConfigContext,
    item: CarrierItem,
    stored?: StoredItem<CarrierItem>,
  ): Promise<Carrier> => {
    const { baseUrl, protocol: _, ...fields } = item;
    const connection = connectionOf(item, stored?.item);
    // A secret that is given again is encrypted anew, which would throw the carrier's token away.
    const isKept =
      stored && JSON.stringify(connection) === JSON.stringify(connectionOf(stored.item));
    const input = { ...fields, ...(!isKept && connection), id: stored?.id };
    return configuration.saveCarrier(transaction, caller, input, {
      takesPresetUrl: baseUrl !== false,
    });
  };

  return configSection({
    name: 'carriers',
    description: 'Accounts with mobile carriers, by code.',
    item: carrierItem,
    keyOf: ({ code }) => code,
    // A body is sent, and may be signed, in the order of its fields.
    keyOrderMatters: ['protocol.definition'],
    role: 'ADMIN',
    read: async ({ transaction }) =>
      (await transaction.em.findAll(Carrier)).map((one) => ({
        id: one.id,
        item: itemOf(service, one),
      })),
    create: save,
    update: save,
    remove: ({ transaction, caller }, stored) =>
      configuration.deleteCarrier(transaction, caller, stored),
  });
}
