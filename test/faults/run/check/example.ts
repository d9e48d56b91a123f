import type { Claim, Facts, History, Operation, OperationKind } from '../history.ts';

export const CARD = '89860000000000000001';
const NIGHT = 'h1 2031-05-01';
const REPLAY_AFTER_MS = 1000;
export const EXPIRY = '2031-01-01T00:00:00.000Z';
const SEAT = { runId: 'run', seat: 'SECOND 0' };

function told(
  kind: OperationKind,
  answeredAt: number,
  claim: Claim,
  ...results: Facts[]
): Operation {
  const answers = results.map((result, index) => {
    const at = answeredAt + index * REPLAY_AFTER_MS;
    return { results: [result], isStoredResponse: false, askedAt: at - 10, answeredAt: at };
  });
  return { kind, key: claim.key, answers, answeredAt, claims: [claim] };
}

/** One hold is confirmed, moved and released, and another stays. Each is replayed after all that. */
function holdOperations() {
  const change = (key: string, round: number, state: string, expiresAt: string | null = null) => ({
    __typename: 'HoldChange',
    hold: { id: key, round, state, qty: 1, expiresAt },
  });
  const asked = (kind: OperationKind, key: string, at: number, first: Facts, replay: Facts) =>
    told(
      kind,
      at,
      { kind: 'place', key, facts: 'unknown' },
      { ...first, duplicated: false },
      { ...replay, duplicated: true },
    );
  return [
    asked('holdPlace', 'k/0', 6000, change('k', 0, 'HELD', EXPIRY), change('k', 0, 'DONE')),
    asked('holdConfirm', 'k/0', 6100, change('k', 0, 'HELD'), change('k', 0, 'DONE')),
    asked('holdMove', 'k/0', 6200, change('k', 1, 'HELD'), change('k', 1, 'RELEASE_PENDING')),
    asked('holdRelease', 'k/1', 6300, change('k', 1, 'RELEASE_PENDING'), change('k', 1, 'DONE')),
    asked('holdPlace', 'kept/0', 6400, change('kept', 0, 'HELD'), change('kept', 0, 'HELD')),
  ];
}

function operations() {
  const deducted = { __typename: 'StockChange', changed: 2, remain: 8 };
  const order = (key: string, id: string, answeredAt: number) =>
    told('ticketOrderCreate', answeredAt, { kind: 'order', key, facts: { id } }, { id });
  return [
    told(
      'stockDeduct',
      100,
      { kind: 'entry', key: 'op', facts: { changed: 2, remain: 8 } },
      { ...deducted, duplicated: false },
      { ...deducted, duplicated: true },
    ),
    told(
      'cardStop',
      1000,
      { kind: 'switch', key: 'stop', facts: { iccid: CARD, action: 'STOP' } },
      {},
    ),
    told('carrierCall', 1000, { kind: 'call', key: 'doubtful', facts: 'unknown' }, {}),
    order('first', 'refunded', 2000),
    order('second', 'paid', 4000),
    told('ticketOrderCreate', 5000, { kind: 'order', key: 'sold out', facts: 'absent' }, {}),
    ...holdOperations(),
  ];
}

/**
 * A small history with nothing wrong: a replayed deduct, two holds, three notifications, a doubtful stop
 * that a status settled, a seat that was refunded and sold again, and a subscriber to its orders.
 */
export function soundHistory(): History {
  return {
    operations: operations(),
    subscribers: [
      {
        name: 'orders',
        topic: 'orders',
        coalesces: false,
        resumes: 1,
        events: [
          { position: 3, states: { paid: 'PENDING_PAYMENT' }, previous: null },
          { position: 5, states: { refunded: 'REFUNDED' } },
          { position: 8, states: { paid: 'PAID' }, previous: 'PENDING_PAYMENT' },
        ],
      },
      {
        name: 'stock',
        topic: 'stock',
        coalesces: true,
        resumes: 1,
        events: [{ position: 2, states: { [NIGHT]: '3 1' } }],
      },
    ],
    outside: {
      arrivals: [
        { key: 'accepted', confirmed: true },
        { key: 'unknown', confirmed: false },
      ],
      carrierCalls: [
        { iccid: CARD, action: 'STOP', at: 1100 },
        { iccid: CARD, action: 'STATUS', at: 4100 },
      ],
      effects: [{ kind: 'call', key: 'doubtful', facts: {} }],
      cardStates: { [CARD]: 'STOPPED' },
      trades: [
        { paymentId: 'first', paid: 600, refunds: [{ id: 'refund', amount: 600 }] },
        { paymentId: 'second', paid: 300, refunds: [] },
      ],
    },
    stored: {
      effects: [
        { kind: 'entry', key: 'op', facts: { qty: 2, changed: 2, remain: 8 } },
        { kind: 'switch', key: 'stop', facts: { iccid: CARD, action: 'STOP' } },
        { kind: 'order', key: 'first', facts: { id: 'refunded' } },
        { kind: 'order', key: 'second', facts: { id: 'paid' } },
        { kind: 'close', key: 'timed out', facts: {}, isOwn: true },
      ],
      nights: [{ night: NIGHT, total: 10, used: 3, held: 1 }],
      entries: [
        { night: NIGHT, rooms: 2, isOfHold: false },
        { night: NIGHT, rooms: 1, isOfHold: true },
      ],
      heldNights: [{ night: NIGHT, rooms: 1 }],
      notifications: [
        { key: 'accepted', state: 'ACCEPTED' },
        { key: 'unknown', state: 'UNKNOWN' },
        { key: 'given up', state: 'FAILED_RETRYABLE' },
      ],
      cards: [{ iccid: CARD, state: 'STOPPED' }],
      switchRequests: [
        {
          id: 'stop',
          iccid: CARD,
          action: 'STOP',
          state: 'SUCCEEDED',
          isRecheck: false,
          resendCount: 0,
          attemptCount: 2,
          createdAt: 990,
          outcomes: ['FAILED', 'UNKNOWN'],
        },
      ],
      tickets: [
        { ...SEAT, orderId: 'refunded', legs: [0, 1], price: 600, freedAt: 3000 },
        { ...SEAT, orderId: 'paid', legs: [1], price: 300, freedAt: null },
      ],
      soldLegs: [{ ...SEAT, leg: 1 }],
      payments: [
        { id: 'first', orderId: 'refunded', state: 'PAID', amount: 600 },
        { id: 'second', orderId: 'paid', state: 'PAID', amount: 300 },
      ],
      refunds: [{ id: 'refund', paymentId: 'first', state: 'REFUNDED', amount: 600 }],
      feeds: {
        orders: { positions: [3, 5, 8], states: { paid: 'PAID' } },
        stock: { positions: [1, 2], states: { [NIGHT]: '3 1' } },
      },
    },
  };
}
