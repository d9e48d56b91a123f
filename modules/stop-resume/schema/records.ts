import type { ObjectRef, SchemaKit, Types } from '../../../server/index.ts';
import { cardsById } from '../card-lookups.ts';
import { carrierCodeFor, messageFor, withAuthorFor } from '../customers/redaction.ts';
import type { SwitchRecord } from '../records/entity.ts';
import { listRecords, MAX_RANGE_DAYS, recordsOfCard } from '../records/lookups.ts';
import type { StopResume } from '../service.ts';
import type { SwitchOutcome } from '../states.ts';
import { READ_OWN, type StopResumeTypes } from './types.ts';

const OUTCOMES: Record<SwitchOutcome, string> = {
  SUCCEEDED: 'The carrier switched the card.',
  ALREADY_DONE: 'The card was in the wanted state already.',
  ACCEPTED: 'The carrier took the switch, to carry it out later.',
  FAILED: 'The card was certainly not switched.',
  UNKNOWN: 'No clear answer came: the card may have been switched.',
};

export function addRecordSchema(
  { builder, platform, service }: SchemaKit<StopResume>,
  types: StopResumeTypes,
): ObjectRef<Types, SwitchRecord> {
  const Outcome = platform.enumOf('SwitchOutcome', 'How one call to switch ended.', OUTCOMES);

  const RecordType = builder.objectRef<SwitchRecord>('StopResumeRecord').implement({
    description: 'One real call to switch a card. It never changes.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names it for good.' }),
      switchRequestId: t.exposeID('switchRequestId', {
        nullable: true,
        description: 'The `id` of the request that it served. Null if there was none.',
      }),
      reportId: t.string({
        nullable: true,
        description: 'The report that told of it. Null if Ballast made the call.',
        resolve: (row, _, { caller }) => withAuthorFor(caller, row).reportId,
      }),
      card: t.field({
        type: types.Card,
        description: 'The card, as it is now.',
        resolve: ({ cardId }, _, request) => request.load(cardsById, cardId),
      }),
      carrier: t.field({
        type: types.Carrier,
        nullable: true,
        description: 'The carrier that was called. Null if it has been deleted.',
        // From memory. The deleted ones of a page share one reload, as they are asked for at once.
        resolve: ({ carrierId }) => service.gateway.findCarrier(carrierId),
      }),
      action: t.expose('action', { type: types.Action, description: 'What was asked for.' }),
      source: t.expose('source', { type: types.Source, description: 'Who or what asked.' }),
      scene: t.string({
        nullable: true,
        description: "The caller's own label for why it asked. Null if it gave none.",
        resolve: (row, _, { caller }) => withAuthorFor(caller, row).scene,
      }),
      attempt: t.exposeInt('attempt', { description: 'Which call of its request, from 1.' }),
      outcome: t.expose('outcome', { type: Outcome, description: 'How it ended.' }),
      errorCategory: t.expose('errorCategory', {
        type: types.ErrorCategory,
        nullable: true,
        description: 'What kind of error it met. Null if none.',
      }),
      carrierCode: t.string({
        nullable: true,
        description: "The carrier's own code. Null if it gave none.",
        resolve: (row, _, { caller }) => carrierCodeFor(caller, row.carrierCode),
      }),
      message: t.string({
        nullable: true,
        description: 'What the carrier said, or what went wrong, masked. Null if nothing.',
        resolve: (row, _, { caller }) => messageFor(caller, row.errorCategory, row.message),
      }),
      durationMs: t.exposeInt('durationMs', {
        nullable: true,
        description:
          'How long the call took. Null if its sender died in mid-call, or did not report it.',
      }),
      actor: t.string({
        description: 'Who asked or reported, as the audit trail names them.',
        resolve: (row, _, { caller }) => withAuthorFor(caller, row).actor,
      }),
      createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When the call ended.' }),
    }),
  });

  const Filter = builder.inputType('StopResumeRecordFilter', {
    description: 'Narrows records. All conditions must hold.',
    fields: (t) => ({
      from: t.field({ type: 'DateTime', description: 'Only from this time on.' }),
      to: t.field({
        type: 'DateTime',
        description: `Only before this time, at most ${MAX_RANGE_DAYS} days after \`from\`.`,
      }),
      carrierId: t.id({ required: false, description: 'Only calls to this carrier.' }),
      iccid: t.string({ required: false, description: "Only this card's, in any letter case." }),
      action: t.field({ type: types.Action, required: false, description: 'Only this action.' }),
      source: t.field({ type: types.Source, required: false, description: 'Only this source.' }),
      outcome: t.field({ type: Outcome, required: false, description: 'Only this outcome.' }),
      errorCategory: t.field({
        type: types.ErrorCategory,
        required: false,
        description: 'Only with an error of this category.',
      }),
    }),
  });

  const Connection = platform.connection(RecordType);

  builder.objectField(types.Card, 'records', (t) =>
    t.field({
      type: Connection,
      description: 'The calls to switch it that are still kept, newest first.',
      args: platform.timePageArgs('LATEST_FIRST'),
      // A query for each card, over every month: as much as a root field.
      cost: { own: 1000 },
      resolve: ({ id }, page, { em, caller }) => recordsOfCard(em, caller, id, page),
    }),
  );

  builder.queryField('stopResumeRecords', (t) =>
    t.field({
      type: Connection,
      description: 'The calls to switch cards in a range of time, newest first.',
      args: {
        filter: t.arg({ type: Filter, description: 'The range, and what else narrows the list.' }),
        ...platform.timePageArgs('LATEST_FIRST'),
      },
      access: READ_OWN,
      resolve: (_, { filter, ...page }, { em, caller }) => listRecords(em, caller, filter, page),
    }),
  );
  return RecordType;
}
