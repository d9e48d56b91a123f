import { z } from '../../server/index.ts';
import type { RouteDocs } from '../../server/public/http.ts';
import type { OpKind } from './book.ts';
import { stockOp } from './inputs.ts';
import type { StockChange } from './ledger.ts';

const { hotelId, roomTypeId, date, qty } = stockOp.shape;

const request = z
  .object({
    date: date.describe('The night.'),
    qty: qty.describe('How many rooms.'),
    opId: z
      .string()
      .min(1)
      .max(256)
      .describe('Your id for this operation. A repeat gets the first answer, and changes nothing.'),
  })
  .meta({ id: 'StockRequest' });

const change = z.object({
  changed: z.int().describe('How many rooms it took or gave back.'),
  remain: z.int().describe('How many rooms the night had left after it.'),
  duplicated: z.boolean().describe('This is the answer to an earlier request with this opId.'),
}) satisfies z.ZodType<StockChange>;

const reply = z
  .object({
    code: z
      .literal([200, 310403, 310404])
      .meta({ type: 'integer' })
      .describe(
        '200: success. 310403: too little stock, a restriction, or no calendar row. ' +
          '310404: invalid input, or an opId that was used for another operation.',
      ),
    message: z.string().describe('In Chinese.'),
    success: z.boolean(),
    data: change.nullable().describe('Null unless it succeeded.'),
  })
  .meta({ id: 'StockReply' });

const failure = {
  'application/json': z
    .object({
      code: z.int().describe('The HTTP status.'),
      message: z.string().describe('In Chinese.'),
      success: z.literal(false),
      data: z.null(),
    })
    .meta({ id: 'StockFailure' }),
};

const retry = {
  content: failure,
  headers: { 'Retry-After': 'The seconds to wait before the request is repeated.' },
};

const HEADINGS = {
  DEDUCT: { operationId: 'stockDeduct', summary: "Take rooms from a night's stock" },
  RELEASE: { operationId: 'stockRelease', summary: "Give rooms back to a night's stock" },
};

export function stockRouteDocs(kind: OpKind): RouteDocs {
  return {
    ...HEADINGS[kind],
    description:
      'For existing callers. It shares the ledger with GraphQL. The token may also come in the ' +
      'header that the setting `inventory.routes.token_header` names.',
    params: { hotelId, roomTypeId },
    body: { 'application/json': request },
    replies: {
      200: {
        description: 'A success, or a refusal: `code` says which.',
        content: { 'application/json': reply },
      },
      403: { description: 'There is no valid token for that hotel.', content: failure },
      429: { description: 'The caller is over its rate. Nothing was done.', ...retry },
      503: { description: 'Overload or a passing fault. Repeat it with the same opId.', ...retry },
      default: { description: 'An internal error.', content: failure },
    },
  };
}
