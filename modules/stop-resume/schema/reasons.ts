import type { ObjectRef, SchemaKit, Types } from '../../../server/index.ts';
import { knowsAuthor } from '../customers/scope.ts';
import type { StopReason } from '../reasons/reason.ts';
import { reasonsOf } from '../reasons/rules.ts';
import type { StopResume } from '../service.ts';
import { originOf } from '../switches/intake.ts';
import type { StopResumeTypes } from './types.ts';

// MANUAL and REQUEST of the reseller and of the customer, an allowance's and a pool's.
export const MOST_REASONS = 6;
const HIDDEN = 'Null for a customer, unless the stop is its own.';

export function addReasonSchema(
  { builder }: SchemaKit<StopResume>,
  types: StopResumeTypes,
): ObjectRef<Types, StopReason> {
  const Reason = builder.objectRef<StopReason>('StopReason').implement({
    description: 'Why a card is to be stopped.',
    fields: (t) => ({
      kind: t.expose('kind', { type: types.StopReasonKind, description: 'What set it.' }),
      actor: t.string({
        nullable: true,
        description: `Who set it: \`ballast\` for an allowance or a pool. ${HIDDEN}`,
        resolve: (reason, _, { caller }) => (knowsAuthor(caller, reason) ? reason.actor : null),
      }),
      note: t.string({
        nullable: true,
        description: `Why: the stop's \`scene\`, or what was used up. Null if none was given. ${HIDDEN}`,
        resolve: (reason, _, { caller }) => (knowsAuthor(caller, reason) ? reason.note : null),
      }),
      at: t.field({
        type: 'DateTime',
        description: 'When it was set.',
        resolve: ({ at }) => new Date(at),
      }),
      endsAt: t.field({
        type: 'DateTime',
        nullable: true,
        description:
          "The end of the cycle, which lifts an allowance's or a pool's. Null for others.",
        resolve: ({ endsAt }) => (endsAt ? new Date(endsAt) : null),
      }),
      isOwn: t.boolean({
        description:
          "Whether the caller's side set it: the card's customer for a key that is limited to tenants, and else the reseller.",
        resolve: ({ origin }, _, { caller }) => origin === originOf(caller),
      }),
    }),
  });

  builder.objectFields(types.Card, (t) => ({
    stopReasons: t.field({
      type: [Reason],
      description:
        'Why it is to be stopped, oldest first. It is switched on only when none is left. A stop by its carrier is not among them.',
      cost: { items: MOST_REASONS },
      resolve: (card) => reasonsOf(card).toSorted((a, b) => a.at.localeCompare(b.at)),
    }),
    keptOnUntil: t.expose('keptOnUntil', {
      type: 'DateTime',
      nullable: true,
      description:
        'Until when no allowance or pool stops it, as the reseller has overruled such a stop. It may be past. Null if that never happened.',
    }),
  }));
  return Reason;
}
