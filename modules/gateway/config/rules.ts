import { oneLine, timeZone, trimmedLine, wholeNumber, z } from '../../../server/index.ts';
import { isBaseUrl } from '../../../server/public/http.ts';
import { listedOperation } from '../../error-classification/index.ts';
import type { Carrier, LimitGroup } from '../entities.ts';
import { CHANGING_OPERATIONS, operationName } from '../operations.ts';
import { DEFAULT_TIME_ZONE, quotaList } from '../quotas/quota.ts';
import { MAX_QPS } from '../settings.ts';

const MAX_OPERATIONS = 200;
const MAX_NAME_LENGTH = 256;

function operations(stored: string[] | undefined): z.ZodType<string[], string[]> {
  return z
    .array(listedOperation(stored).pipe(operationName))
    .max(MAX_OPERATIONS, `must be at most ${MAX_OPERATIONS}`)
    .transform((names) => [...new Set(names)]);
}

export const baseUrl: z.ZodString = oneLine(2000).refine(
  isBaseUrl,
  'must be an HTTPS URL with no user, space, query or fragment',
);

export const billingDay: z.ZodNumber = wholeNumber(1, 31);

/** Names that `stored` has already are left as they are. */
export const carrierFields = (stored?: Carrier) =>
  z.object({
    code: trimmedLine(MAX_NAME_LENGTH, [stored?.code]),
    name: trimmedLine(MAX_NAME_LENGTH, [stored?.name]),
    baseUrl: baseUrl.nullable().default(null),
    safeOperations: operations(stored?.safeOperations)
      .refine(
        (names) => !names.some((name) => CHANGING_OPERATIONS.includes(name)),
        `must not name ${CHANGING_OPERATIONS.join(', ')}: they are always sent once`,
      )
      .default([]),
    timeZone: timeZone.default(DEFAULT_TIME_ZONE),
    billingDay: billingDay.default(1),
    enabled: z.boolean().default(true),
  });

export const groupFields = (stored?: LimitGroup) =>
  z
    .object({
      code: trimmedLine(MAX_NAME_LENGTH, [stored?.code]),
      name: trimmedLine(MAX_NAME_LENGTH, [stored?.name]),
      maxQps: wholeNumber(1, MAX_QPS),
      reservedQps: wholeNumber(0, MAX_QPS),
      strict: z.boolean(),
      mode: z.enum(['OBSERVE', 'ENFORCE']).nullable().default(null),
      operations: operations(stored?.operations).refine(
        (names) => names.length > 0,
        'must name an operation',
      ),
      highPriorityOperations: operations(stored?.operations),
      quotas: quotaList.default([]),
      enabled: z.boolean().default(true),
    })
    .refine(({ reservedQps, maxQps }) => reservedQps < maxQps, {
      path: ['reservedQps'],
      message: 'must be less than maxQps',
    })
    .refine(
      (group) => group.highPriorityOperations.every((one) => group.operations.includes(one)),
      {
        path: ['highPriorityOperations'],
        message: "must be among the group's operations",
      },
    );
