import type { ObjectRef, SchemaKit, Types } from '../../../server/index.ts';
import type { Page } from '../../../server/public/database.ts';
import type { EnumRef } from '../../../server/public/graphql.ts';
import type { ErrorCategory } from '../../error-classification/index.ts';
import type { Carrier } from '../../gateway/index.ts';
import { carrierCodeFor, messageFor } from '../customers/redaction.ts';
import type { Card } from '../entities.ts';
import type { StopReasonKind } from '../reasons/reason.ts';
import type { StopResume } from '../service.ts';
import type { CardError, CardState, SwitchAction, SwitchSource } from '../states.ts';

export const READ = { role: 'VIEWER', tenants: 'none' } as const;
/** Open to customers: the resolver narrows to their cards, with `customers/scope.ts`. */
export const READ_OWN = { role: 'VIEWER', tenants: 'filtered' } as const;
export const OPERATE_OWN = { role: 'OPERATOR', tenants: 'filtered' } as const;
export const OPERATE = { role: 'OPERATOR', tenants: 'none' } as const;

export const CARD_STATES: Record<CardState, string> = {
  ACTIVE: 'It is in service.',
  STOPPED: 'It is cut off.',
  UNKNOWN: 'Nobody has said, or a switch is in doubt.',
};

const SOURCES: Record<SwitchSource, string> = {
  MANUAL: 'A person. It is exempt from limits, waits for no doubt or interval, and needs OPERATOR.',
  AUTOMATIC: 'A program. It runs as a job, under the limiter.',
  CHANNEL_THRESHOLD: 'A data pool reached its threshold. Automatic but exempt; it needs OPERATOR.',
  AUTO_RENEWAL: 'A plan was renewed. Automatic but exempt; it needs OPERATOR.',
};

interface DependencyTypes {
  Carrier: ObjectRef<Types, Carrier>;
  CarrierConnection: ObjectRef<Types, Page<Carrier>>;
  ErrorCategory: EnumRef<Types, ErrorCategory>;
}

export interface StopResumeTypes extends DependencyTypes {
  Card: ObjectRef<Types, Card>;
  CardError: ObjectRef<Types, CardError>;
  CardState: EnumRef<Types, CardState>;
  StopReasonKind: EnumRef<Types, StopReasonKind>;
  Action: EnumRef<Types, SwitchAction>;
  Source: EnumRef<Types, SwitchSource>;
}

export function addStopResumeTypes(
  { builder, platform }: SchemaKit<StopResume>,
  { Carrier, CarrierConnection, ErrorCategory }: DependencyTypes,
): StopResumeTypes {
  return {
    Carrier,
    CarrierConnection,
    ErrorCategory,
    Card: builder.objectRef<Card>('Card'),
    CardError: builder.objectRef<CardError>('CardProblem').implement({
      description: 'Why a switch or a check of a card failed.',
      fields: (t) => ({
        category: t.expose('category', {
          type: ErrorCategory,
          description: 'What kind of failure.',
        }),
        code: t.string({
          nullable: true,
          description: "The carrier's own code. Null if it gave none, and for a customer.",
          resolve: ({ code }, _, { caller }) => carrierCodeFor(caller, code),
        }),
        message: t.string({
          description: 'What went wrong, masked. A customer gets a fixed text for the category.',
          resolve: ({ category, message }, _, { caller }) =>
            messageFor(caller, category, message) ?? '',
        }),
        at: t.field({ type: 'DateTime', description: 'When.', resolve: ({ at }) => new Date(at) }),
      }),
    }),
    CardState: platform.enumOf('CardState', "A card's state as far as it is known.", CARD_STATES),
    StopReasonKind: platform.enumOf('StopReasonKind', 'What keeps a card stopped.', {
      MANUAL: 'A stop by hand. Only a MANUAL resume lifts it.',
      ALLOWANCE: 'The card has used up its allowance for this cycle.',
      POOL: 'Its pool has used up its allowance for this cycle.',
      REQUEST: "A caller's stop from any other source. That side's next resume lifts it.",
    }),
    Action: platform.enumOf('SwitchAction', 'The direction of a switch.', {
      STOP: 'Cuts the card off.',
      RESUME: 'Puts it back in service.',
    }),
    Source: platform.enumOf('SwitchSource', 'Who or what asks for a switch.', SOURCES),
  };
}
