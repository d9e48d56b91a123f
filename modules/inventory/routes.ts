import { Fault, type Route, UserError, ValidationError } from '../../server/index.ts';
import type { RouteReply, RouteRequest } from '../../server/public/http.ts';
import type { OpKind } from './book.ts';
import { InsufficientStockError } from './errors.ts';
import type { StockOp } from './inputs.ts';
import { stockRouteDocs } from './route-docs.ts';
import { MISSING_NAME, messageOf } from './route-messages.ts';
import type { Inventory } from './service.ts';

// Existing callers depend on these codes and words.
const SUCCESS = { code: 200, message: '成功' };
const INSUFFICIENT = { code: 310403, message: '房型库存不足或日历记录缺失' };
const INVALID_CODE = 310404;

function failure(status: number, reason: { code: number; message: string }): RouteReply {
  return { status, body: { ...reason, success: false, data: null } };
}

function refuse(error: Fault | UserError): RouteReply {
  if (error instanceof InsufficientStockError) return failure(200, INSUFFICIENT);
  const message = messageOf(error);
  if (!(error instanceof Fault) || error.code === 'LIMIT_EXCEEDED') {
    return failure(200, { code: INVALID_CODE, message });
  }
  const status = error.code === 'UNAUTHENTICATED' ? 403 : error.status;
  return failure(status, { code: status, message });
}

/** The service validates the fields. */
function fieldsOf({ body, query }: RouteRequest): Pick<StockOp, 'date' | 'qty' | 'opId'> {
  try {
    const { date, qty, opId } = JSON.parse(body) as StockOp;
    return { date, qty, opId };
  } catch {
    throw ValidationError.at(
      query.size > 0 ? 'query' : 'body',
      'must be the JSON object {"date","qty","opId"}',
    );
  }
}

export function stockRoutes(inventory: Inventory): Route[] {
  const route = (action: string, kind: OpKind): Route => ({
    method: 'POST',
    path: `/internal/resource/hotels/{hotelId}/room-types/{roomTypeId}/${action}`,
    access: { role: 'SERVICE', tenants: ({ hotelId = '' }) => hotelId },
    docs: stockRouteDocs(kind),
    tokenHeader: () => inventory.settings.tokenHeader,
    async handle(request, { caller }) {
      const { hotelId = '', roomTypeId = '' } = request.params;
      const op = { kind, hotelId, roomTypeId, ...fieldsOf(request) };
      if ([hotelId, roomTypeId, op.date].some((part) => part == null || part === '')) {
        return failure(200, { code: INVALID_CODE, message: MISSING_NAME });
      }
      const result = await inventory.applyOne(op, undefined, caller);
      if (result instanceof UserError) return refuse(result);
      return { status: 200, body: { ...SUCCESS, success: true, data: result } };
    },
    refuse,
  });
  return [route('deduct', 'DEDUCT'), route('release', 'RELEASE')];
}
