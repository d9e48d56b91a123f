import { change, describeChecks } from '../check/damage.ts';
import { domain } from './domain.ts';
import { CARD, soundHistory } from './example.ts';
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
      },
    },
  },
  {
    'a switch that is sent again after a status': sendAgainAfterStatus,
    'a switch that visibly failed'(history) {
      leaveActive(history);
      change(history.stored.switchRequests[0], { state: 'FAILED' });
    },
  },
);
