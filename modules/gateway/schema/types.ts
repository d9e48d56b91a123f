import type { ObjectRef, SchemaKit, Types } from '../../../server/index.ts';
import type { Page } from '../../../server/public/database.ts';
import type { EnumRef, InputObjectRef } from '../../../server/public/graphql.ts';
import {
  ERROR_CATEGORIES,
  type ErrorCategory,
  MATCH_KINDS,
  type MatchKind,
} from '../../error-classification/index.ts';
import type { Carrier, LimiterMode, LimitGroup } from '../entities.ts';
import {
  type DecisionCounts,
  EXEMPTION_SOURCES,
  type ExemptionSource,
} from '../figures/results.ts';
import type { ProtocolInput } from '../protocols/protocols.ts';
import type { QuotaInput } from '../quotas/quota.ts';
import type { Gateway } from '../service.ts';

export const READ = { role: 'VIEWER', tenants: 'none' } as const;
export const CONFIGURE = { role: 'ADMIN', tenants: 'none' } as const;
export const SEARCH = 'Only those whose name or code has this text, in any letter case.';

const MODES: Record<LimiterMode, string> = {
  OBSERVE: 'Everything passes. What ENFORCE would have refused or delayed is marked and counted.',
  ENFORCE: 'What is over the limit waits, or is refused.',
};

const SOURCES: Record<ExemptionSource, string> = {
  MANUAL_SWITCH: 'A person stops or resumes a card.',
  MANUAL_REFRESH: "A person refreshes a card's facts.",
  USAGE_THRESHOLD: 'A data pool has reached its usage threshold.',
  AUTO_RENEWAL: 'A plan was renewed.',
};

const COUNTS: Record<keyof DecisionCounts, string> = {
  granted: 'Permits given, without the exempt ones.',
  limited: 'Requests that a limit refused.',
  wouldLimit:
    'The part of `granted` that only `observe` mode let through: `wouldWait` and `wouldRefuse`.',
  wouldWait: 'The part of `wouldLimit` that `enforce` would have delayed, within its `maxWaitMs`.',
  wouldRefuse: 'The part of `wouldLimit` that `enforce` would have refused.',
  exempt: 'Exempt calls.',
};

interface ClassificationTypes {
  ErrorCategory: EnumRef<Types, ErrorCategory>;
  MatchKind: EnumRef<Types, MatchKind>;
}

export interface GatewayTypes extends ClassificationTypes {
  Carrier: ObjectRef<Types, Carrier>;
  CarrierConnection: ObjectRef<Types, Page<Carrier>>;
  LimitGroup: ObjectRef<Types, LimitGroup>;
  ProtocolInput: InputObjectRef<Types, ProtocolInput>;
  QuotaInput: InputObjectRef<Types, QuotaInput>;
  Mode: EnumRef<Types, LimiterMode>;
  Source: EnumRef<Types, ExemptionSource>;
  /** Gives a type the counts of the limiter's decisions. */
  addCounts<Shape extends DecisionCounts>(type: ObjectRef<Types, Shape>): void;
}

export function addGatewayTypes(
  { builder, platform, service }: SchemaKit<Gateway>,
  classification: ClassificationTypes,
): GatewayTypes {
  const Mode = platform.enumOf('LimiterMode', 'Whether a limit is kept or only watched.', MODES);
  const Source = platform.enumOf('ExemptionSource', 'Why a call is exempt from limits.', SOURCES);

  const Choices = builder.objectRef<{ carrierId?: string | null }>('GatewayChoices').implement({
    description: 'What the forms of the gateway and its classification offer.',
    fields: (t) => ({
      operations: t.stringList({
        description:
          'The built-in operations, and then all that a group, carrier or protocol names.',
        resolve: ({ carrierId }) =>
          carrierId == null ? service.operations() : service.operationsOf(carrierId),
      }),
      categories: t.field({
        type: [classification.ErrorCategory],
        description: 'The categories of errors.',
        resolve: () => ERROR_CATEGORIES,
      }),
      matchKinds: t.field({
        type: [classification.MatchKind],
        description: 'The ways in which a rule can match.',
        resolve: () => MATCH_KINDS,
      }),
      exemptionSources: t.field({
        type: [Source],
        description: 'The reasons for an exemption.',
        resolve: () => EXEMPTION_SOURCES,
      }),
    }),
  });
  builder.queryField('gatewayChoices', (t) =>
    t.field({
      type: Choices,
      description: 'All choices at once.',
      args: {
        carrierId: t.arg.id({
          required: false,
          description:
            "Only this carrier's operations: its protocol's or else the built-in ones, " +
            'FETCH_TOKEN if it fetches a token, and all that it or a group over it names.',
        }),
      },
      access: READ,
      resolve: (_, { carrierId }) => ({ carrierId }),
    }),
  );

  const CarrierType = builder.objectRef<Carrier>('Carrier');
  return {
    ...classification,
    Carrier: CarrierType,
    CarrierConnection: platform.connection(CarrierType),
    LimitGroup: builder.objectRef<LimitGroup>('LimitGroup'),
    ProtocolInput: builder.inputRef<ProtocolInput>('CarrierProtocolInput'),
    QuotaInput: builder.inputRef<QuotaInput>('QuotaInput'),
    Mode,
    Source,
    addCounts(type) {
      for (const [name, description] of Object.entries(COUNTS)) {
        builder.objectField(type, name, (t) =>
          t.int({ description, resolve: (counts) => counts[name as keyof DecisionCounts] }),
        );
      }
    },
  };
}
