import { change, describeChecks } from '../check/damage.ts';
import { domain } from './domain.ts';
import { alert, CARD, callsAt, request, soundHistory } from './example.ts';
import type { History } from './history.ts';

function sendAgainAfterStatus({ outside, stored }: History) {
  const [stop] = stored.switchRequests;
  const again = { id: 'again', isRecheck: true, attemptCount: 1, outcomes: ['SUCCEEDED'] };
  stored.switchRequests.push({ ...stop!, ...again, createdAt: 4200 });
  outside.carrierCalls.push({ iccid: CARD, action: 'STOP', at: 4300 });
}

function leaveActive({ outside, stored }: History) {
  outside.cardStates[CARD] = 'ACTIVE';
  change(stored.cards[0], { state: 'ACTIVE' });
}

const failureAlert = (raisedAt?: number) =>
  alert('stop-resume.failed.1', '1 switch has failed for good', raisedAt);

function fail(history: History) {
  leaveActive(history);
  change(history.stored.switchRequests[0], { state: 'FAILED' });
}

function setState({ outside, stored }: History, iccid: string, state: string) {
  outside.cardStates[iccid] = state;
  change(
    stored.cards.find((card) => card.iccid === iccid),
    { state },
  );
}

function leavePooledStopped(history: History) {
  setState(history, 'pooled', 'STOPPED');
  const withheld = { action: 'RESUME', state: 'WITHHELD' } as const;
  history.stored.switchRequests.push(request('pooled', withheld));
}

/** The fourth call in a second, which was asked for long before. */
const lateCall = () => ({ askedAt: 100, at: 1030 });
const addStrictCall = ({ outside }: History) => outside.strictCalls.splice(3, 0, lateCall());
const passCircuit = ({ outside }: History) => outside.flakyCalls.splice(2, 0, ...callsAt(23_000));
const span = (kind: string, beganAt: number, endedAt: number) => ({ kind, beganAt, endedAt });

