import type { ObjectRef } from '../../../server/index.ts';
import {
  ConflictError,
  NotFoundError,
  type SchemaKit,
  type Types,
  ValidationError,
} from '../../../server/index.ts';
import type { SwitchRecord } from '../records/entity.ts';
import { CLOCK_MARGIN_SECONDS, type Report } from '../reports/input.ts';
import type { Reported } from '../reports/reports.ts';
import type { StopResume } from '../service.ts';
import type { StopResumeTypes } from './types.ts';

const RESULTS: Record<Report['result'], string> = {
  SUCCEEDED: 'The carrier switched the card.',
  ACCEPTED: 'The carrier took the switch, to carry it out later.',
  REFUSED: 'The carrier answered with an error, which the rules will classify.',
  NOT_SENT: 'The request certainly did not leave, as when no connection was made.',
  UPSTREAM_FAULT:
    'The carrier answered 5xx, or outside its protocol. It may have switched the card.',
  TIMEOUT: 'No answer came in time. The card may have been switched.',
  NETWORK: 'The connection broke. The card may have been switched.',
};

export function addReportSchema(
  { builder, platform, service }: SchemaKit<StopResume>,
  types: StopResumeTypes,
  RecordType: ObjectRef<Types, SwitchRecord>,
): void {
  const Result = platform.enumOf(
    'ReportedSwitchResult',
    "What became of a caller's own switch.",
    RESULTS,
  );

  const Input = builder.inputType('CardSwitchReportInput', {
    description: 'One finished call to switch a card, which the caller made itself.',
    fields: (t) => ({
      reportId: t.string({
        description: 'Names the report among all callers, for as long as its record is kept.',
      }),
      iccid: t.string({ description: "The card's ICCID, in any letter case." }),
      action: t.field({ type: types.Action, description: 'What the carrier was asked for.' }),
      result: t.field({ type: Result, description: 'What became of the call.' }),
      finishedAt: t.field({
        type: 'DateTime',
        description:
          `When the call ended: at most ${CLOCK_MARGIN_SECONDS} s ahead of the database's clock, ` +
          'and no earlier than records are kept.',
      }),
      source: t.field({
        type: types.Source,
        defaultValue: 'AUTOMATIC',
        description: 'Who or what asked. Here it only labels the record, and needs no other role.',
      }),
      scene: t.string({ required: false, description: 'Your own label for why.' }),
      attempt: t.int({ defaultValue: 1, description: 'Which try it was, from 1.' }),
      durationMs: t.int({ required: false, description: 'How long the call took.' }),
      code: t.string({ required: false, description: "For a failure: the carrier's code." }),
      message: t.string({
        required: false,
        description: 'For a failure: what the carrier said, or what went wrong. It is masked.',
      }),
      httpStatus: t.int({
        required: false,
        description:
          "For REFUSED: the reply's HTTP status, which counts as in Ballast's own calls.",
      }),
    }),
  });

  const ReportedType = builder.objectRef<Reported>('CardSwitchReported').implement({
    description: 'A report that was taken.',
    fields: (t) => ({
      record: t.expose('record', { type: RecordType, description: 'The record that it became.' }),
      applied: t.exposeBoolean('applied', {
        description:
          'Whether it gave the card its state when it was first taken. False if a newer state ' +
          'was known, or the switch clearly failed.',
      }),
      duplicated: t.exposeBoolean('duplicated', {
        description: 'True if it had been taken before, so that nothing changed.',
      }),
    }),
  });

  builder.mutationField('cardSwitchReport', (t) =>
    t.field({
      type: platform.result('CardSwitchReportResult', ReportedType, [
        ValidationError,
        ConflictError,
        NotFoundError,
      ]),
      description:
        'Records a switch that you made with your own carrier client, once for each `reportId`. ' +
        "It sets the card's state unless a newer one is known, and calls no carrier.",
      args: platform.inputArg(Input),
      access: { role: 'SERVICE', tenants: 'none' },
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          service.reports.take(transaction, request.caller, input),
        ),
    }),
  );
}
