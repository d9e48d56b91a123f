import { defineJob, defineModule, jobName, query, type Transaction } from 'ballast';
import { idempotency } from 'ballast/modules/idempotency';
import { inventory } from 'ballast/modules/inventory';
import { payments } from 'ballast/modules/payments';

const PRINT = jobName<{ id: string }>('till.print');
const ADD = 'update till_total set amount = amount + $1';

type Sale = { id: string; amount: number };

/**
 * Records sales and their total, and has an outside printer print each. It is sound, unless TILL_FLAW
 * names a mistake for a fault test to find.
 */
export const till = defineModule({
  name: 'till',
  requires: { idempotency, inventory, payments },
  variables: {
    TILL_FLAW: { meaning: 'the mistake to make' },
    TILL_PRINTER_URL: { meaning: 'where receipts are printed' },
  },
  migrations: [
    {
      name: '0001-sales',
      up: [
        'create table till_sale (id text primary key, amount integer not null)',
        'create table till_total as select 0 as amount',
      ],
      down: ['drop table till_sale, till_total'],
    },
  ],
  create(context) {
    const { events, jobs, database, variables } = context;
    const sold = events.topic<Sale>('till.sold');
    events.consume(sold, {
      name: 'till.receipts',
      handle: ({ data: { id } }, transaction) => jobs.enqueue(transaction, PRINT, { id }),
    });
    async function sell(transaction: Transaction, { id, amount }: Sale) {
      if (variables.TILL_FLAW === 'throws') throw new Error('The drawer is stuck.');
      const isOutside = variables.TILL_FLAW === 'writes outside its transaction';
      await query(isOutside ? database.fork() : transaction.em, ADD, [amount]);
      await transaction.query('insert into till_sale values ($1, $2)', [id, amount]);
      if (variables.TILL_PRINTER_URL)
        await sold.publish(transaction, [{ tenantId: null, data: { id, amount } }]);
      return amount;
    }
    return { ...context, sell };
  },
  jobs: ({ outbound, variables }) => [
    defineJob({
      name: PRINT,
      concurrency: 16,
      callsOutside: true,
      async run({ id }) {
        const url = variables.TILL_PRINTER_URL!;
        const result = await outbound.send({ url, body: id, timeoutMs: 5000, maxReplyBytes: 100 });
        if (result.outcome !== 'answered') throw new Error(result.message);
      },
    }),
  ],
  schema({ builder, service }) {
    const once = service.deps.idempotency.resolver(
      {
        kind: 'EXPRESSION',
        key: ({ id }: Sale) => id,
        duplicates: 'replay',
        message: 'This sale is under way.',
        expirySeconds: 3600,
      },
      (_, sale, request) => request.transaction((transaction) => service.sell(transaction, sale)),
    );
    builder.mutationField('tillSell', (t) =>
      t.int({
        args: { id: t.arg.string(), amount: t.arg.int() },
        access: { role: 'SERVICE', tenants: 'none' },
        resolve:
          service.variables.TILL_FLAW === 'is not safe to repeat'
            ? (_, { amount }, { em }) => query(em, ADD, [amount]).then(() => amount)
            : once,
      }),
    );
  },
});
