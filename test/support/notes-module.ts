import { EventEmitter, on } from 'node:events';
import { defineEntity, type InferEntity, p } from '@mikro-orm/core';
import { z } from 'zod';
import { inventory } from '../../modules/inventory/index.ts';
import {
  audit,
  ConflictError,
  defineModule,
  setting,
  UserError,
  ValidationError,
} from '../../server/index.ts';

const Note = defineEntity({
  name: 'Note',
  tableName: 'notes_note',
  properties: { id: p.text().primary(), tenantId: p.text(), text: p.text() },
});
type Note = InferEntity<typeof Note>;

/** A small outside module that uses every part of the module contract. */
export const notes = defineModule({
  name: 'notes',
  requires: { inventory },
  entities: [Note],
  migrations: [
    {
      name: '0001-notes',
      up: [
        'create table notes_note (id text primary key, tenant_id text not null, text text not null)',
      ],
      down: ['drop table notes_note'],
    },
  ],
  settings: {
    greeting: setting.text({
      key: 'notes.text.greeting',
      default: 'hello',
      description: 'A text.',
    }),
    tone: setting.choice({
      key: 'notes.text.tone',
      choices: ['dry', 'warm'],
      default: 'dry',
      description: 'A choice.',
    }),
    layout: setting.json({
      key: 'notes.page.layout',
      schema: z.strictObject({ columns: z.int().min(1) }),
      default: { columns: 1 },
      description: 'An object.',
    }),
  },
  create: (context) => ({
    ...context,
    written: new EventEmitter().setMaxListeners(0),
    jobsRun: [] as string[],
    problem: undefined as string | undefined,
  }),
  schema({ builder, platform, service, refs }) {
    const NoteType = builder.objectRef<Note>('Note');
    NoteType.implement({
      fields: (t) => ({
        text: t.exposeString('text'),
        secret: t.string({
          nullable: true,
          access: { role: 'ADMIN' },
          resolve: () => 'for admins',
        }),
        itself: t.field({ type: NoteType, resolve: (note) => note }),
      }),
    });
    const NoteWriteInput = builder.inputType('NoteWriteInput', {
      fields: (t) => ({
        tenantId: t.id(),
        id: t.id(),
        text: t.string(),
        holdNight: t.field({ type: 'Date', required: false }),
        holdUntil: t.field({ type: 'Date', required: false }),
        thenFail: t.boolean({ defaultValue: false }),
      }),
    });
    const NoteWriteResult = platform.result('NoteWriteResult', NoteType, [
      ValidationError,
      ConflictError,
    ]);

    builder.objectField(refs.inventory.Hold, 'note', (t) =>
      t.field({
        type: NoteType,
        nullable: true,
        resolve: ({ key }, _, { em }) => em.findOne(Note, { id: key }),
      }),
    );
    builder.queryFields((t) => ({
      noteGreeting: t.string({
        access: { role: 'VIEWER', tenants: 'none' },
        resolve: () => service.settings.greeting,
      }),
      noteCrash: t.string({
        nullable: true,
        access: { role: 'VIEWER', tenants: 'none' },
        args: { now: t.arg.boolean({ required: false }) },
        resolve: async (_, { now }, { em }) =>
          now ? JSON.stringify(await em.execute('select from the_secret_table')) : null,
      }),
    }));
    builder.mutationField('noteWrite', (t) =>
      t.field({
        type: NoteWriteResult,
        args: platform.inputArg(NoteWriteInput),
        access: { role: 'SERVICE', tenants: ({ input }) => input.tenantId },
        resolve: (_, { input: { tenantId, id, text, holdNight, holdUntil, thenFail } }, request) =>
          request.transaction(async (transaction) => {
            const note = await request.transaction((joined) =>
              joined.em.upsert(Note, { id, tenantId, text }),
            );
            if (holdNight && holdUntil) {
              const stay = {
                roomTypeId: 'double',
                checkIn: holdNight,
                checkOut: holdUntil,
                qty: 1,
              };
              const placed = await service.deps.inventory.placeHold(
                { hotelId: tenantId, key: id, round: 0, ...stay },
                transaction,
              );
              if (placed instanceof UserError) throw new ConflictError(placed.message);
            }
            await audit(transaction, request.caller, {
              action: 'noteWrite',
              target: id,
              tenantId,
              before: null,
              after: { text },
            });
            await service.jobs.enqueue(transaction, 'notes.follow-up', { text });
            transaction.afterCommit(() => service.written.emit(tenantId, id));
            if (thenFail) throw new ConflictError('Asked to fail.');
            return note;
          }),
      }),
    );
    builder.subscriptionField('noteWritten', (t) =>
      t.field({
        type: NoteType,
        args: { tenantId: t.arg.id() },
        access: { role: 'SERVICE', tenants: ({ tenantId }) => tenantId },
        subscribe: (_, { tenantId }) => on(service.written, tenantId) as AsyncIterable<[string]>,
        resolve: ([id], _, { em }) => em.findOneOrFail(Note, { id }),
      }),
    );
  },
  jobs: (service) => [
    {
      name: 'notes.follow-up',
      async run({ text }: { text: string }) {
        const isFirstTry = !service.jobsRun.includes(text);
        service.jobsRun.push(text);
        if (text.startsWith('flaky') && isFirstTry) throw new Error('The first try fails.');
      },
    },
  ],
  health: (service) => service.problem,
});

export const withNotes = [inventory, notes];

export const WRITE_NOTE = `
  mutation ($input: NoteWriteInput!) {
    noteWrite(input: $input) { __typename ... on ValidationError { issues { path } } }
  }`;