describeChecks(
  domain,
  soundHistory,
  {
    'no switch was repeated on a guess': {
      'two calls for one request': ({ outside }) =>
        outside.carrierCalls.push({ iccid: CARD, action: 'STOP', at: 5000 }),
      'a call from before its request': ({ outside }) =>
        change(outside.carrierCalls[0], { at: 500 }),
      'an attempt after a doubtful one': ({ stored }) =>
        change(stored.switchRequests[0], { outcomes: ['UNKNOWN', 'SUCCEEDED'] }),
      'an attempt without a record': ({ stored }) => stored.switchRequests[0]?.outcomes.pop(),
      'a recheck that asked for no status'(history) {
        history.outside.carrierCalls.pop();
        sendAgainAfterStatus(history);
      },
    },
    'each card is in its last wanted state or visibly failed': {
      'a success that did not land': leaveActive,
      'a card that shows another state than it has': ({ stored }) =>
        change(stored.cards[0], { state: 'UNKNOWN' }),
      'a doubt that was never settled': ({ stored }) =>
        change(stored.switchRequests[0], { state: 'UNCONFIRMED' }),
      'a failure of another request than the wanted one'(history) {
        leaveActive(history);
        const { switchRequests } = history.stored;
        switchRequests.push({ ...switchRequests[0]!, action: 'RESUME', state: 'FAILED' });
        history.alerts.push(failureAlert());
      },
      'a stop that left no reason': ({ stored }) => change(stored.cards[0], { reasons: [] }),
    },
    'a person was alerted to each failed switch': {
      'no alert': fail,
      'an alert from before the failure'(history) {
        fail(history);
        history.alerts.push(failureAlert(2000));
      },
      'an alert that counts too few'(history) {
        fail(history);
        change(history.stored.switchRequests[1], { state: 'FAILED' });
        history.alerts.push(failureAlert());
      },
    },
    'the carrier saw no more than a strict limit': {
      'one call more, however long its delay': addStrictCall,
      'a rush just after the store was emptied'({ outside, faults }) {
        faults.push(span('Valkey emptied', 1100, 1110));
        outside.strictCalls.splice(3, 0, ...callsAt(1300));
      },
      'stale permits that are used after a pause'(history) {
        history.faults.push(span('instance paused', 200, 1000));
        addStrictCall(history);
        addStrictCall(history);
      },
    },
    'the carrier saw no more than an ordinary limit, within its guard': {
      'one call more': ({ outside }) => outside.ordinaryCalls.splice(3, 0, ...callsAt(1990)),
    },
    'only probes passed an open circuit': {
      'a call that was not held': passCircuit,
    },
    'a person was alerted to each opening and closing of a circuit': {
      'an opening that nobody heard of': ({ alerts }) => alerts.shift(),
      'a closing that nobody heard of': ({ alerts }) => alerts.splice(1, 1),
      'an opening that was told twice': ({ alerts }) => alerts.push(alerts[0]!),
      'a second opening that nobody heard of': ({ stored }) =>
        change(stored.circuits[0], { openings: 2 }),
    },
    'calls stayed within their quota, and were counted': {
      'a call from before the quota was raised': ({ outside }) =>
        change(outside.rationedCalls[2], { at: 2000 }),
      'a count that was lost': ({ stored }) => change(stored.quotaCounts[0], { used: 2 }),
    },
    'a person was alerted to a quota that was used up': {
      'no alert': ({ alerts }) => alerts.splice(2, 1),
    },
    'usage and allowances add up': {
      'a reading that counted twice': ({ stored }) => change(stored.cards[1], { cycleBytes: 2400 }),
      "a reading that the pool's sum lacks": ({ stored }) => change(stored.pools[0], { bytes: 0 }),
      'an old allowance that came back': ({ stored }) =>
        change(stored.cards[1], { allowanceBytes: 500 }),
    },
    'a card is stopped once while its allowance is used up, and only then': {
      'a card that stayed on': (history) => setState(history, 'own', 'ACTIVE'),
      'a card that stayed off': (history) => setState(history, 'pooled', 'STOPPED'),
      'a card that was left stopped with no alert': leavePooledStopped,
      'a reason that was not lifted': ({ stored }) =>
        change(stored.cards[2], { reasons: ['POOL'] }),
      'a second stop': ({ stored }) => stored.switchRequests.push(request('own')),
    },
    'a person was alerted to each allowance that was used up': {
      'no alert': ({ alerts }) => alerts.pop(),
      'a second alert': ({ alerts }) => alerts.push(alerts[3]!),
    },
    'an export has each acknowledged row once': {
      'a missing row': ({ outside }) => outside.cardExports[0]?.shown.pop(),
      'a repeated row': ({ outside }) => outside.cardExports[0]?.shown.push('b'),
    },
  },
  {
    'a switch that is sent again after a status': sendAgainAfterStatus,
    'a switch that visibly failed'(history) {
      fail(history);
      history.alerts.push(failureAlert());
    },
    'a card that was left stopped, with an alert'(history) {
      leavePooledStopped(history);
      history.alerts.push(alert('stop-resume.left-stopped.1'));
    },
    'a call that was delayed by more than the guard': ({ outside }) =>
      change(outside, { ordinaryCalls: [{ askedAt: 100, at: 990 }, ...callsAt(1200, 1210, 1220)] }),
    'a strict call that was on its way when the store was emptied'(history) {
      history.faults.push(span('Valkey emptied', 200, 210));
      addStrictCall(history);
    },
    'a call by an instance that could not hear of the circuit'(history) {
      history.faults.push(span('instance paused', 15_000, 22_900));
      passCircuit(history);
    },
    'no more alerts about a circuit that keeps opening'({ alerts, stored }) {
      change(stored.circuits[0], { openings: 4 });
      alerts.push(alert('gateway.circuit-open.flaky.2', 'Its circuit keeps opening'));
    },
  },
);
